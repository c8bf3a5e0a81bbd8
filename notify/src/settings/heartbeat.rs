//! The settings of the heartbeat to a dead man's switch.

use std::path::PathBuf;
use std::time::Duration;

use keelwatch_model::Request;
use keelwatch_settings::{Located, Secret, Span};
use serde::Deserialize;

use super::Mistake;
use super::check::require;
use super::values::{self, check_inline};

const USUAL_INTERVAL: Duration = Duration::from_secs(60);

#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Heartbeat {
    /// Gets a POST for as long as keelwatch works.
    pub url: Located<Secret>,
    /// `1m` by default.
    pub every: Option<Located<Span>>,
    /// All of these must be heard from. By default any one cluster is enough.
    #[serde(default)]
    pub clusters: Vec<Located<String>>,
    /// As for a receiver.
    pub proxy: Option<Located<Secret>>,
    pub ca_file: Option<Located<PathBuf>>,
}

impl Heartbeat {
    pub(crate) fn interval(&self) -> Duration {
        self.every.as_ref().map_or(USUAL_INTERVAL, |every| every.0)
    }

    pub(super) fn check(&self) -> Result<(), Mistake> {
        if let Some(every) = &self.every {
            let advice = format!("a heartbeat's `every` must be `{:?}` or more", Request::PULSE_EVERY);
            require(every.0 >= Request::PULSE_EVERY, every.line, &advice)?;
        }
        for name in &self.clusters {
            let advice = "a heartbeat's `clusters` takes no patterns; name each cluster";
            require(!name.contains(['*', '?']), name.line, advice)?;
        }
        check_inline([&self.url], values::url)?;
        check_inline(&self.proxy, values::proxy)
    }

    pub(super) fn paths_mut(&mut self) -> impl Iterator<Item = &mut PathBuf> {
        let secrets = self.proxy.iter_mut().chain([&mut self.url]);
        let files = secrets.filter_map(|secret| secret.value.file_mut());
        files.chain(self.ca_file.as_mut().map(|path| &mut path.value))
    }
}
