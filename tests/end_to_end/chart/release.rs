//! The image, and a release of the chart, in the lab cluster.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::Once;

use serde_json::{Value, json};

use crate::lab::{self, Namespace};
use crate::process::wait_for;
use crate::receivers::LONGEST_WAIT;
use crate::{folder, output_of, provided};

const ROOT: &str = env!("CARGO_MANIFEST_DIR");

/// Does what the Dockerfile does once it has compiled, under the name that the chart asks for by default.
fn supply_image() {
    let dockerfile = fs::read_to_string(format!("{ROOT}/Dockerfile")).expect("the Dockerfile exists");
    let last =
        |word: &str| dockerfile.lines().rev().find_map(|line| line.strip_prefix(word)).expect("it is there");
    let entrypoint: Value = serde_json::from_str(last("ENTRYPOINT ")).expect("the entry point is a list");
    let files = folder("chart-image");
    output_of(
        Command::new(format!("{ROOT}/deploy/image/assemble"))
            .arg(env!("CARGO_BIN_EXE_keelwatch"))
            .arg(&files),
    );
    let config = json!({"User": last("USER "), "Env": [last("ENV ")], "Entrypoint": entrypoint});
    lab::import_image(concat!("keelwatch:", env!("CARGO_PKG_VERSION")), &files, &config);
}

/// It is uninstalled when it is dropped. If the test has failed, its pods and their logs are shown first.
pub struct Release {
    pub namespace: Namespace,
    folder: PathBuf,
}

impl Release {
    /// Makes its namespace, which enforces that Pod Security profile.
    pub fn prepare(name: &str, profile: &str) -> Self {
        static IMAGE: Once = Once::new();
        IMAGE.call_once(supply_image);
        let folder = folder(name);
        let namespace = Namespace::create(name, &folder);
        namespace.kubectl(&[
            "label",
            "namespace",
            name,
            &format!("pod-security.kubernetes.io/enforce={profile}"),
        ]);
        Self { namespace, folder }
    }

    fn helm(&self, verb: &str) -> Command {
        let mut helm = Command::new(provided("HELM"));
        helm.args([
            verb,
            "keelwatch",
            "--kubeconfig",
            &lab::kubeconfig(),
            "--namespace",
            &self.namespace.name,
        ]);
        helm.env("HOME", &self.folder);
        helm
    }

    pub fn install(&self, values: &Value) {
        let file = self.folder.join("values.yaml");
        fs::write(&file, values.to_string()).expect("the values can be written");
        let chart = Path::new(ROOT).join("deploy/chart");
        lab::while_defining_resources(|| {
            output_of(self.helm("install").arg(chart).arg("--values").arg(file))
        });
    }

    /// Waits until so many pods pass their readiness probe, and fails if one has been restarted.
    #[track_caller]
    pub fn wait_until_ready(&self, pods: usize) {
        wait_for(&format!("{pods} ready pods in {}", self.namespace.name), LONGEST_WAIT, || {
            let path =
                r#"jsonpath={range .items[*].status.containerStatuses[*]}{.ready}/{.restartCount} {end}"#;
            let states = self.namespace.kubectl(&["get", "pods", "-o", path]);
            assert!(states.split_whitespace().all(|state| state.ends_with("/0")), "a pod was restarted");
            (states.matches("true/").count() == pods).then_some(())
        });
    }

    /// Of all its pods.
    pub fn log(&self) -> String {
        self.namespace.kubectl(&[
            "logs",
            "--selector=app.kubernetes.io/name=keelwatch",
            "--tail=-1",
            "--prefix",
        ])
    }

    #[track_caller]
    pub fn assert_nothing_was_forbidden(&self) {
        let log = self.log();
        // Alerts are left out: they may quote another test's workload.
        let warnings = log.lines().filter(|line| line.contains(" WARN ") || line.contains(" ERROR "));
        let refusals: Vec<_> = warnings.filter(|line| line.contains("HTTP 403")).collect();
        assert!(refusals.is_empty(), "{refusals:#?}");
    }
}

impl Drop for Release {
    fn drop(&mut self) {
        if std::thread::panicking() {
            for arguments in
                ["get pods,events", "logs -l app.kubernetes.io/name=keelwatch --tail=60 --prefix"]
            {
                let shown = self.namespace.command(&arguments.split(' ').collect::<Vec<_>>()).output();
                let text = shown.map(|output| [output.stdout, output.stderr].concat()).unwrap_or_default();
                eprintln!(
                    "----- {}: {arguments} -----\n{}",
                    self.namespace.name,
                    String::from_utf8_lossy(&text)
                );
            }
        }
        let _ = self.helm("uninstall").output();
    }
}
