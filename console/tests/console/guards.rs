//! Who is refused. Every request goes to the test's own server, whatever its headers say.

use keelwatch_model::Severity;
use reqwest::Method;
use serde_json::json;

use crate::incidents::opened;
use crate::rig::{Rig, TOKEN, answer, status};

#[tokio::test]
async fn all_that_tells_or_changes_anything_needs_the_token_in_its_header() {
    let rig = Rig::configured(&format!("token: {TOKEN}")).await;
    let reads =
        ["incidents", "incidents/a", "silences", "sources", "events", "/metrics"].map(|it| (Method::GET, it));
    let writes = ["incidents/a/acknowledge", "silences", "silences/a/end"].map(|path| (Method::POST, path));
    for (method, path) in reads.into_iter().chain(writes) {
        let request = || rig.request(method.clone(), path);
        for refused in [
            request(),
            request().bearer_auth(&TOKEN[1..]),
            request().bearer_auth(format!("{TOKEN}x")),
            request().header("authorization", format!("Basic {TOKEN}")),
            request().header("cookie", format!("token={TOKEN}")),
            rig.request(method.clone(), &format!("{path}?access_token={TOKEN}")),
        ] {
            assert_eq!(status(refused).await, 401, "{path}");
        }
        assert_ne!(status(request().bearer_auth(TOKEN)).await, 401, "{path}");
    }
    for path in ["/", "/app.js", "/healthz", "openapi.json"] {
        assert_eq!(status(rig.request(Method::GET, path)).await, 200, "{path}");
    }
}

#[tokio::test]
async fn only_known_names_and_addresses_are_answered() {
    let rig =
        Rig::configured("url: 'https://ops.example.com/keelwatch', hosts: [Keelwatch.Monitoring.svc]").await;
    let known =
        ["localhost:9000", "[::1]:8440", "192.0.2.7", "OPS.example.com.", "keelwatch.monitoring.svc:80"];
    let unknown = [
        "other.example",
        "localhost.other.example",
        "127.0.0.1.other.example",
        "other.example@localhost",
        "",
    ];
    for path in ["/", "incidents", "/healthz"] {
        for host in known.into_iter().chain(unknown) {
            let expected = if known.contains(&host) { 200 } else { 421 };
            assert_eq!(
                status(rig.request(Method::GET, path).header("host", host)).await,
                expected,
                "{host}{path}"
            );
        }
    }
}

#[tokio::test]
async fn another_site_can_link_to_the_page_and_do_nothing_else() {
    let rig = Rig::configured("url: 'https://ops.example.com'").await;
    rig.bus.publish(&opened("a", Severity::Info));
    let acknowledge = || rig.request(Method::POST, "incidents/a/acknowledge");
    for (header, value) in [
        ("sec-fetch-site", "cross-site"),
        ("sec-fetch-site", "same-site"),
        ("origin", "https://other.example"),
        ("origin", "http://localhost.other.example"),
        ("origin", "null"),
    ] {
        assert_eq!(
            answer(acknowledge().header(header, value).json(&json!({"by": "me"}))).await.0,
            403,
            "{value}"
        );
        assert_eq!(
            answer(rig.request(Method::GET, "incidents").header(header, value)).await.0,
            403,
            "{value}"
        );
        assert_eq!(status(rig.request(Method::GET, "/").header(header, value)).await, 200);
    }
    let as_a_form = acknowledge().header("content-type", "text/plain").body(r#"{"by": "me"}"#);
    assert_eq!(answer(as_a_form).await.0, 415);
    assert!(rig.get("incidents/a").await["acknowledged"].is_null());
    for origin in [format!("http://{}", rig.address), "https://ops.example.com".into()] {
        assert_eq!(answer(acknowledge().header("origin", origin).json(&json!({"by": "me"}))).await.0, 200);
    }
}

#[tokio::test]
async fn every_answer_carries_the_policy_and_none_allows_another_origin() {
    let rig = Rig::configured(&format!("token: {TOKEN}")).await;
    for (method, path) in [
        (Method::GET, "/"),
        (Method::GET, "/none"),
        (Method::GET, "incidents"),
        (Method::OPTIONS, "silences"),
    ] {
        let response = rig.request(method, path).send().await.unwrap();
        let (headers, policy) =
            (response.headers(), response.headers()["content-security-policy"].to_str().unwrap());
        assert!(policy.starts_with("default-src 'none'") && policy.contains("frame-ancestors 'none'"));
        assert!(!policy.contains("unsafe") && !headers.contains_key("access-control-allow-origin"));
        assert_eq!(headers["x-content-type-options"], "nosniff");
    }
}

#[tokio::test]
async fn a_request_that_is_too_large_or_not_json_is_refused() {
    let rig = Rig::with(&[]).await;
    assert_eq!(rig.post("silences", json!({"comment": "a".repeat(17_000)})).await.0, 413);
    let torn = rig.request(Method::POST, "silences").header("content-type", "application/json").body("{");
    assert_eq!(answer(torn).await.0, 400);
    assert_eq!(answer(rig.request(Method::GET, "incidents/%ff")).await.0, 400);
}
