//! `keelwatch run` on the lab cluster, with nothing wrong. The cluster needs root.

use std::ffi::OsStr;
use std::process::{Command, Stdio};
use std::thread::sleep;
use std::time::Duration;

use anyhow::{Result, ensure};

use crate::Bench;
use crate::process::Process;
use crate::table::{Row, Target};

const LAB: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/../tests/lab/cluster");
const PODS: u8 = 10;
const SETTLING: Duration = Duration::from_secs(10);
const TIMED: Duration = Duration::from_secs(60);

/// The setting that names the cluster's folder.
struct Lab(String);

impl Lab {
    fn call(&self, arguments: &str) -> Result<()> {
        let mut command = Command::new("env");
        let output = command.args([&self.0, LAB]).args(arguments.split(' ')).stdin(Stdio::null()).output()?;
        ensure!(output.status.success(), "cluster {arguments}: {}", String::from_utf8_lossy(&output.stderr));
        Ok(())
    }
}

impl Drop for Lab {
    fn drop(&mut self) {
        let _ = self.call("down");
    }
}

pub fn on_the_lab_cluster(bench: &Bench) -> Result<Vec<Row>> {
    let lab = Lab(format!("LAB_STATE={}", bench.folder.join("lab").display()));
    lab.call("install")?;
    lab.call("up")?;
    lab.call(&format!(
        "exec kubectl create deployment idle --image lab.local/busybox:1 --replicas {PODS} -- sleep inf"
    ))?;
    lab.call("exec kubectl rollout status deployment/idle --timeout 3m")?;
    let command: [&dyn AsRef<OsStr>; 6] = [&"env", &lab.0, &LAB, &"exec", &bench.options.keelwatch, &"run"];
    let run = Process::start(&command, &bench.folder.join("idle.log"))?;
    run.until("the API server", || Ok(run.log()?.contains("connected to the Kubernetes API")))?;
    sleep(SETTLING);
    let before = run.cpu()?;
    sleep(TIMED);
    let (cpu, wall, log) = (run.cpu()? - before, TIMED.as_secs_f64(), run.log()?);
    ensure!(!log.contains("ERROR"), "{log}");
    let peak_mib = run.stop()?.peak_mib;
    Ok(vec![
        Row {
            measure: "`run`, idle on the lab cluster: memory".to_owned(),
            detail: format!("peak of one run, following {PODS} pods"),
            figure: peak_mib,
            unit: " MiB",
            target: Target::AtMost(40.0),
        },
        Row {
            measure: "`run`, idle on the lab cluster: share of a core".to_owned(),
            detail: format!("{:.0} ms in {wall:.0} s", cpu * 1e3),
            figure: 100.0 * cpu / wall,
            unit: "%",
            target: Target::AtMost(1.0),
        },
    ])
}
