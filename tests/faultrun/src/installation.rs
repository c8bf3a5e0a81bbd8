//! What both modes have: a configuration, receivers, and a record of the faults that they suffered.

use std::fs;
use std::path::PathBuf;
use std::sync::Mutex;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::time::{Duration, Instant};

use jiff::Timestamp;
use keelwatch_standins::Slack;
use serde_json::{Value, json};
use tokio::time::{sleep, timeout};
use tokio_util::sync::CancellationToken;

use crate::cluster::Cluster;
use crate::faults::{Blow, Fault, Target};
use crate::plan::{Dice, Pace};
use crate::process::{Process, tethered};
use crate::receivers::Receivers;
use crate::{Setup, lock, stream};

/// How long a fault that is aimed at a message in flight waits for one.
const AIMING: Duration = Duration::from_secs(2);

pub struct Installation<'a> {
    /// Also its name for the cluster.
    pub name: &'static str,
    pub setup: &'a Setup,
    pub cluster: &'a Cluster,
    pub folder: PathBuf,
    pub receivers: Receivers,
    faults: Mutex<Vec<Fault>>,
    started: AtomicUsize,
}

/// What the correlator committed, as stored and in order.
pub struct Committed {
    pub signals: Vec<Vec<u8>>,
    pub incidents: Vec<Vec<u8>>,
}

impl<'a> Installation<'a> {
    pub async fn new(setup: &'a Setup, cluster: &'a Cluster, name: &'static str) -> anyhow::Result<Self> {
        let folder = setup.folder.join(name);
        fs::create_dir_all(&folder)?;
        let (receivers, faults, started) = (Receivers::start().await, Mutex::default(), AtomicUsize::new(0));
        Ok(Self { name, setup, cluster, folder, receivers, faults, started })
    }

    pub fn configure(&self, bus: &Value, has_replicas: bool) -> anyhow::Result<()> {
        let mut rules = stream::rule_settings();
        rules["paths"] = json!(["rules.yaml"]);
        let settings = json!({
            "cluster": self.name,
            "bus": bus,
            "ingest": {"lease": {"enabled": has_replicas}, "logs": {"max_streams": 20}},
            "rules": rules,
            "notify": self.receivers.settings(),
        });
        fs::write(self.folder.join("rules.yaml"), stream::RULES)?;
        Ok(fs::write(self.folder.join("keelwatch.yaml"), format!("{settings:#}"))?)
    }

    /// Each process has a name of its own, by which the Lease, the API server and the broker know it.
    pub fn start(&self, command: &str) -> anyhow::Result<Process> {
        let name = format!("{command}-{:03}", self.started.fetch_add(1, Ordering::Relaxed));
        let kubeconfig = self.folder.join(format!("{name}.kubeconfig"));
        fs::write(&kubeconfig, self.cluster.kubeconfig(&name).to_string())?;
        let mut keelwatch = tethered(&self.setup.keelwatch);
        keelwatch.arg(command).env_clear().env("KUBECONFIG", kubeconfig);
        keelwatch.env("KEELWATCH_CONFIG", self.folder.join("keelwatch.yaml"));
        keelwatch.envs([("POD_NAME", &*name), ("POD_NAMESPACE", self.name), ("SLACK_TOKEN", Slack::TOKEN)]);
        keelwatch.envs(std::env::var("KEELWATCH_LOG").map(|filter| ("KEELWATCH_LOG", filter)));
        let log = self.folder.join(format!("{name}.log"));
        Process::start(name, &mut keelwatch, &log)
    }

    pub fn dice(&self, part: &str) -> Dice {
        self.setup.dice(&format!("{} {part}", self.name))
    }

    /// Waits until it is time for another fault after `done` of them, or gives `false` if there is to be none.
    pub async fn another(&self, done: usize, pace: &Pace, dice: &mut Dice, over: &CancellationToken) -> bool {
        let calm = sleep(dice.seconds(&pace.calm));
        over.run_until_cancelled(calm).await.is_some() || done < pace.least
    }

    /// Half the time, waits for a receiver to accept a message that it has yet to answer.
    pub async fn aim(&self, dice: &mut Dice) {
        if dice.0.bool() {
            let _ = timeout(AIMING, self.receivers.next_acceptance()).await;
        }
    }

    /// Records a fault that has just ended.
    pub fn suffered(
        &self,
        target: Target,
        blow: Blow,
        began: Instant,
        failover: Option<Duration>,
        what: &str,
    ) {
        let at = Timestamp::now() - began.elapsed();
        let taken_over = failover.map(|took| format!(", at work after {took:.1?}")).unwrap_or_default();
        eprintln!("{at:.3} {}: {what}{taken_over}, whole after {:.1?}", self.name, began.elapsed());
        lock(&self.faults).push(Fault { target, blow, began, ended: Instant::now(), failover });
    }

    pub fn faults(&self) -> Vec<Fault> {
        lock(&self.faults).clone()
    }

    /// Takes each receiver away from time to time.
    pub async fn disturb_receivers(&self, over: &CancellationToken) -> anyhow::Result<()> {
        let outages = self.receivers.outages().map(async |(name, script, ways)| {
            let (mut dice, mut done) = (self.dice(name), 0);
            let mut ways = dice.deal(&ways.each_ref(), &ways.each_ref());
            while self.another(done, &self.setup.plan.receivers, &mut dice, over).await
                && let Some(way) = ways.next()
            {
                let began = Instant::now();
                script.fail_always(way.clone());
                sleep(dice.seconds(&(3.0..20.0))).await;
                script.recover();
                self.suffered(Target::Receiver, Blow::Outage, began, None, &format!("{name} is away"));
                done += 1;
            }
        });
        futures::future::join_all(outages).await;
        Ok(())
    }
}
