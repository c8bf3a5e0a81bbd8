//! Which containers have logs on this node.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::io::{self, ErrorKind};
use std::path::{Path, PathBuf};

use keelwatch_model::{ContainerRun, ObjectRef};
use keelwatch_settings::Glob;

use super::parse;
use crate::NamespaceFilter;

pub(super) struct Pods {
    pub folder: PathBuf,
    namespaces: NamespaceFilter,
    excluded: Vec<Glob>,
    own_pod: Option<ObjectRef>,
    /// What was wrong at the last look, and has been logged.
    complaints: BTreeSet<String>,
}

#[derive(Default)]
pub(super) struct Found {
    /// By the path of the live file below the folder, even if only its rotated files exist just now.
    pub logs: BTreeMap<String, ContainerRun>,
    /// Folders that could not be listed. What was in them may still be there.
    unlisted: Vec<String>,
    complaints: BTreeSet<String>,
}

impl Found {
    /// Whether the folder itself could be read.
    pub fn is_listed(&self) -> bool {
        !self.unlisted.iter().any(String::is_empty)
    }

    pub fn lacks(&self, path: &str) -> bool {
        !self.logs.contains_key(path) && !self.unlisted.iter().any(|folder| path.starts_with(folder))
    }
}

impl Pods {
    pub fn new(settings: &crate::Settings) -> Self {
        Self {
            folder: settings.node.pod_logs.clone(),
            namespaces: settings.namespaces.clone(),
            excluded: settings.node.exclude_containers.clone(),
            own_pod: crate::live::own_pod(),
            complaints: BTreeSet::new(),
        }
    }

    pub fn find(&mut self) -> Found {
        let mut found = Found::default();
        for pod in self.names("", &mut found) {
            for container in self.names(&format!("{pod}/"), &mut found) {
                let folder = format!("{pod}/{container}/");
                match parse::pod_path(format!("{folder}0.log").as_bytes()) {
                    Some(run) if self.admits(&run) => self.runs(&folder, &mut found),
                    Some(_) => {}
                    None => {
                        let path = self.folder.join(folder);
                        found
                            .complaints
                            .insert(format!("not reading {path:?}: it is not NAMESPACE_POD_UID/CONTAINER"));
                    }
                }
            }
        }
        found.complaints.difference(&self.complaints).for_each(|complaint| tracing::warn!("{complaint}"));
        self.complaints = std::mem::take(&mut found.complaints);
        found
    }

    pub fn admits(&self, run: &ContainerRun) -> bool {
        self.namespaces.admits(&run.namespace)
            && !self.excluded.iter().any(|glob| glob.matches(&run.container))
            && self.own_pod.as_ref().is_none_or(|own| *own != run.pod_ref())
    }

    fn runs(&self, folder: &str, found: &mut Found) {
        for name in self.names(folder, found) {
            let Some((restart, _)) = name.split_once(".log") else { continue };
            let path = format!("{folder}{restart}.log");
            if let Some(run) = parse::pod_path(path.as_bytes()) {
                found.logs.insert(path, run);
            }
        }
    }

    fn names(&self, below: &str, found: &mut Found) -> Vec<String> {
        let folder = self.folder.join(below);
        list(&folder).unwrap_or_else(|error| {
            // A pod that is being deleted, or a stray file.
            let ordinary = matches!(error.kind(), ErrorKind::NotFound | ErrorKind::NotADirectory);
            if below.is_empty() || !ordinary {
                found.unlisted.push(below.to_owned());
                found.complaints.insert(format!("cannot list the container logs in {folder:?}: {error}"));
            }
            Vec::new()
        })
    }
}

fn list(folder: &Path) -> io::Result<Vec<String>> {
    fs::read_dir(folder)?.map(|entry| Ok(entry?.file_name().to_string_lossy().into_owned())).collect()
}
