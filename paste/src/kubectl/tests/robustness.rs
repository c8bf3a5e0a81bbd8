use super::*;
use crate::kubectl::resolve_ages;

#[test]
fn logs_and_prose_begin_nothing() {
    for line in [
        "Warning: this is deprecated",
        "Warning retrying in 5s",
        "2025-03-03T10:00:00Z Warning Slow request took too long",
        "Status: Downloaded newer image\nName: anything",
        "State: running",
        "retry 1/3 Failed after 5s",
        "waited 5m for 2/3 pods",
        "it is 0/1 Running",
        "still Pending 5m later",
        "Warning cannot open/close the file",
        "{\"status\":\"error\",\"metadata\":{},\"msg\":\"cut\n{\"msg\":\"next\"}",
        "NAME=\"Ubuntu\"",
        "status: 500\nerror: internal",
        r#"{"kind":"Status","apiVersion":"v1","status":"Failure","code":403}"#,
        r#"{"kind":"Event","apiVersion":"audit.k8s.io/v1","auditID":"1"}"#,
        r#"{"status":"error","msg":"no database"}"#,
    ] {
        assert_eq!(read_with(line, &Hint::default()).1, line.lines().collect::<Vec<_>>());
    }
}

/// `read_with` checks that what comes back lies within the text.
#[test]
fn damaged_text_is_read_within_its_bounds() {
    const DEBRIS: [&str; 10] = ["é", "\n", " ", "\t", ":", "\"", "…", "99999999999", "/", "\n...\n"];
    let whole = [describe::POD, describe::KINDS, tables::PODS, tables::STORAGE, tables::ALL];
    let mut seed = 1_usize;
    let mut below = |limit: usize| {
        seed = seed.wrapping_mul(1_103_515_245).wrapping_add(12_345);
        (seed >> 8) % limit
    };
    let hints = [Hint::default(), hint(Verb::Describe, "Pod", &["till"]), hint(Verb::Get, "Node", &[])];
    for text in whole.into_iter().chain([documents::YAML, documents::JSON]).chain(events::LAYOUTS) {
        for _ in 0..100 {
            let mut text = text.to_owned();
            for _ in 0..=below(8) {
                let start = text.floor_char_boundary(below(text.len()));
                let end = text.floor_char_boundary(start + below(4) * below(20));
                text.replace_range(start..end, DEBRIS[below(DEBRIS.len())]);
            }
            for mut sighting in read_with(&text, &hints[below(hints.len())]).0.sightings {
                resolve_ages(&mut sighting.json, jiff::Timestamp::UNIX_EPOCH);
                assert!(sighting.json["kind"].is_string(), "{text}");
            }
        }
    }
}
