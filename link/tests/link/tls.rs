//! The endpoint with a certificate.

use std::fs;
use std::path::Path;

use keelwatch_link::Endpoint;
use keelwatch_standins::PrivateCa;

use crate::rig::*;

/// Makes a new authority with a certificate, and gives the endpoint's settings for it.
fn issue(folder: &Path) -> String {
    let authority = PrivateCa::generate();
    let (certificate, key) = authority.identity();
    for (name, pem) in [("ca.crt", authority.pem()), ("tls.crt", certificate), ("tls.key", key)] {
        fs::write(folder.join(name), pem).expect("the file can be written");
    }
    let [certificate, key] = ["tls.crt", "tls.key"].map(|name| folder.join(name));
    format!("listen: 127.0.0.1:0\ntoken: {TOKEN}\ncert_file: {certificate:?}\nkey_file: {key:?}")
}

#[tokio::test]
async fn an_agent_trusts_only_its_authority_and_a_renewed_certificate_is_taken_up() {
    let folder = tempfile::tempdir().unwrap();
    let mut rig = Rig::with(&issue(folder.path())).await;
    let agent = format!("url: {}\ntoken: {TOKEN}\nca_file: {:?}", rig.url, folder.path().join("ca.crt"));
    let mut trusting_the_old = client(&agent);
    trusting_the_old.deliver(&heartbeat()).await.unwrap();
    let mut not_yet_connected = client(&agent);

    issue(folder.path());
    deliver_at_last(&mut client(&agent), &heartbeat()).await;
    let error = not_yet_connected.deliver(&heartbeat()).await.unwrap_err().to_string();
    assert!(error.contains("invalid peer certificate"), "{error}");
    assert_eq!(rig.records().len(), 2);
}

#[tokio::test]
async fn tls_at_only_one_end_is_said_to_be_that() {
    let folder = tempfile::tempdir().unwrap();
    let (secure, plain) = (Rig::with(&issue(folder.path())).await, Rig::start().await);
    let authority = format!("ca_file: {:?}", folder.path().join("ca.crt"));
    for (url, more, hint) in [
        (secure.url.replace("https", "http"), "", "seems to use TLS"),
        (plain.url.replace("http", "https"), &*authority, "seems to have no TLS"),
    ] {
        let error = client(&format!("url: {url}\ntoken: {TOKEN}\n{more}")).deliver(&[]).await.unwrap_err();
        assert!(error.to_string().contains(hint), "{error}");
    }
}

#[test]
fn a_key_that_is_not_the_certificates_is_refused_at_the_start() {
    let folder = tempfile::tempdir().unwrap();
    let settings = settings(&issue(folder.path()));
    for (key, reason) in
        [(PrivateCa::generate().identity().1, "the certificate's key"), ("", "no unencrypted PEM key")]
    {
        fs::write(folder.path().join("tls.key"), key).unwrap();
        let error = Endpoint::check(&settings, "k.yaml").unwrap_err();
        assert!(error.line == 4 && error.message.ends_with(reason), "{error}");
    }
}
