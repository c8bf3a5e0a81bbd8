//! What a user sees for each kind of mistake.

use std::collections::BTreeMap;

use keelwatch_settings::{Glob, Located, Pattern, Secret, Span, parse};
use serde::Deserialize;

#[derive(Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
struct Sample {
    name: Located<String>,
    retry_after: Option<Span>,
    patterns: Vec<Pattern>,
    globs: Vec<Glob>,
    password: Option<Secret>,
    count: u32,
    sections: BTreeMap<String, Located<Sample>>,
}

fn refusal(text: &str) -> String {
    parse::<Sample>("k.yaml", text).expect_err("the document is wrong").to_string()
}

#[test]
fn a_mistake_is_named_with_its_file_line_and_fix() {
    for (text, start, fix) in [
        ("name: a\nretryAfter: 5s", "k.yaml:2: unknown key `retryAfter`", "did you mean `retry_after`?"),
        ("\n\nzzz: 1", "k.yaml:3: unknown key `zzz`", "expected one of: name, retry_after"),
        ("name: a\nretry_after: 30", "k.yaml:2: ", "write `30s` or `30m`"),
        ("name: a\nretry_after: 5M", "k.yaml:2: ", "write `5m` for minutes"),
        ("name: a\nretry_after: 5M30s", "k.yaml:2: ", "for minutes"),
        ("name: a\npassword: 0x1F", "k.yaml:2: ", "put it in quotes"),
        ("name: a\nretry_after: soon", "k.yaml:2: `soon` is not a duration", "`30s`"),
        ("name: a\nretry_after: 900years", "k.yaml:2: ", "the most is 10 years"),
        ("patterns:\n  - fine\n  - 'a(b'", "k.yaml:3: `a(b` is not", "unclosed group"),
        ("globs:\n  - 'a*'\n  - 'a[b'", "k.yaml:3: `a[b` is not a valid glob", "write a name"),
        ("name: a\npassword: {evn: X}", "k.yaml:2: unknown key `evn`", "did you mean `env`?"),
        ("name: a\npassword: ${PASS}", "k.yaml:2: ", "write `{env: PASS}`"),
        ("name: a\nname: b", "k.yaml:2: ", "duplicate"),
        ("globs:\nname: # later\ncount: 1", "k.yaml:2: this key has no value", "remove it"),
        ("name: a\ncount:", "k.yaml:2: this key has no value", "remove it"),
        ("name: a\nglobs: team", "k.yaml:2: a list belongs here", "`[this, that]`"),
        ("sections:\n  nothing", "k.yaml:2: keys belong here", "`key: value`"),
        ("sections: nullable", "k.yaml:1: keys belong here", "`key: value`"),
        ("globs:\n  a: b", "k.yaml:2: a list belongs here", "`- `"),
        ("globs:\nsections:\n  a:\n  b:\n    zzz: 1", "k.yaml:5: unknown key `zzz`", "expected one of"),
    ] {
        let message = refusal(text);
        assert!(message.starts_with(start) && message.contains(fix), "{text:?} gave {message:?}");
    }
}

#[test]
fn good_values_are_ready_to_use() {
    let text = "\u{feff}retry_after: 1h 30m\r\nname: a\r\npatterns: ['a+']\r\nglobs: ['team-*']";
    let sample: Sample = parse("k.yaml", text).unwrap();
    assert_eq!(sample.retry_after, Some(Span::from_secs(5400)));
    assert_eq!(sample.name.line, 2);
    assert!(sample.patterns[0].is_match("caab"));
    assert!(sample.globs[0].matches("team-a") && !sample.globs[0].matches("my-team-a"));
}

#[test]
fn a_secret_is_in_no_error_and_no_debug_output() {
    assert!(!refusal("password: hunter2\nzzz: 1").contains("hunter2"));
    let sample: Sample = parse("k.yaml", "password: hunter2").unwrap();
    assert!(!format!("{sample:?}").contains("hunter2"));
    assert_eq!(sample.password.unwrap().reveal().unwrap(), "hunter2");
}

#[test]
fn a_secret_comes_from_a_file_or_a_variable() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("token");
    assert!(Secret::File(path.clone()).reveal().unwrap_err().starts_with("cannot read the file"));
    std::fs::write(&path, "abc \r\n").unwrap();
    assert_eq!(Secret::File(path).reveal().unwrap(), "abc ");
    assert_eq!(Secret::Env("CARGO_PKG_NAME".into()).reveal().unwrap(), "keelwatch-settings");
    let unset = Secret::Env("KEELWATCH_UNSET".into()).reveal().unwrap_err();
    assert_eq!(unset, "the environment variable KEELWATCH_UNSET is not set");
}

#[test]
fn a_section_or_list_with_nothing_in_it_is_an_empty_one_at_any_depth() {
    for blank in ["", " ", " # später", "\r", "\n      #- a", " null", " ~ # none"] {
        let text = format!(
            "\u{feff}# é\nglobs:{blank}\nsections:\n  a:{blank}\n  b:\n    patterns:{blank}\n    count: 2\n    \
             sections:{blank}"
        );
        let sample: Sample = parse("k.yaml", &text).unwrap_or_else(|error| panic!("{blank:?}: {error}"));
        assert_eq!((sample.globs.len(), sample.sections["a"].count, sample.sections["b"].count), (0, 0, 2));
    }
    let flow: Sample = parse("k.yaml", "{globs: , sections: {a: }, count: 1}").unwrap();
    assert_eq!((flow.sections.len(), flow.count), (1, 1));
}

#[test]
fn a_secret_in_the_place_of_a_key_or_of_its_source_is_not_quoted() {
    assert_eq!(
        refusal("{password:http://host/SECRET}"),
        "k.yaml:1: unknown key `password…`; put a space after the colon"
    );
    for secret in ["http://host/SECRET", "xoxb-12-SECRET0123456789abcdef", "SECRET0123456789ABCDEF"] {
        for slip in ["{pasword:@}", "{password @}", "{password=@}", "password: {@}", "password: {env:@}"] {
            let message = refusal(&slip.replace('@', secret));
            assert!(message.contains("unknown key") && !message.contains("SECRET"), "{message}");
        }
        for source in ["env", "file"] {
            let sample: Sample = parse("k.yaml", &format!("password: {{{source}: '{secret}'}}")).unwrap();
            let message = format!("{sample:?} {}", sample.password.as_ref().unwrap().reveal().unwrap_err());
            assert!(message.contains("not shown") && !message.contains("SECRET"), "{message}");
        }
    }
}
