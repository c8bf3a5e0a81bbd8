mod describe;
mod documents;
mod events;
mod robustness;
mod tables;

use serde_json::Value;

use super::{Hint, Output, Verb, recognise};

/// Everything in `text`, and the lines that nothing took.
fn read_with<'a>(text: &'a str, hint: &Hint) -> (Output, Vec<&'a str>) {
    let lines: Vec<_> = text.lines().collect();
    let (mut all, mut left) = (Output::default(), Vec::new());
    while all.taken < lines.len() {
        let rest = &lines[all.taken..];
        let Some(output) = recognise(rest, hint) else {
            left.extend(Some(rest[0]).filter(|line| !line.trim().is_empty()));
            all.taken += 1;
            continue;
        };
        assert!((1..=rest.len()).contains(&output.taken), "{text}");
        assert!(output.sightings.iter().all(|it| it.first <= it.last && it.last < output.taken), "{text}");
        all.taken += output.taken;
        all.sightings.extend(output.sightings);
        all.listings.extend(output.listings);
        all.clues.extend(output.clues);
    }
    (all, left)
}

/// What `text` shows, all of which must be read.
#[track_caller]
fn objects_with(text: &str, hint: &Hint) -> Vec<Value> {
    let (output, left) = read_with(text, hint);
    assert_eq!(left, [""; 0]);
    output.sightings.into_iter().map(|sighting| sighting.json).collect()
}

#[track_caller]
fn objects(text: &str) -> Vec<Value> {
    objects_with(text, &Hint::default())
}

fn hint(verb: Verb, kind: &str, names: &[&str]) -> Hint {
    let names = names.iter().map(ToString::to_string).collect();
    Hint { verb, kinds: vec![kind.to_owned()], names, namespace: Some("shop".to_owned()), ..Hint::default() }
}

/// Asserts that `actual` has all that `expected` has. Null stands for a field that must be absent.
#[track_caller]
fn assert_has(actual: impl Into<Value>, expected: Value) {
    fn has(actual: &Value, expected: &Value) -> bool {
        match (actual, expected) {
            (_, Value::Object(fields)) => {
                actual.is_object() && fields.iter().all(|(key, value)| has(&actual[key], value))
            }
            (Value::Array(actual), Value::Array(expected)) => {
                actual.len() == expected.len()
                    && actual.iter().zip(expected).all(|(one, other)| has(one, other))
            }
            _ => actual == expected,
        }
    }
    let actual = actual.into();
    assert!(has(&actual, &expected), "\n  actual: {actual}\nexpected: {expected}");
}

/// Each run of blanks as one space.
fn squeezed(text: &str) -> String {
    text.lines().map(|line| line.split_whitespace().collect::<Vec<_>>().join(" ") + "\n").collect()
}
