//! The console over recorded incidents. They go through the real bus and notifier, so all of it works.

use std::net::SocketAddr;
use std::sync::Arc;

use anyhow::{Context, anyhow};
use keelwatch_bus::Bus;
use keelwatch_console::{ConsoleUrl, Server};
use keelwatch_model::{Command, Request, SourceHealth, Timestamp};
use keelwatch_monitor::{Health, Phase};
use keelwatch_settings::parse;
use serde_json::json;
use tokio::sync::watch;
use tokio::time::sleep;

use super::scenes::{Scene, scenes};
use crate::commands::on_call::TOKEN_VARIABLE;
use crate::failure::Failure;
use crate::output::note;
use crate::shutdown;
use crate::stages::{Console, Notifiers, run_notifier};

const FILE: &str = "the demo";
/// Two receivers, so that the page has deliveries and reasons for none.
const NOTIFY: &str = "
first_day: false
receivers: {platform-team: {terminal: {}}, app-team: {terminal: {}}}
subscriptions:
  - {receivers: [platform-team], topics: ['image.*', 'storage.*', 'node.*']}
  - {receivers: [app-team], topics: ['dependency.*', 'config.*']}
";

pub async fn serve(listen: Option<SocketAddr>) -> Result<(), Failure> {
    let stop = shutdown::on_signal()?;
    let server = match bind(listen).await? {
        Some(server) => server,
        None => bind(Some(([127, 0, 0, 1], 0).into())).await?.context("the console has no address")?,
    };
    let url = ConsoleUrl::local(server.address()).map_err(|why| anyhow!(why))?;
    let mut notify: keelwatch_notify::Settings = parse(FILE, NOTIFY)?;
    notify.link_to_console(url.as_str()).map_err(|why| anyhow!(why))?;
    let (_unchanging, notifiers) = watch::channel(Arc::new(Notifiers::new(notify, FILE)?));
    let (scenes, bus, health) = (scenes()?, Bus::in_memory()?, Health::default());
    let console = Console::start(server, &health);
    console.connect(bus.control()?);
    health.enter(Phase::Running);
    note(format_args!(
        "Open {} to see recorded incidents, moved to the present. Ctrl-C stops.\n",
        url.as_str()
    ));
    tokio::select! {
        ended = run_notifier(bus.notifier()?, notifiers, stop) => Ok(ended?),
        Err(error) = publish(&bus, &scenes) => Err(error.into()),
        Err(error) = report_sources(&bus, &scenes) => Err(error.into()),
    }
}

async fn bind(listen: Option<SocketAddr>) -> Result<Option<Server>, Failure> {
    let token = std::env::var_os(TOKEN_VARIABLE).map(|_| json!({"env": TOKEN_VARIABLE}));
    if token.is_none() && listen.is_some_and(|address| !address.ip().to_canonical().is_loopback()) {
        return Err(Failure::Unusable(anyhow!(
            "any address but loopback needs a token; set {TOKEN_VARIABLE}"
        )));
    }
    let settings = parse(FILE, &json!({"listen": listen, "token": token}).to_string())?;
    Ok(Server::bind(&settings, FILE).await?)
}

/// Each change goes out when its time has come, which for most is at once.
async fn publish(bus: &Bus, scenes: &[Scene]) -> anyhow::Result<()> {
    let mut changes: Vec<_> = scenes.iter().flat_map(|scene| &scene.changes).collect();
    changes.sort_by_key(|incident| incident.at);
    let mut session = bus.correlator()?.next().await?;
    for incident in changes {
        sleep(incident.at.duration_since(Timestamp::now()).try_into().unwrap_or_default()).await;
        session.commit(Vec::new(), std::slice::from_ref(incident)).await?;
    }
    Ok(())
}

/// The sources stay as they were at the end of their recordings.
async fn report_sources(bus: &Bus, scenes: &[Scene]) -> anyhow::Result<()> {
    let control = bus.control()?;
    loop {
        for scene in scenes {
            let at = Timestamp::now();
            control
                .send(&Command { at, by: String::new(), request: Request::Sources(scene.sources(at)) })
                .await?;
        }
        sleep(SourceHealth::EVERY).await;
    }
}
