//! The built-in rules: that they are all there, tested and documented.

use std::collections::BTreeSet;
use std::fs;

use keelwatch_correlate::Rule;
use serde_json::Value;

use crate::replay::{BUILT_IN, in_repository, keelwatch};

/// Subscriptions name these, so none may disappear.
const SIGNATURES: &[(&str, &str)] = &[
    (
        "image",
        "registry-unreachable registry-dns registry-tls unauthorized not-found rate-limited wrong-platform \
               invalid-name pull-failed",
    ),
    (
        "storage",
        "helper-pod-timeout retrying retries-exhausted provisioning-failed provisioner-silent claim-pending \
                 claim-missing class-missing no-volume-capacity no-volume-access-mode no-volume-selector volume-taken \
                 attach-failed multi-attach mount-failed driver-missing permission-denied resize-failed delete-failed",
    ),
    (
        "workload",
        "crash-loop oom-killed start-failed port-conflict retries-exhausted init-failed job-failed not-ready \
                  rollout-stuck evicted scaled-to-zero stuck-terminating",
    ),
    ("probe", "wrong-port wrong-protocol too-early failing"),
    ("config", "secret-missing configmap-missing key-missing service-account-missing security-context"),
    ("controller", "kind-unregistered crd-missing rbac-denied leader-lost"),
    ("dependency", "unreachable wrong-port bad-credentials dns tls read-only connections-exhausted"),
    (
        "scheduling",
        "cpu memory extended-resource taint node-selector node-affinity anti-affinity topology-spread \
                    cordoned host-port volume-zone scale-up-failed scheduler-down",
    ),
    (
        "admission",
        "quota-cpu quota-memory quota-pods quota-storage quota-services webhook-unreachable webhook-denied \
                   pod-security",
    ),
    (
        "network",
        "cni-failed ip-exhausted dns-loop selector-mismatch port-mismatch protocol-mismatch address-mismatch \
                 load-balancer-failed proxy-down",
    ),
    (
        "node",
        "not-ready kubelet-down runtime-down disk-pressure memory-pressure pid-pressure pleg certificate-expired \
              cloud-provider-missing bootstrap-failed unit-failed kernel-fault drain-blocked",
    ),
    ("unknown", "repeated-warning"),
    ("keelwatch", "source-silent logs-dropped duplicate-cluster-name"),
];

fn printed(arguments: &[&str]) -> String {
    let output = keelwatch(arguments);
    let (out, error) = (String::from_utf8_lossy(&output.stdout), String::from_utf8_lossy(&output.stderr));
    assert!(output.status.success(), "{out}{error}");
    out.into_owned()
}

#[test]
fn every_signature_has_a_rule() {
    let known: BTreeSet<&str> = BUILT_IN.rules().iter().map(Rule::signature).collect();
    let wanted = SIGNATURES
        .iter()
        .flat_map(|(topic, names)| names.split_whitespace().map(move |it| format!("{topic}.{it}")));
    assert_eq!(wanted.filter(|signature| !known.contains(signature.as_str())).collect::<Vec<_>>(), [""; 0]);
}

#[test]
fn every_rule_has_a_case_that_fires_and_a_near_miss() {
    let lacks = |rule: &&Rule| {
        [true, false].iter().any(|&fires| rule.cases().iter().all(|it| it.should_fire() != fires))
    };
    assert_eq!(BUILT_IN.rules().iter().filter(lacks).map(Rule::name).collect::<Vec<_>>(), [""; 0]);
}

#[test]
fn every_case_of_every_rule_passes() {
    let cases: usize = BUILT_IN.rules().iter().map(|rule| rule.cases().len()).sum();
    assert_eq!(printed(&["rules", "test"]), format!("{cases} passed, 0 failed\n"));
}

#[test]
fn every_scenario_of_the_engine_passes() {
    let report = printed(&["rules", "test", "tests/correlation/scenarios"]);
    assert!(
        report.ends_with(" passed, 0 failed\n") && !report.ends_with("\n0 passed, 0 failed\n"),
        "{report}"
    );
}

#[test]
fn at_least_20_signatures_are_blamed_in_recordings_from_the_lab() {
    let mut blamed = BTreeSet::new();
    for folder in fs::read_dir(in_repository("tests/captures")).expect("the folder exists").flatten() {
        if folder.file_name().to_string_lossy().starts_with("lab-") {
            let labels = fs::read(folder.path().join("expect.json")).expect("it has labels");
            let labels: Value = serde_json::from_slice(&labels).expect("they are JSON");
            let faults = labels["faults"].as_array().into_iter().flatten();
            blamed.extend(faults.filter_map(|fault| fault["signature_any"][0].as_str().map(str::to_owned)));
        }
    }
    assert!(blamed.len() >= 20, "{blamed:?}");
}

#[test]
fn the_generated_reference_and_schema_are_current() {
    for (command, file) in [("reference", "docs/rule-reference.md"), ("schema", "config/rules.schema.json")] {
        let stored = fs::read_to_string(in_repository(file)).expect("the file exists");
        assert!(printed(&["rules", command]) == stored, "run `cargo run -- rules {command} > {file}`");
    }
}

#[test]
fn rules_can_be_listed_and_shown_by_name_or_glob() {
    let listed = printed(&["rules", "list", "image.*"]);
    assert!(
        listed.starts_with("RULE") && listed.contains("image.not-found") && !listed.contains("storage."),
        "{listed}"
    );
    let shown = printed(&["rules", "show", "storage.retrying"]);
    assert!(
        shown.contains("storage.retrying, from config/rules/") && shown.contains("failures < threshold"),
        "{shown}"
    );
    let wrong = keelwatch(&["rules", "show", "image.notfound"]);
    assert_eq!(wrong.status.code(), Some(2));
    assert!(String::from_utf8_lossy(&wrong.stderr).contains("did you mean `image.not-found`?"));
}
