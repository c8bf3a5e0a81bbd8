use std::path::Path;

use keelwatch_model::{Severity, SubscriptionSpec, TeamReceiver, TeamSubscription};
use keelwatch_settings::Pattern;

use super::*;

const EXAMPLE: &str = include_str!("../../config/keelwatch.yaml");

/// In the example, `# ` begins prose and a bare `#` switches a line off.
fn switched_on(example: &str) -> String {
    let lines = example.lines().map(|line| match line.trim_start().strip_prefix('#') {
        Some(rest) if !rest.starts_with(' ') && !rest.is_empty() => line.replacen('#', "", 1),
        _ => line.to_owned(),
    });
    lines.collect::<Vec<_>>().join("\n")
}

#[test]
fn the_example_is_valid_as_it_stands() {
    let config = Config::parse("example", EXAMPLE).unwrap();
    config.catalogue().unwrap();
    assert!(!config.bus.uses_kafka());
}

#[test]
fn the_example_is_valid_with_every_key_switched_on() {
    let all = switched_on(EXAMPLE);
    // The two buses exclude each other.
    for (left_out, uses_kafka) in [("state_file:", true), ("brokers:", false)] {
        let lines: Vec<&str> = all.lines().filter(|line| !line.trim_start().starts_with(left_out)).collect();
        let config = Config::parse("example", &lines.join("\n")).unwrap();
        Catalogue::load(&config.rules, "example", &[]).unwrap();
        assert_eq!(config.bus.uses_kafka(), uses_kafka);
        assert!(config.notify.receivers.len() > 3 && !config.rules.paths.is_empty());
    }
}

fn yaml_in(page: &str) -> Vec<&str> {
    page.split("```yaml\n").skip(1).filter_map(|rest| rest.split("```").next()).collect()
}

#[test]
fn the_manuals_subscription_is_allowed_by_the_manuals_policy() {
    let [manifest, config] = yaml_in(include_str!("../../docs/subscriptions.md"))[..] else {
        panic!("two examples")
    };
    let mut manifest: Value = keelwatch_settings::parse("manual", manifest).unwrap();
    let spec = serde_json::from_value(manifest["spec"].take()).unwrap();
    let subscription =
        TeamSubscription { cluster: "c".into(), namespace: "shop".into(), name: "alerts".into(), spec };
    let policy = Config::parse("manual", config).unwrap().policy(false).unwrap();
    assert!(matches!(policy, Some(Policy::Known(judge)) if judge(&subscription).is_ok()));
}

#[test]
fn only_an_ingest_that_knows_no_receiver_leaves_subscriptions_to_the_notifier() {
    let policy = |text, notifies| Config::parse("test", text).unwrap().policy(notifies).unwrap();
    assert!(matches!(policy("{}", false), Some(Policy::Elsewhere)));
    assert!(policy("{}", true).is_none());
    assert!(policy("notify: {receivers: {screen: {terminal: {}}}}", false).is_none());
}

/// The API server drops a field that its definition lacks, and the subscription would match more than it says.
#[test]
fn the_resource_definition_has_the_fields_that_are_read_and_a_pattern_for_every_text() {
    fn compare(defined: &Value, read: &Value) {
        match read {
            Value::Array(items) => compare(&defined["items"], &items[0]),
            Value::Object(fields) if defined["properties"].is_object() => {
                assert!(defined["properties"].as_object().unwrap().keys().eq(fields.keys()), "{defined}");
                fields.iter().for_each(|(name, value)| compare(&defined["properties"][name], value));
            }
            Value::Object(labels) => {
                labels.values().for_each(|value| compare(&defined["additionalProperties"], value))
            }
            text if defined["enum"].as_array().is_some_and(|names| names.contains(text)) => {}
            text => {
                let pattern: Pattern = defined["pattern"].as_str().unwrap().parse().unwrap();
                assert!(
                    pattern.is_match(text.as_str().unwrap()) && !pattern.is_match("https://a@example.com/")
                );
            }
        }
    }
    let receiver =
        TeamReceiver { name: "chat".into(), channel: Some("#team".into()), to: vec!["a@example.com".into()] };
    let spec = SubscriptionSpec {
        receivers: vec![receiver],
        topics: vec!["{storage,node}.*".into()],
        min_severity: Some(Severity::Warning),
        labels: [("tier".into(), "web-*".into())].into(),
    };
    let crd: Value =
        keelwatch_settings::parse("crd", include_str!("../../deploy/chart/crds/subscriptions.yaml")).unwrap();
    let schema = &crd["spec"]["versions"][0]["schema"]["openAPIV3Schema"];
    compare(&schema["properties"]["spec"], &serde_json::to_value(spec).unwrap());
}

/// However far down the example is switched on, the section whose keys are still commented out is not set.
#[test]
fn no_section_of_the_example_is_a_puzzle_when_its_keys_are_commented_out() {
    let all = switched_on(EXAMPLE).replace("state_file:", "#");
    let lines: Vec<&str> = all.lines().collect();
    for end in 1..lines.len() {
        if let Err(error) = Config::parse("example", &lines[..end].join("\n")) {
            let names_what_is_missing = error.message.contains('`') && !error.message.contains("belong");
            assert!(names_what_is_missing && error.line > 0, "up to line {end}: {error}");
        }
    }
}

#[test]
fn a_file_that_says_nothing_is_valid() {
    for text in
        ["", "\n", "\u{feff}", "# later\n", "---\n", "{}", "cluster:\nbus:\ningest:\nrules:\nnotify:\n"]
    {
        let config = Config::parse("empty", text).unwrap_or_else(|error| panic!("{text:?}: {error}"));
        assert_eq!(config.cluster_or("unnamed"), "unnamed");
    }
}

#[test]
fn every_relative_path_is_taken_from_the_folder_of_the_file() {
    let text = "
bus:
  state_file: rel
  kafka:
    tls: {ca_file: rel, cert_file: rel, key_file: rel, key_password: {file: rel}}
    sasl: {mechanism: plain, username: {file: rel}, password: {file: rel}}
    properties: {client.id: {file: rel}}
ingest:
  kubeconfig: rel
  node: {pod_logs: rel, checkpoint_file: rel, journal: {directory: rel}, files: [{path: rel, unit: a}]}
agents: {token: {file: rel}, cert_file: rel, key_file: rel, ca_file: rel}
rules: {paths: [rel, /absolute, ~/at-home]}
notify:
  receivers:
    chat: {slack: {webhook_url: {file: rel}}}
    bot: {slack: {token: {file: rel}, channel: alerts}}
    feed: {webhook: {url: {file: rel}, headers: {x-key: {file: rel}}}}
    mail:
      ca_file: rel
      email: {host: mail, username: a, password: {file: rel}, from: a@example.com, to: [b@example.com]}
";
    let mut config: Config = keelwatch_settings::parse("paths", text).unwrap();
    paths::anchor(&mut config, Path::new("/etc/keelwatch"));
    let anchored = format!("{config:?}").matches("/etc/keelwatch/rel").count();
    assert_eq!(anchored, text.matches("rel").count());
    assert_eq!(config.ingest.node.journal.command, Path::new("journalctl"));
    assert_eq!(config.rules.paths[1].value, Path::new("/absolute"));
    assert_eq!(config.rules.paths[2].value, std::env::home_dir().unwrap().join("at-home"));
}
