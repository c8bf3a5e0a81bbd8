//! Makes the configuration's paths independent of where keelwatch was started.

use std::path::{Path, PathBuf};

use keelwatch_bus::settings::Kafka;
use keelwatch_settings::{Located, Secret};

use super::Config;

/// The secrets, certificates and templates that each section names.
#[derive(Debug, Default)]
pub struct Files {
    pub bus: Vec<PathBuf>,
    pub notify: Vec<PathBuf>,
    pub console: Vec<PathBuf>,
}

/// A relative path is taken from `folder`, and one that begins with `~/` from the home folder.
pub fn anchor(config: &mut Config, folder: &Path) -> Files {
    let [mut bus, mut notify, mut others] = std::array::from_fn(|_| Paths::default());
    others.files(&mut config.bus.state_file);
    others.0.extend(&mut config.ingest.kubeconfig);
    others.0.extend(config.ingest.node.paths_mut());
    others.0.extend(config.agents.paths_mut());
    others.files(&mut config.rules.paths);
    bus.of_kafka(&mut config.bus.kafka);
    notify.0.extend(config.notify.paths_mut());
    others.anchor(folder);
    let console = Paths(Vec::from_iter(config.console.path_mut())).anchor(folder);
    Files { bus: bus.anchor(folder), notify: notify.anchor(folder), console }
}

#[derive(Default)]
struct Paths<'a>(Vec<&'a mut PathBuf>);

impl<'a> Paths<'a> {
    fn anchor(self, folder: &Path) -> Vec<PathBuf> {
        let anchor = |path: &mut PathBuf| {
            *path = match (path.strip_prefix("~"), std::env::home_dir()) {
                (Ok(rest), Some(home)) => home.join(rest),
                _ => folder.join(&*path),
            };
            path.clone()
        };
        self.0.into_iter().map(anchor).collect()
    }

    fn of_kafka(&mut self, kafka: &'a mut Kafka) {
        self.secrets(kafka.properties.values_mut());
        if let Some(tls) = &mut kafka.tls {
            self.files([&mut tls.ca_file, &mut tls.cert_file, &mut tls.key_file].into_iter().flatten());
            self.secrets(&mut tls.key_password);
        }
        if let Some(sasl) = &mut kafka.sasl {
            self.0.extend(sasl.username.file_mut().into_iter().chain(sasl.password.file_mut()));
        }
    }

    fn files(&mut self, files: impl IntoIterator<Item = &'a mut Located<PathBuf>>) {
        self.0.extend(files.into_iter().map(|file| &mut file.value));
    }

    fn secrets(&mut self, secrets: impl IntoIterator<Item = &'a mut Located<Secret>>) {
        self.0.extend(secrets.into_iter().filter_map(|secret| secret.value.file_mut()));
    }
}
