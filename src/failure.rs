//! Why a command failed, and the exit status that says so.

use std::fmt;
use std::process::ExitCode;

use keelwatch_settings::SettingsError;

use crate::logging;

#[derive(Debug)]
pub enum Failure {
    /// The input or configuration must change before another try can work.
    Unusable(anyhow::Error),
    Broken(anyhow::Error),
}

impl Failure {
    pub fn unusable(error: impl Into<anyhow::Error>) -> Self {
        Self::Unusable(error.into())
    }

    pub fn report(self) -> ExitCode {
        logging::last_words(&self);
        ExitCode::from(match self {
            Self::Unusable(_) => 2,
            Self::Broken(_) => 1,
        })
    }
}

impl fmt::Display for Failure {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (Self::Unusable(error) | Self::Broken(error)) = self;
        write!(f, "{error:#}")
    }
}

impl From<SettingsError> for Failure {
    fn from(error: SettingsError) -> Self {
        Self::unusable(error)
    }
}

impl From<keelwatch_bus::Error> for Failure {
    fn from(error: keelwatch_bus::Error) -> Self {
        Self::Broken(error.into())
    }
}

impl From<anyhow::Error> for Failure {
    fn from(error: anyhow::Error) -> Self {
        Self::Broken(error)
    }
}
