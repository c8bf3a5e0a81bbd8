//! Values that must be refused before anything is installed.

use crate::release::{INGEST_ONLY, KAFKA, helm};

#[track_caller]
fn assert_refused(cases: &[(&str, &str)]) {
    for (values, named) in cases {
        let error = helm(&["template", "keelwatch"], values).expect_err(values);
        assert!(error.contains(named), "{values}: {error}");
    }
}

#[test]
fn the_schema_names_a_wrong_key_type_or_value() {
    assert_refused(&[
        ("persistance: {enabled: true}", "persistance"),
        ("kafka: {broker: ['kafka:9092']}", "'broker'"),
        ("kafka: {brokers: ['http://kafka:9092']}", "/kafka/brokers/0"),
        ("ingest: {replica: 3}", "'replica'"),
        ("ingest: {replicas: 0}", "/ingest/replicas"),
        ("embedded: {replicas: 2}", "'replicas'"),
        ("agent: {enabled: 'false'}", "/agent/enabled"),
        ("agent: {stateDirectory: state}", "/agent/stateDirectory"),
        ("cluster: 7", "/cluster"),
        ("image: {tag: 1.10}", "/image/tag"),
        ("persistence: {size: 2GB}", "/persistence/size"),
        ("pods: {env: [{name: A, value: 1}]}", "/pods/env/0/value"),
        ("pods: {labels: {tier: 1}}", "/pods/labels/tier"),
        ("ruleFiles: {own.txt: ''}", "own.txt"),
        ("existingSecrets: {slack: token}", "'slack'"),
        ("console: {token: secret}", "'token'"),
        ("config: {notfy: {}}", "notfy"),
        // These belong under `config.notify`, and the next two are the chart's to set.
        ("notify: {receivers: {}}", "'receivers'"),
        ("config: {bus: {state_file: x}}", "'bus'"),
        ("config: {ingest: {lease: {enabled: false}}}", "/config/ingest/lease"),
    ]);
}

#[test]
fn values_that_contradict_each_other_are_explained() {
    assert_refused(&[
        ("kafka: {brokers: ['kafka:9092']}", "set `cluster`"),
        ("notify: {enabled: false}", "needs `kafka.brokers`"),
        (&[KAFKA, INGEST_ONLY, "ingest: {enabled: false}"].concat(), "every workload is turned off"),
        (&[KAFKA, "persistence: {enabled: true}"].concat(), "the state is in Kafka"),
        ("persistence: {existingClaim: mine}", "needs `persistence.enabled: true`"),
        ("console: {url: 'https://kw.example.com'}", "a token in `existingSecrets.console`"),
    ]);
}
