//! A rule's test cases: short timelines in an imaginary cluster, and what they must give.
//!
//! A case becomes a capture, so that it passes through redaction and projection as real records do.

mod judge;
mod play;
mod sources;
mod world;

use std::collections::BTreeMap;

use keelwatch_model::{Change, Resolution, Severity};
use keelwatch_settings::{Located, Span};
use schemars::JsonSchema;
use serde::Deserialize;

pub use judge::Outcome;

use crate::rule::{Many, Status};

/// Enough for a day of one step a minute.
const MOST_REPEATS: u32 = 1440;

/// A timeline and what it must give.
#[derive(Clone, Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Case {
    /// Names a case in which the rule must take part in an incident.
    pub(crate) fires: Option<String>,
    /// Names a near miss, in which it must not.
    pub(crate) misses: Option<String>,
    /// Where the wording comes from.
    pub(crate) seen: Option<String>,
    /// The steps.
    given: Vec<Located<Action>>,
    /// How long time runs on after the last step. The default is 12m.
    run_for: Option<Span>,
    /// Only the last moment is seen, as `explain` would see it.
    #[serde(default)]
    pub snapshot: bool,
    /// What else must hold.
    #[serde(default)]
    expect: Expectation,
}

/// One thing that happens.
#[derive(Clone, Debug, Default, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
struct Action {
    /// Time since the start of the case. The default is the time of the step before.
    at: Option<Span>,
    /// `Kind/namespace/name` or `Kind/name`, created on first mention. The default is `Pod/shop/web-1`,
    /// or for `journal`, `taint` and `agent` `Node/node-1`.
    on: Option<String>,
    /// The default is the pod's first container, `app`.
    container: Option<String>,

    /// Merged into the object's JSON; `null` removes a key.
    set: Option<serde_json::Value>,
    /// Moves a pod, node, claim or Job to a state.
    state: Option<State>,
    /// An Event with this reason.
    event: Option<String>,
    /// The container waits with this reason.
    waiting: Option<String>,
    /// The container writes these lines and fails.
    crash: Option<String>,
    /// The container writes these lines.
    log: Option<String>,
    /// The node's journal gets these lines.
    journal: Option<String>,
    /// A condition of this type.
    condition: Option<String>,
    /// `key:Effect`.
    taint: Option<String>,
    /// `false` stops the API source's heartbeats, and `true` starts them again.
    api: Option<bool>,
    /// `true` starts the heartbeats of the node's agent, and `false` stops them.
    agent: Option<bool>,
    /// This many of the container's log lines are dropped, for the `reason` (`over-budget`).
    dropped: Option<u64>,
    /// An API source states this as the UID of its cluster.
    identity: Option<String>,

    /// The message of an event, waiting state, crash or condition.
    text: Option<String>,
    /// The reason of a crash (`Error`) or condition.
    reason: Option<String>,
    /// The status of a condition (`True`).
    status: Option<Status>,
    /// The exit code of a crash (1, or 137 for `OOMKilled`).
    exit_code: Option<i32>,
    /// The unit of a journal line (`kubelet.service`).
    unit: Option<String>,
    /// The event's type is `Normal`.
    normal: bool,
    /// The event has happened this many times, over the time in `over`.
    count: Option<u32>,
    /// See `count`.
    over: Option<Span>,
    /// The step happens this many times, `every` apart (20s).
    repeat: Option<u32>,
    /// See `repeat`.
    every: Option<Span>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
enum State {
    /// A pod without a node.
    Unscheduled,
    /// A pod whose containers have not started, or a Pending claim.
    Starting,
    /// A running pod or a node that is not ready.
    Unready,
    /// A ready pod or node, or a bound claim.
    Ready,
    Succeeded,
    Failed,
    Terminating,
    Deleted,
}

/// What must hold of the first incident, as it last stood while open.
#[derive(Clone, Debug, Default, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
struct Expectation {
    /// How many incidents open. The default is 1 where the rule fires, or 0 for a context rule.
    incidents: Option<usize>,
    /// The cause's signature. The default where the rule fires is its own.
    cause: Option<String>,
    /// The blamed object, as `Kind/namespace/name` or `Kind/name`.
    object: Option<String>,
    /// Signatures that the chain holds, in this order.
    chain: Many<String>,
    /// All that is affected, as `namespace/name`.
    affected: Option<Vec<String>>,
    /// The severity.
    severity: Option<Severity>,
    /// Text that the decisive evidence holds.
    evidence: Option<String>,
    /// Text that the title, chain, advice or rollout holds.
    says: Many<String>,
    /// How often people were told again.
    escalation: Option<u32>,
    /// Its first change comes no later than this after the start.
    opens_by: Option<Span>,
    /// How often each kind of change occurs, over all incidents.
    changes: BTreeMap<Change, usize>,
    /// How it ends.
    resolution: Option<Resolution>,
}

impl Case {
    pub fn name(&self) -> &str {
        self.fires.as_deref().or(self.misses.as_deref()).unwrap_or_default()
    }

    pub fn should_fire(&self) -> bool {
        self.fires.is_some()
    }

    pub(crate) fn check(&self, line: u64) -> Result<(), (u64, String)> {
        if self.fires.is_some() == self.misses.is_some() {
            return Err((
                line,
                "a case needs either `fires:` or `misses:`, with a few words that name it".into(),
            ));
        }
        self.given.iter().try_for_each(|action| action.check().map_err(|message| (action.line, message)))
    }
}

impl Action {
    fn check(&self) -> Result<(), String> {
        if let Some(on) = self.on.as_deref().filter(|on| world::parse_ref(on).is_none()) {
            return Err(format!("`{on}` names no object; write Kind/namespace/name or Kind/name"));
        }
        if self.repeat.is_some_and(|times| !(1..=MOST_REPEATS).contains(&times)) {
            return Err(format!("`repeat` must be from 1 to {MOST_REPEATS}"));
        }
        let texts =
            [&self.event, &self.waiting, &self.crash, &self.log, &self.journal, &self.condition, &self.taint];
        let acts = self.set.is_some() || self.state.is_some() || texts.into_iter().any(Option::is_some);
        if acts && self.is_about_sources() {
            return Err("`api`, `agent`, `dropped` and `identity` need a step of their own".into());
        }
        self.dropped.map_or(Ok(()), |_| self.loss_reason().map(drop))
    }
}
