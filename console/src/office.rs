//! What the API and the commands for people on call do, with no HTTP in it.

use std::cmp::Reverse;
use std::sync::Arc;
use std::time::Duration;

use axum::http::StatusCode;
use keelwatch_model::text::digest;
use keelwatch_model::{Command, Request, Silence, SourceHealth, Timestamp};
use keelwatch_notify::{Dossier, MOST_SILENCES, Overview, SilenceRow, SourceReport, check_silence};
use keelwatch_settings::did_you_mean;
use serde_json::json;
use tokio::time::{sleep, timeout};
use tokio_util::task::AbortOnDropHandle;

use crate::api::{
    Acknowledge, ClusterSources, Detail, EndSilence, Listing, NewSilence, Receipt, Silences, Sources, Summary,
};
use crate::feed::Feed;
use crate::{Backend, Filter, Problem};

const DEFAULT_LIMIT: usize = 500;
const LONGEST_NAME: usize = 100;
const LONGEST_COMMENT: usize = 1000;
/// How long a running notifier may take to act on a command.
const EFFECT: Duration = Duration::from_secs(5);
const LOOK_EVERY: Duration = Duration::from_millis(200);
const STALE_AFTER: Duration = SourceHealth::EVERY.saturating_mul(4);

pub struct Office {
    backend: Arc<dyn Backend>,
    feed: Arc<Feed>,
    patience: Duration,
    _reader: AbortOnDropHandle<()>,
}

impl Office {
    /// A call to the backend that outlasts `patience` counts as failed.
    pub fn new(backend: impl Backend, patience: Duration) -> Self {
        let (backend, feed) = (Arc::new(backend), Arc::new(Feed::default()));
        let reader = tokio::spawn({
            let (backend, feed) = (backend.clone(), feed.clone());
            async move { feed.run(&*backend).await }
        });
        Self { backend, feed, patience, _reader: AbortOnDropHandle::new(reader) }
    }

    /// Open ones first, by severity and then by whether anyone has seen to them; then the latest to close.
    pub async fn incidents(&self, filter: &Filter) -> Result<Listing, Problem> {
        let overview = self.recent().await?;
        let all = || overview.incidents.values();
        let mut found: Vec<_> = all().filter(|dossier| filter.admits(&dossier.incident)).collect();
        found.sort_by_key(|Dossier { incident, acknowledged, silence, .. }| {
            let unattended = acknowledged.is_none() && silence.is_none();
            Reverse((
                incident.is_open().then_some((incident.severity, unattended, incident.since)),
                incident.at,
            ))
        });
        Ok(Listing {
            total: found.len(),
            incidents: found
                .into_iter()
                .take(filter.limit.unwrap_or(DEFAULT_LIMIT))
                .map(Summary::from)
                .collect(),
            open: all().filter(|dossier| dossier.incident.is_open()).count(),
            clusters: all().map(|dossier| dossier.incident.cluster.clone()).collect(),
            shadow: overview.shadow,
        })
    }

    pub async fn incident(&self, id: &str) -> Result<Detail, Problem> {
        find(&*self.recent().await?, id).map(Detail::from)
    }

    pub async fn silences(&self) -> Result<Silences, Problem> {
        Ok(Silences { silences: self.recent().await?.silences.clone() })
    }

    pub async fn sources(&self) -> Result<Sources, Problem> {
        Ok(sources(&*self.recent().await?))
    }

    /// The first acknowledgement stands, so the result may name someone else.
    pub async fn acknowledge(&self, id: &str, asked: Acknowledge) -> Result<Receipt<Summary>, Problem> {
        let by = name(&asked.by)?;
        let before = self.current().await?;
        let known = find_open(&before, id)?.incident.escalation;
        let seen = asked.escalation.map_or(known, |seen| seen.min(known));
        let still_as_seen = |overview: &Overview| match find_open(overview, id)? {
            dossier if dossier.incident.escalation > seen => Err(conflict(format!(
                "incident {id} has got worse since; look at it, and acknowledge it again"
            ))),
            dossier => Ok(Summary::from(dossier)),
        };
        let unchanged = still_as_seen(&before)?;
        let request = Request::Acknowledge { incident: id.to_owned(), escalation: Some(seen) };
        let is_settled = |now: &Overview| !still_as_seen(now).is_ok_and(|it| it.acknowledged.is_none());
        Ok(match self.command(by, request, is_settled).await? {
            Some(after) => Receipt { applied: true, result: still_as_seen(&after)? },
            None => Receipt { applied: false, result: unchanged },
        })
    }

    pub async fn silence(&self, asked: NewSilence) -> Result<Receipt<SilenceRow>, Problem> {
        let now = Timestamp::now();
        let (by, until) = (name(&asked.by)?, asked.check(now)?);
        let NewSilence { matchers, comment, .. } = asked;
        let before = self.current().await?;
        matchers.incidents.iter().try_for_each(|id| find_open(&before, id).map(drop))?;
        if before.silences.len() >= MOST_SILENCES {
            return Err(conflict(format!("there are {MOST_SILENCES} silences already; end some")));
        }
        let id = digest(&[&json!([now, matchers]).to_string()]);
        let silence = Silence { id: id.clone(), matchers: matchers.clone(), until, comment: comment.clone() };
        let shows = |now: &Overview| silence_in(now, &id).is_some() || Timestamp::now() >= until;
        let applied = self.command(by.clone(), Request::Silence(silence), shows).await?.is_some();
        Ok(Receipt { applied, result: SilenceRow { id, by, until, comment, matchers } })
    }

