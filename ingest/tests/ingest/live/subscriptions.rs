use std::sync::Arc;
use std::time::Duration;

use keelwatch_ingest::{Policy, Teams};
use keelwatch_model::{Command, Request, TeamSubscription};
use serde_json::{Value, json};
use tokio::sync::{mpsc, watch};

use super::server::{Fault, Server};
use super::{Running, source, warnings};
use crate::fixtures::{only, with};

fn subscription(namespace: &str, name: &str, receiver: &str) -> Value {
    json!({
        "kind": "Subscription",
        "metadata": {"namespace": namespace, "name": name, "uid": name, "generation": 1},
        "spec": {"receivers": [{"name": receiver}]},
    })
}

fn allowing(receiver: &'static str) -> Option<Policy> {
    Some(Policy::Known(Arc::new(move |subscription| match &subscription.spec.receivers[0].name {
        name if name == receiver => Ok(()),
        name => Err(format!("`{name}` is not open to teams")),
    })))
}

struct Serving {
    source: Running,
    policy: watch::Sender<Option<Policy>>,
    commands: mpsc::Receiver<Command>,
}

impl Serving {
    fn start(server: &Server, yaml: &str, policy: Option<Policy>) -> Self {
        let (policy, (sender, commands)) = (watch::Sender::new(policy), mpsc::channel(1000));
        let teams = Teams { policy: policy.subscribe(), commands: sender };
        Self { source: Running::of(source(server, yaml).serving(teams)), policy, commands }
    }

    /// The commands of the next so many seconds.
    async fn after(&mut self, seconds: u64) -> Vec<String> {
        tokio::time::sleep(Duration::from_secs(seconds)).await;
        let path = |team: &TeamSubscription| format!("{}/{}", team.namespace, team.name);
        let commands = std::iter::from_fn(|| self.commands.try_recv().ok());
        let summary = |command: Command| match command.request {
            Request::SetSubscription(team) => format!("set {}", path(&team)),
            Request::RemoveSubscription { namespace, name, .. } => format!("remove {namespace}/{name}"),
            Request::AllSubscriptions { cluster, subscriptions } => {
                format!("all of {cluster}: {}", subscriptions.iter().map(path).collect::<Vec<_>>().join(" "))
            }
            other => panic!("{other:?}"),
        };
        commands.map(summary).collect()
    }
}

fn status(server: &Server, name: &str) -> String {
    let object = server.get("subscriptions", name);
    let condition = &object["status"]["conditions"][0];
    format!("{} {} {}", condition["observedGeneration"], condition["status"], condition["message"])
}

