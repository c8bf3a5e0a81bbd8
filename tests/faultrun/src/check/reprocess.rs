//! The committed incidents against one uninterrupted pass over the committed signals.

use std::sync::Arc;

use keelwatch_correlate::{Catalogue, Engine, RuleFile};
use keelwatch_model::wire;

use crate::installation::Committed;
use crate::stream;

pub fn against_reprocessing(cluster: &str, committed: &Committed) -> anyhow::Result<Option<String>> {
    Ok(first_difference(&committed.incidents, &reprocess(cluster, &committed.signals)?))
}

fn reprocess(cluster: &str, signals: &[Vec<u8>]) -> anyhow::Result<Vec<Vec<u8>>> {
    let settings = keelwatch_settings::parse("keelwatch.yaml", &stream::rule_settings().to_string())?;
    let rules = RuleFile { name: "rules.yaml".into(), text: stream::RULES.into() };
    let mut engine = Engine::new(Arc::new(Catalogue::load(&settings, "keelwatch.yaml", &[rules])?), cluster);
    let mut incidents = Vec::new();
    for signal in signals {
        incidents.extend(engine.handle(&wire::decode(signal)?).iter().map(wire::encode));
    }
    Ok(incidents)
}

pub(super) fn first_difference(stored: &[Vec<u8>], reprocessed: &[Vec<u8>]) -> Option<String> {
    let at = (0..stored.len().max(reprocessed.len())).find(|&at| stored.get(at) != reprocessed.get(at))?;
    let [stored, reprocessed] = [stored, reprocessed]
        .map(|records| records.get(at).map_or("nothing".into(), |bytes| String::from_utf8_lossy(bytes)));
    Some(format!("change {at} is\n    {stored}\n  but reprocessing gives\n    {reprocessed}"))
}
