//! Slack, by incoming webhook or by bot token.

mod api;
mod buttons;
mod socket;

use std::time::Duration;

use futures::future::BoxFuture;
use keelwatch_settings::{Located, Secret};
use reqwest::{Client, Url};
use serde_json::Value;

use api::{Answer, Api};
pub use buttons::{Buttons, commands as button_commands};

use super::{Destination, Outcome, Setup, http};
use crate::Reason;
use crate::dedup::Style;
use crate::message::{Action, Digest, Message, Team, Thread};
use crate::render::{Alert, slack};
use crate::settings::{self, Link, Mistake, values};

const SILENCE_FOR: Duration = Duration::from_secs(3600);

pub(super) struct Incoming {
    client: Client,
    url: Url,
    links: Vec<Link>,
}

pub(super) struct Bot {
    api: Api,
    channel: String,
    /// Set if messages have buttons.
    silence_for: Option<Duration>,
    links: Vec<Link>,
}

impl Incoming {
    pub fn new(secret: &Located<Secret>, setup: &mut Setup<'_>) -> Result<Self, Mistake> {
        let url = setup.secrets.reveal(secret, values::url)?;
        Ok(Self { client: setup.egress.client(&url)?, url, links: setup.links.to_vec() })
    }

    fn post(&self, alert: &Alert) -> BoxFuture<'static, Outcome> {
        Box::pin(http::deliver(self.client.post(self.url.clone()).json(&slack::message(alert, None))))
    }
}

impl Destination for Incoming {
    fn style(&self) -> Style {
        Style::Posts
    }

    fn send<'a>(&'a self, message: &'a Message, _: Option<&'a Thread>) -> BoxFuture<'a, Outcome> {
        self.post(&Alert::of_message(message, &self.links))
    }

    fn takes_digests(&self) -> bool {
        true
    }

    fn send_digest<'a>(&'a self, digest: &'a Digest) -> BoxFuture<'a, Outcome> {
        self.post(&Alert::of_digest(digest, &self.links))
    }
}

impl Bot {
    pub fn new(
        token: &Located<Secret>,
        channel: &str,
        settings: &settings::Slack,
        setup: &mut Setup<'_>,
    ) -> Result<Self, Mistake> {
        let api = Api::new(settings, setup.secrets.reveal(token, values::bearer)?, &setup.egress)?;
        // Read here too, so that no message gets buttons that nobody can listen to.
        let app_token =
            settings.app_token.as_ref().map(|token| setup.secrets.reveal(token, values::app_token));
        let silence_for = settings.silence_for.as_ref().map_or(SILENCE_FOR, |span| span.0);
        let silence_for = app_token.transpose()?.map(|_| silence_for);
        Ok(Self { api, channel: channel.to_owned(), silence_for, links: setup.links.to_vec() })
    }

    async fn deliver(&self, message: &Message, thread: Option<&Thread>) -> Result<Outcome, Outcome> {
        if let Some(Thread::Slack { channel, ts }) = thread {
            let (method, body) = match message.action {
                Action::Edit => ("chat.update", with(self.state(message), "ts", ts.as_str())),
                Action::Post => ("chat.postMessage", self.reply(message, ts)),
            };
            let answer = self.api.call(method, &with(body, "channel", channel.as_str())).await?;
            match answer.error.as_str() {
                _ if answer.ok => return Ok(Outcome::DELIVERED),
                // The first message is gone or frozen, so a new one takes its place.
                "message_not_found" | "cant_update_message" | "edit_window_closed" | "thread_not_found" => {}
                _ => return Err(answer.refusal()),
            }
        }
        let Answer { channel, ts, .. } = self.post(self.state(message), message.team.as_ref()).await?;
        let thread = channel.zip(ts).map(|(channel, ts)| Thread::Slack { channel, ts });
        Ok(Outcome::Delivered { thread, warning: None })
    }

    async fn post(&self, body: Value, team: Option<&Team>) -> Result<Answer, Outcome> {
        let channel = team.and_then(|team| team.channel.as_deref()).unwrap_or(&self.channel);
        let answer = self.api.call("chat.postMessage", &with(body, "channel", channel)).await?;
        if answer.ok { Ok(answer) } else { Err(answer.refusal()) }
    }

    /// The one message that is kept up to date, and so the only one whose buttons cannot go stale.
    fn state(&self, message: &Message) -> Value {
        let buttons = self.silence_for.and_then(|length| slack::buttons(message, length));
        slack::message(&Alert::of_state(message, &self.links), buttons)
    }

    /// A reply reaches only those who follow the thread, so one that calls for action is shown in the channel too.
    fn reply(&self, message: &Message, parent: &str) -> Value {
        let body = with(slack::message(&Alert::of_message(message, &self.links), None), "thread_ts", parent);
        with(
            body,
            "reply_broadcast",
            matches!(message.reason, Reason::Escalated | Reason::Reopened | Reason::Reminder),
        )
    }
}

impl Destination for Bot {
    fn style(&self) -> Style {
        Style::Edits
    }

    fn send<'a>(&'a self, message: &'a Message, thread: Option<&'a Thread>) -> BoxFuture<'a, Outcome> {
        Box::pin(async move { self.deliver(message, thread).await.unwrap_or_else(|failure| failure) })
    }

    fn takes_digests(&self) -> bool {
        true
    }

    fn send_digest<'a>(&'a self, digest: &'a Digest) -> BoxFuture<'a, Outcome> {
        let body = slack::message(&Alert::of_digest(digest, &self.links), None);
        Box::pin(async { self.post(body, digest.team()).await.err().unwrap_or(Outcome::DELIVERED) })
    }
}

fn with(mut body: Value, key: &str, value: impl Into<Value>) -> Value {
    body[key] = value.into();
    body
}
