//! A capture's lines, the projection of its objects, and what the engine makes of the records.

use std::sync::{Arc, LazyLock};

use keelwatch_correlate::{Catalogue, Engine};
use keelwatch_ingest::Redactor;
use keelwatch_ingest::capture::{Problem, Reader};
use keelwatch_model::{Evidence, Incident, Record};

use crate::wire::assert_comes_back;

const LAST_WORDS: &str = "the line after the input";

static CATALOGUE: LazyLock<Arc<Catalogue>> = LazyLock::new(|| {
    Arc::new(Catalogue::load(&Default::default(), "", &[]).expect("the built-in rules load"))
});

pub fn check(input: &[u8]) {
    let last =
        format!(r#"{{"at":"2026-03-01T12:00:00Z","type":"JOURNAL","node":"n","line":"{LAST_WORDS}"}}"#);
    let capture = [input, b"\n", last.as_bytes()].concat();
    let lines = capture.split(|byte| *byte == b'\n').count() as u64;
    let is_gzip = input.starts_with(&[0x1f, 0x8b]);
    let mut engine = Engine::new(CATALOGUE.clone(), "fuzz");
    let (mut read_to_the_end, mut refused) = (false, false);
    for item in Reader::new("fuzz", Redactor::default(), &capture[..]) {
        let signals = match item {
            Ok(Record::Signal(signal)) => vec![signal],
            Ok(Record::Logs(batch)) => {
                assert_comes_back(&batch);
                read_to_the_end |= batch.lines.iter().any(|line| line.text == LAST_WORDS);
                CATALOGUE.scan(&batch)
            }
            Err(error) => {
                assert!(is_gzip || (1..=lines).contains(&error.line), "{error}");
                refused |= matches!(error.problem, Problem::Newer(_));
                continue;
            }
        };
        for signal in signals {
            assert_comes_back(&signal);
            engine.handle(&signal).iter().for_each(check_incident);
        }
    }
    assert!(read_to_the_end || refused || is_gzip, "a bad line cost a good one");
    let state = engine.take_changes().into_iter().filter_map(|change| Some((change.key, change.value?)));
    let restored = Engine::restore(CATALOGUE.clone(), "fuzz", state).expect("its own state can be read");
    assert_eq!(restored.now(), engine.now());
}

fn check_incident(incident: &Incident) {
    assert_comes_back(incident);
    assert!(!incident.chain.is_empty() && !incident.title.is_empty(), "{incident:?}");
    for evidence in &incident.cause.evidence {
        assert!(evidence.text.chars().count() <= Evidence::TEXT_LIMIT, "{evidence:?}");
    }
}
