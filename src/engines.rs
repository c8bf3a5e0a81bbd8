//! One correlation engine for each cluster in a stream of signals.

use std::collections::BTreeMap;
use std::sync::Arc;

use anyhow::{Context, anyhow};
use keelwatch_correlate::{Catalogue, Engine};
use keelwatch_model::{Incident, Signal, StateChange, StoredState};
use keelwatch_monitor::metrics::LIMIT_HITS;

pub struct Engines {
    catalogue: Arc<Catalogue>,
    by_cluster: BTreeMap<String, Engine>,
}

impl Engines {
    pub fn new(catalogue: Arc<Catalogue>) -> Self {
        Self { catalogue, by_cluster: BTreeMap::new() }
    }

    /// From the latest value of each entry that [`Engines::take_changes`] has given.
    pub fn restore(catalogue: Arc<Catalogue>, stored: StoredState) -> anyhow::Result<Self> {
        let split = |(key, value): (String, _)| split_key(&key).map(|parts| (parts, value)).ok_or(key);
        let (mut engines, mut entries) = (Self::new(catalogue), stored.into_iter().map(split).peekable());
        // The keys are in order, so each cluster's lie together.
        while let Some(first) = entries.peek() {
            let ((cluster, _), _) =
                first.clone().map_err(|key| anyhow!("the stored entry {key:?} is not the correlator's"))?;
            let next = || entries.next_if(|it| it.as_ref().is_ok_and(|((of, _), _)| *of == cluster))?.ok();
            let own = std::iter::from_fn(next).map(|((_, key), value)| (key, value));
            let engine = Engine::restore(engines.catalogue.clone(), &cluster, own)
                .with_context(|| format!("cannot restore the state of cluster {cluster:?}"))?;
            engines.by_cluster.insert(cluster, engine);
        }
        Ok(engines)
    }

    pub fn set_catalogue(&mut self, catalogue: Arc<Catalogue>) {
        self.by_cluster.values_mut().for_each(|engine| engine.set_catalogue(catalogue.clone()));
        self.catalogue = catalogue;
    }

    pub fn handle(&mut self, signal: &Signal) -> Vec<Incident> {
        if let Some(engine) = self.by_cluster.get_mut(&signal.cluster) {
            return engine.handle(signal);
        }
        let new = || Engine::new(self.catalogue.clone(), &signal.cluster);
        self.by_cluster.entry(signal.cluster.clone()).or_insert_with(new).handle(signal)
    }

    pub fn take_changes(&mut self) -> Vec<StateChange> {
        let changes = self.by_cluster.iter_mut().flat_map(|(cluster, engine)| {
            let keyed = |change: StateChange| StateChange { key: join_key(cluster, &change.key), ..change };
            engine.take_changes().into_iter().map(keyed)
        });
        changes.collect()
    }

    pub fn iter(&self) -> impl Iterator<Item = (&str, &Engine)> {
        self.by_cluster.iter().map(|(cluster, engine)| (cluster.as_str(), engine))
    }

    pub fn iter_mut(&mut self) -> impl Iterator<Item = (&str, &mut Engine)> {
        self.by_cluster.iter_mut().map(|(cluster, engine)| (cluster.as_str(), engine))
    }

    /// Logs and counts the limits that were reached since the last call.
    pub fn warn_of_limits(&mut self) {
        for (cluster, engine) in &mut self.by_cluster {
            for (limit, times) in engine.take_limit_hits() {
                LIMIT_HITS.inc_by(times);
                tracing::warn!(cluster, limit, times, "the correlator reached a limit, and may miss a fault");
            }
        }
    }
}

/// A JSON pair, because a cluster's name may hold any separator: EKS names its contexts by ARN.
fn join_key(cluster: &str, key: &str) -> String {
    serde_json::to_string(&[cluster, key]).expect("any text can be written as JSON")
}

fn split_key(stored: &str) -> Option<(String, String)> {
    serde_json::from_str(stored).ok()
}

#[cfg(test)]
mod tests {
    use keelwatch_model::{Body, Timestamp};

    use super::*;

    fn catalogue() -> Arc<Catalogue> {
        Arc::new(Catalogue::load(&Default::default(), "test.yaml", &[]).unwrap())
    }

    #[test]
    fn the_stored_key_keeps_its_form() {
        assert_eq!(join_key("eu/1", "clock"), r#"["eu/1","clock"]"#);
    }

    #[test]
    fn each_cluster_is_restored_with_its_own_clock() {
        let clocks = [("arn:aws:eks:cluster", 1_800_000_000), ("arn:aws:eks:cluster/a", 1_800_000_500)]
            .map(|(cluster, second)| (cluster, Timestamp::from_second(second).unwrap()));
        let mut engines = Engines::new(catalogue());
        for (cluster, at) in clocks {
            engines.handle(&Signal { cluster: cluster.into(), at, body: Body::Heartbeat });
        }
        let stored =
            engines.take_changes().into_iter().filter_map(|change| Some((change.key, change.value?)));
        let restored = Engines::restore(catalogue(), stored.collect()).unwrap();
        let found = restored.iter().map(|(cluster, engine)| (cluster, engine.now().unwrap()));
        assert_eq!(found.collect::<Vec<_>>(), clocks);
    }

    #[test]
    fn a_foreign_entry_is_refused_by_name() {
        let error = Engines::restore(catalogue(), StoredState::from_iter([("stray".into(), Vec::new())]))
            .err()
            .unwrap();
        assert!(error.to_string().contains("\"stray\""), "{error}");
    }
}
