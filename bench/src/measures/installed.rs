//! The real `ingest` and `correlate` over Kafka, on a cluster of the largest size that Kubernetes supports.

use std::time::Instant;

use anyhow::{Result, ensure};
use keelwatch_model::{Body, Signal, kind, wire};
use serde_json::json;
use tokio::runtime::Runtime;

use crate::Bench;
use crate::api_server::ApiServer;
use crate::broker::Broker;
use crate::load::api::{NODES, PODS};
use crate::stages::Stages;
use crate::table::{Row, Target, rounded};

const MEMORY: Target = Target::AtMost(512.0);
const RUNNING: &str = "the correlator is running";

pub fn large_cluster(bench: &Bench) -> Result<Vec<Row>> {
    let (broker, runtime) = (Broker::start(bench)?, Runtime::new()?);
    let server = runtime.block_on(ApiServer::start())?;
    let kubeconfig = bench.write("large.kubeconfig", &server.kubeconfig().to_string())?;
    let stages = runtime.block_on(Stages::new(bench, &broker, "large", json!({})))?;
    let (topic, group) = (stages.name("signals"), broker.onlooker(&stages.name("correlator"))?);

    let ingest = stages.start(&["ingest", "--kubeconfig", &kubeconfig.to_string_lossy()])?;
    // It says this once everything is listed.
    ingest.until("the listing", || Ok(ingest.log()?.contains("not following")))?;
    let (listing_cpu, listed_mib) = (ingest.cpu()?, ingest.peak_mib()?);

    let first = stages.start(&["correlate"])?;
    first.until("the correlator to catch up", || {
        Ok(first.log()?.contains(RUNNING) && group.is_through(&topic)?)
    })?;
    let first = first.stop()?;
    let began = Instant::now();
    let second = stages.start(&["correlate"])?;
    second
        .until("the restore", || Ok(second.log()?.matches(RUNNING).count() >= group.partitions(&topic)?))?;
    let restore = began.elapsed().as_secs_f64();
    let second = second.stop()?;
    let stored = broker.stored_bytes(&stages.name("correlator-state"))? as f64 / f64::from(1 << 20);

    let before = group.records(&topic)?;
    server.replace_pods(PODS);
    ingest.until("every pod to be replaced", || Ok(group.records(&topic)? >= before + 2 * PODS as i64))?;
    let ingest = ingest.stop()?;
    let mut pods = 0;
    group.read(&topic, |record| {
        let Signal { body, .. } = wire::decode(record)?;
        pods += usize::from(matches!(body, Body::Object(object) if object.id.kind == kind::POD));
        Ok(())
    })?;
    ensure!(pods == 2 * PODS, "ingest sent {pods} pods");

    let size = format!("{} nodes and {} pods", rounded(NODES as f64), rounded(PODS as f64));
    let row = |measure: &str, detail, figure, unit, target| Row {
        measure: format!("{size} over Kafka: {measure}"),
        detail,
        figure,
        unit,
        target,
    };
    let listed =
        format!("listed in {listing_cpu:.0} s of CPU and {listed_mib:.0} MiB; then every pod replaced");
    let (built, restored) = (first.peak_mib, second.peak_mib);
    let peaks =
        format!("{built:.0} MiB to take them in ({:.0} s of CPU), {restored:.0} MiB to restore", first.cpu);
    let start =
        format!("from the start of the process; {:.1} s of CPU, {stored:.0} MiB on the broker", second.cpu);
    Ok(vec![
        row("`ingest`", listed, ingest.peak_mib, " MiB", MEMORY),
        row("`correlate`", peaks, built.max(restored), " MiB", MEMORY),
        row("restore", start, restore, " s", Target::AtMost(10.0)),
    ])
}
