//! One namespace of the lab cluster.

use std::fs::{self, File};
use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::{Arc, LazyLock, Mutex, PoisonError};
use std::time::Duration;

use serde_json::{Value, json};
use tokio::net::{TcpListener, TcpStream};
use tokio::runtime::Runtime;

use crate::process::wait_for;
use crate::{output_of, provided};

/// The lab has this image from its start.
pub const BUSYBOX: &str = "lab.local/busybox:1";

/// Where pods reach the tests.
const NODE_IP: &str = "10.88.0.1";
const CLUSTER: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/lab/cluster");

/// Has a clone for each [`Namespace`], that is, for each test that is using the API server.
static USERS: LazyLock<Mutex<Arc<()>>> = LazyLock::new(Mutex::default);

pub struct Namespace {
    pub name: String,
    manifest: PathBuf,
    user: Arc<()>,
}

impl Namespace {
    pub fn create(name: &str, folder: &Path) -> Self {
        let user = USERS.lock().unwrap_or_else(PoisonError::into_inner).clone();
        let namespace = Self { name: name.into(), manifest: folder.join("manifest.json"), user };
        namespace.kubectl(&["create", "namespace", name]);
        // Until then every pod is refused, which would be a fault of its own.
        namespace.kubectl(&["wait", "--for=create", "serviceaccount/default", "--timeout=2m"]);
        namespace
    }

    pub fn kubectl(&self, arguments: &[&str]) -> String {
        output_of(&mut self.command(arguments))
    }

    pub fn command(&self, arguments: &[&str]) -> Command {
        let mut kubectl = Command::new("kubectl");
        kubectl.args(["--kubeconfig", &kubeconfig(), "--namespace", &self.name]);
        kubectl.arg("--cache-dir").arg(self.manifest.with_file_name("kubectl")).args(arguments);
        kubectl
    }

    /// A kubeconfig that has only the roles that are bound to `user`.
    pub fn kubeconfig_as(&self, user: &str) -> String {
        let config = self.kubectl(&["config", "view", "--raw", "--flatten", "-o", "json"]);
        let mut config: Value = serde_json::from_str(&config).expect("kubectl prints JSON");
        for entry in config["users"].as_array_mut().into_iter().flatten() {
            entry["user"]["as"] = user.into();
        }
        config.to_string()
    }

    /// Waits until no other test has a namespace, and lets none make one until the server is back.
    pub fn restart_api_server(&self) {
        let _alone = wait_for("the other tests to finish", Duration::from_secs(3600), || {
            let users = USERS.lock().unwrap_or_else(PoisonError::into_inner);
            (Arc::strong_count(&self.user) == 2).then_some(users)
        });
        output_of(Command::new(CLUSTER).arg("restart-api"));
    }

    pub fn apply(&self, object: &Value) {
        fs::write(&self.manifest, object.to_string()).expect("the manifest can be written");
        self.kubectl(&["apply", "--filename", &self.manifest.display().to_string()]);
    }

    /// Creates or rolls out a Deployment that runs `script`. The script is in a ConfigMap, which keelwatch
    /// does not read, so what it prints can be learnt only from the log.
    pub fn deploy(&self, name: &str, image: &str, script: &str) {
        let scripts = format!("{name}-{}", keelwatch_model::text::digest(&[script]));
        self.apply(&json!({
            "apiVersion": "v1", "kind": "ConfigMap", "metadata": {"name": scripts}, "data": {"start": script},
        }));
        self.apply(&json!({
            "apiVersion": "apps/v1", "kind": "Deployment", "metadata": {"name": name},
            "spec": {
                "selector": {"matchLabels": {"app": name}},
                "template": {
                    "metadata": {"labels": {"app": name}},
                    "spec": {
                        "terminationGracePeriodSeconds": 1,
                        "containers": [{
                            "name": name, "image": image, "command": ["sh", "/app/start"],
                            "volumeMounts": [{"name": "app", "mountPath": "/app"}],
                        }],
                        "volumes": [{"name": "app", "configMap": {"name": scripts}}],
                    },
                },
            },
        }));
    }
}

pub fn kubeconfig() -> String {
    format!("{}/kubeconfig", provided("LAB_STATE"))
}

/// Makes the node resolve `host` to a loopback address on which nothing listens.
pub fn add_dead_host(host: &str) {
    let hosts = File::options().append(true).open(format!("{}/hosts", provided("LAB_STATE")));
    let line = format!("127.0.1.1 {host}\n");
    hosts
        .and_then(|mut hosts| hosts.write_all(line.as_bytes()))
        .expect("the lab's hosts file can be written");
}

/// Puts an image of that name on the node, as a pull would.
pub fn supply_image(image: &str) {
    output_of(Command::new(CLUSTER).args(["image", image]));
}

/// The same for an image that holds `files`, with `config` as its `User`, `Entrypoint` and so on.
pub fn import_image(image: &str, files: &Path, config: &Value) {
    output_of(Command::new(CLUSTER).args(["import", image]).arg(files).arg(config.to_string()));
}

/// Of two tests that create a resource's definition at once, one would fail.
pub fn while_defining_resources<T>(define: impl FnOnce() -> T) -> T {
    static TURN: Mutex<()> = Mutex::new(());
    let _turn = TURN.lock().unwrap_or_else(PoisonError::into_inner);
    define()
}

/// The URL by which pods reach a stand-in that listens on loopback, for as long as `runtime` lasts.
pub fn open_to_pods(runtime: &Runtime, url: &str) -> String {
    let target = url.split('/').nth(2).expect("the URL has an address").to_owned();
    let listener = runtime.block_on(TcpListener::bind((NODE_IP, 0))).expect("a port on the node");
    let opened = url.replace(&target, &listener.local_addr().expect("it has an address").to_string());
    runtime.spawn(async move {
        while let Ok((mut pod, _)) = listener.accept().await {
            let Ok(mut stand_in) = TcpStream::connect(&target).await else { continue };
            tokio::spawn(async move { tokio::io::copy_bidirectional(&mut pod, &mut stand_in).await });
        }
    });
    opened
}
