//! The stateless path: logs in, signals out, each at least once.

use std::collections::VecDeque;

use keelwatch_model::{LogBatch, Signal};
use keelwatch_trace::Work;

use crate::Error;
use crate::backend::{Logs, Outgoing};
use crate::input::Input;
use crate::spans::Spans;

/// One scanner's share of the logs. What it has not committed is read again by the next scanner.
///
/// ```
/// # use keelwatch_model::{LogBatch, Signal};
/// # fn findings(_: &LogBatch) -> Vec<Signal> { Vec::new() }
/// # async fn scan(bus: keelwatch_bus::Bus) -> Result<(), keelwatch_bus::Error> {
/// let mut scanner = bus.scanner()?;
/// loop {
///     let signals: Vec<Signal> = scanner.next().await?.iter().flat_map(findings).collect();
///     scanner.commit(&signals).await?;
/// }
/// # }
/// ```
pub struct Scanner {
    logs: Box<dyn Logs>,
    input: Input,
    /// Kept here so that a cancelled commit cannot let the next one pass over its signals.
    unsent: VecDeque<Outgoing>,
    spans: Spans,
    work: Option<Work>,
}

impl Scanner {
    pub(crate) fn new(logs: Box<dyn Logs>, spans: Spans) -> Self {
        Self { logs, input: Input::default(), unsent: VecDeque::new(), spans, work: None }
    }

    /// Waits for more logs. Cancel-safe. The batch is empty if all of it had to be skipped.
    pub async fn next(&mut self) -> Result<Vec<LogBatch>, Error> {
        if self.input.pending.is_empty() {
            let records = self.logs.fetch().await?;
            self.spans.process(&mut self.work, &records);
            self.input.pending = records.into();
        }
        self.input.decode(self.logs.topic())
    }

    /// Publishes `signals` and, once they are accepted, moves past all that [`Scanner::next`] has returned.
    pub async fn commit(&mut self, signals: &[Signal]) -> Result<(), Error> {
        let traceparent = self.work.as_ref().and_then(Work::traceparent);
        let limit = self.logs.signals().limit();
        self.unsent.extend(signals.iter().map(|signal| Outgoing::signal(signal, limit).traced(&traceparent)));
        while let Some(signal) = self.unsent.front() {
            self.logs.signals().send(signal).await?;
            self.unsent.pop_front();
        }
        while let Some(letter) = self.input.dead_letters.front() {
            self.logs.set_aside(letter).await?;
            self.input.dead_letters.pop_front();
        }
        self.logs.advance(std::mem::take(&mut self.input.positions)).await?;
        self.work.take().into_iter().for_each(Work::done);
        Ok(())
    }
}
