//! Links to the user's own dashboards and runbooks.

use keelwatch_settings::Glob;
use serde::Deserialize;

use super::Settings;
use crate::message::Message;
use crate::render::template::UrlTemplate;

/// A link that alerts carry.
#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Link {
    /// What readers see.
    pub name: String,
    pub url: UrlTemplate,
    /// Only for incidents with one of these anywhere in their chain.
    #[serde(default)]
    pub topics: Vec<Glob>,
    /// Set if it leads to keelwatch's own console: the address of the list of incidents.
    #[serde(skip)]
    pub(crate) console: Option<String>,
}

impl Settings {
    /// Makes the first link of every alert its incident's page in the console at `url`, which ends in a slash.
    pub fn link_to_console(&mut self, url: &str) -> Result<(), String> {
        let page = format!("{url}#/incidents/{{{{ id }}}}").parse()?;
        let link = Link { name: "Console".into(), url: page, topics: Vec::new(), console: Some(url.into()) };
        self.links.insert(0, link);
        Ok(())
    }
}

impl Link {
    /// A team is not sent to the console, which shows every namespace.
    pub(crate) fn applies_to(&self, Message { incident, team, .. }: &Message) -> bool {
        if self.console.is_some() {
            return team.is_none();
        }
        let signatures =
            || incident.chain.iter().map(|link| &link.signature).chain([&incident.cause.signature]);
        self.topics.is_empty() || self.topics.iter().any(|topic| signatures().any(|one| topic.matches(one)))
    }
}