    pub async fn end_silence(&self, id: &str, asked: EndSilence) -> Result<Receipt<SilenceRow>, Problem> {
        let by = name(&asked.by)?;
        let before = self.current().await?;
        let ids = before.silences.iter().map(|silence| silence.id.as_str());
        let result = silence_in(&before, id).ok_or_else(|| unknown("silence in force", id, ids))?.clone();
        let request = Request::EndSilence { id: id.to_owned() };
        let applied = self.command(by, request, |now| silence_in(now, id).is_none()).await?.is_some();
        Ok(Receipt { applied, result })
    }

    /// Sends it, and gives the state in which it `shows`, so that a listing made next agrees with it.
    async fn command(
        &self,
        by: String,
        request: Request,
        shows: impl Fn(&Overview) -> bool,
    ) -> Result<Option<Arc<Overview>>, Problem> {
        let sending = self.backend.send(Command { at: Timestamp::now(), by, request });
        let sent = timeout(self.patience, sending).await;
        sent.map_err(|_| self.no_answer(", so this may or may not take effect"))?
            .map_err(Problem::unavailable)?;
        let effect = async {
            loop {
                match self.feed.current().await {
                    Ok(overview) if shows(&overview) => return overview,
                    _ => sleep(LOOK_EVERY).await,
                }
            }
        };
        Ok(timeout(EFFECT, effect).await.ok())
    }

    pub(crate) async fn recent(&self) -> Result<Arc<Overview>, Problem> {
        timeout(self.patience, self.feed.recent()).await.map_err(|_| self.no_answer(""))?
    }

    async fn current(&self) -> Result<Arc<Overview>, Problem> {
        timeout(self.patience, self.feed.current()).await.map_err(|_| self.no_answer(""))?
    }

    fn no_answer(&self, consequence: &str) -> Problem {
        Problem::unavailable(format!("the bus did not answer in {} s{consequence}", self.patience.as_secs()))
    }
}

impl NewSilence {
    /// Finds the mistakes that need no look at the state, and gives the silence's end.
    pub fn check(&self, now: Timestamp) -> Result<Timestamp, Problem> {
        check_silence(&self.matchers).map_err(Problem::invalid)?;
        if self.comment.chars().count() > LONGEST_COMMENT {
            return Err(Problem::invalid(format!("a comment has at most {LONGEST_COMMENT} characters")));
        }
        let until = match (self.seconds, self.until) {
            (Some(seconds), None) => now.checked_add(Duration::from_secs(seconds)).ok(),
            (None, Some(until)) => Some(until),
            _ => return Err(Problem::invalid("give one of `seconds` and `until`")),
        };
        match until {
            Some(until) if until > now => Ok(until),
            Some(_) => Err(Problem::invalid("the silence would already be over")),
            None => Err(Problem::invalid("the silence would outlast the calendar")),
        }
    }
}

pub(crate) fn sources(overview: &Overview) -> Sources {
    let judge = |report: &SourceReport| ClusterSources {
        stale: Timestamp::now().duration_since(report.reported_at).unsigned_abs() > STALE_AFTER,
        report: report.clone(),
    };
    Sources { clusters: overview.sources.iter().map(judge).collect() }
}

fn name(given: &str) -> Result<String, Problem> {
    let name = given.trim();
    if (1..=LONGEST_NAME).contains(&name.chars().count()) && !name.contains(char::is_control) {
        return Ok(name.to_owned());
    }
    Err(Problem::invalid(format!("`by` is your name, in 1 to {LONGEST_NAME} characters on one line")))
}

fn silence_in<'a>(overview: &'a Overview, id: &str) -> Option<&'a SilenceRow> {
    overview.silences.iter().find(|silence| silence.id == id)
}

fn find<'a>(overview: &'a Overview, id: &str) -> Result<&'a Dossier, Problem> {
    let ids = overview.incidents.keys().map(String::as_str);
    overview.incidents.get(id).ok_or_else(|| unknown("open or recent incident", id, ids))
}

fn find_open<'a>(overview: &'a Overview, id: &str) -> Result<&'a Dossier, Problem> {
    let dossier = find(overview, id)?;
    match &dossier.incident.merged_into {
        _ if dossier.incident.is_open() => Ok(dossier),
        Some(survivor) => Err(conflict(format!("incident {id} has been merged into {survivor}"))),
        None => Err(conflict(format!("incident {id} is over"))),
    }
}

fn unknown<'a>(what: &str, id: &str, known: impl ExactSizeIterator<Item = &'a str>) -> Problem {
    // Comparing costs the product of the lengths.
    let id: String = id.chars().take(64).collect();
    let hint = if known.len() == 0 { "there is none".to_owned() } else { did_you_mean(&id, known) };
    Problem::new(StatusCode::NOT_FOUND, format!("no {what} has the id `{id}`; {hint}"))
}

fn conflict(why: String) -> Problem {
    Problem::new(StatusCode::CONFLICT, why)
}
