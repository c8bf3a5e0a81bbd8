//! Mail over SMTP, one thread per incident.

mod smtp;
mod stream;

use futures::future::BoxFuture;
use keelwatch_model::Severity;
use lettre::address::Envelope;
use lettre::message::header::{HeaderName, HeaderValue};
use lettre::message::{Mailbox, MessageBuilder, MultiPart};

use smtp::{Failure, Server};

use super::{Destination, Outcome, Setup};
use crate::dedup::Style;
use crate::message::{Digest, Message, Team, Thread};
use crate::render::{Alert, email};
use crate::settings::{self, Link, Mistake};

pub(super) struct Email {
    server: Server,
    from: Mailbox,
    to: Vec<Mailbox>,
    links: Vec<Link>,
}

impl Email {
    pub fn new(settings: &settings::Email, setup: &mut Setup<'_>) -> Result<Self, Mistake> {
        Ok(Self {
            server: Server::new(settings, &setup.egress, &mut setup.secrets)?,
            from: settings.from.0.clone(),
            to: settings.to.iter().map(|address| address.0.clone()).collect(),
            links: setup.links.to_vec(),
        })
    }

    fn message_id(&self, idempotency_id: &str) -> String {
        format!("<keelwatch.{idempotency_id}@{}>", self.from.email.domain())
    }

    async fn deliver(&self, message: &Message, thread: Option<&Thread>) -> Result<Outcome, Outcome> {
        let message_id = self.message_id(&message.idempotency_id());
        let mail = headers(&message_id, &message.reason.to_string(), message.incident.severity);
        let (alert, mail, thread) = match thread {
            // Some readers thread only mails that share a subject.
            Some(Thread::Mail { message_id: first, subject }) => {
                let mail = mail
                    .subject(format!("Re: {subject}"))
                    .in_reply_to(first.clone())
                    .references(first.clone());
                (Alert::of_message(message, &self.links), mail, None)
            }
            _ => {
                let alert = Alert::standing_alone(message, &self.links);
                let subject = email::subject(&alert);
                (alert, mail.subject(&subject), Some(Thread::Mail { message_id, subject }))
            }
        };
        Ok(Outcome::Delivered { thread, warning: self.post(mail, &alert, message.team.as_ref()).await? })
    }

    /// Gives a warning that names the recipients who were refused, if others were not.
    async fn post(
        &self,
        mail: MessageBuilder,
        alert: &Alert,
        team: Option<&Team>,
    ) -> Result<Option<String>, Outcome> {
        let to = match team.filter(|team| !team.to.is_empty()) {
            Some(team) => {
                team.to.iter().map(|to| to.parse()).collect::<Result<_, _>>().map_err(uncomposed)?
            }
            None => self.to.clone(),
        };
        let mail = to.into_iter().fold(mail.from(self.from.clone()), MessageBuilder::to);
        let parts = MultiPart::alternative_plain_html(email::text(alert), email::html(alert));
        let mail = mail.multipart(parts).map_err(uncomposed)?;
        let (envelope, bytes) = (mail.envelope(), mail.formatted());
        match self.server.send(envelope, &bytes).await {
            Ok(()) => Ok(None),
            Err(Failure { code: Some(450..=452 | 501 | 550..=554), .. }) if envelope.to().len() > 1 => {
                self.send_singly(envelope, &bytes).await
            }
            Err(failure) => Err(failure.outcome),
        }
    }

    /// One refused recipient fails a whole transaction, and a closed or full mailbox must not silence the others.
    /// Once anyone has the mail it counts as delivered: a retry would repeat it, and hold up all later news.
    async fn send_singly(&self, all: &Envelope, mail: &[u8]) -> Result<Option<String>, Outcome> {
        let (mut refusals, mut may_pass) = (Vec::new(), false);
        for to in all.to() {
            let envelope = Envelope::new(all.from().cloned(), vec![to.clone()]).map_err(uncomposed)?;
            match self.server.send(&envelope, mail).await {
                Ok(()) => {}
                Err(Failure { outcome: Outcome::Rejected(why), .. }) => {
                    refusals.push(format!("{to} was refused by {why}"));
                }
                Err(Failure { code: Some(450..=452), outcome: Outcome::Retry { error, .. } }) => {
                    may_pass = true;
                    refusals.push(format!("{to} was refused by {error}"));
                }
                Err(failure) => return Err(failure.outcome),
            }
        }
        let text = refusals.join("; ");
        match refusals.len() {
            0 => Ok(None),
            count if count < all.to().len() => Ok(Some(text)),
            _ if may_pass => Err(Outcome::retry(text)),
            _ => Err(Outcome::Rejected(text)),
        }
    }
}

impl Destination for Email {
    fn style(&self) -> Style {
        Style::Posts
    }

    fn send<'a>(&'a self, message: &'a Message, thread: Option<&'a Thread>) -> BoxFuture<'a, Outcome> {
        Box::pin(async move { self.deliver(message, thread).await.unwrap_or_else(|failure| failure) })
    }

    fn takes_digests(&self) -> bool {
        true
    }

    fn send_digest<'a>(&'a self, digest: &'a Digest) -> BoxFuture<'a, Outcome> {
        let alert = Alert::of_digest(digest, &self.links);
        let worst =
            digest.entries.iter().map(|entry| entry.incident.severity).max().unwrap_or(Severity::Info);
        let mail = headers(&self.message_id(&digest.idempotency_id()), "digest", worst)
            .subject(email::subject(&alert));
        Box::pin(async move {
            let sent = self.post(mail, &alert, digest.team()).await;
            sent.map_or_else(|failure| failure, |warning| Outcome::Delivered { thread: None, warning })
        })
    }
}

fn headers(message_id: &str, reason: &str, severity: Severity) -> MessageBuilder {
    let headers = [
        ("Auto-Submitted", "auto-generated"),
        ("X-Auto-Response-Suppress", "All"),
        ("X-Keelwatch-Reason", reason),
        ("X-Keelwatch-Severity", &severity.to_string()),
    ];
    let headers =
        headers.map(|(name, value)| HeaderValue::new(HeaderName::new_from_ascii_str(name), value.to_owned()));
    headers
        .into_iter()
        .fold(MessageBuilder::new().message_id(Some(message_id.to_owned())), MessageBuilder::raw_header)
}

fn uncomposed(error: impl std::error::Error) -> Outcome {
    Outcome::Rejected(format!("cannot compose the mail: {error}"))
}
