//! The chart, rendered.

use std::fs;

use serde_json::Value;

use crate::{in_repository, items, outcome, tool};

pub const KAFKA: &str = "cluster: eu\nkafka: {brokers: ['kafka:9092']}\n";
pub const AGENT: &str = "agent: {enabled: true}\n";
pub const INGEST_ONLY: &str = "correlate: {enabled: false}\nnotify: {enabled: false}\n";
pub const SECRETS: &str = "existingSecrets: {notify: chat, kafka: login, console: door}\n";

pub struct Release(pub Vec<Value>);

/// `arguments` are followed by the chart and a file of `values`.
pub fn helm(arguments: &[&str], values: &str) -> Result<String, String> {
    let file = tempfile::NamedTempFile::new().expect("a file for the values");
    fs::write(&file, values).expect("the values can be written");
    outcome(tool("HELM").args(arguments).arg(in_repository("deploy/chart")).arg("--values").arg(file.path()))
}

impl Release {
    /// `values` are joined into one file.
    pub fn of(values: &[&str]) -> Self {
        Self::named("keelwatch", "ops", &values.concat())
    }

    pub fn named(name: &str, namespace: &str, values: &str) -> Self {
        let text =
            helm(&["template", name, "--namespace", namespace], values).unwrap_or_else(|it| panic!("{it}"));
        let parse = |document: &str| {
            keelwatch_settings::parse("rendered", &format!("{document}\n"))
                .unwrap_or_else(|it| panic!("{it}\n{document}"))
        };
        Self(text.split("\n---\n").map(parse).filter(|object: &Value| !object.is_null()).collect())
    }

    pub fn all<'a>(&'a self, kind: &'a str) -> impl Iterator<Item = &'a Value> {
        self.0.iter().filter(move |object| object["kind"] == kind)
    }

    pub fn names(&self, kind: &str) -> Vec<String> {
        let mut names: Vec<_> = self.all(kind).map(|object| name(object).to_owned()).collect();
        names.sort();
        names
    }

    #[track_caller]
    pub fn get<'a>(&'a self, kind: &'a str, wanted: &str) -> &'a Value {
        self.all(kind).find(|object| name(object) == wanted).unwrap_or_else(|| panic!("no {kind} {wanted}"))
    }

    pub fn workloads(&self) -> impl Iterator<Item = &Value> {
        self.all("Deployment").chain(self.all("DaemonSet"))
    }

    /// The pod spec of a workload.
    #[track_caller]
    pub fn pod(&self, workload: &str) -> &Value {
        let found = self.workloads().find(|it| name(it) == workload);
        &found.unwrap_or_else(|| panic!("no workload {workload}"))["spec"]["template"]["spec"]
    }

    /// As keelwatch's own parser reads it.
    pub fn config(&self, config_map: &str) -> Value {
        let text = self.get("ConfigMap", config_map)["data"]["keelwatch.yaml"].as_str().expect("it is text");
        keelwatch_settings::parse("keelwatch.yaml", text).expect("it is YAML")
    }

    /// The workloads whose pods have all these labels.
    pub fn selected_by(&self, labels: &Value) -> Vec<&str> {
        let labels = labels.as_object().expect("a selector");
        let matches = |it: &&Value| {
            labels.iter().all(|(key, value)| it["spec"]["template"]["metadata"]["labels"][key] == *value)
        };
        let mut names: Vec<_> = self.workloads().filter(matches).map(name).collect();
        names.sort_unstable();
        names
    }
}

pub fn name(object: &Value) -> &str {
    object["metadata"]["name"].as_str().expect("every object has a name")
}

/// The volume that a pod has at `path`, and its mount.
pub fn mounted<'a>(pod: &'a Value, path: &str) -> Option<(&'a Value, &'a Value)> {
    let mount =
        items(&pod["containers"][0]["volumeMounts"]).iter().find(|mount| mount["mountPath"] == path)?;
    let volume = items(&pod["volumes"]).iter().find(|volume| volume["name"] == mount["name"]);
    Some((volume.expect("a mount has its volume"), mount))
}
