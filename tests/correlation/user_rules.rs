//! A user's own rules and overrides.

use std::fs;
use std::sync::Arc;

use keelwatch_model::{Change, Incident, Severity, wire};

use crate::replay::{correlate, in_repository, keelwatch, kinds, load, signals, timeline};

/// The first YAML block of the manual's page, so that what it shows is known to work.
fn documented_rule() -> String {
    let page = fs::read_to_string(in_repository("docs/rules.md")).expect("the page exists");
    page.split("```yaml\n")
        .nth(1)
        .and_then(|rest| rest.split("```").next())
        .expect("it has an example")
        .to_owned()
}

fn run(settings: &str, rules: &str, steps: &str) -> Vec<Incident> {
    let catalogue = Arc::new(load(settings, rules).expect("the rules load"));
    correlate(&catalogue, &signals(&catalogue, &timeline(steps, "12m")))
}

const NOT_FOUND: &str =
    r#"{event: Failed, text: 'Failed to pull image "r.example/a:1": r.example/a:1: not found'}"#;

#[test]
fn a_rule_for_an_invented_application_alerts_with_no_code_changed() {
    let exporter = "{set: {spec: {containers: [{name: exporter}]}}, state: ready}";
    let steps = format!(
        "{exporter}, {{log: retrying export b17, repeat: 3, every: 25s}}, {{log: retrying export b18, repeat: 3}}, \
         {{at: 3m, log: export b18 done}}, {{at: 40m, log: export b17 done}}"
    );
    let folder = tempfile::tempdir().expect("a temporary folder");
    let write = |name: &str, text: &str| {
        fs::write(folder.path().join(name), text).expect("the file can be written");
        folder.path().join(name).display().to_string()
    };
    let rules = write("export.yaml", &documented_rule());
    let config = write("keelwatch.yaml", "rules: {paths: [export.yaml]}");
    let output =
        keelwatch(&["replay", &write("capture", &timeline(&steps, "3m")), "-c", &config, "-o", "json"]);
    let lines = output.stdout.split_inclusive(|&byte| byte == b'\n');
    let changes: Vec<Incident> = lines.map(|line| wire::decode(line).expect("an incident")).collect();

    assert_eq!(kinds(&changes), [Change::Opened, Change::Resolved]);
    assert_eq!((changes[0].title.as_str(), changes[0].severity), ("Export b17 is stuck", Severity::Critical));
    assert!(changes[0].advice.ends_with("kubectl -n shop logs web-1 -c exporter"), "{}", changes[0].advice);
    let minute = |change: &Incident| change.at.duration_since(change.since).as_mins();
    assert_eq!((minute(&changes[0]), minute(&changes[1])), (6, 41));
    assert_eq!(keelwatch(&["rules", "test", &rules]).stdout, b"2 passed, 0 failed\n");

    let wrong = write("wrong.yaml", &documented_rule().replace("times: 3", "times: 4"));
    let failed = keelwatch(&["rules", "test", &wrong]);
    assert_eq!(failed.status.code(), Some(1));
    let report = String::from_utf8_lossy(&failed.stdout);
    assert!(
        report.contains(
            "wrong.yaml:17: billing.export-stuck: three retries and no success: the rule did not fire"
        ),
        "{report}"
    );
}

#[test]
fn an_override_changes_severity_and_settle_time_and_the_narrowest_wins() {
    let settings =
        r#"overrides: {image.not-found: {severity: info}, "image.*": {severity: warning, settle: 5m}}"#;
    let opened = &run(settings, "", NOT_FOUND)[0];
    assert_eq!((opened.severity, opened.at.duration_since(opened.since).as_mins()), (Severity::Info, 5));
}

#[test]
fn a_rule_that_is_off_does_not_come_back_under_another_name() {
    let steps = NOT_FOUND.replace("{event", "{repeat: 20, event")
        + ", {at: 8m, state: deleted}, {on: Pod/shop/web-2, state: ready}";
    assert_eq!(kinds(&run("{}", "", &steps))[0], Change::Opened);
    assert_eq!(kinds(&run("overrides: {image.not-found: {enabled: false}}", "", &steps)), []);
}

