//! How far the source has come, in the form that outlives it.

use std::collections::{BTreeMap, HashSet};

use keelwatch_model::wire::{self, DecodeError, Wire};
use keelwatch_model::{ContainerRun, Timestamp};
use serde::{Deserialize, Serialize};

use super::DeliveryError;
use super::logs::Cursor;
use super::sink::{Lane, Sink};

/// By the pod's UID and then the container's name.
#[derive(Serialize, Deserialize)]
#[serde(transparent)]
pub(super) struct PerContainer<T>(BTreeMap<String, BTreeMap<String, T>>);

#[derive(Default, Serialize, Deserialize)]
#[serde(default)]
pub(super) struct SignalsCheckpoint {
    /// When it was taken.
    pub at: Option<Timestamp>,
    /// Where each watch had got to, by its path.
    pub resource_versions: BTreeMap<String, String>,
    /// The restart count of the last run whose last lines were sent.
    pub failed_runs: PerContainer<u32>,
}

#[derive(Default, Serialize, Deserialize)]
#[serde(default)]
pub(super) struct LogsCheckpoint {
    pub cursors: PerContainer<Cursor>,
}

impl Wire for SignalsCheckpoint {
    const NAME: &'static str = "checkpoint of ingest's signals";
}

impl Wire for LogsCheckpoint {
    const NAME: &'static str = "checkpoint of ingest's logs";
}

/// It covers a record only once that record is in its lane.
#[derive(Default)]
pub(super) struct Progress {
    pub signals: SignalsCheckpoint,
    pub logs: LogsCheckpoint,
}

pub(super) fn key(cluster: &str, lane: Lane) -> String {
    match lane {
        Lane::Signals => format!("{cluster}/signals"),
        Lane::Logs => format!("{cluster}/logs"),
    }
}

impl Progress {
    pub(super) async fn load(sink: &impl Sink, cluster: &str) -> Result<Self, DeliveryError> {
        let (signals, logs) = (key(cluster, Lane::Signals), key(cluster, Lane::Logs));
        let (signals, logs) = tokio::try_join!(load(sink, &signals), load(sink, &logs))?;
        Ok(Self { signals, logs })
    }

    pub(super) fn encode(&self, lane: Lane) -> Vec<u8> {
        match lane {
            Lane::Signals => wire::encode(&self.signals),
            Lane::Logs => wire::encode(&self.logs),
        }
    }

    pub(super) fn keep_only(&mut self, pod_uids: &HashSet<&str>) {
        self.signals.failed_runs.0.retain(|uid, _| pod_uids.contains(uid.as_str()));
        self.logs.cursors.0.retain(|uid, _| pod_uids.contains(uid.as_str()));
    }
}

async fn load<T: Wire + Default>(sink: &impl Sink, key: &str) -> Result<T, DeliveryError> {
    match sink.load(key).await?.map(|bytes| wire::decode(&bytes)) {
        None => Ok(T::default()),
        Some(Ok(checkpoint)) => Ok(checkpoint),
        Some(Err(newer @ DecodeError::Newer { .. })) => Err(newer.into()),
        // Refusing to start would lose every alert, to save a few minutes of logs.
        Some(Err(damage)) => {
            tracing::error!(
                "`{key}` is {damage}; going on as at a first start, so older lines may be missed"
            );
            Ok(T::default())
        }
    }
}

impl<T> Default for PerContainer<T> {
    fn default() -> Self {
        Self(BTreeMap::new())
    }
}

impl<T: Copy> PerContainer<T> {
    pub(super) fn get(&self, run: &ContainerRun) -> Option<T> {
        self.0.get(run.uid.as_ref()?)?.get(&run.container).copied()
    }

    pub(super) fn set(&mut self, run: &ContainerRun, value: T) {
        if let Some(uid) = &run.uid {
            self.0.entry(uid.clone()).or_default().insert(run.container.clone(), value);
        }
    }
}
