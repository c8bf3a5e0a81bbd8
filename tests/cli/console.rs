//! The console of `run` and `demo`, and the commands as its clients.

use std::io::{BufRead, BufReader, Write};
use std::net::TcpListener;
use std::process::Command;

use keelwatch_standins::Webhook;
use serde_json::Value;

use crate::on_call::{rows, store_an_incident};
use crate::process::{PATIENCE, Process, Run, keelwatch, wait_for};
use crate::workspace::Workspace;

const TOKEN: &str = "a-token-for-these-tests";

/// A command that has no configuration, and so only the console to go by.
fn client(url: &str, arguments: &str) -> Command {
    let mut command = keelwatch(arguments.split(' '));
    command.env("KEELWATCH_CONSOLE", url).env("KEELWATCH_CONSOLE_TOKEN", TOKEN);
    command
}

fn json(url: &str, arguments: &str) -> Vec<Value> {
    let printed = client(url, arguments).args(["-o", "json"]).exits_with(0);
    printed.stdout.lines().map(|line| serde_json::from_str(line).expect("the line is JSON")).collect()
}

#[tokio::test(flavor = "multi_thread")]
async fn the_commands_work_through_the_api_and_what_it_shows_survives_a_kill() {
    let feed = Webhook::start().await;
    let config = format!(
        "bus: {{state_file: state.db}}\ningest: {{kubeconfig: kubeconfig}}\n\
         console: {{listen: '127.0.0.1:0', token: {{file: token}}, url: 'https://ops.example.com/kw'}}\n\
         notify: {{receivers: {{feed: {{webhook: {{url: '{}'}}}}}}}}",
        feed.url()
    );
    let workspace = Workspace::new().with_kubeconfig().with("k.yaml", config).with("token", TOKEN);
    let id = store_an_incident(&workspace).await.id;
    let start = || Process::start(workspace.configured("run").env("KEELWATCH_LOG", "trace"));
    let mut run = start();
    let url = run.console();
    let alert = wait_for("the alert", PATIENCE, || feed.accepted().pop()).json();
    assert_eq!(alert["links"][0]["url"], format!("https://ops.example.com/kw/#/incidents/{id}"));

    let refused = client(&url, "incidents").env_remove("KEELWATCH_CONSOLE_TOKEN").exits_with(2);
    assert!(refused.holds("KEELWATCH_CONSOLE_TOKEN"), "{}", refused.stderr);
    client(&url, &format!("ack {id} --by night-shift")).exits_with(0);
    assert!(client(&url, &format!("ack {id}")).exits_with(0).holds("night-shift has already acknowledged"));
    let silence = client(&url, &format!("silence add --incident {id} --for 1h")).exits_with(0).stdout;
    assert_eq!(json(&url, "silence list")[0]["id"], silence.trim());
    client(&url, &format!("silence end {}", silence.trim())).exits_with(0);
    assert!(client(&url, "incidents").exits_with(0).stdout.contains("acknowledged by night-shift"));
    assert!(client(&url, "incidents --topic node.*").exits_with(0).holds("No incident matches"));
    let shown = wait_for("the delivery", PATIENCE, || {
        json(&url, &format!("incidents {id}")).pop().filter(|it| it["deliveries"][0]["status"] == "delivered")
    });
    assert_eq!(shown["timeline"].as_array().unwrap().len(), 4);
    assert!(!run.log().contains(TOKEN));

    drop(run);
    assert_eq!(rows(&workspace, &format!("incidents {id}")), std::slice::from_ref(&shown));
    let mut run = start();
    assert_eq!(json(&run.console(), &format!("incidents {id}")), [shown]);
    assert!(!run.stop("TERM").holds(TOKEN));
}

#[tokio::test(flavor = "multi_thread")]
async fn the_demo_serves_incidents_that_can_be_acknowledged_and_stops_with_a_stream_open() {
    let mut demo = Process::start(&mut keelwatch(["demo", "--serve", "--listen", "127.0.0.1:0"]));
    let url = demo.console();
    let open = wait_for("an incident", PATIENCE, || json(&url, "incidents --cluster prod-eu").pop());
    let id = open["id"].as_str().unwrap();
    // With its state in memory, the configuration leads to the console.
    let listen = url.trim_start_matches("http://").trim_end_matches('/');
    let workspace = Workspace::new().with("k.yaml", format!("console: {{listen: '{listen}'}}"));
    workspace.configured(&format!("ack {id} --by night-shift")).exits_with(0);
    let shown = workspace.configured(&format!("incidents {id}")).exits_with(0).stdout;
    assert!(shown.contains("Acknowledged by night-shift") && shown.contains("platform-team"), "{shown}");

    let http = reqwest::Client::builder().no_proxy().build().unwrap();
    for path in ["healthz", "readyz", "metrics"] {
        assert_eq!(http.get(format!("{url}{path}")).send().await.unwrap().status(), 200, "{path}");
    }
    let mut stream = http.get(format!("{url}api/v1/events")).send().await.unwrap();
    stream.chunk().await.unwrap();
    let printed = demo.stop("INT");
    assert!(printed.stdout.contains(&format!("{url}#/incidents/{id}")), "{}", printed.stdout);
}

#[test]
fn an_exposed_console_with_no_token_a_missing_token_or_a_taken_address_stops_the_start() {
    let taken = TcpListener::bind("127.0.0.1:0").unwrap();
    for (keys, message) in [
        ("listen: '0.0.0.0:0'".to_owned(), "give the console a token"),
        ("listen: '127.0.0.1:0', token: {env: UNSET}".to_owned(), "UNSET is not set"),
        (format!("listen: '{}'", taken.local_addr().unwrap()), "the console cannot listen"),
    ] {
        let config = format!("ingest: {{kubeconfig: kubeconfig}}\nconsole: {{{keys}}}");
        let error =
            Workspace::new().with_kubeconfig().with("k.yaml", config).configured("run").exits_with(2).stderr;
        assert!(error.contains("k.yaml") && error.contains(message), "{keys}: {error}");
    }
    assert!(keelwatch(["demo", "--serve", "--listen", "0.0.0.0:0"]).exits_with(2).holds("needs a token"));
}

#[test]
fn an_answer_that_is_not_a_consoles_is_named_and_never_quoted() {
    let gateway = TcpListener::bind("127.0.0.1:0").unwrap();
    let url = format!("http://{}", gateway.local_addr().unwrap());
    let asking = Process::start(&mut client(&url, "incidents"));
    let (mut stream, _) = gateway.accept().unwrap();
    let lines = BufReader::new(&stream).lines().map(Result::unwrap);
    let echo: String = lines.take_while(|line| !line.is_empty()).collect();
    write!(stream, "HTTP/1.1 502 Bad Gateway\r\ncontent-length: {}\r\n\r\n{echo}", echo.len()).unwrap();
    let printed = asking.exits_with(1);
    assert!(echo.contains(TOKEN) && !printed.holds(TOKEN));
    assert!(printed.holds("502 Bad Gateway, and not as a keelwatch console"), "{}", printed.stderr);
    let with_a_login = url.replace("://", "://me:hunter2@");
    assert!(!client(&with_a_login, "incidents").exits_with(2).holds("hunter2"));
}
