//! Mistakes in the `agents:` section.

use keelwatch_link::{Client, Endpoint, Settings};

use crate::rig::*;

#[tokio::test]
async fn nothing_is_on_unless_it_is_asked_for() {
    let settings = settings("token: {env: NOT_SET_ANYWHERE}");
    assert!(Endpoint::bind(&settings, "k.yaml").await.unwrap().is_none());
    assert!(Client::new(&settings, "k.yaml", CLUSTER, NODE).unwrap().is_none());
}

#[test]
fn each_mistake_has_its_line_and_none_shows_a_secret() {
    for (yaml, expected) in [
        ("listen: 127.0.0.1:0", "k.yaml:1: the agents' endpoint needs a token"),
        ("\nurl: http://127.0.0.1:1", "k.yaml:2: the agents' endpoint needs a token"),
        (
            "listen: 127.0.0.1:0\ntoken: hunter2",
            "k.yaml:2: the value in the configuration needs 16 characters",
        ),
        (
            "listen: 127.0.0.1:0\ntoken: hunter2 hunter2 hunter2",
            "k.yaml:2: the value in the configuration must be one",
        ),
        ("listen: 127.0.0.1:0\ntoken: {env: UNSET}", "k.yaml:2: the environment variable UNSET is not set"),
        ("listen: 7420", "k.yaml:1: this is not an IP address and a port"),
        ("url: keelwatch:7420", "k.yaml:1: this is not a usable URL"),
        ("url: https://agent:hunter2@keelwatch", "k.yaml:1: this URL takes no login"),
        ("cert_file: tls.crt", "k.yaml:1: TLS needs a certificate and its key; add `key_file`"),
        ("key_file: tls.key", "k.yaml:1: TLS needs a certificate and its key; add `cert_file`"),
        ("url: http://keelwatch\nca_file: ca.crt\ntoken: {env: UNSET}", "k.yaml:1: `ca_file` has no effect"),
    ] {
        let checked = keelwatch_settings::parse("k.yaml", yaml).and_then(|settings: Settings| {
            settings.check("k.yaml")?;
            Endpoint::check(&settings, "k.yaml")
        });
        let error = checked.unwrap_err().to_string();
        assert!(error.starts_with(expected) && !error.contains("hunter2"), "{yaml}: {error}");
    }
}

#[tokio::test]
async fn a_port_that_is_taken_is_named() {
    let address = Rig::start().await.url.replace("http://", "");
    let taken = Endpoint::bind(&settings(&format!("listen: {address}\ntoken: {TOKEN}")), "k.yaml").await;
    assert!(
        taken
            .err()
            .unwrap()
            .to_string()
            .starts_with(&format!("k.yaml:1: cannot listen for agents on {address}"))
    );
}
