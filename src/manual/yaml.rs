//! Every YAML example is accepted by the loader that it is meant for.

use std::fs;

use anyhow::{anyhow, ensure};
use keelwatch_correlate::{Catalogue, RuleFile};
use keelwatch_model::SubscriptionSpec;
use serde_json::{Value, json};

use super::page::Page;
use super::{check_every_page, lines_of};
use crate::config::Config;

/// An example whose first line is a comment that names one of these is another program's.
const FOREIGN_FILES: [&str; 3] = ["values.yaml", "prometheus.yml", "compose.yaml"];

fn load(text: &str) -> anyhow::Result<()> {
    let value: Value = keelwatch_settings::parse("example", text)?;
    let comment = text.lines().next().and_then(|line| line.strip_prefix('#')).unwrap_or_default();
    match value["kind"].as_str() {
        Some("Subscription") => subscription(&value),
        Some(_) if value["apiVersion"].is_string() => Ok(()),
        _ if FOREIGN_FILES.iter().any(|file| comment.contains(file)) => Ok(()),
        _ if value["rules"].is_array() => rules(text),
        _ => configuration(text).or_else(|why| {
            part_of_a_rule(&value).map_err(|nor| anyhow!("{why}; and as part of a rule, {nor}"))
        }),
    }
}

/// The rule files that it names are the reader's own, so only its overrides are tried.
fn configuration(text: &str) -> anyhow::Result<()> {
    let file = tempfile::NamedTempFile::new()?;
    fs::write(&file, text)?;
    let config = Config::load(file.path()).map_err(|failure| anyhow!("{failure}"))?;
    if text.contains("overrides:") {
        Catalogue::load(&config.rules, "example", &[])?;
    }
    Ok(())
}

fn rules(text: &str) -> anyhow::Result<()> {
    Catalogue::load(&Default::default(), "", &[RuleFile { name: "example".into(), text: text.into() }])?;
    Ok(())
}

fn part_of_a_rule(keys: &Value) -> anyhow::Result<()> {
    let mut rule =
        json!({"name": "manual.example", "title": "An example", "when": [{"from": "log", "text": "a"}]});
    for (key, value) in keys.as_object().ok_or_else(|| anyhow!("it has no keys"))? {
        rule[key] = value.clone();
    }
    rules(&json!({"rules": [rule]}).to_string())
}

/// Unknown fields are dropped and not refused, so what was read must give the example back.
fn subscription(manifest: &Value) -> anyhow::Result<()> {
    ensure!(manifest["apiVersion"] == "keelwatch.io/v1alpha1", "it has another apiVersion");
    let read = serde_json::to_value(serde_json::from_value::<SubscriptionSpec>(manifest["spec"].clone())?)?;
    ensure!(read == manifest["spec"], "its spec is read as {read}");
    Ok(())
}

fn refused_examples(page: &Page) -> Vec<(usize, String)> {
    let examples = page.blocks.iter().filter(|block| matches!(&*block.language, "yaml" | "yml"));
    let documents = examples.flat_map(|block| block.text.split("\n---\n").map(|text| (block.line, text)));
    documents.filter_map(|(line, text)| Some((line, load(text).err()?.to_string()))).collect()
}

#[test]
fn every_yaml_example_in_the_manual_is_accepted() {
    check_every_page(refused_examples);
}

#[test]
fn a_wrong_example_of_each_kind_is_found() {
    let wrong = [
        "monitoring: {listen: 8441}",
        "rules: {overrides: {image.not-fund: {enabled: false}}}",
        "rules: [{name: a.b, titel: A}]",
        "caused_by: [{signature: 'storage.*', via: clams}]",
        "{apiVersion: keelwatch.io/v1alpha1, kind: Subscription, spec: {receivers: [], min_severity: info}}",
        "kafka: {brokers: kafka}",
    ];
    let mut page = wrong.map(|text| format!("```yaml\n{text}\n```\n")).concat();
    page += "```yaml\n# values.yaml\nkafka: {brokers: kafka}\n```";
    assert_eq!(lines_of(&refused_examples(&Page::parse("new.md", &page))), [1, 4, 7, 10, 13, 16]);
}
