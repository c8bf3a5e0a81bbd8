//! The `ingest:` section of the configuration file.

use std::collections::BTreeMap;
use std::path::PathBuf;
use std::time::Duration;

use keelwatch_model::Labels;
use keelwatch_settings::{Glob, Located, Pattern, SettingsError, Span};
use schemars::JsonSchema;
use serde::Deserialize;

use crate::Redactor;

#[derive(Clone, Debug, Default, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
#[schemars(rename = "IngestSettings")]
pub struct Settings {
    /// The kubeconfig file. By default `$KUBECONFIG`, then `~/.kube/config`, then the pod's service account.
    pub kubeconfig: Option<PathBuf>,
    /// The kubeconfig's context. By default its current one.
    pub context: Option<String>,
    /// Which namespaces are watched.
    pub namespaces: NamespaceFilter,
    /// Which pods are watched, and with them their workloads, events and logs.
    pub labels: LabelFilter,
    /// How pod logs are followed.
    pub logs: LogSettings,
    /// How several replicas choose the one that ingests.
    pub lease: LeaseSettings,
    /// What `keelwatch ingest --node` reads.
    pub node: crate::node::Settings,
    /// More patterns to redact. Where one has a group named `secret`, only that group is removed.
    pub redact: Vec<Located<Pattern>>,
}

#[derive(Clone, Debug, Default, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct NamespaceFilter {
    /// Only these; every namespace when empty. If none has a wildcard, namespaced RBAC is enough.
    pub include: Vec<Located<Glob>>,
    /// Not these, even if they are included.
    pub exclude: Vec<Located<Glob>>,
}

#[derive(Clone, Debug, Default, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct LabelFilter {
    /// A pod must have all of these labels.
    pub include: BTreeMap<String, Glob>,
    /// A pod must have none of these labels.
    pub exclude: BTreeMap<String, Glob>,
}

#[derive(Clone, Debug, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct LogSettings {
    /// The most containers whose logs are followed at once. With 0, only failed runs' last lines are read.
    pub max_streams: usize,
}

impl Default for LogSettings {
    fn default() -> Self {
        Self { max_streams: 100 }
    }
}

#[derive(Clone, Debug, Default, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct LeaseSettings {
    /// Whether to ingest only while holding a Lease. Off by default, since it needs the right to write one.
    pub enabled: bool,
    /// The Lease's name. By default `keelwatch-ingest`.
    pub name: Option<Located<String>>,
    /// Its namespace. By default the pod's own, or that of the kubeconfig's context.
    pub namespace: Option<Located<String>>,
    /// How long a standby waits for a leader that has stopped renewing it. By default 10 s.
    pub duration: Option<Located<Span>>,
}

impl LeaseSettings {
    pub(crate) fn name(&self) -> &str {
        self.name.as_ref().map_or("keelwatch-ingest", |name| name.as_str())
    }

    pub(crate) fn namespace(&self) -> Option<&str> {
        self.namespace.as_ref().map(|name| name.as_str())
    }

    pub(crate) fn duration(&self) -> Duration {
        self.duration.as_ref().map_or(Duration::from_secs(10), |span| span.value.0)
    }

    fn check(&self, file: &str) -> Result<(), SettingsError> {
        let refuse = |line, message| Err(SettingsError::new(file, line, message));
        let advice = "use lower-case letters, digits and dashes";
        if let Some(name) =
            self.name.as_ref().filter(|name| name.len() > 253 || !name.split('.').all(is_dns_label))
        {
            return refuse(name.line, format!("`{}` is not a Lease's name; {advice}", name.value));
        }
        if let Some(name) = self.namespace.as_ref().filter(|name| !is_dns_label(name)) {
            return refuse(name.line, format!("`{}` is not a namespace name; {advice}", name.value));
        }
        match &self.duration {
            Some(span) if !(5..=300).contains(&span.0.as_secs()) || span.0.subsec_nanos() != 0 => refuse(
                span.line,
                format!("a Lease cannot last `{}`; give whole seconds from 5s to 5m", span.value),
            ),
            _ => Ok(()),
        }
    }
}

impl Settings {
    pub fn check(&self, file: &str) -> Result<(), SettingsError> {
        self.lease.check(file)?;
        let NamespaceFilter { include, exclude } = &self.namespaces;
        let refuse = |line, message| Err(SettingsError::new(file, line, message));
        if let Some(name) =
            include.iter().chain(exclude).find(|g| g.is_literal() && !is_dns_label(g.as_str()))
        {
            let advice = "write one name per list item, in lower-case letters, digits and dashes";
            return refuse(name.line, format!("`{}` is not a namespace name; {advice}", name.as_str()));
        }
        if let Some(name) = include.iter().find(|g| g.is_literal() && !self.namespaces.admits(g.as_str())) {
            let advice = "remove it from `include` or narrow `exclude`";
            return refuse(name.line, format!("`{}` is both included and excluded; {advice}", name.as_str()));
        }
        if let Some(pattern) = self.redact.iter().find(|pattern| pattern.is_match("")) {
            let advice = "make it require at least one character, with + in place of *";
            return refuse(pattern.line, format!("`{}` matches an empty text; {advice}", pattern.as_str()));
        }
        Ok(())
    }

    /// The built-in patterns and those of `redact`.
    pub fn redactor(&self) -> Redactor {
        Redactor::new(self.redact.iter().map(|pattern| pattern.value.clone()).collect())
    }
}

fn is_dns_label(name: &str) -> bool {
    (1..=63).contains(&name.len())
        && name.trim_matches('-') == name
        && name.bytes().all(|byte| byte.is_ascii_lowercase() || byte.is_ascii_digit() || byte == b'-')
}

impl NamespaceFilter {
    pub(crate) fn admits(&self, namespace: &str) -> bool {
        let any = |globs: &[Located<Glob>]| globs.iter().any(|glob| glob.matches(namespace));
        (self.include.is_empty() || any(&self.include)) && !any(&self.exclude)
    }

    /// The namespaces to watch one by one, if they are all named outright.
    pub(crate) fn literal(&self) -> Option<Vec<String>> {
        let mut names: Vec<_> = self.include.iter().map(|glob| glob.as_str().to_owned()).collect();
        names.sort();
        names.dedup();
        (!names.is_empty() && self.include.iter().all(|glob| glob.is_literal())).then_some(names)
    }
}

impl LabelFilter {
    pub(crate) fn is_set(&self) -> bool {
        !self.include.is_empty() || !self.exclude.is_empty()
    }

    pub(crate) fn admits(&self, labels: &Labels) -> bool {
        let has = |(key, glob): (&String, &Glob)| labels.get(key).is_some_and(|value| glob.matches(value));
        self.include.iter().all(has) && !self.exclude.iter().any(has)
    }
}