#[tokio::test(start_paused = true)]
async fn each_change_is_passed_on_and_each_verdict_is_written_once() {
    let server = Server::default();
    server.put(subscription("shop", "a", "chat"));
    server.put(subscription("shop", "b", "pager"));
    let mut serving = Serving::start(&server, "{}", allowing("chat"));
    assert_eq!(serving.after(100).await, ["set shop/a", "set shop/b", "all of c: shop/a shop/b"]);
    assert!(status(&server, "a").starts_with(r#"1 "True""#));
    assert_eq!(status(&server, "b"), r#"1 "False" "`pager` is not open to teams""#);

    server.put(with(subscription("shop", "b", "chat"), &["metadata", "generation"], json!(2)));
    let deleted = json!({"type": "DELETED", "object": subscription("shop", "a", "chat")});
    server.write("/subscriptions", format!("{deleted}\n"));
    assert_eq!(serving.after(10).await, ["set shop/b", "remove shop/a"]);
    assert!(status(&server, "b").starts_with(r#"2 "True""#));

    // Another writer disagrees.
    let contested = json!({"conditions": [{"type": "Accepted", "status": "False"}]});
    server.put(with(server.get("subscriptions", "b"), &["status"], contested));
    assert_eq!(serving.after(100).await, [""; 0]);
    assert_eq!((server.requests("/status").len(), warnings().len()), (3, 0));
}

#[tokio::test(start_paused = true)]
async fn a_restart_writes_nothing_and_a_relisting_drops_what_vanished() {
    let server = Server::default();
    ["a", "b"].into_iter().for_each(|name| server.put(subscription("shop", name, "chat")));
    Serving::start(&server, "{}", allowing("chat")).after(5).await;
    let mut serving = Serving::start(&server, "{}", allowing("chat"));
    serving.after(5).await;
    server.remove_unseen("a");
    server.write("/subscriptions", json!({"type": "ERROR", "object": {"code": 410}}).to_string() + "\n");
    assert_eq!(serving.after(5).await, ["all of c: shop/b"]);
    assert_eq!(server.requests("/status").len(), 2);
}

#[tokio::test(start_paused = true)]
async fn nothing_is_watched_without_a_policy_and_statuses_follow_its_changes() {
    let server = Server::default();
    server.put(subscription("shop", "a", "chat"));
    let mut serving = Serving::start(&server, "{}", None);
    assert_eq!((serving.after(10).await.len(), server.requests("subscriptions").len()), (0, 0));
    for (policy, expected) in
        [(allowing("mail"), "not open"), (allowing("chat"), "True"), (None, "does not allow")]
    {
        serving.policy.send_replace(policy);
        serving.after(1).await;
        assert!(status(&server, "a").contains(expected), "{}", status(&server, "a"));
    }
}

#[tokio::test(start_paused = true)]
async fn with_the_policy_elsewhere_they_are_forwarded_unjudged_and_a_missing_kind_is_no_warning() {
    let server = Server::default();
    server.fail(&[("/subscriptions", Fault::Status(403))]);
    server.put(subscription("shop", "a", "chat"));
    let mut serving = Serving::start(&server, "{}", Some(Policy::Elsewhere));
    assert_eq!((serving.after(100).await.len(), warnings().len()), (0, 0));
    server.fail(&[]);
    assert_eq!(serving.after(130).await, ["set shop/a", "all of c: shop/a"]);
    assert_eq!(status(&server, "a"), r#"1 "Unknown" "passed on to the notifier, whose policy decides""#);
}

#[tokio::test(start_paused = true)]
async fn a_missing_or_forbidden_kind_costs_one_warning_and_is_picked_up_later() {
    // Without the definition none can exist, while a 403 proves nothing.
    for (code, fix, known) in
        [(404, "deploy/chart/crds", &["all of c: "][..]), (403, "grant `list` and `watch`", &[])]
    {
        let server = Server::default();
        server.fail(&[("/subscriptions", Fault::Status(code))]);
        let mut serving = Serving::start(&server, "{}", allowing("chat"));
        assert_eq!(serving.after(100).await, known);
        assert!(only("heartbeat", &serving.source.after(0).await).len() > 10);
        let warnings = warnings();
        assert!(warnings.len() == 1 && warnings[0].contains(fix), "{warnings:?}");
        server.fail(&[]);
        server.put(subscription("shop", "a", "chat"));
        assert_eq!(serving.after(30).await, ["set shop/a", "all of c: shop/a"]);
    }
}

#[tokio::test(start_paused = true)]
async fn the_complete_list_spans_the_namespaces_that_are_watched_and_no_others() {
    for filter in ["{include: [shop, web]}", "{exclude: [lab]}"] {
        let server = Server::default();
        ["lab", "shop", "web"].into_iter().for_each(|name| server.put(subscription(name, name, "chat")));
        let mut serving = Serving::start(&server, &format!("namespaces: {filter}"), allowing("chat"));
        let mut commands = serving.after(5).await;
        commands.sort();
        assert_eq!(commands, ["all of c: shop/shop web/web", "set shop/shop", "set web/web"]);
        assert!(server.requests("/lab/status").is_empty());
    }
}

#[tokio::test(start_paused = true)]
async fn a_status_that_cannot_be_written_is_retried_slowly_and_holds_up_no_other() {
    let server = Server::default();
    server.put(subscription("shop", "a", "chat"));
    server.put(with(subscription("shop", "b", "chat"), &["spec", "minSeverity"], json!("dire")));
    server.fail(&[("/a/status", Fault::Status(403))]);
    let mut serving = Serving::start(&server, "{}", allowing("chat"));
    assert_eq!(serving.after(100).await, ["set shop/a", "all of c: shop/a"]);
    assert!(status(&server, "b").contains("its spec cannot be read: unknown variant `dire`"));
    let warnings = warnings();
    assert!(warnings.len() == 1 && warnings[0].contains("grant `patch`"), "{warnings:?}");
    assert_eq!(server.requests("/a/status").len(), 7);
    server.fail(&[]);
    serving.after(30).await;
    assert!(status(&server, "a").contains("True"));
}
