//! Every way of saving a text gives what the clean text gives.

use keelwatch_paste::{NotText, Reading};

use crate::{logs, read};

const FIXTURES: [(&str, &str); 5] = [
    ("crash", include_str!("../fixtures/crash.txt")),
    ("kubelet", include_str!("../fixtures/kubelet.txt")),
    ("message", include_str!("../fixtures/message.txt")),
    ("nameless", include_str!("../fixtures/nameless.txt")),
    ("pull", include_str!("../fixtures/pull.txt")),
];
const OPENINGS: [&str; 5] = [
    "Hi all, since the upgrade my pods get connection refused. Any idea?",
    "Seit gestern bekommen wir nur noch permission denied, siehe unten:",
    "升级之后一直 connection refused，日志如下：",
    "После обновления поды не запускаются, OOMKilled не было.",
    "The disk is not full and there is no timeout in the proxy.",
];

fn each(text: &str, change: impl Fn(&str) -> String) -> String {
    text.lines().map(|line| change(line) + "\n").collect()
}

fn wrapped(text: &str, width: usize) -> String {
    each(text, |line| {
        let pieces: Vec<String> = Vec::from_iter(line.chars()).chunks(width).map(String::from_iter).collect();
        pieces.join("\n")
    })
}

/// As `fold -s` does it.
fn folded(text: &str, width: usize) -> String {
    each(text, |line| {
        let mut pieces = vec![String::new()];
        for word in line.split_inclusive(' ') {
            if pieces.last().is_some_and(|piece| piece.len() + word.len() > width) {
                pieces.push(String::new());
            }
            pieces.last_mut().expect("there is one").push_str(word);
        }
        pieces.join("\n")
    })
}

fn framed(text: &str, width: usize) -> String {
    let rule = "─".repeat(width + 2);
    format!("┌{rule}┐\n{}└{rule}┘\n", each(&wrapped(text, width), |line| format!("│ {line:width$} │")))
}

fn utf16(text: &str, bytes: fn(u16) -> [u8; 2]) -> Vec<u8> {
    text.encode_utf16().flat_map(bytes).collect()
}

fn manglings(text: &str) -> Vec<(String, Vec<u8>)> {
    let marked = format!("\u{feff}{}", text.replace('\n', "\r\n"));
    let indented = each(text, |line| format!("    {line}"));
    let texts = [
        ("a mark and CRLF", marked.clone()),
        ("CR", text.replace('\n', "\r")),
        ("doubled line endings", text.replace('\n', "\n\n")),
        ("no last line ending", text.trim_end().to_owned()),
        ("trailing blanks", each(text, |line| format!("{line:300}"))),
        ("tabs", each(text, |line| line.replace("        ", "\t"))),
        ("no-break spaces", text.replace(' ', "\u{a0}")),
        ("entities", text.replace('"', "&quot;").replace('<', "&lt;")),
        ("colours", each(text, |line| format!("\x1b[1;31m{}\x1b[0m\x1b[K", line.replace(": ", ":\x1b[m ")))),
        ("spelt colours", each(text, |line| format!("^[[32m{line}^[[0m"))),
        ("window titles", each(text, |line| format!("\x1b]0;dev@laptop: ~\x07\x1b[?2004l\r{line}"))),
        ("a fence", format!("### What happened\n\n```console\n{text}```\n\nIt failed with a timeout.\n")),
        ("a fence after a wide space", format!("\u{3000}a```\n{text}```\n")),
        ("a Jira fence", format!("{{noformat}}\n{text}{{noformat}}\n")),
        ("details", format!("<details>\n<summary>Output</summary>\n<pre>\n{text}</pre>\n</details>\n")),
        ("a quote", each(text, |line| format!("> {line}"))),
        ("a quoted fence", each(&format!("```\n{text}```\n"), |line| format!(">> {line}"))),
        ("indentation", indented.clone()),
        ("an indented block", format!("The output is as follows:\n\n{indented}\nNothing else has failed.\n")),
        ("a frame", framed(text, 300)),
        ("a narrow frame", framed(text, 100)),
        ("a pane beside it", each(text, |line| format!("{line:260}│top - load average: 0.1"))),
        ("a build's times", each(text, |line| format!("2026-03-01T12:20:00.1234567Z {line}"))),
        ("80 columns", wrapped(text, 80)),
        ("117 columns", wrapped(text, 117)),
        ("folding", folded(text, 100)),
        ("a huge line", format!("{}\n\n{text}", "é ".repeat(200_000))),
    ];
    let prose =
        OPENINGS.map(|opening| (opening, format!("{opening}\n\n{text}\nThanks, I am out of ideas.\n")));
    let encoded = [
        ("UTF-16LE", utf16(&marked, u16::to_le_bytes)),
        ("UTF-16BE", utf16(&marked, u16::to_be_bytes)),
        ("UTF-16LE without a mark", utf16(text, u16::to_le_bytes)),
        ("UTF-16BE without a mark", utf16(text, u16::to_be_bytes)),
        ("invalid bytes", [b"Gr\xfc\xdfe \xff\xfe\x80\n\n", text.as_bytes()].concat()),
    ];
    let texts = texts.into_iter().chain(prose).map(|(name, text)| (name, text.into_bytes()));
    texts.chain(encoded).map(|(name, bytes)| (name.to_owned(), bytes)).collect()
}

