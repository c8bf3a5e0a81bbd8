//! `keelwatch run` on the lab cluster, with nothing wrong. The cluster needs root.

use std::ffi::OsStr;
use std::process::{Command, Stdio};

use anyhow::{Result, ensure};

use crate::Bench;
use crate::job::{Job, medians};
use crate::table::{Row, Target};

const LAB: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/../tests/lab/cluster");
const PODS: u8 = 10;
/// The difference between runs of these lengths leaves out the start and the end.
const SECONDS: [u8; 2] = [10, 70];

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
    let job = |seconds: u8| {
        let script = format!(r#"exec timeout --preserve-status {seconds} "$0" run 2>&1"#);
        let command: [&dyn AsRef<OsStr>; 8] =
            [&"env", &lab.0, &LAB, &"exec", &"sh", &"-c", &script, &bench.options.keelwatch];
        let check = |log: &str| {
            ensure!(log.contains("connected to the Kubernetes API") && !log.contains("ERROR"), "{log}");
            Ok(())
        };
        Job::new(&command, Box::new(check))
    };
    let [short, long] = medians(1, SECONDS.map(job))?;
    let (cpu, wall) = ((long.cpu - short.cpu).max(0.0), long.wall - short.wall);
    Ok(vec![
        Row {
            measure: "`run`, idle on the lab cluster: memory".to_owned(),
            detail: format!("peak of one run, following {PODS} pods"),
            figure: long.peak_mib,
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
