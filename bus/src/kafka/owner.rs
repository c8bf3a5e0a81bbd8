//! One partition's life while it is assigned to us: fence, restore, serve a session, and again if it ends.

use std::sync::Arc;
use std::sync::mpsc::{Receiver, RecvTimeoutError, channel};
use std::time::{Duration, Instant};

use tokio_util::sync::CancellationToken;

use super::client::{POLL, backoff, pause};
use super::group::Group;
use super::partition::{Feed, KafkaPartition, Request};
use super::probe::Attempt;
use super::reader::Reader;
use super::writer::Writer;
use crate::Interrupted;
use crate::backend::{Claim, Commit, Stage, Topic};

/// A session that lasted this long was no repeat of the previous failure.
const STEADY: Duration = Duration::from_secs(60);

/// Nobody else serves the partition meanwhile, so this bounds the delay to an alert.
const LONGEST_PAUSE: Duration = Duration::from_secs(2);

pub struct Owner {
    pub group: Arc<Group>,
    pub partition: i32,
    pub revoked: CancellationToken,
}

impl Drop for Owner {
    /// A panic would otherwise leave the partition assigned to us, and served by nobody.
    fn drop(&mut self) {
        if std::thread::panicking() {
            let action = format!("serve partition {}", self.partition);
            let _ = self.group.claims.send(Err(self.group.clients.failed(action, "its thread panicked")));
        }
    }
}

impl Owner {
    pub fn run(self) {
        let mut pauses = backoff();
        // It outlasts a session that fails, so that failing again and again is one outage.
        let mut attempt = None;
        while !self.revoked.is_cancelled() {
            let began = Instant::now();
            if let Err(Interrupted::Failed(error)) = self.session(&mut attempt) {
                let _ = self.group.claims.send(Err(error));
                return;
            }
            if began.elapsed() > STEADY {
                pauses = backoff();
            }
            // Also lets an owner that was fenced hear of its revocation before it fences its successor.
            pause(&self.revoked, pauses.next().unwrap_or_default().min(LONGEST_PAUSE));
        }
    }

    fn begin(&self, attempt: &mut Option<Attempt>) {
        if matches!(self.group.stage, Stage::Notifier) && attempt.is_none() {
            *attempt = Some(self.group.clients.uncommitted.begin());
        }
    }

    /// Returns once the stage has dropped the session, or if none could be begun.
    fn session(&self, attempt: &mut Option<Attempt>) -> Result<(), Interrupted> {
        self.begin(attempt);
        let Self { group, partition, .. } = self;
        let ended = self.revoked.child_token();
        // First, or the old owner could still commit after we have read the state.
        let mut writer = Writer::fence(group, *partition, &ended)?;
        let (clients, stage) = (&group.clients, group.stage);
        let reader =
            |topic, partition| Reader::new(clients, stage.name(), clients.topic(topic), partition, &ended);
        let input = reader(stage.input(), *partition)?;
        let (replay, strays) = input.restore(&clients.changelog(stage))?;
        let (changelog, restored) = replay.finish();
        let commands = stage.takes_commands().then(|| reader(Topic::Commands, 0));
        let commands = commands.transpose()?;
        let command_position = commands.as_ref().map(Reader::seek_to_committed).transpose()?;
        writer.resume(changelog, input.seek_to_committed()?, command_position);
        if !strays.is_empty() {
            writer.commit(&Commit { dead_letters: strays, ..Commit::default() })?;
        }

        let topic = clients.topic(stage.input());
        tracing::debug!("restored {} entries for {topic}, partition {partition}", restored.len());
        let (commits, requests) = channel();
        let handle = KafkaPartition {
            topic,
            command_topic: clients.topic(Topic::Commands),
            number: *partition,
            limit: clients.config.record_limit(),
            input: Feed::start(clients, stage.input(), input)?,
            commands: commands.map(|reader| Feed::start(clients, Topic::Commands, reader)).transpose()?,
            commits,
            ticks: group.ticks.clone(),
            ended: ended.clone(),
            _end: ended.clone().drop_guard(),
        };
        let _ = group.claims.send(Ok((Claim { partition: Box::new(handle), restored }, ended.clone())));
        self.serve(&mut writer, &requests, &ended, attempt);
        Ok(())
    }

    fn serve(
        &self,
        writer: &mut Writer<'_>,
        requests: &Receiver<Request>,
        ended: &CancellationToken,
        attempt: &mut Option<Attempt>,
    ) {
        while !self.group.left.is_cancelled() {
            match requests.recv_timeout(POLL) {
                Ok((commit, reply)) => {
                    self.begin(attempt);
                    let outcome = writer.commit(&commit);
                    let failed = outcome.is_err();
                    let _ = reply.send(outcome);
                    if failed {
                        ended.cancel();
                        writer.abort();
                    } else {
                        *attempt = None;
                    }
                }
                Err(RecvTimeoutError::Timeout) => writer.poll(),
                Err(RecvTimeoutError::Disconnected) => return,
            }
        }
    }
}
