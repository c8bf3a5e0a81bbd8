//! Many sightings become one moment.

use keelwatch_model::{Evidence, EvidenceSource, ObjectRef};

use crate::{events, logs, object, read, read_files};

const DESCRIBED: &str = include_str!("../fixtures/pull.txt");
const CRASH: &str = include_str!("../fixtures/crash.txt");
const POD: &str = "till-58d7c9f6b4-mq4zt";

fn row(cells: &str) -> String {
    format!("$ kubectl get pods\n{POD}   {cells}   9m\n")
}

#[test]
fn a_later_row_changes_the_status_and_keeps_the_description() {
    let reading = read(DESCRIBED.to_owned() + &row("1/1   Running   0"));
    let pod = object(&reading, POD);
    assert_eq!(reading.objects.iter().filter(|it| it["kind"] == "Pod").count(), 1);
    assert_eq!(pod["spec"]["containers"][0]["image"], "registry.example.com/team/till:4.1");
    assert_eq!(pod["status"]["containerStatuses"][0]["name"], "till");
    assert_eq!(pod["status"]["containerStatuses"][0]["ready"], true);

    let earlier = read(row("1/1   Running   0") + DESCRIBED);
    assert_eq!(object(&earlier, POD)["status"]["containerStatuses"][0]["ready"], false);
}

#[test]
fn a_watched_pods_last_row_is_all_of_its_status() {
    let reading = read(row("0/1   Init:0/1   0") + &row("0/1   Error   0"));
    assert!(object(&reading, POD)["status"]["initContainerStatuses"].is_null());
}

#[test]
fn the_order_of_files_changes_nothing() {
    let files = [("a", CRASH), ("b", DESCRIBED), ("c", include_str!("../fixtures/nameless.txt"))];
    let (one, other) = (read_files(&files), read_files(&[files[2], files[0], files[1]]));
    assert_eq!((one.at, one.objects, one.logs), (other.at, other.objects, other.logs));
}

#[test]
fn a_pods_name_implies_its_owners() {
    let owners = |pod: &str| {
        let reading = read(format!("$ kubectl get pods\n{pod}   0/1   Pending   0   9m\n"));
        let owner =
            |it: &serde_json::Value| Some(it["metadata"]["ownerReferences"][0]["kind"].as_str()?.to_owned());
        let mut kinds: Vec<_> = reading.objects.iter().filter_map(owner).collect();
        kinds.sort();
        kinds.join(" ")
    };
    assert_eq!(owners(POD), "Deployment ReplicaSet");
    assert_eq!(owners("report-29541234-k8zqp"), "CronJob Job");
    assert_eq!(owners("store-2"), "StatefulSet");
    assert_eq!(owners("etcd-control-1") + &owners("debug-shell"), "");
}

#[test]
fn a_workloads_log_is_that_of_its_pods_last_run() {
    assert!(logs(&read(CRASH))[0].starts_with("shop/ledger-6f9c7d5b84-x2k9p/#7!: "));
}

#[test]
fn ages_count_back_from_the_texts_own_moment() {
    let reading = read(DESCRIBED);
    assert_eq!((reading.at.to_string().as_str(), reading.dated), ("2026-03-01T12:09:00Z", true));
    assert_eq!(reading.objects.last().unwrap()["lastTimestamp"], "2026-03-01T12:08:48Z");
    let undated = read(row("0/1   Pending   0"));
    assert_eq!((undated.at.to_string().as_str(), undated.dated), ("2020-12-31T12:00:00Z", false));
}

#[test]
fn an_event_that_is_shown_twice_counts_once() {
    assert_eq!(events(&read(DESCRIBED.repeat(2))), events(&read(DESCRIBED)));
}

#[test]
fn evidence_is_found_at_its_line_in_the_file_as_it_was_saved() {
    let reading = read_files(&[("ticket.md", &format!("Hello,\n\n```\n{DESCRIBED}```\n")), ("crash", CRASH)]);
    let find = |source, at, text: &str| {
        let object = ObjectRef::new("Pod", "shop", POD);
        reading.places.find(&Evidence { at, source, object, text: text.to_owned(), location: None })
    };
    assert_eq!(
        find(EvidenceSource::Event, reading.at, "Failed to pull image \"registry"),
        Some(("ticket.md", 27))
    );
    assert_eq!(find(EvidenceSource::Status, reading.at, "ImagePullBackOff"), Some(("ticket.md", 16)));
    let cause = &reading.logs[0].lines[4];
    assert_eq!(find(EvidenceSource::Log, cause.at, &cause.text), Some(("crash", 10)));
}
