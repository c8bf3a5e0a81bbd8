//! The console: a web page and a JSON API over what the notifier has stored.

mod settings;
mod token;

pub use settings::Settings;
pub use token::Token;
