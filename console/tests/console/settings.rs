//! The `console:` section, and binding.

use keelwatch_console::{Server, Settings};

use crate::rig::{Rig, TOKEN, settings};

#[test]
fn it_is_on_loopback_unless_told_otherwise_and_elsewhere_only_with_a_token() {
    assert_eq!(Settings::default().address().to_string(), "127.0.0.1:8440");
    for address in ["0.0.0.0:8440", "[::]:8440", "192.0.2.7:80"] {
        let check = |more: &str| settings(&format!("listen: '{address}', {more}")).check("k.yaml");
        assert!(check("").unwrap_err().to_string().contains("give the console a token"), "{address}");
        for more in [&format!("token: {TOKEN}"), "token: {file: not-read-yet}", "enabled: false"] {
            check(more).unwrap();
        }
    }
    settings("listen: '[::1]:8440'").check("k.yaml").unwrap();
}

#[test]
fn a_mistake_is_named_and_no_secret_is_quoted() {
    for (keys, words) in [
        ("token: hunter2", "at least 16 characters"),
        ("token: 'hunter2 with some more words'", "one ASCII word"),
        ("url: 'https://me:hunter2@example.com'", "no login"),
        ("url: 'https://example.com/?token=hunter2'", "query"),
        ("url: example.com", "like `https://"),
        ("listen: 'localhost:8440'", "an IP address and a port"),
        ("hosts: ['example.com:80']", "no scheme, port"),
        ("host: [a]", "hosts"),
    ] {
        let parsed = keelwatch_settings::parse::<Settings>("k.yaml", keys);
        let error = parsed.and_then(|settings| settings.check("k.yaml")).unwrap_err().to_string();
        assert!(error.contains(words) && !error.contains("hunter2"), "{keys}: {error}");
    }
}

#[tokio::test]
async fn an_address_that_was_asked_for_must_bind_unless_the_console_is_off() {
    let taken = Rig::with(&[]).await;
    let keys = format!("listen: '{}'", taken.address);
    let error = Server::bind(&settings(&keys), "k.yaml").await.err().unwrap().to_string();
    assert!(error.contains(&format!("cannot listen on {}", taken.address)), "{error}");
    let off = settings(&format!("{keys}, enabled: false, url: 'https://example.com'"));
    assert!(Server::bind(&off, "k.yaml").await.unwrap().is_none() && off.public_url().is_none());
}
