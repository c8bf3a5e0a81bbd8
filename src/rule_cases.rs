//! Runs a rule's case the way a capture is replayed.

use std::sync::Arc;

use keelwatch_correlate::cases::{Case, Outcome};
use keelwatch_correlate::{Catalogue, Engine, diagnose};
use keelwatch_ingest::Redactor;
use keelwatch_ingest::capture::Reader;

use crate::playback::signals;

const CLUSTER: &str = "test";

pub fn run(catalogue: &Arc<Catalogue>, redactor: &Redactor, case: &Case) -> anyhow::Result<Outcome> {
    let capture = std::io::Cursor::new(case.capture());
    let records = Reader::new(CLUSTER, redactor.clone(), capture);
    if case.snapshot {
        let diagnosis = diagnose(Arc::clone(catalogue), CLUSTER, &records.collect::<Result<_, _>>()?);
        return Ok(Outcome { changes: diagnosis.incidents, rules: diagnosis.rules });
    }
    let mut engine = Engine::new(Arc::clone(catalogue), CLUSTER);
    let mut outcome = Outcome::default();
    for record in records {
        for signal in signals(catalogue, record?) {
            outcome.changes.extend(engine.handle(&signal));
            outcome.rules.extend(engine.rules_in_play().into_iter().map(str::to_owned));
        }
    }
    Ok(outcome)
}
