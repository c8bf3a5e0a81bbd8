//! Channels, their messages and their rate limits.

use std::collections::{HashMap, VecDeque};
use std::time::Duration;

use serde_json::Value;
use tokio::time::Instant;

use super::call::{list, text_of};
use super::{SlackCall, SlackMethod, blocks};

const CHANNELS: [(&str, &str); 3] = [("alerts", "C0ALERTS"), ("platform", "C0PLATFORM"), ("team", "C0TEAM")];
const WEBHOOK_CHANNEL: &str = "C0INCOMING";

#[derive(Debug, PartialEq, Eq)]
pub(super) enum Refused {
    Error(&'static str),
    /// Over a rate limit for this many seconds.
    Wait(u64),
}

#[derive(Default)]
pub(super) struct Workspace {
    posted: u64,
    /// Each message's channel, by `ts`.
    messages: HashMap<String, &'static str>,
    posts: HashMap<&'static str, Window>,
    edits: Window,
}

/// The times of recent calls.
#[derive(Default)]
struct Window(VecDeque<Instant>);

impl Window {
    fn admit(&mut self, calls: usize, seconds: u64) -> Result<(), Refused> {
        let length = Duration::from_secs(seconds);
        self.0.retain(|at| at.elapsed() < length);
        match self.0.front() {
            Some(oldest) if self.0.len() >= calls => {
                Err(Refused::Wait(length.saturating_sub(oldest.elapsed()).as_secs_f64().ceil() as u64))
            }
            _ => {
                self.0.push_back(Instant::now());
                Ok(())
            }
        }
    }
}

impl Workspace {
    pub fn call(&mut self, method: SlackMethod, body: &Value) -> Result<SlackCall, Refused> {
        let channel = check(method, body).map_err(Refused::Error)?;
        let known = |key: &str| body[key].as_str().filter(|ts| self.messages.get(*ts) == Some(&channel));
        // Slack posts a reply to a parent that it does not know in the channel itself.
        let thread_ts = known("thread_ts").map(String::from);
        let ts = if method == SlackMethod::Update {
            let ts = known("ts").ok_or(Refused::Error("message_not_found"))?;
            self.edits.admit(50, 60)?;
            ts.to_owned()
        } else {
            self.posts.entry(channel).or_default().admit(3, 3)?;
            self.posted += 1;
            // The trailing zeros catch a client that reads it as a number.
            let ts = format!("{}.000100", 1_700_000_000 + self.posted);
            self.messages.insert(ts.clone(), channel);
            ts
        };
        let arrived = std::time::Instant::now();
        Ok(SlackCall { arrived, method, channel: channel.into(), ts, thread_ts, body: body.clone() })
    }

    pub fn delete(&mut self, ts: &str) {
        self.messages.remove(ts);
    }
}

/// Checks what does not depend on earlier calls, and gives the channel's ID.
fn check(method: SlackMethod, body: &Value) -> Result<&'static str, &'static str> {
    if !body.is_object() {
        return Err(if method == SlackMethod::Webhook { "invalid_payload" } else { "invalid_json" });
    }
    blocks::check(&body["blocks"])?;
    if text_of(body).is_empty() && list(&body["blocks"]).is_empty() {
        return Err("no_text");
    }
    if method == SlackMethod::Update && text_of(body).chars().count() > 4000 {
        return Err("msg_too_long");
    }
    if method == SlackMethod::Webhook {
        return Ok(WEBHOOK_CHANNEL);
    }
    let asked = body["channel"].as_str().unwrap_or_default();
    // Only posting takes a channel's name.
    let by_name = |name| method == SlackMethod::Post && asked.trim_start_matches('#') == name;
    CHANNELS
        .into_iter()
        .find(|&(name, id)| asked == id || by_name(name))
        .map(|(_, id)| id)
        .ok_or("channel_not_found")
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[tokio::test(start_paused = true)]
    async fn a_channel_takes_a_short_burst_and_then_one_post_a_second() {
        let mut workspace = Workspace::default();
        let mut post =
            |channel| workspace.call(SlackMethod::Post, &json!({"channel": channel, "text": "a"})).err();
        assert_eq!(["#alerts"; 4].map(&mut post), [None, None, None, Some(Refused::Wait(3))]);
        assert_eq!(post("#team"), None);
        tokio::time::advance(Duration::from_secs(3)).await;
        for _ in 0..10 {
            assert_eq!(post("#alerts"), None);
            tokio::time::advance(Duration::from_secs(1)).await;
        }
    }

    #[tokio::test(start_paused = true)]
    async fn the_workspace_takes_fifty_edits_a_minute() {
        let mut workspace = Workspace::default();
        let posted = workspace.call(SlackMethod::Post, &json!({"channel": "team", "text": "a"})).unwrap();
        let edit = json!({"channel": posted.channel, "ts": posted.ts, "text": "b"});
        assert!((0..50).all(|_| workspace.call(SlackMethod::Update, &edit).is_ok()));
        assert_eq!(workspace.call(SlackMethod::Update, &edit).err(), Some(Refused::Wait(60)));
    }
}
