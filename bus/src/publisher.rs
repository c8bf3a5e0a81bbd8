//! How sources put records on the bus.

use std::borrow::{Borrow, Cow};
use std::sync::Arc;

use keelwatch_model::{LogBatch, Record};

use crate::Error;
use crate::backend::{Backend, Outgoing, Outlet, Topic};
use crate::spans::{Spans, Tracing};

/// Publishes logs and signals. Clones share its buffers.
///
/// Logs and signals are buffered apart, so a flood of logs leaves room for signals.
#[derive(Clone)]
pub struct Publisher {
    logs: Arc<dyn Outlet>,
    signals: Arc<dyn Outlet>,
    log_spans: Spans,
    signal_spans: Spans,
}

impl Publisher {
    pub(crate) fn new(backend: &dyn Backend, tracing: &Tracing) -> Result<Self, Error> {
        Ok(Self {
            logs: backend.outlet(Topic::Logs)?,
            signals: backend.outlet(Topic::Signals)?,
            log_spans: tracing.spans("ingest", Topic::Logs),
            signal_spans: tracing.spans("ingest", Topic::Signals),
        })
    }

    /// Queues a record, waiting only while the buffer is full. Records of one cluster (signals) or one
    /// container (logs) arrive in the order they were queued, across broker outages too.
    pub async fn publish(&self, record: impl Borrow<Record>) -> Result<(), Error> {
        let record = record.borrow();
        let work =
            if matches!(record, Record::Logs(_)) { &self.log_spans } else { &self.signal_spans }.send();
        let traceparent = work.traceparent();
        match record {
            Record::Signal(signal) => {
                let record = Outgoing::signal(signal, self.signals.limit());
                self.signals.send(&record.traced(&traceparent)).await?;
            }
            Record::Logs(batch) => {
                for record in self.split(batch) {
                    self.logs.send(&record.traced(&traceparent)).await?;
                }
            }
        }
        work.done();
        Ok(())
    }

    /// Halves a batch until each part fits in a record.
    fn split(&self, batch: &LogBatch) -> Vec<Outgoing> {
        let (mut stack, mut parts, limit) = (vec![Cow::Borrowed(batch)], Vec::new(), self.logs.limit());
        while let Some(mut batch) = stack.pop() {
            let (key, count) = (batch.origin.key(), batch.lines.len());
            let record =
                if count > 1 { Outgoing::new(key, &*batch) } else { Outgoing::within(key, &*batch, limit) };
            if count > 1 && record.size() > limit {
                let lines = batch.to_mut().lines.split_off(count / 2);
                let (cluster, origin) = (batch.cluster.clone(), batch.origin.clone());
                stack.extend([Cow::Owned(LogBatch { cluster, origin, lines }), batch]);
            } else {
                parts.push(record);
            }
        }
        parts
    }

    /// Waits until a crash can no longer lose the signals published before the call. With Kafka, the brokers
    /// have acknowledged them. Embedded, the correlator has committed them, so it must still be running.
    /// Once the brokers have refused one, this fails for good. At shutdown, call it under a timeout.
    pub async fn flush_signals(&self) -> Result<(), Error> {
        self.signals.flush().await
    }

    /// The same for logs. Embedded, the scanner has committed them, and the correlator what they led to.
    pub async fn flush_logs(&self) -> Result<(), Error> {
        self.logs.flush().await
    }

    /// Flushes both.
    pub async fn flush(&self) -> Result<(), Error> {
        tokio::try_join!(self.flush_logs(), self.flush_signals()).map(drop)
    }
}
