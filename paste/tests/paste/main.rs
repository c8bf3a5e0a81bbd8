//! What is read out of text, before any rule sees it.

mod assembly;
mod commands;
mod logs;
mod mangled;
mod prose;

use keelwatch_model::LogOrigin;
use keelwatch_paste::{Reader, Reading};
use serde_json::Value;

fn read(text: impl AsRef<[u8]>) -> Reading {
    keelwatch_paste::read(text.as_ref()).expect("it is text")
}

fn read_files(files: &[(&str, &str)]) -> Reading {
    let mut reader = Reader::default();
    files.iter().for_each(|(name, text)| reader.add(name, text.as_bytes()).expect("it is text"));
    reader.finish()
}

/// Each log as `writer: line | line`. A run that has ended is marked with `!`.
fn logs(reading: &Reading) -> Vec<String> {
    let log = |log: &keelwatch_model::SavedLog| {
        let lines: Vec<_> = log.lines.iter().map(|line| line.text.as_str()).collect();
        let run = match &log.origin {
            LogOrigin::Container(run) if log.ended => format!("#{}!", run.restart),
            _ => String::new(),
        };
        format!("{}{run}: {}", log.origin.key(), lines.join(" | "))
    };
    reading.logs.iter().map(log).collect()
}

/// Each Event as `kind namespace/name reason: message`.
fn events(reading: &Reading) -> Vec<String> {
    let line = |event: &Value| {
        let about = &event["involvedObject"];
        let [kind, namespace, name, reason, message] =
            [&about["kind"], &about["namespace"], &about["name"], &event["reason"], &event["message"]]
                .map(|text| text.as_str().unwrap_or_default());
        format!("{kind} {namespace}/{name} {reason}: {message}")
    };
    reading.objects.iter().filter(|object| object["kind"] == "Event").map(line).collect()
}

fn object<'a>(reading: &'a Reading, name: &str) -> &'a Value {
    let found = reading.objects.iter().find(|object| object["metadata"]["name"] == name);
    found.unwrap_or_else(|| panic!("no {name} in {:#?}", reading.objects))
}
