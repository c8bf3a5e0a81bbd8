//! What one lane delivered, against what it owed.

use std::collections::BTreeMap;
use std::time::{Duration, Instant};

use crate::faults::Fault;

pub const FIRST: &str = "first";
pub const RESOLVED: &str = "resolved";
/// A request that was on its way when its sender was killed arrives a little later.
const IN_TRANSIT: Duration = Duration::from_secs(1);

/// One thing to be told about an incident.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct News {
    pub incident: String,
    /// The revision for a webhook, and the badge for people.
    pub says: String,
}

/// One call that a receiver accepted.
pub struct Call {
    pub arrived: Instant,
    pub news: Vec<News>,
    /// A digest tells each incident's latest news, in place of any that waited before it.
    pub is_digest: bool,
}

/// A call that told nothing new.
#[derive(Debug)]
pub struct Repeat {
    pub news: News,
    pub first_told: Instant,
    pub arrived: Instant,
}

#[derive(Default)]
pub struct Lane {
    pub name: &'static str,
    pub calls: usize,
    pub digests: usize,
    pub repeats: Vec<Repeat>,
    pub missing: Vec<String>,
    /// Out of order, or not what was committed.
    pub wrong: Vec<String>,
}

/// The news owed about one incident, in order.
#[derive(Default)]
struct Debt<'a> {
    owed: Vec<&'a News>,
    /// When each of the first few was told.
    told: Vec<Instant>,
    /// A digest that announces an incident shows it as it stands, and so may include later news.
    announced_by_digest: bool,
}

impl Debt<'_> {
    /// Gives `false` if the news is not due next.
    fn pay(&mut self, news: &News, call: &Call) -> bool {
        let unpaid = &self.owed[self.told.len()..];
        // After a digest Slack has no message to reply to, so the next news comes as a first message.
        let stands_for_next = self.announced_by_digest && !call.is_digest && news.says == FIRST;
        let skipped = match unpaid.first() {
            Some(next) if stands_for_next && next.says != RESOLVED => Some(0),
            _ => unpaid.iter().position(|owed| *owed == news),
        };
        let announces = call.is_digest && news.says == FIRST;
        let Some(skipped) = skipped.filter(|&it| it == 0 || call.is_digest || self.announced_by_digest)
        else {
            self.announced_by_digest |= announces;
            return false;
        };
        self.announced_by_digest = announces;
        self.told.extend(std::iter::repeat_n(call.arrived, skipped + 1));
        true
    }

    fn told_at(&self, news: &News) -> Option<Instant> {
        self.owed.iter().zip(&self.told).rfind(|(owed, _)| **owed == news).map(|(_, at)| *at)
    }
}

impl Lane {
    pub fn audit(name: &'static str, owed: &[News], calls: &[Call]) -> Self {
        let mut debts: BTreeMap<&str, Debt<'_>> = BTreeMap::new();
        owed.iter().for_each(|news| debts.entry(&news.incident).or_default().owed.push(news));
        let digests = calls.iter().filter(|call| call.is_digest).count();
        let mut lane = Self { name, calls: calls.len(), digests, ..Self::default() };
        for call in calls {
            let mut repeats = Vec::new();
            for news in &call.news {
                let debt = debts.entry(&news.incident).or_default();
                if debt.pay(news, call) {
                    continue;
                }
                match debt.told_at(news) {
                    Some(first_told) => {
                        repeats.push(Repeat { news: news.clone(), first_told, arrived: call.arrived })
                    }
                    None => lane.wrong.push(format!("{news:?} came when it was not due")),
                }
            }
            // A digest is one message, however much of it is old.
            lane.repeats.extend(repeats.pop());
        }
        let unpaid = debts.values().flat_map(|debt| &debt.owed[debt.told.len()..]);
        lane.missing = unpaid.map(|news| format!("{news:?} never came")).collect();
        lane
    }

    /// The repeats that are left when each has been given a fault of its own between its two arrivals.
    pub fn unexcused(&self, faults: &[Fault]) -> Vec<&Repeat> {
        let mut excuses: Vec<&Fault> = faults.iter().filter(|fault| fault.may_repeat_a_message()).collect();
        // Earlier repeats choose first, and take the fault that later ones are least able to use.
        excuses.sort_by_key(|fault| fault.ended);
        let mut repeats: Vec<&Repeat> = self.repeats.iter().collect();
        repeats.sort_by_key(|repeat| repeat.arrived);
        repeats.retain(|repeat| {
            let fits = |fault: &&Fault| {
                fault.began <= repeat.arrived && repeat.first_told <= fault.ended + IN_TRANSIT
            };
            excuses.iter().position(fits).map(|at| excuses.remove(at)).is_none()
        });
        repeats
    }
}