#[test]
fn an_override_changes_a_threshold() {
    let steps = "{crash: boom, repeat: 2, every: 2m}, {at: 1s, state: ready, repeat: 2, every: 2m}";
    assert_eq!(kinds(&run("{}", "", steps))[0], Change::Opened);
    assert_eq!(kinds(&run("overrides: {workload.crash-loop: {times: 3}}", "", steps)), []);
}

#[test]
fn a_rule_with_a_built_in_name_replaces_it() {
    let rule = "rules: [{name: image.not-found, family: container-start, title: Ours, clears: {when: started}, when: [{from: event, text: not found}]}]";
    let changes = run("{}", rule, NOT_FOUND);
    assert_eq!((changes.len(), changes[0].title.as_str()), (1, "Ours"));
}

#[test]
fn a_broken_rule_is_refused_with_file_line_and_reason() {
    let head = "rules:\n  - name: a.b\n    title: T\n    when: [{from: event}]\n";
    for (rest, line, reason) in [
        ("    setle: 1m", 5, "did you mean `settle`?"),
        ("    settle: 90", 5, "has no unit"),
        ("    text:\n      - ok\n      - '(a'", 7, "not a valid regular expression"),
        ("    advice: 'See {podd}'", 5, "did you mean `pod`?"),
        ("    advice: 'See {pod'", 5, "has no partner"),
        ("    where: [restarts => 2]", 5, "is not a comparison"),
        ("    blame: the-moon", 5, "names no object"),
        ("    explains: [{signature: workload.crashloop}]", 5, "did you mean `workload.crash-loop`?"),
        ("    caused_by: [{signature: '*', via: nodes}]", 5, "did you mean `node`?"),
        ("    count: {times: 0, within: 1m}", 2, "from 1 to 1000"),
        ("    clears: {when: told}", 2, "nothing can clear it"),
        ("    then:\n      within: 1m\n      when: [{from: log}]", 7, "would match every line"),
        ("    clears:\n      on: [{from: event, unit: x}]", 6, "`unit` means nothing with `from: event`"),
        ("    cases: [{given: []}]", 5, "either `fires:` or `misses:`"),
        ("  - {name: a.b, title: T, when: [{from: event}]}", 5, "already defined at mine.yaml:2"),
        ("  - {name: Export, title: T, when: [{from: event}]}", 5, "is not a rule name"),
    ] {
        let error = load("{}", &format!("{head}{rest}")).err().unwrap_or_default();
        assert!(
            error.starts_with(&format!("mine.yaml:{line}: ")) && error.contains(reason),
            "{rest:?} gave {error:?}"
        );
    }
}

#[test]
fn a_broken_override_is_refused_with_file_line_and_reason() {
    for (entry, reason) in [
        ("image.notfound: {enabled: false}", "did you mean `image.not-found`?"),
        ("image.not-found: {times: 3}", "counts nothing"),
        ("image.not-found: {severity: high}", "unknown name `high`"),
        ("storage.*: {defaults: {provision_timeout: 5}}", "did you mean `provisioning_timeout`?"),
    ] {
        let error = load(&format!("overrides:\n  {entry}"), "").err().unwrap_or_default();
        assert!(
            error.starts_with("keelwatch.yaml:2: ") && error.contains(reason),
            "{entry:?} gave {error:?}"
        );
    }
}

#[test]
fn the_first_rule_over_the_limit_is_refused_with_its_line() {
    let rule = |number| format!("  - {{name: shop.r{number}, title: T, when: [{{from: event}}]}}\n");
    let rules = "rules:\n".to_owned() + &(0..=10_000).map(rule).collect::<String>();
    let refusal = load("{}", &rules).err().expect("a refusal");
    assert!(refusal.ends_with(":10002: rule shop.r10000: there may be at most 10000 rules"), "{refusal}");
}
