//! The scanner: log lines in, findings out.

use std::sync::Arc;
use std::time::Duration;

use keelwatch_bus::Scanner;
use keelwatch_correlate::Catalogue;
use tokio::sync::watch;
use tokio_util::sync::CancellationToken;

use super::meters;

pub const GRACE: Duration = Duration::from_millis(500);

pub async fn run(
    mut scanner: Scanner,
    rules: watch::Receiver<Arc<Catalogue>>,
    stop: CancellationToken,
) -> anyhow::Result<()> {
    meters::scanned(0, 0);
    while let Some(batches) = stop.run_until_cancelled(scanner.next()).await {
        let (batches, catalogue) = (batches?, rules.borrow().clone());
        let findings: Vec<_> = batches.iter().flat_map(|batch| catalogue.scan(batch)).collect();
        scanner.commit(&findings).await?;
        meters::scanned(batches.iter().map(|batch| batch.lines.len()).sum(), findings.len());
    }
    Ok(())
}
