//! The Compose file, as far as it can be checked without a container engine.

use std::path::Path;

use serde_json::Value;

use crate::{config_check, in_repository, items, outcome, tool};

#[test]
fn each_stage_has_its_files_and_a_configuration_that_it_accepts() {
    let mut compose = tool("COMPOSE");
    compose
        .arg("--file")
        .arg(in_repository("deploy/compose/compose.yaml"))
        .args(["config", "--format", "json"]);
    let project =
        outcome(compose.env("KEELWATCH_CONSOLE_TOKEN", "0123456789abcdef").env_remove("CAPTURE")).unwrap();
    let services = &serde_json::from_str::<Value>(&project).unwrap()["services"];
    for stage in ["ingest", "correlate", "notify"] {
        let service = &services[stage];
        assert_eq!(service["command"][0], stage);
        let source = |volume: &Value| Path::new(volume["source"].as_str().unwrap()).to_owned();
        assert!(items(&service["volumes"]).iter().all(|volume| source(volume).is_file()), "{service}");
        let environment = service["environment"].as_object().unwrap();
        let config =
            items(&service["volumes"]).iter().find(|it| it["target"] == environment["KEELWATCH_CONFIG"]);
        let variables = environment.iter().map(|(name, value)| (name, value.as_str().unwrap()));
        outcome(config_check(&source(config.unwrap()), stage).envs(variables)).unwrap();
    }
    let ports = services.as_object().unwrap().values().flat_map(|service| items(&service["ports"]));
    assert_eq!(ports.map(|port| &port["host_ip"]).collect::<Vec<_>>(), ["127.0.0.1"; 3]);
}
