//! The PromQL in deploy/monitoring/. The tests of the manual use this file too.

use serde_json::Value;

const ALERTS: &str = include_str!("../../deploy/monitoring/alerts.yaml");
const DASHBOARD: &str = include_str!("../../deploy/monitoring/dashboard.json");

fn items(list: &Value) -> impl Iterator<Item = &Value> {
    list.as_array().into_iter().flatten()
}

pub fn alerts() -> Vec<Value> {
    let file: Value = keelwatch_settings::parse("alerts.yaml", ALERTS).expect("the rules are YAML");
    items(&file["groups"]).flat_map(|group| items(&group["rules"])).cloned().collect()
}

/// Those of the alerts and of the panels, with Grafana's variables filled in.
pub fn all() -> Vec<String> {
    let dashboard: Value = serde_json::from_str(DASHBOARD).expect("the dashboard is JSON");
    let targets: Vec<_> =
        items(&dashboard["panels"]).flat_map(|panel| items(&panel["targets"])).cloned().collect();
    assert!(!targets.is_empty());
    let query = |holder: &Value| {
        let query = holder["expr"].as_str().expect("it has a query");
        query.replace("$__rate_interval", "5m").replace("$namespace", ".*")
    };
    alerts().iter().chain(&targets).map(query).collect()
}

pub fn metrics_in(query: &str) -> impl Iterator<Item = &str> {
    let words = query.split(|c: char| !c.is_alphanumeric() && c != '_');
    words.filter(|word| word.starts_with("keelwatch_") || word.starts_with("process_"))
}
