//! Judges `replay` on each recording in tests/captures against its `expect.json`.

use std::collections::BTreeSet;
use std::fs;

use keelwatch_model::{Change, Evidence, Incident, Timestamp};
use serde::Deserialize;

use crate::process::{Run, capture, captures, keelwatch};

const MOST_CHANGES: usize = 30;
const RESOLVES_WITHIN_S: i64 = 11 * 60;
/// A cause of one of these kinds must be the expected object itself; any other cause may merely affect it.
const BLAMED_BY_NAME: [&str; 8] =
    ["CronJob", "DaemonSet", "Deployment", "Job", "Pod", "ReplicaSet", "Service", "StatefulSet"];

#[derive(Deserialize)]
struct Expectation {
    fault_at: Timestamp,
    faults: Vec<Fault>,
    #[serde(default)]
    never: Vec<String>,
}

/// Unknown keys are refused, so that no expectation goes unchecked.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Fault {
    why: String,
    signature_any: Option<Vec<String>>,
    cause_any: Option<Vec<String>>,
    object: Option<String>,
    #[serde(default)]
    chain: Vec<String>,
    affected: Vec<String>,
    namespaces: Vec<String>,
    within_s: i64,
    fixed_at: Option<Timestamp>,
}

impl Fault {
    fn is_blamed_by(&self, incident: &Incident) -> bool {
        let cause = &incident.cause;
        let names = |name: &String| {
            cause.object.name == *name
                || !BLAMED_BY_NAME.contains(&cause.object.kind.as_str())
                    && incident.affected.iter().any(|affected| affected.object.name == *name)
        };
        let quotes = |parts: &Vec<String>| parts.iter().any(|part| decisive(incident).contains(part));
        self.signature_any.as_ref().is_none_or(|any| any.contains(&cause.signature))
            && self.cause_any.as_ref().is_none_or(quotes)
            && self.object.as_ref().is_none_or(names)
    }

    fn check_life_cycle(&self, history: &[&Incident], fault_at: Timestamp) {
        let why = &self.why;
        let changes: Vec<Change> = history.iter().map(|incident| incident.change).collect();
        assert!(changes.len() <= MOST_CHANGES, "{why} It changed {} times.", changes.len());
        let mut expected = vec![Change::Updated; changes.len()];
        expected[0] = Change::Opened;
        let last = history[history.len() - 1];
        if let Some(fixed_at) = self.fixed_at {
            expected[changes.len() - 1] = Change::Resolved;
            assert_eq!(changes, expected, "{why}");
            let delay = last.at.duration_since(fixed_at).as_secs_f64();
            assert!(
                (0.0..=RESOLVES_WITHIN_S as f64).contains(&delay),
                "{why} Resolved {delay} s after the fix."
            );
        } else {
            assert_eq!(changes, expected, "{why}");
        }
        let delay = history[0].at.duration_since(fault_at).as_secs_f64();
        assert!((0.0..=self.within_s as f64).contains(&delay), "{why} Opened {delay} s after the fault.");
    }

    fn check_diagnosis(&self, history: &[&Incident]) {
        let why = &self.why;
        let last =
            history.iter().rfind(|incident| self.fixed_at.is_none_or(|fixed_at| incident.at < fixed_at));
        let last = last.unwrap_or_else(|| panic!("{why} It opened only after the fix."));
        assert!(self.is_blamed_by(last), "{why} In the end it blamed {}", describe(last));

        let chain: Vec<&String> = last.chain.iter().map(|link| &link.signature).collect();
        for signature in &self.chain {
            assert!(chain.contains(&signature), "{why} {signature} is not in {chain:?}");
        }
        let affected: Vec<String> = last.affected.iter().map(|affected| affected.object.path()).collect();
        for path in &self.affected {
            assert!(affected.contains(path), "{why} {path} is not in {affected:?}");
        }
        for object in last.affected.iter().map(|affected| &affected.object) {
            let involved = object.namespace.is_empty() || self.namespaces.contains(&object.namespace);
            assert!(involved, "{why} {object} is a bystander.");
        }
    }
}

fn decisive(incident: &Incident) -> &str {
    &incident.decisive().expect("every incident has evidence").text
}

fn describe(incident: &Incident) -> String {
    format!("{} on {}: {}", incident.cause.signature, incident.cause.object, decisive(incident))
}

