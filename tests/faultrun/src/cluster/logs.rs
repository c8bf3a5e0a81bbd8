//! A container's log, as the kubelet serves it.

use axum::http::StatusCode;
use futures::channel::mpsc::{UnboundedReceiver, UnboundedSender, unbounded};
use jiff::{SignedDuration, Timestamp};

use super::Query;

type Lines = Vec<(Timestamp, String)>;

#[derive(Default)]
pub struct PodLog {
    current: Lines,
    previous: Option<Lines>,
    /// `None` while the container is not running.
    followers: Option<Vec<UnboundedSender<String>>>,
}

impl PodLog {
    pub fn start_run(&mut self) {
        self.current.clear();
        self.followers = Some(Vec::new());
    }

    /// While the container waits to restart, its last run is both the current and the previous one.
    pub fn end_run(&mut self) {
        (self.previous, self.followers) = (Some(self.current.clone()), None);
    }

    pub fn write(&mut self, text: &str) {
        let at = Timestamp::now();
        let line = format!("{at:.9} {text}\n");
        if let Some(followers) = &mut self.followers {
            followers.retain(|follower| follower.unbounded_send(line.clone()).is_ok());
        }
        self.current.push((at, line));
    }

    pub(super) fn read(&mut self, query: &Query) -> Result<UnboundedReceiver<String>, StatusCode> {
        let is_set = |name: &str| query.get(name).is_some_and(|value| value == "true");
        let number = |name: &str| query.get(name).and_then(|value| value.parse::<u32>().ok());
        let run = if is_set("previous") { self.previous.as_ref() } else { Some(&self.current) };
        let run = run.ok_or(StatusCode::BAD_REQUEST)?;
        let since = (query.get("sinceTime").and_then(|time| time.parse().ok()))
            .or(number("sinceSeconds").map(|back| Timestamp::now() - SignedDuration::from_secs(back.into())));
        let first = number("tailLines").map_or(0, |tail| run.len().saturating_sub(tail as usize));
        let (reader, lines) = unbounded();
        for (_, line) in run[first..].iter().filter(|(at, _)| since.is_none_or(|since| *at >= since)) {
            let _ = reader.unbounded_send(line.clone());
        }
        if let Some(followers) = self.followers.as_mut().filter(|_| is_set("follow") && !is_set("previous")) {
            followers.push(reader);
        }
        Ok(lines)
    }
}
