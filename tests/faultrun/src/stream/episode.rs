//! One fault in the cluster, from breaking to repair, and what must be made of it.

use keelwatch_model::{ObjectRef, Resolution};

use super::app::{Act, App};
use crate::check::Outcome;

/// Seconds into an episode. This leaves time for an update even if failovers hold up both it and the opening.
const REPAIR: u64 = 90;

#[derive(Clone, Copy)]
pub enum Kind {
    /// Stops one replica of two, and later a whole workload: an escalation.
    RegistryDown,
    /// Ends with the workload's deletion.
    SecretMissing,
    /// The cause is in the failed runs' last lines.
    PortTaken,
    /// Begins as a plain crash loop: a change of cause.
    OutOfMemory,
    /// One line in a healthy pod's log, which only a scanner can find.
    OneLine,
    OneEvent,
}

impl Kind {
    pub const ALL: [Self; 6] = [
        Self::RegistryDown,
        Self::SecretMissing,
        Self::PortTaken,
        Self::OutOfMemory,
        Self::OneLine,
        Self::OneEvent,
    ];
}

/// The second, the index of the app, and what it does.
type Steps = Vec<(u64, usize, Act)>;

pub struct Episode {
    pub apps: Vec<App>,
    pub steps: Steps,
    pub outcome: Outcome,
}

impl Episode {
    pub fn new(kind: Kind, number: usize) -> Self {
        let namespace = format!("team-{number}");
        let app = |name: &str, container, replicas| {
            App::new(&namespace, &format!("{name}{number}"), container, replicas)
        };
        let ready = || Act::Run { ready: true };
        let (signature, apps, steps) = match kind {
            Kind::RegistryDown => {
                let apps = vec![app("web", "app", 2), app("cart", "app", 1)];
                let mut steps = cannot_pull(0, 0, &apps[0]);
                steps.extend(cannot_pull(25, 1, &apps[1]));
                steps.extend([(REPAIR, 0, ready()), (REPAIR + 2, 1, ready())]);
                ("image.registry-unreachable", apps, steps)
            }
            Kind::SecretMissing => {
                let missing =
                    Act::Wait("CreateContainerConfigError", r#"secret "db-login" not found"#.into());
                let steps = vec![(0, 0, Act::Deploy), (1, 0, missing), (REPAIR, 0, Act::Remove)];
                ("config.secret-missing", vec![app("report", "app", 1)], steps)
            }
            Kind::PortTaken => {
                let steps = crash_loop("fatal: listen tcp :8080: bind: address already in use", |_| "Error");
                ("workload.port-conflict", vec![app("proxy", "app", 1)], steps)
            }
            Kind::OutOfMemory => {
                let reason = |second| if second < 30 { "Error" } else { "OOMKilled" };
                ("workload.oom-killed", vec![app("index", "app", 1)], crash_loop("panic: no room", reason))
            }
            Kind::OneLine => {
                let lines = ["gateway declines every card", "gateway accepts cards again"];
                let steps = while_healthy(lines.map(|line| Act::Log(line.into())));
                ("shop.payments-declined", vec![app("pay", "checkout", 1)], steps)
            }
            Kind::OneEvent => {
                let failed = Act::event("Warning", "BackupFailed", "the bucket is full");
                let steps = while_healthy([failed, Act::event("Normal", "BackupSucceeded", "wrote 2 GB")]);
                ("shop.backup-failed", vec![app("ledger", "app", 1)], steps)
            }
        };
        let outcome = Outcome {
            signature: signature.into(),
            object: match kind {
                Kind::RegistryDown => ObjectRef::cluster_scoped("Registry", apps[0].registry()),
                _ => apps[0].id(),
            },
            affected: apps.iter().map(App::id).collect(),
            resolution: Some(match kind {
                Kind::SecretMissing => Resolution::Removed,
                _ => Resolution::Recovered,
            }),
            openings: 1,
        };
        Self { apps, steps, outcome }
    }
}

fn cannot_pull(second: u64, index: usize, app: &App) -> Steps {
    let error = format!(r#"Head "https://{}/v2/": net/http: TLS handshake timeout"#, app.registry());
    let failed = format!(r#"Failed to pull image "{}": {error}"#, app.image());
    let back_off = format!(r#"Back-off pulling image "{}""#, app.image());
    vec![
        (second, index, Act::Deploy),
        (second + 1, index, Act::event("Warning", "Failed", &failed)),
        (second + 1, index, Act::Wait("ErrImagePull", error)),
        (second + 3, index, Act::Wait("ImagePullBackOff", back_off)),
    ]
}

fn crash_loop(last_words: &str, reason: impl Fn(u64) -> &'static str) -> Steps {
    let runs = (0..REPAIR).step_by(15).flat_map(|second| {
        [
            (second, 0, Act::Run { ready: false }),
            (second + 1, 0, Act::Log(last_words.into())),
            (second + 2, 0, Act::Crash(reason(second))),
        ]
    });
    [(0, 0, Act::Deploy)].into_iter().chain(runs).chain([(REPAIR, 0, Act::Run { ready: true })]).collect()
}

fn while_healthy([bad, good]: [Act; 2]) -> Steps {
    vec![(0, 0, Act::Deploy), (0, 0, Act::Run { ready: true }), (10, 0, bad), (REPAIR, 0, good)]
}
