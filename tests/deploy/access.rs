//! What each pod may do.

use std::collections::BTreeSet;

use serde_json::{Value, json};

use crate::items;
use crate::release::{AGENT, INGEST_ONLY, KAFKA, Release, SECRETS, mounted, name};

const TEAMS: &str = "config: {notify: {receivers: {screen: {terminal: {}}}, teams: {receivers: [screen]}}}\n";
const NO_TEAMS: &str = "config: {notify: {receivers: {screen: {terminal: {}}}}}\n";

/// Each `verb resource [name]` that is bound to a service account.
fn grants(release: &Release, account: &str) -> BTreeSet<String> {
    let subject = json!({"kind": "ServiceAccount", "name": account, "namespace": "ops"});
    let bindings = release.all("ClusterRoleBinding").chain(release.all("RoleBinding"));
    let mut grants = BTreeSet::new();
    for binding in bindings.filter(|binding| items(&binding["subjects"]).contains(&subject)) {
        let [kind, role] =
            ["kind", "name"].map(|key| binding["roleRef"][key].as_str().expect("a binding names its role"));
        for rule in items(&release.get(kind, role)["rules"]) {
            let words = |key: &str| items(&rule[key]).iter().filter_map(Value::as_str).collect::<Vec<_>>();
            for (verb, resource) in words("verbs")
                .into_iter()
                .flat_map(|verb| words("resources").into_iter().map(move |it| (verb, it)))
            {
                grants.insert([vec![verb, resource], words("resourceNames")].concat().join(" "));
            }
        }
    }
    grants
}

#[test]
fn ingest_reads_no_secret_and_writes_only_its_lease_and_the_status_of_subscriptions() {
    const LEASE: [&str; 3] =
        ["create leases", "get leases keelwatch-ingest", "update leases keelwatch-ingest"];
    const STATUS: [&str; 1] = ["patch subscriptions/status"];
    for (values, account, beyond_reading) in [
        (vec![], "keelwatch", vec![]),
        (vec![TEAMS], "keelwatch", STATUS.to_vec()),
        (vec![KAFKA, NO_TEAMS], "keelwatch-ingest", LEASE.to_vec()),
        (vec![KAFKA, INGEST_ONLY], "keelwatch-ingest", [&LEASE[..], &STATUS].concat()),
    ] {
        let grants = grants(&Release::of(&values), account);
        assert!(grants.contains("watch pods") && grants.contains("get pods/log"));
        assert!(grants.iter().all(|it| ["secrets", "configmaps", "*"].iter().all(|word| !it.contains(word))));
        let is_reading =
            |it: &&str| it.starts_with("list ") || it.starts_with("watch ") || *it == "get pods/log";
        let rest: BTreeSet<_> = grants.iter().map(String::as_str).filter(|it| !is_reading(it)).collect();
        assert_eq!(rest, beyond_reading.into_iter().collect(), "{values:?}");
    }
}

#[test]
fn no_other_pod_has_a_role_or_a_token() {
    let release = Release::of(&[KAFKA, AGENT, TEAMS]);
    for workload in release.workloads().map(name) {
        let (pod, is_ingest) = (release.pod(workload), workload == "keelwatch-ingest");
        assert_eq!(pod["serviceAccountName"], name(release.get("ServiceAccount", workload)));
        assert_eq!(pod["automountServiceAccountToken"], is_ingest);
        assert_eq!(grants(&release, workload).is_empty(), !is_ingest);
    }
    for without in ["rbac: {create: false}", "ingest: {enabled: false}"] {
        let release = Release::of(&[KAFKA, without]);
        assert!(release.0.iter().all(|object| object["apiVersion"] != "rbac.authorization.k8s.io/v1"));
    }
}

#[test]
fn releases_of_one_name_in_two_namespaces_share_no_role_and_let_teams_subscribe() {
    let [ours, theirs] = ["ops", "other"].map(|namespace| Release::named("keelwatch", namespace, TEAMS));
    for kind in ["ClusterRole", "ClusterRoleBinding"] {
        assert!(ours.names(kind).iter().all(|name| !theirs.names(kind).contains(name)));
    }
    let for_teams = ours.get("ClusterRole", "keelwatch:ops:subscriptions-edit");
    assert_eq!(for_teams["metadata"]["labels"]["rbac.authorization.k8s.io/aggregate-to-edit"], "true");
}

#[test]
fn all_but_the_agent_are_restricted_and_leave_the_uid_to_the_platform() {
    let seccomp = json!({"type": "RuntimeDefault"});
    for release in [Release::of(&[AGENT, SECRETS]), Release::of(&[KAFKA, AGENT, SECRETS])] {
        for workload in release.workloads().map(name) {
            let pod = release.pod(workload);
            assert_eq!(
                pod["containers"][0]["securityContext"],
                json!({"allowPrivilegeEscalation": false, "readOnlyRootFilesystem": true, "capabilities": {"drop": ["ALL"]}})
            );
            assert!(pod["hostNetwork"].is_null());
            if workload == "keelwatch-agent" {
                assert_eq!(mounted(pod, "/var/log").unwrap().1["readOnly"], true);
            } else {
                assert_eq!(pod["securityContext"], json!({"runAsNonRoot": true, "seccompProfile": seccomp}));
                assert!(items(&pod["volumes"]).iter().all(|volume| volume["hostPath"].is_null()));
            }
        }
    }
}

#[test]
fn a_secret_is_mounted_only_where_it_is_used() {
    let release = Release::of(&[KAFKA, AGENT, SECRETS, NO_TEAMS]);
    for workload in release.workloads().map(name) {
        let volumes = items(&release.pod(workload)["volumes"]).iter();
        let secrets: Vec<_> = volumes.filter_map(|volume| volume["secret"]["secretName"].as_str()).collect();
        let expected =
            if workload == "keelwatch-notify" { &["door", "login", "chat"][..] } else { &["login"] };
        assert_eq!(secrets, expected, "{workload}");
    }
    assert!(release.config("keelwatch-agent")["notify"].is_null());
}
