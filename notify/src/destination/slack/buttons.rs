//! Presses of the buttons on Slack messages, as commands.

use std::time::Duration;

use keelwatch_model::text::digest;
use keelwatch_model::{Command, Matchers, Request, Silence, Timestamp};
use keelwatch_settings::{Located, SettingsError};
use serde_json::Value;
use tokio::sync::mpsc::{self, Receiver, Sender};
use tokio::sync::oneshot;
use tokio::task::JoinSet;

use super::api::Api;
use super::socket::Socket;
use crate::Settings;
use crate::destination::egress::Egress;
use crate::destination::{Secrets, deadline};
use crate::render::slack::Press;
use crate::settings::{self, Mistake, values};

const MOST_WAITING: usize = 256;

/// Listens, over Socket Mode, to every Slack app that has an `app_token`. Dropping it hangs up.
pub struct Buttons {
    unstarted: Vec<Socket>,
    running: JoinSet<()>,
    sender: Sender<Pressed>,
    pressed: Receiver<Pressed>,
    unconfirmed: Vec<oneshot::Sender<()>>,
}

/// A press, and the way to say that it has been stored.
pub(super) type Pressed = (Command, oneshot::Sender<()>);

impl Buttons {
    /// Reads the app tokens of the settings, which came from `file`. It contacts nobody.
    pub fn new(settings: &Settings, file: &str) -> Result<Self, SettingsError> {
        let mut unstarted: Vec<Socket> = Vec::new();
        for (name, receiver) in &settings.receivers {
            let socket = socket(name, receiver).map_err(|mistake| mistake.of_receiver(name).in_file(file))?;
            // Slack allows an app only a few connections, and one hears all its channels.
            let is_new =
                |new: &Socket| unstarted.iter().all(|old| old.api.authorization != new.api.authorization);
            unstarted.extend(socket.filter(is_new));
        }
        let (sender, pressed) = mpsc::channel(MOST_WAITING);
        Ok(Self { unstarted, running: JoinSet::new(), sender, pressed, unconfirmed: Vec::new() })
    }

    /// Waits for a press, for ever if no receiver has buttons. The first call connects. Cancel-safe.
    pub async fn next(&mut self) -> Command {
        for socket in self.unstarted.drain(..) {
            self.running.spawn(socket.run(self.sender.clone()));
        }
        let (command, stored) = self.pressed.recv().await.expect("the channel is open while `sender` lives");
        self.unconfirmed.push(stored);
        command
    }

    /// Says that the presses so far have been stored. Only then does Slack show them as taken.
    pub fn confirm(&mut self) {
        // A connection that has stopped waiting has nobody left to tell.
        self.unconfirmed.drain(..).for_each(|stored| _ = stored.send(()));
    }
}

fn socket(name: &str, receiver: &Located<settings::Receiver>) -> Result<Option<Socket>, Mistake> {
    let Some(slack @ settings::Slack { app_token: Some(token), .. }) = &receiver.slack else {
        return Ok(None);
    };
    let mut secrets = Secrets::default();
    let egress = Egress::new(receiver, &mut secrets)?;
    let api = Api::new(slack, secrets.reveal(token, values::app_token)?, &egress)?;
    Ok(Some(Socket { receiver: name.to_owned(), api, egress, secrets, deadline: deadline(receiver) }))
}

/// What an envelope's payload asks for. Anything but a press of one of keelwatch's buttons asks for nothing.
pub fn commands(payload: &Value) -> Vec<Command> {
    let by = ["username", "name", "id"].iter().find_map(|key| payload["user"][key].as_str());
    let command = |action: &Value| {
        let at = Timestamp::now();
        let request = match serde_json::from_str(action["value"].as_str()?).ok()? {
            Press::Acknowledge { incident, escalation } => {
                Request::Acknowledge { incident, escalation: Some(escalation) }
            }
            Press::Silence { incident, seconds } => Request::Silence(Silence {
                // A second press replaces the first.
                id: digest(&["slack", &incident]),
                matchers: Matchers { incidents: vec![incident], ..Matchers::default() },
                until: at.checked_add(Duration::from_secs(seconds)).ok()?,
                comment: "from Slack".into(),
            }),
        };
        Some(Command { at, by: by.unwrap_or_default().to_owned(), request })
    };
    payload["actions"].as_array().into_iter().flatten().filter_map(command).collect()
}
