//! Terminal output as people paste it.

use keelwatch_ingest::Redactor;
use keelwatch_ingest::project::project;
use keelwatch_paste::{Reading, read};

pub fn check(input: &[u8]) {
    let Ok(reading) = read(input) else { return };
    assert!(reading.implied <= reading.objects.len());
    for object in &reading.objects {
        assert!(object["kind"].is_string() && object["metadata"].is_object(), "{object}");
        project(object, reading.at, &Redactor::default());
    }
    for log in &reading.logs {
        assert!(log.lines.is_sorted_by(|one, next| one.at < next.at), "{log:?}");
        assert!(log.lines.iter().all(|line| line.at <= reading.at), "{log:?} is after {}", reading.at);
    }
    if let Some(text) = str::from_utf8(input).ok().filter(|text| text.chars().all(is_printed)) {
        let from_windows = read(format!("\u{feff}{}", text.replace('\n', "\r\n")).as_bytes());
        assert_same(&reading, &from_windows.expect("it is still text"));
    }
}

fn is_printed(character: char) -> bool {
    matches!(character, '\n' | '\t') || !(character.is_control() || character == '\u{feff}')
}

fn assert_same(one: &Reading, other: &Reading) {
    assert_eq!((one.at, &one.objects, &one.listings), (other.at, &other.objects, &other.listings));
    assert_eq!(one.logs, other.logs);
}
