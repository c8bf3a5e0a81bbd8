//! Holds JSON against `openapi.yaml`, more strictly than JSON Schema does: a field that is not described fails.

use std::sync::LazyLock;

use reqwest::Method;
use serde_json::{Value, json};

use crate::rig::{Rig, status};

static DESCRIPTION: LazyLock<Value> = LazyLock::new(|| {
    keelwatch_settings::parse("openapi.yaml", include_str!("../../openapi.yaml")).expect("YAML")
});

fn resolved(value: &Value) -> &Value {
    let target =
        |link: &str| DESCRIPTION.pointer(&link[1..]).unwrap_or_else(|| panic!("{link} leads nowhere"));
    value["$ref"].as_str().map_or(value, target)
}

fn entries(value: &Value) -> impl Iterator<Item = (&String, &Value)> {
    value.as_object().into_iter().flatten()
}

fn items(value: &Value) -> impl Iterator<Item = &Value> {
    value.as_array().into_iter().flatten()
}

pub fn operation(method: &Method, path: &str) -> &'static Value {
    let fits = |template: &str| {
        template.split('/').count() == path.split('/').count()
            && template
                .split('/')
                .zip(path.split('/'))
                .all(|(wanted, found)| wanted == "{id}" || wanted == found)
    };
    let (_, item) =
        entries(&DESCRIPTION["paths"]).find(|(template, _)| fits(template)).expect("a described path");
    &item[method.as_str().to_lowercase()]
}

fn mistake(schema: &Value, value: &Value) -> Option<String> {
    let schema = resolved(schema);
    if schema["anyOf"].is_array() {
        return items(&schema["anyOf"]).map(|option| mistake(option, value)).min().flatten();
    }
    if schema["enum"].is_array() {
        return items(&schema["enum"])
            .all(|option| option != value)
            .then(|| format!("{value} is not listed"));
    }
    let kind = match value {
        Value::Null => "null",
        Value::Bool(_) => "boolean",
        Value::Number(_) => "integer",
        Value::String(_) => "string",
        Value::Array(_) => "array",
        Value::Object(_) => "object",
    };
    if *schema != true && schema["type"] != kind && items(&schema["type"]).all(|one| one != kind) {
        return Some(format!("{value} does not fit {schema}"));
    }
    let is_missing =
        |name: &&Value| value.is_object() && name.as_str().and_then(|name| value.get(name)).is_none();
    let field = |(name, value): (&String, &Value)| {
        let described = schema["properties"].get(name).unwrap_or(&schema["additionalProperties"]);
        mistake(described, value).filter(|_| *described != true).map(|why| format!("{name}: {why}"))
    };
    (items(&schema["required"]).find(is_missing).map(|name| format!("{name} is missing")))
        .or_else(|| entries(value).find_map(field))
        .or_else(|| items(value).find_map(|item| mistake(&schema["items"], item)))
}

#[track_caller]
pub fn assert_fits(schema: &Value, value: &Value) {
    assert_eq!(mistake(schema, value), None, "{value}");
}

pub fn assert_exchange(operation: &Value, sent: Option<&Value>, status: u16, body: &Value) {
    let schema = |holder| &resolved(holder)["content"]["application/json"]["schema"];
    if status < 300 {
        assert_fits(schema(&operation["responses"][status.to_string()]), body);
        sent.into_iter().for_each(|sent| assert_fits(schema(&operation["requestBody"]), sent));
    } else {
        let problem = resolved(&operation["responses"]["default"]);
        assert!(
            problem["description"].to_string().contains(&status.to_string()),
            "{status} is not described"
        );
        assert_fits(schema(problem), body);
    }
}

#[test]
fn the_check_finds_a_missing_an_extra_and_a_mistyped_field() {
    let schema = json!({"$ref": "#/components/schemas/Object"});
    assert_fits(&schema, &json!({"kind": "Node", "name": "a"}));
    for wrong in [
        json!({"kind": "Node"}),
        json!({"kind": "Node", "name": "a", "uid": "1"}),
        json!({"kind": 1, "name": "a"}),
    ] {
        assert!(mistake(&schema, &wrong).is_some(), "{wrong}");
    }
}

#[tokio::test]
async fn each_path_takes_exactly_the_methods_and_parameters_that_are_described() {
    let rig = Rig::with(&[]).await;
    assert_eq!(rig.get("openapi.json").await, *DESCRIPTION);
    for (path, item) in entries(&DESCRIPTION["paths"]) {
        for method in [Method::GET, Method::POST, Method::PUT, Method::PATCH, Method::DELETE] {
            let is_described = item.get(method.as_str().to_lowercase()).is_some();
            let status = status(rig.request(method.clone(), &path.replace("{id}", "a"))).await;
            assert_eq!(status != 405, is_described, "{method} {path}: {status}");
        }
    }
    let described = crate::rig::each(&operation(&Method::GET, "/api/v1/incidents")["parameters"], "name");
    let (_, refusal) = crate::rig::answer(rig.request(Method::GET, "incidents?zzz=1")).await;
    assert!(
        refusal["error"].as_str().unwrap().ends_with(&format!("one of: {}", described.join(", "))),
        "{refusal}"
    );
}
