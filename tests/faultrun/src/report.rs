//! The figures, and everything that was found wrong.

use std::collections::{BTreeMap, BTreeSet};
use std::convert::Infallible;
use std::fmt;
use std::time::Duration;

use crate::check::{self, Lane, Outcome};
use crate::faults::{Blow, Fault, Target};
use crate::installation::{Committed, Installation};

pub struct Report {
    pub(crate) seed: u64,
    pub(crate) took: Duration,
    pub(crate) load: Load,
    pub(crate) modes: Vec<Mode>,
}

/// What became of one installation.
pub(crate) struct Mode {
    name: &'static str,
    signals: usize,
    changes: usize,
    incidents: usize,
    about_keelwatch: usize,
    faults: Vec<Fault>,
    lanes: [Lane; 3],
    problems: Vec<String>,
}

/// The machine's load averages over the run, without which its timings mean little.
#[derive(Default)]
pub(crate) struct Load(Vec<f64>);

impl Load {
    pub async fn sample(&mut self) -> Infallible {
        loop {
            let text = std::fs::read_to_string("/proc/loadavg").unwrap_or_default();
            self.0.extend(text.split(' ').next().and_then(|average| average.parse::<f64>().ok()));
            tokio::time::sleep(Duration::from_secs(5)).await;
        }
    }
}

impl Mode {
    /// `reference` is the outcomes that it must have, and where they come from.
    pub fn judge(
        installation: &Installation<'_>,
        committed: &Committed,
        reference: (&[Outcome], &str),
    ) -> anyhow::Result<Self> {
        for (name, records) in [("signals", &committed.signals), ("incidents", &committed.incidents)] {
            std::fs::write(installation.folder.join(name).with_extension("jsonl"), records.join(&b'\n'))?;
        }
        let (feed, faults) = (check::decode(&committed.incidents)?, installation.faults());
        let (outcomes, lanes) = (Outcome::all(&feed), check::lanes(&installation.receivers, &feed));
        let mut problems = Vec::from_iter(check::against_reprocessing(installation.name, committed)?);
        problems.extend(Outcome::differences(&outcomes, reference));
        if faults.is_empty() {
            problems.extend(check::false_alarms(&feed));
        }
        for lane in &lanes {
            let unexcused = lane.unexcused(&faults).into_iter().map(|repeat| {
                let (news, gap) = (&repeat.news, repeat.arrived - repeat.first_told);
                let at = jiff::Timestamp::now() - repeat.arrived.elapsed();
                format!("{news:?} came again after {gap:.1?}, at {at:.3}, with no fault of its own")
            });
            let all = lane.missing.iter().chain(&lane.wrong).cloned().chain(unexcused);
            problems.extend(all.map(|problem| format!("{}: {problem}", lane.name)));
        }
        if let Some(limit) = installation.setup.plan.failover_limit {
            let slow = faults.iter().filter_map(|fault| Some((fault.target, fault.timed(&faults)?)));
            let slow = slow.filter(|(_, took)| *took >= limit);
            problems
                .extend(slow.map(|(target, took)| format!("{target} took {took:.1?} to be at work again")));
        }
        let own: BTreeSet<_> =
            feed.iter().filter(|it| check::is_about_keelwatch(it)).map(|it| &it.id).collect();
        Ok(Self {
            name: installation.name,
            signals: committed.signals.len(),
            changes: feed.len(),
            incidents: outcomes.len(),
            about_keelwatch: own.len(),
            faults,
            lanes,
            problems,
        })
    }

    fn write_faults(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut by_target: BTreeMap<Target, Vec<&Fault>> = BTreeMap::new();
        self.faults.iter().for_each(|fault| by_target.entry(fault.target).or_default().push(fault));
        for (target, faults) in by_target {
            let blows = [
                (Blow::Kill, "kill -9"),
                (Blow::Stop, "SIGSTOP"),
                (Blow::Terminate, "SIGTERM"),
                (Blow::Outage, "outages"),
            ];
            let counts = blows.map(|(blow, name)| (faults.iter().filter(|it| it.blow == blow).count(), name));
            let counts =
                counts.iter().filter(|(count, _)| *count > 0).map(|(count, name)| format!("{count} {name}"));
            write!(f, "  {target:10} {}", counts.collect::<Vec<_>>().join(", "))?;
            let mut times: Vec<Duration> =
                faults.iter().filter_map(|fault| fault.timed(&self.faults)).collect();
            times.sort();
            if let Some(longest) = times.last() {
                let (count, median) =
                    (times.len(), (times[(times.len() - 1) / 2] + times[times.len() / 2]) / 2);
                write!(f, "; at work again: median {median:.1?}, maximum {longest:.1?}, of {count} timed")?;
            }
            match faults.iter().filter(|fault| fault.failover.is_some()).count() - times.len() {
                0 => writeln!(f)?,
                more => writeln!(f, " ({more} more met a broker restart)")?,
            }
        }
        Ok(())
    }
}

impl Report {
    pub fn passed(&self) -> bool {
        self.modes.iter().all(|mode| mode.problems.is_empty())
    }
}

impl fmt::Display for Mode {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { name, signals, changes, incidents, about_keelwatch, .. } = self;
        write!(f, "{name}: {signals} signals gave {changes} changes to {incidents} incidents")?;
        writeln!(f, " and {about_keelwatch} about keelwatch itself")?;
        self.write_faults(f)?;
        for Lane { name, calls, digests, repeats, missing, .. } in &self.lanes {
            let (repeats, missing) = (repeats.len(), missing.len());
            writeln!(
                f,
                "  {name:10} {calls} calls ({digests} digests), {missing} missing, {repeats} repeated"
            )?;
        }
        self.problems.iter().try_for_each(|problem| writeln!(f, "  WRONG: {problem}"))
    }
}

impl fmt::Display for Report {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.modes.iter().try_for_each(|mode| writeln!(f, "{mode}"))?;
        let (Load(loads), cores) = (&self.load, std::thread::available_parallelism().map_or(0, usize::from));
        let mean = loads.iter().sum::<f64>() / loads.len() as f64;
        let most = loads.iter().copied().fold(0.0, f64::max);
        let verdict = if self.passed() { "passed" } else { "FAILED" };
        write!(f, "Seed {} {verdict} in {} s", self.seed, self.took.as_secs())?;
        write!(f, ", on {cores} cores with a load average of {mean:.1} (at most {most:.1})")
    }
}
