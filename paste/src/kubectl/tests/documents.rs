use serde_json::json;

use super::*;

pub const YAML: &str = "\
apiVersion: v1
items:
- apiVersion: v1
  kind: Secret
  data:
    password: hunter2
  metadata:
    name: db
- apiVersion: v1
  kind: Pod
  metadata:
    name: till
  spec:
    nodeName: no
  status:
    message: 'it: broke'
    phase: Failed
kind: List
metadata:
  resourceVersion: \"\"
";

pub const JSON: &str = r#"{
    "kind": "ServiceList",
    "apiVersion": "v1",
    "items": [
        {
            "metadata": {"name": "till", "namespace": "shop"},
            "spec": {"ports": [{"port": 80}], "externalName": "caf\u00e9 \"x\""}
        },
        {
            "metadata": {"name": "stock", "namespace": "shop"},
            "spec": {
                "type": "ClusterIP"
            }
        }
    ]
}"#;

#[test]
fn a_list_gives_its_items_with_their_lines() {
    let (output, _) = read_with(YAML, &Hint::default());
    assert_eq!(output.sightings.iter().map(|it| (it.first, it.last)).collect::<Vec<_>>(), [(8, 16)]);
    assert_has(objects(YAML), json!([{"kind": "Pod", "keelwatchPartial": null, "spec": {"nodeName": "no"}}]));

    let (output, _) = read_with(JSON, &Hint::default());
    assert_eq!(output.sightings.iter().map(|it| (it.first, it.last)).collect::<Vec<_>>(), [(4, 7), (8, 13)]);
    assert_eq!(output.listings.iter().map(|it| it.namespace.as_deref()).collect::<Vec<_>>(), [Some("shop")]);
    assert_has(objects(JSON), json!([{"kind": "Service", "spec": {"externalName": "café \"x\""}}, {}]));
    assert_eq!(objects(&JSON.replace('\n', "")), objects(JSON));
}

#[test]
fn documents_may_follow_each_other() {
    let one = "apiVersion: v1\nkind: Node\nmetadata:\n  name: n1\n";
    let text = format!("{one}---\n{one}{one}error: gone");
    let (output, left) = read_with(&text, &Hint::default());
    assert_eq!((output.sightings.len(), left), (3, vec!["---", "error: gone"]));
}

#[test]
fn what_is_left_of_a_damaged_document_is_kept_as_partial() {
    let cut = &JSON[..JSON.find("IP").unwrap()];
    assert_has(objects(cut), json!([{"keelwatchPartial": null}, {"keelwatchPartial": true}]));
    assert_eq!(read_with(cut, &Hint::default()).0.listings, []);
    let elided = JSON.replace("\"type\"", "...\n\"type\"");
    assert_has(objects(&elided), json!([{}, {"keelwatchPartial": true, "spec": {"type": "ClusterIP"}}]));
    for damaged in [YAML.replace("broke'", "br"), YAML.replace("  spec:", "  ...\n  spec:")] {
        assert_has(objects(&damaged), json!([{"keelwatchPartial": true, "status": {"phase": "Failed"}}]));
    }
}

#[test]
fn a_part_of_a_status_is_a_pod() {
    let status = json!({"containerStatuses": [{"lastState": {"terminated": {"exitCode": 137}}}]});
    for text in [
        "    lastState:\n      terminated:\n        exitCode: 137",
        "status:\n  containerStatuses:\n  - lastState:\n      terminated:\n        exitCode: 137",
        "\"lastState\": {\n  \"terminated\": {\"exitCode\": 137}\n},",
    ] {
        assert_has(objects(text), json!([{"kind": "Pod", "keelwatchPartial": true, "status": status}]));
    }
}

#[test]
fn secrets_and_custom_resources_are_passed_over() {
    for text in [
        "apiVersion: v1\ndata:\npassword: hunter2\nkind: Secret\nmetadata:\nname: db",
        "apiVersion: serving.example.com/v1\nkind: Service\nmetadata:\n  name: till",
    ] {
        assert_eq!(objects(text), [Value::Null; 0]);
    }
}

#[test]
fn aliases_and_nesting_are_bounded() {
    let mut bomb = "kind: Pod\nmetadata:\n  name: till\nspec:\n  a0: &a0 [x, x]\n".to_owned();
    for level in 1..40 {
        bomb += &format!("  a{level}: &a{level} [*a{0}, *a{0}]\n", level - 1);
    }
    let deep = "[".repeat(100_000);
    for text in [bomb, format!("kind: Pod\nspec: {deep}"), format!("{{\"kind\": \"Pod\", \"spec\": {deep}")] {
        let sightings = read_with(&text, &Hint::default()).0.sightings;
        assert!(sightings.iter().all(|it| it.json.to_string().len() < 50_000));
    }
}
