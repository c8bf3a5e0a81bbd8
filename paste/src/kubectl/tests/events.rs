use serde_json::json;

use super::*;
use crate::kubectl::resolve_ages;

pub const LAYOUTS: [&str; 11] = [
    "Type  Reason  Age  From  Message\n----  ------  ----  ----  -------\n\
     Warning  Failed  2m (x3 over 1h5m)  kubelet, n1  it broke",
    "FirstSeen\tLastSeen\tCount\tFrom\tSubObjectPath\tType\tReason\tMessage\n\
     65m\t2m\t3\t{kubelet n1}\tspec.containers{app}\tWarning\tFailed\tit broke",
    "65m  2m  3  kubelet, n1    Warning  Failed  it broke",
    "65m  2m  3  {kubelet n1}  implicitly required container POD  failed  it broke",
    "LASTSEEN  FIRSTSEEN  COUNT  NAME  KIND  SUBOBJECT  TYPE  REASON  SOURCE  MESSAGE\n\
     2m  65m  3  till  Pod    Warning  Failed  {kubelet n1}  it broke",
    "shop  2m  65m  3  till.15b0c1d2e3f4a5b6  Pod  spec.containers{app}  Warning  Failed  kubelet, n1  it broke",
    "2m  Warning  Failed  pod/till  spec.containers{app}  kubelet, n1  it broke  65m  3  till.15b0c1d2e3f4a5b6",
    "2m  Warning  Failed  Pod  kubelet, n1  it broke  spec.containers{app}  65m  3  till.15b0c1d2e3f4a5b6",
    "LAST SEEN  TYPE  REASON  OBJECT  MESSAGE\n2m (x3 over 65m)  Warning  Failed  Pod/till  it broke",
    "Type:  Warning\nReason:  Failed\nAge:  2m (x3 over 65m)\nFrom:  kubelet\nMessage:  it broke",
    "COUNT  FIRSTSEEN  REASON  LASTSEEN  TYPE  MESSAGE\n3  65m  Failed  2m  Warning  it broke",
];

#[test]
fn every_layout_gives_the_same_event() {
    for text in LAYOUTS {
        let mut events = Value::from(objects(text));
        resolve_ages(&mut events, "2025-03-03T12:00:00Z".parse().unwrap());
        let expected = json!({
            "kind": "Event", "type": "Warning", "reason": "Failed", "message": "it broke", "count": 3,
            "firstTimestamp": "2025-03-03T10:55:00Z", "lastTimestamp": "2025-03-03T11:58:00Z",
        });
        assert_has(events, json!([expected]));
    }
    for text in &LAYOUTS[4..9] {
        assert_has(objects(text), json!([{"involvedObject": {"kind": "Pod", "name": "till"}}]));
    }
    for text in &LAYOUTS[..6] {
        assert_eq!(objects(&squeezed(text)), objects(text));
    }
}

#[test]
fn an_empty_source_does_not_take_the_first_word_of_the_message() {
    let text = "Warning  FailedScheduling  <unknown>        pod has unbound claims";
    assert_has(objects(text), json!([{"message": "pod has unbound claims", "lastTimestamp": null}]));
}

#[test]
fn a_row_may_have_lost_its_unknown_age() {
    for text in [
        "Warning FailedScheduling default-scheduler no room",
        "Warning  FailedScheduling  pod/till  no room",
        "shop  Warning  FailedScheduling  pod/till  no room",
    ] {
        assert_has(objects(text), json!([{"reason": "FailedScheduling", "message": "no room"}]));
    }
}

#[test]
fn undated_scheduling_is_as_old_as_the_pod_once_it_has_a_node() {
    let text = "Warning  FailedScheduling  <unknown>  default-scheduler  no room\n\
                Normal  Scheduled  <unknown>  default-scheduler  placed\nNormal  Pulled  9m  kubelet  pulled";
    let events = objects(text);
    assert_eq!(events[0]["lastTimestamp"], events[2]["lastTimestamp"]);
}

#[test]
fn a_message_keeps_the_output_that_it_quotes() {
    let row = "  Warning  FailedMount  1m  kubelet  mount failed: exit status 32";
    let quoted = "Mounting command: mount\nOutput: mount.nfs: access denied";
    let message = format!("mount failed: exit status 32\n{quoted}");
    let enclosed = format!("{row}\n{quoted}\n\n  Normal  Pulled  1s  kubelet  done");
    assert_has(objects(&enclosed), json!([{"message": message}, {"message": "done"}]));
    assert_has(objects(&format!("{row}\n{quoted}")), json!([{"message": message}]));
}

#[test]
fn a_wrapped_message_is_joined() {
    let row = "Warning  Failed  1m  kubelet  Failed to pull image \"registry.example.com/a/very/long/name\": access denied";
    let (start, end) = row.split_at(70);
    assert_eq!(objects(&format!("{start}\n{end}")), objects(row));
}

#[test]
fn prose_and_logs_after_the_last_row_are_not_part_of_it() {
    let failed = "Warning  Failed  1m  kubelet  Failed to pull image: denied";
    let back_off = "Warning  BackOff  1m  kubelet  Back-off restarting failed container";
    for (row, after) in [
        (failed, "What does this mean"),
        (failed, "请问这是为什么"),
        (failed, "E0303 10:00:00.000000 1 main.go:1] oops"),
        (back_off, "exec /app: exec format error"),
    ] {
        assert_eq!(read_with(&format!("{row}\n{after}"), &Hint::default()).1, [after]);
    }
}

#[test]
fn an_age_beyond_the_calendar_is_no_time() {
    let mut event = objects("Warning  Failed  99999999999999999999y  kubelet  x").remove(0);
    resolve_ages(&mut event, jiff::Timestamp::MIN);
    assert_has(event, json!({"lastTimestamp": null}));
}