/// All but times, which a build's own may change, and the width of gaps.
fn gist(reading: &Reading) -> String {
    let objects = reading.objects.iter().map(|object| {
        let text = object.to_string();
        text.split('"').filter(|part| !part.starts_with("202")).collect::<String>()
    });
    let all: Vec<String> = objects.chain(logs(reading)).chain([format!("{:?}", reading.listings)]).collect();
    all.iter().map(|line| line.split_whitespace().collect::<Vec<_>>().join(" ") + "\n").collect()
}

#[test]
fn each_mangling_of_each_fixture_reads_as_the_clean_text() {
    let mut wrong = Vec::new();
    for (fixture, text) in FIXTURES {
        let clean = read(text);
        assert!(!clean.is_empty(), "{fixture}");
        for (mangling, bytes) in manglings(text) {
            let (found, wanted) = (gist(&read(bytes)), gist(&clean));
            if found != wanted {
                let new: Vec<_> =
                    found.lines().filter(|line| !wanted.contains(&format!("{line}\n"))).collect();
                wrong.push(format!("{fixture} with {mangling}: {new:#?}"));
            }
        }
    }
    assert!(wrong.is_empty(), "{}", wrong.join("\n"));
}

#[test]
fn a_text_cut_anywhere_can_be_read_and_has_nothing_after_its_moment() {
    for (_, text) in FIXTURES {
        for (_, bytes) in manglings(text).into_iter().filter(|(_, bytes)| bytes.len() < 20_000) {
            for cut in (0..bytes.len()).step_by(bytes.len() / 7 + 1) {
                for reading in [&bytes[..cut], &bytes[cut..]].into_iter().flat_map(keelwatch_paste::read) {
                    assert!(reading.logs.iter().flat_map(|log| &log.lines).all(|line| line.at <= reading.at));
                }
            }
        }
    }
}

#[test]
fn binary_data_is_no_text() {
    let bytes: Vec<u8> = (0..=255).cycle().take(4096).collect();
    assert_eq!(keelwatch_paste::read(&bytes).err(), Some(NotText));
}

#[test]
fn records_of_equal_length_are_not_taken_for_wrapped_ones() {
    let line = "handled a request for the basket of customer 1041 in 12 ms, with no error at all";
    let reading = read(format!("$ kubectl logs api\n{line}\n{line}\n{line}\n"));
    assert_eq!((line.len(), reading.logs[0].lines.len()), (80, 3));
}
