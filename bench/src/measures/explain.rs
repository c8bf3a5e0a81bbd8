//! `keelwatch explain` on a pasted snapshot.

use anyhow::Result;

use crate::Bench;
use crate::job::{Job, medians};
use crate::load::{faults, snapshot};
use crate::table::{Row, Target};

const BYTES: usize = 300_000;

pub fn snapshots(bench: &Bench) -> Result<Vec<Row>> {
    let job = |bytes: usize| -> Result<Job> {
        let text = snapshot::transcript(bench.options.seed, bytes);
        let path = bench.write(&format!("snapshot-{bytes}.txt"), &text)?;
        let check = faults::diagnosed(std::slice::from_ref(snapshot::FAULT));
        Ok(Job::new(&[&bench.options.keelwatch, &"explain", &"-o", &"json", &path], check))
    };
    let [small, large] = medians(bench.options.runs, [job(BYTES)?, job(10 * BYTES)?])?;
    Ok(vec![
        Row {
            measure: "`explain`, 300 KB snapshot".to_owned(),
            detail: format!("{:.0} ms of CPU, {:.0} MiB", small.cpu * 1e3, small.peak_mib),
            figure: small.wall * 1e3,
            unit: " ms",
            target: Target::AtMost(100.0),
        },
        Row {
            measure: "`explain`, ten times that".to_owned(),
            detail: format!("{:.0} ms of CPU, {:.0} MiB", large.cpu * 1e3, large.peak_mib),
            figure: large.cpu / small.cpu,
            unit: "×",
            target: Target::AtMost(11.0),
        },
    ])
}
