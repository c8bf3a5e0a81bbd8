//! What programs print: redaction, the reading of a crashed run, and the addresses in a message.

use keelwatch_correlate::parsers::{addresses, crash};
use keelwatch_ingest::Redactor;

const SECRET: &str = "Zq8planted3Xv";

pub fn check(input: &[u8]) {
    let text = String::from_utf8_lossy(input);
    check_redaction(&text);
    let lines: Vec<&str> = text.lines().collect();
    check_crash(&lines);
    for (found, read_back) in lines.iter().flat_map(|line| addresses(line)) {
        assert!(!found.0.is_empty() && text.contains(&found.0), "{found:?}");
        assert_eq!(found, read_back, "an address is stored as text");
    }
}

fn check_redaction(text: &str) {
    if text.contains(SECRET) {
        return;
    }
    let redactor = Redactor::default();
    let once = redactor.redact(text);
    assert!(once == text || once.contains("[redacted]"), "changed without a mark: {once:?}");
    assert_eq!(redactor.redact(&once), once, "a recorded capture must replay to the same text");
    let forms = [
        format!("password={SECRET}"),
        format!("postgres://app:{SECRET}@db/shop"),
        format!("Bearer {SECRET}"),
    ];
    // No surroundings may hide a credential.
    let (before, after) = text.split_at(text.floor_char_boundary(text.len() / 2));
    let planted = format!("{before} {} {after}", forms[text.len() % forms.len()]);
    assert!(!redactor.redact(&planted).contains(SECRET), "{planted:?}");
}

fn check_crash(lines: &[&str]) {
    let Some(reading) = crash(lines) else { return };
    assert!(reading.related.len() <= 5, "{reading:?}");
    for excerpt in reading.related.iter().chain([&reading.decisive]) {
        assert!(excerpt.line < lines.len() && !excerpt.text.trim().is_empty(), "{excerpt:?}");
        // Evidence is verbatim, but for colour codes and what JSON escapes.
        let written = lines[excerpt.line..].join("\n");
        if !written.contains(['\\', '\x1b', '\r']) {
            let mut rest = written.chars();
            let in_order = excerpt.text.chars().all(|wanted| rest.any(|found| found == wanted));
            assert!(in_order, "{excerpt:?} is not from the log");
        }
    }
}
