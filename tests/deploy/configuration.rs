//! The files that the chart gives keelwatch.

use std::fs;

use serde_json::{Value, json};
use tempfile::TempDir;

use crate::release::{AGENT, INGEST_ONLY, KAFKA, Release, SECRETS, mounted, name};
use crate::{config_check, in_repository, items, outcome};

const ETC: &str = "/etc/keelwatch";
/// What every existing Secret is taken to hold.
const SECRET_KEYS: [&str; 3] = ["token", "password", "slack-token"];
const OWN_RULE: &str = "ruleFiles:\n  own.yaml: |\n    rules:\n      - name: shop.out-of-stock\n        \
    when: [{from: log, text: out of stock}]\n        title: Out of stock\n        advice: Order more.\n";

/// `keelwatch config check` with only the files that this workload's pods would have.
fn check(release: &Release, workload: &str) -> Result<String, String> {
    let (root, pod) = (TempDir::new().expect("a folder"), release.pod(workload));
    let container = &pod["containers"][0];
    for path in items(&container["volumeMounts"]).iter().filter_map(|mount| mount["mountPath"].as_str()) {
        let (Some(folder), Some((volume, _))) = (path.strip_prefix(ETC), mounted(pod, path)) else {
            continue;
        };
        let folder = format!("{}{folder}", root.path().display());
        fs::create_dir(&folder).expect("the folder can be made");
        let files = match volume["configMap"]["name"].as_str() {
            Some(config_map) => release.get("ConfigMap", config_map)["data"].clone(),
            None => SECRET_KEYS.iter().map(|key| (*key, "xoxb-0123456789abcdef")).collect(),
        };
        for (file, text) in files.as_object().expect("files by name") {
            let text = text.as_str().expect("text").replace(ETC, &root.path().display().to_string());
            fs::write(format!("{folder}/{file}"), text).expect("the file can be written");
        }
    }
    let stages = match items(&container["args"]).last().and_then(Value::as_str).expect("a command") {
        "run" => "ingest,endpoint,correlate,notify",
        other => other.trim_start_matches("--"),
    };
    outcome(&mut config_check(&root.path().join("config/keelwatch.yaml"), stages))
}

#[track_caller]
fn assert_every_pod_starts(values: &str) {
    let release = Release::of(&[values]);
    assert!(release.workloads().next().is_some());
    for workload in release.workloads().map(name) {
        if let Err(error) = check(&release, workload) {
            panic!("{workload}: {error}\nwith\n{values}");
        }
    }
}

#[test]
fn keelwatch_accepts_what_every_pod_is_given() {
    for values in [
        &[][..],
        &[AGENT, SECRETS, "listenAddress: '[::]'"],
        &[KAFKA, AGENT, SECRETS, OWN_RULE],
        &[KAFKA, INGEST_ONLY, SECRETS],
    ] {
        assert_every_pod_starts(&values.concat());
    }
}

#[test]
fn every_example_in_the_manual_gives_pods_that_start() {
    let manual = fs::read_to_string(in_repository("docs/install.md")).unwrap();
    let examples: Vec<_> =
        manual.split("```yaml\n").skip(1).filter_map(|rest| rest.split("```").next()).collect();
    assert!(examples.len() >= 4);
    examples.into_iter().for_each(assert_every_pod_starts);
}

#[test]
fn a_receivers_secret_comes_from_the_existing_secret() {
    let slack = "config: {notify: {receivers: {chat: {slack: {channel: '#a', token: {file: /etc/keelwatch/notify/slack-token}}}}}}\n";
    assert_every_pod_starts(&[KAFKA, SECRETS, slack].concat());
    assert!(check(&Release::of(&[slack]), "keelwatch").unwrap_err().contains("slack-token"));
}

#[test]
fn rule_files_are_loaded_beside_the_users_other_paths() {
    assert!(check(&Release::of(&[OWN_RULE]), "keelwatch").unwrap().contains("(1 of your own)"));
    let release = Release::of(&[OWN_RULE, "config: {rules: {paths: [/more]}}"]);
    assert_eq!(release.config("keelwatch")["rules"]["paths"], json!(["/etc/keelwatch/rules", "/more"]));
}

#[test]
fn users_values_arrive_as_they_were_written() {
    let texts = [
        "no",
        "007",
        "1e3",
        "0o17",
        "null",
        "~",
        "12:30",
        "a: b # c",
        "*x",
        "{{ title }}",
        "{{ .Release.Name }}",
        "<no value>",
        "\"it's\" \\ é 🚨",
        " padded ",
        "two\nlines\n",
        "x\n---\nkind: Secret\n",
        "",
    ];
    let rule_files: Value = texts.iter().enumerate().map(|(n, text)| (format!("{n}.yaml"), *text)).collect();
    let annotations: Value = texts.iter().enumerate().map(|(n, text)| (format!("a{n}"), *text)).collect();
    let env: Value =
        texts.iter().enumerate().map(|(n, text)| json!({"name": format!("V{n}"), "value": text})).collect();
    let notify = json!({"first_day": false, "receivers": {"feed": {"webhook": {"body": texts}}, "no": {"terminal": {}}}});
    let node = json!({"budget": {"burst": 10_000_000}, "journal": {"directory": "/j", "enabled": false}});
    let values = json!({
        "cluster": "1e3", "config": {"notify": notify, "ingest": {"node": node}}, "ruleFiles": rule_files,
        "pods": {"annotations": annotations, "env": env}, "agent": {"enabled": true},
        "existingSecrets": {"notify": "123"},
    });
    let release = Release::of(&[&values.to_string()]);
    let config = release.config("keelwatch");
    assert_eq!(
        (&config["cluster"], &config["notify"], &config["ingest"]["node"]),
        (&json!("1e3"), &notify, &node)
    );
    assert_eq!(release.get("ConfigMap", "keelwatch-rules")["data"], rule_files);
    let template = &release.get("Deployment", "keelwatch")["spec"]["template"];
    assert!(
        annotations
            .as_object()
            .unwrap()
            .iter()
            .all(|(key, text)| template["metadata"]["annotations"][key] == *text),
        "{template}"
    );
    assert!(items(&template["spec"]["containers"][0]["env"]).ends_with(items(&env)));
    assert_eq!(mounted(&template["spec"], "/etc/keelwatch/notify").unwrap().0["secret"]["secretName"], "123");
}

#[test]
fn an_upgrade_replaces_only_the_pods_that_cannot_reload_the_change() {
    let before = Release::of(&[AGENT]);
    let replaced = |change: &str| -> Vec<String> {
        let after = Release::of(&[AGENT, change]);
        let pairs = before.workloads().zip(after.workloads());
        pairs.filter(|(old, new)| old["spec"] != new["spec"]).map(|(old, _)| name(old).to_owned()).collect()
    };
    assert_eq!(replaced("config: {notify: {shadow: true}}"), [""; 0]);
    assert_eq!(replaced("config: {ingest: {redact: [card]}}"), ["keelwatch-agent"]);
    assert_eq!(replaced("cluster: renamed"), ["keelwatch", "keelwatch-agent"]);
}
