//! The checks that span several keys.

use std::time::Duration;

use keelwatch_settings::{Glob, Located, SettingsError, did_you_mean};

use super::{Heartbeat, Settings, Subscription, destinations};

const SHORTEST_REMINDER: Duration = Duration::from_secs(60);

/// A [`SettingsError`] that does not know its file yet.
#[derive(Debug)]
pub(crate) struct Mistake {
    line: u64,
    message: String,
}

impl Mistake {
    pub fn new(line: u64, message: impl Into<String>) -> Self {
        Self { line, message: message.into() }
    }

    pub fn of_receiver(self, name: &str) -> Self {
        Self::new(self.line, format!("receiver `{name}`: {}", self.message))
    }

    pub fn in_file(self, file: &str) -> SettingsError {
        SettingsError::new(file, self.line, self.message)
    }
}

pub(super) fn require(holds: bool, line: u64, message: &str) -> Result<(), Mistake> {
    if holds { Ok(()) } else { Err(Mistake::new(line, message)) }
}

impl Settings {
    /// Checks everything that can be checked without reading a variable or another file.
    pub fn check(&self, file: &str) -> Result<(), SettingsError> {
        self.find_mistake().map_err(|mistake| mistake.in_file(file))
    }

    fn find_mistake(&self) -> Result<(), Mistake> {
        for (name, receiver) in &self.receivers {
            destinations::check(receiver).map_err(|mistake| mistake.of_receiver(name))?;
        }
        for Subscription { receivers, topics, remind_every, .. } in &self.subscriptions {
            self.check_names("this subscription", receivers)?;
            for topic in topics {
                check_topic(topic).map_err(|message| Mistake::new(topic.line, message))?;
            }
            if let Some(every) = remind_every {
                require(every.0 >= SHORTEST_REMINDER, every.line, "`remind_every` must be `1m` or more")?;
            }
        }
        self.heartbeat.iter().try_for_each(Heartbeat::check)?;
        self.teams.iter().try_for_each(|policy| self.check_names("`teams`", &policy.receivers))
    }

    fn check_names(&self, owner: &str, names: &Located<Vec<Located<String>>>) -> Result<(), Mistake> {
        require(!names.is_empty(), names.line, &format!("{owner} has no receivers; name at least one"))?;
        let Some(Located { value, line }) =
            names.iter().find(|name| !self.receivers.contains_key(&name.value))
        else {
            return Ok(());
        };
        let hint = did_you_mean(value, self.receivers.keys().map(String::as_str));
        Err(Mistake::new(*line, format!("unknown receiver `{value}`; {hint}")))
    }
}

pub(super) fn check_topic(topic: &Glob) -> Result<(), String> {
    let (text, stem) = (topic.as_str(), topic.as_str().trim_end_matches('.'));
    if topic.is_literal() && !stem.contains('.') {
        return Err(format!("the topic `{text}` matches no signature; write `{stem}.*`"));
    }
    Ok(())
}
