//! The three lanes: a webhook, Slack with a bot token, and mail.

use std::time::Duration;

use futures::future::select_all;
use keelwatch_standins::{Fault, Script, Slack, Smtp, Webhook};
use serde_json::{Value, json};

/// Long enough for a kill to land between a message's arrival and its answer.
const ANSWER_AFTER: Duration = Duration::from_millis(200);

pub struct Receivers {
    pub webhook: Webhook,
    pub slack: Slack,
    pub mail: Smtp,
}

impl Receivers {
    pub async fn start() -> Self {
        let (webhook, slack, mail) = tokio::join!(Webhook::start(), Slack::start(), Smtp::start());
        let receivers = Self { webhook, slack, mail };
        receivers.outages().iter().for_each(|(_, script, _)| script.answer_after(ANSWER_AFTER));
        receivers
    }

    /// The `notify` section.
    pub fn settings(&self) -> Value {
        let slack =
            json!({"token": {"env": "SLACK_TOKEN"}, "channel": "#alerts", "api_url": self.slack.api_url()});
        let mail = json!({
            "host": "127.0.0.1", "port": self.mail.port(), "tls": "none",
            "from": "keelwatch@example.com", "to": ["oncall@example.com"],
        });
        json!({
            "first_day": false,
            "receivers": {
                "webhook": {"webhook": {"url": self.webhook.url()}},
                // The notifier is down for most of the run, and must catch up in the rest.
                "slack": {"slack": slack, "rate_limit": {"messages": 2, "per": "1s"}},
                "mail": {"email": mail},
            },
        })
    }

    /// Each receiver, and the ways in which it can be away.
    pub fn outages(&self) -> [(&'static str, &Script, [Fault; 3]); 3] {
        let http = || [Fault::status(503, "restarting"), Fault::rate_limited(4), Fault::Hang];
        let smtp = [Fault::status(421, "restarting"), Fault::status(451, "try later"), Fault::Hang];
        [
            ("the webhook", self.webhook.script(), http()),
            ("Slack", self.slack.script(), http()),
            ("mail", self.mail.script(), smtp),
        ]
    }

    pub async fn next_acceptance(&self) {
        select_all(self.outages().map(|(_, script, _)| Box::pin(script.next_acceptance()))).await;
    }
}
