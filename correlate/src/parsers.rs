//! The private parsers, for the fuzz targets. Nothing else should need them.

use keelwatch_settings::SettingsError;

use crate::Rule;
pub use crate::crash::read as crash;
use crate::graph::Address;
use crate::rule::{Comparison, Template};

pub type HostAndPort = (String, Option<u16>);

/// One file's rules, without the cost of a whole catalogue.
pub fn rule_file(text: &str) -> Result<Vec<Rule>, SettingsError> {
    crate::catalogue::read("rules.yaml", text, false)
}

/// Each line when every field is `value`, and whether it is a command.
pub fn template(text: &str, value: &str) -> Result<Vec<(String, bool)>, String> {
    let steps = text.parse::<Template>()?.steps(&|_| Some(value.to_owned()));
    Ok(steps.into_iter().map(|step| (step.text, step.is_command)).collect())
}

pub fn comparison(text: &str, field: &dyn Fn(&str) -> Option<String>) -> Result<bool, String> {
    Ok(text.parse::<Comparison>()?.holds(field))
}

/// Each address in `text`, as it was found and as it is read back once written.
pub fn addresses(text: &str) -> Vec<(HostAndPort, HostAndPort)> {
    let both = |found: Address| {
        let again = Address::parse(&found.to_string());
        ((found.host, found.port), (again.host, again.port))
    };
    Address::find_all(text).into_iter().map(both).collect()
}

pub fn quantity(text: &str) -> Option<f64> {
    crate::analysis::quantity::value(text)
}