fn judge(case: &str) {
    let labels = fs::read(captures().join(case).join("expect.json")).expect("the case has labels");
    let expected: Expectation = serde_json::from_slice(&labels).expect("the labels are valid");
    let run = keelwatch(["replay", &capture(case), "--output", "json"]).exits_with(0);
    for secret in &expected.never {
        assert!(!run.holds(secret), "the output holds {secret}");
    }

    let changes = run.incidents();
    for change in &changes {
        assert!(decisive(change).chars().count() <= Evidence::TEXT_LIMIT, "too long: {}", describe(change));
    }
    let opened: Vec<&Incident> = changes.iter().filter(|change| change.change == Change::Opened).collect();
    let described: Vec<String> = opened.iter().map(|incident| describe(incident)).collect();
    assert_eq!(opened.len(), expected.faults.len(), "one incident opens per fault: {described:#?}");

    let mut histories: Vec<Vec<&Incident>> =
        opened.iter().map(|first| changes.iter().filter(|change| change.id == first.id).collect()).collect();
    assert_eq!(histories.iter().map(Vec::len).sum::<usize>(), changes.len(), "a change has no opening");
    for fault in &expected.faults {
        let found =
            histories.iter().position(|history| history.iter().any(|change| fault.is_blamed_by(change)));
        let found = found.unwrap_or_else(|| panic!("{} Nothing blames it: {described:#?}", fault.why));
        let history = histories.remove(found);
        fault.check_life_cycle(&history, expected.fault_at);
        fault.check_diagnosis(&history);
    }
}

macro_rules! cases {
    ($($test:ident: $case:literal,)*) => {
        $(#[test]
        fn $test() {
            judge($case);
        })*

        #[test]
        fn every_capture_is_judged() {
            let folders = fs::read_dir(captures()).unwrap().map(|entry| entry.unwrap().path());
            let present: BTreeSet<String> = folders
                .filter(|path| path.is_dir())
                .map(|path| path.file_name().unwrap().to_string_lossy().into_owned())
                .collect();
            assert_eq!(present, [$($case.to_owned()),*].into());
        }
    };
}

cases! {
    a_taint_that_no_cloud_controller_removes_is_blamed: "cloud-provider-missing",
    a_killed_database_is_blamed_for_its_crashing_client: "database-cascade",
    six_faults_at_once_stay_six_incidents: "everything-at-once",
    a_flapping_operator_is_one_incident_with_its_first_error: "flapping-operator",
    healthy_churn_opens_nothing: "healthy-churn",
    a_silent_registry_is_blamed_for_claims_that_stay_pending: "helper-pod-pull",
    a_failed_mount_quotes_its_driver: "mount-failure",
    a_lost_node_is_one_incident_for_all_its_workloads: "node-lost",
    a_registry_outage_is_told_apart_from_a_mistyped_tag: "registry-outage",
    exhausted_addresses_are_told_apart_from_a_taint: "lab-addresses-and-taint",
    each_quota_and_pod_security_is_named: "lab-admission",
    each_missing_piece_of_configuration_is_named: "lab-config",
    each_operator_is_blamed_with_its_first_error: "lab-controller",
    a_forgotten_cordon_is_one_incident: "lab-cordoned",
    a_registry_is_blamed_through_a_database_and_an_api: "lab-deep-chain",
    wrong_clients_are_blamed_and_a_cycle_is_one_incident: "lab-dependency",
    disk_pressure_is_blamed_for_its_evictions: "lab-disk-pressure",
    a_budget_that_blocks_a_drain_is_reported: "lab-drain-blocked",
    seven_pull_failures_are_told_apart: "lab-image",
    an_intermittent_mount_is_one_incident: "lab-intermittent-mount",
    a_stopped_kubelet_resolves_when_it_returns: "lab-kubelet-stopped",
    a_normal_day_opens_nothing: "lab-normal-day",
    four_probe_faults_are_told_apart: "lab-probe",
    a_stopped_runtime_is_blamed_for_a_stuck_rollout: "lab-runtime-stopped",
    a_stopped_scheduler_is_one_incident: "lab-scheduler-stopped",
    eight_reasons_not_to_schedule_are_told_apart: "lab-scheduling",
    nine_storage_faults_are_told_apart: "lab-storage",
    a_webhook_is_traced_to_its_backend: "lab-webhook",
    five_faults_with_no_event_are_told_apart: "lab-wiring",
    ten_workload_faults_are_told_apart: "lab-workload",
}
