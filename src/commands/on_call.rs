//! How `incidents`, `ack` and `silence` make the API's calls: to a console, or themselves over the bus.

use anyhow::anyhow;
use clap::Args;
use keelwatch_console::api::{
    Acknowledge, Detail, EndSilence, Listing, NewSilence, Receipt, Silences, Summary,
};
use keelwatch_console::{Client, ConsoleUrl, Filter, Office, Problem, Token};
use keelwatch_notify::{SilenceRow, one_line};
use keelwatch_settings::Secret;

use super::options::ConfigOption;
use super::remote::{PATIENCE, Remote};
use crate::failure::Failure;
use crate::output::note;
use crate::stages::OverBus;

pub const TOKEN_VARIABLE: &str = "KEELWATCH_CONSOLE_TOKEN";
const OTHER_WAYS: &str = "give --console, or a configuration that sets bus.state_file or bus.kafka.brokers";

#[derive(Args)]
pub struct Reach {
    /// A console's address; its token is taken from KEELWATCH_CONSOLE_TOKEN [default: the configuration's state
    /// file or Kafka, or else the console on this machine]
    // Parsed later, because clap would quote a mistaken value with any password in it.
    #[arg(long, global = true, env = "KEELWATCH_CONSOLE", hide_env_values = true, value_name = "URL")]
    console: Option<String>,
    #[command(flatten)]
    config: ConfigOption,
}

pub enum OnCall {
    Console { client: Client, guessed: bool },
    Bus(Office),
}

impl Reach {
    pub async fn open(self) -> Result<OnCall, Failure> {
        let config = self.config.load()?;
        let has_bus = config.bus.state_file.is_some() || config.bus.uses_kafka();
        let url = match &self.console {
            Some(url) => url.parse(),
            None if !has_bus && config.console.enabled => ConsoleUrl::local(config.console.address()),
            None => {
                let Remote(control) = Remote::open(&config).await?;
                return Ok(OnCall::Bus(Office::new(OverBus::from(control), PATIENCE)));
            }
        };
        let unusable = |why: String| Failure::Unusable(anyhow!(why));
        let token = match std::env::var_os(TOKEN_VARIABLE) {
            Some(_) => Some(token_of_the_environment()?),
            None => config.console.read_token(&config.file)?,
        };
        let client = Client::new(url.map_err(unusable)?, token).map_err(anyhow::Error::from)?;
        Ok(OnCall::Console { client, guessed: self.console.is_none() })
    }
}

fn token_of_the_environment() -> Result<Token, Failure> {
    Token::read(&Secret::Env(TOKEN_VARIABLE.into())).map_err(|why| Failure::Unusable(anyhow!(why)))
}

/// Gives `OnCall` a call that the client and the office both have.
macro_rules! calls {
    ($($name:ident($($argument:ident: $type:ty),*) -> $result:ty;)*) => {$(
        pub async fn $name(&self, $($argument: $type),*) -> Result<$result, Failure> {
            let outcome = match self {
                Self::Console { client, .. } => client.$name($($argument),*).await,
                Self::Bus(office) => office.$name($($argument),*).await,
            };
            outcome.map_err(|problem| self.failure(&problem))
        }
    )*};
}

impl OnCall {
    calls! {
        incidents(filter: &Filter) -> Listing;
        incident(id: &str) -> Detail;
        silences() -> Silences;
        acknowledge(id: &str, asked: Acknowledge) -> Receipt<Summary>;
        silence(asked: NewSilence) -> Receipt<SilenceRow>;
        end_silence(id: &str, asked: EndSilence) -> Receipt<SilenceRow>;
    }

    fn failure(&self, problem: &Problem) -> Failure {
        let text = one_line(&problem.to_string());
        match self {
            _ if problem.is_the_callers() => Failure::Unusable(anyhow!(text)),
            Self::Console { guessed: true, .. } => Failure::Broken(anyhow!("{text}; {OTHER_WAYS}")),
            _ => Failure::Broken(anyhow!(text)),
        }
    }
}

/// Says what was `done`, and whether it still waits for a notifier.
pub fn report<T>(receipt: &Receipt<T>, done: &str) {
    note(one_line(done));
    if !receipt.applied {
        note("The notifier has not taken this yet. It is stored, and takes effect once a notifier runs.");
    }
}
