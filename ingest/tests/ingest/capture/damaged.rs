//! Odd bytes, sizes and dates cost no more than the line that has them.

use std::io::{self, Read};

use keelwatch_ingest::Redactor;
use keelwatch_ingest::capture::Reader;
use keelwatch_model::{Record, Timestamp};
use serde_json::json;

use super::{beat, log, read, watched};
use crate::fixtures::{healthy, summary, time, with};

const YEAR: f64 = 365.0 * 86_400.0;
const IN_1970: f64 = -56.0 * YEAR;
const IN_2099: f64 = 73.5 * YEAR;

/// The numbers of the lines that were reported, and the time of every signal and log line.
fn dates(lines: &[String]) -> (Vec<u64>, Vec<Timestamp>) {
    let (mut reported, mut times) = (Vec::new(), Vec::new());
    for item in Reader::new("c", Redactor::default(), lines.concat().as_bytes()) {
        match item {
            Ok(Record::Signal(signal)) => times.push(signal.at),
            Ok(Record::Logs(batch)) => times.extend(batch.lines.iter().map(|line| line.at)),
            Err(error) => reported.push(error.line),
        }
    }
    (reported, times)
}

#[test]
fn invalid_utf8_nuls_and_half_surrogates_leave_the_line_readable() {
    let with_text = |text: &[u8]| {
        let line = log(0.0, 0, "?");
        let (before, after) = line.split_once('?').unwrap();
        [b"\0\0", before.as_bytes(), text, after.as_bytes(), b"\0\0\0\n"].concat()
    };
    let texts: [&[u8]; 4] = [b"a\xffb", b"a\0\tb", br"\udc80 \ud83d\ude00 \\ud800 \ud83d", br"[\u0000\x"];
    let expected = [
        "line 7: not a capture record (invalid JSON at column",
        "logs api a\u{fffd}b|a\0\tb|\u{fffd} \u{1f600} \\ud800 \u{fffd}",
    ];
    let found = read(texts.map(with_text).concat());
    assert!(found.len() == 2 && found[0].starts_with(expected[0]) && found[1] == expected[1], "{found:?}");
}

#[test]
fn a_line_of_100_mb_is_skipped_as_it_streams_by() {
    let (first, last) = (beat(0.0), format!("\n{}", beat(1.0)));
    let input = first.as_bytes().chain(io::repeat(b'x').take(100 << 20)).chain(last.as_bytes());
    let items = Reader::new("c", Redactor::default(), input);
    let found: Vec<_> =
        items.map(|item| item.map_or_else(|error| error.to_string(), |it| summary(&it))).collect();
    assert_eq!(found, ["heartbeat", "line 2: longer than 16 MiB; skipped", "heartbeat"]);
}

#[test]
fn any_depth_of_nesting_costs_only_what_is_nested() {
    let object = watched(0.0, "ADDED", with(healthy("api"), &["metadata", "annotations"], json!("?")));
    let (open, close) = (r#"[{"]":"#.repeat(100_000), "}]".repeat(100_000));
    let lines =
        [object.replace(r#""?""#, &format!("{open}1{close}")), object.replace(r#""?""#, &open), beat(1.0)];
    let found = read(lines.concat());
    assert_eq!(found[..3], ["started Pod", "ended Pod", "object api"]);
    assert!(found[3].starts_with("line 2: not a capture record") && found[4..] == ["heartbeat"], "{found:?}");
}

#[test]
fn a_wrong_date_anywhere_is_reported_and_taken_as_its_neighbours() {
    for wrong in [IN_1970, IN_2099] {
        for record in [beat(wrong), log(wrong, 0, "x")] {
            for (place, taken_as) in [(0, 0.0), (1, 0.0), (2, 5.0)] {
                let (mut lines, mut times) = (vec![beat(0.0), beat(5.0)], vec![time(0.0), time(5.0)]);
                lines.insert(place, record.clone());
                times.insert(place, time(taken_as));
                assert_eq!(dates(&lines), (vec![place as u64 + 1], times), "{record}");
            }
        }
    }
    let message = &read(beat(0.0) + &beat(IN_2099))[1];
    assert!(message.starts_with("line 2: its time, 2099-") && message.ends_with("as 2026-03-01T00:00:00Z"));
}

#[test]
fn a_leap_is_believed_unless_what_follows_goes_back_on_it() {
    let contradicted = [0.0, YEAR, YEAR, 5.0, 10.0, 15.0].map(beat);
    assert_eq!(dates(&contradicted), (vec![2, 3], [0.0, 0.0, 0.0, 5.0, 10.0, 15.0].map(time).into()));
    for believed in [[0.0, YEAR, YEAR + 5.0], [0.0, 5.0, 86_400.0], [IN_1970, IN_1970 + 5.0, IN_1970 + 9.0]] {
        assert_eq!(dates(&believed.map(beat)), (vec![], believed.map(time).into()));
    }
    let backlog = [beat(0.0), log(-90_000.0, 0, "a"), log(-80_000.0, 0, "b"), log(-95_000.0, 0, "c")];
    assert_eq!(dates(&backlog).0, [0; 0]);
}

#[test]
fn a_wrong_date_does_not_hold_back_the_rest_of_its_file_in_a_merge() {
    let (objects, logs) =
        (beat(0.0) + &beat(9.0), log(1.0, 0, "a") + &log(IN_2099, 0, "b") + &log(1.5, 0, "c"));
    let inputs = [("objects".to_owned(), objects.as_bytes()), ("logs".to_owned(), logs.as_bytes())];
    let found: Vec<_> =
        Reader::merge("c", Redactor::default(), inputs).flatten().map(|it| summary(&it)).collect();
    assert_eq!(found, ["heartbeat", "logs api a|b|c", "heartbeat"]);
}
