//! Tells people and programs about incidents.
//!
//! An incident passes through subscriptions (who should hear), the ledger (what each receiver already knows)
//! and the outbox (one rate-limited lane per receiver) to a destination. [`Notifier`] joins these, and shows
//! how to drive them. [`terminal::render`] needs none of it.
//!
//! ```
//! let settings: keelwatch_notify::Settings = keelwatch_settings::parse("keelwatch.yaml", "
//! receivers:
//!   oncall:
//!     slack: {token: {env: SLACK_TOKEN}, channel: '#alerts'}
//!   chat:
//!     slack: {webhook_url: {env: SLACK_WEBHOOK_URL}}
//!   mail:
//!     email: {host: smtp.example.com, tls: starttls, from: keelwatch@example.com, to: [ops@example.com]}
//!   feed:
//!     webhook: {url: 'https://example.com/hook', headers: {Authorization: {env: HOOK_AUTH}}}
//!     rate_limit: {messages: 5, per: 1s, burst: 10}
//!   screen:
//!     terminal: {}
//! subscriptions:
//!   - receivers: [oncall, mail]
//!     topics: ['storage.*']
//!     min_severity: critical
//!   - receivers: [chat, feed, screen]
//! ")?;
//! settings.check("keelwatch.yaml")?;
//! # Ok::<(), keelwatch_settings::SettingsError>(())
//! ```

mod clock;
mod dedup;
mod destination;
mod first_day;
mod health;
mod history;
mod inspect;
mod journal;
mod ledger;
mod matching;
mod message;
mod notifier;
mod outbox;
mod render;
mod routing;
pub mod settings;
mod shadow;
mod silence;
mod teams;
mod told;
mod view;

pub use dedup::{Decision, Reason, Suppression, Verdict};
pub use destination::{Buttons, button_commands};
pub use history::{Delivery, DeliveryStatus, Moment, Occurrence, SourceReport, Story};
pub use inspect::{Dossier, Explanation, FailureRow, Overview, Stored, TestError, explain, send_test};
pub use journal::RestoreError;
pub use message::Mark;
pub use notifier::{BrokerAlarm, Call, CommandError, Happening, Notifier, Summary, What};
pub use outbox::Failure;
pub use render::{Step, one_line, report, steps, terminal};
pub use settings::Settings;
pub use shadow::ShadowRow;
pub use silence::{MOST_SILENCES, SilenceRow, check_silence};
