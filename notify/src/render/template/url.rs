//! Links, in which a value can be only one piece of a path or a query.

use std::str::FromStr;

use keelwatch_settings::from_text;
use minijinja::{Error, ErrorKind, Value};
use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};
use serde::{Deserialize, Deserializer, Serialize};

use super::{Template, Variables, describe, is_missing};
use crate::message::Message;
use crate::render::one_line;
use crate::settings::{Link, values};

const RESERVED: &AsciiSet = &NON_ALPHANUMERIC.remove(b'-').remove(b'.').remove(b'_').remove(b'~');
/// A cut link leads somewhere else, so a longer one is left out. Slack takes 3,000 characters, escapes included.
const LONGEST_URL: usize = 2000;

/// An `http` or `https` URL with `{{ variables }}`, which are percent-encoded.
#[derive(Clone, Debug)]
pub struct UrlTemplate(Template);

/// A link of one incident. The URL holds no space, control character, quote or angle bracket.
#[derive(Clone, Serialize)]
pub(crate) struct Hyperlink {
    pub name: String,
    pub url: String,
}

impl<'de> Deserialize<'de> for UrlTemplate {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        from_text(deserializer, "a URL", str::parse)
    }
}

impl FromStr for UrlTemplate {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        if !["http://", "https://"].iter().any(|scheme| text.starts_with(scheme)) {
            return Err("a link must begin with `https://` or `http://`".into());
        }
        let template = Self(Template::new(text, encode)?);
        template.render(&Variables::example()).map(|_| template)
    }
}

fn encode(value: &Value) -> Result<String, Error> {
    match value.to_string() {
        text if is_missing(value) || text.is_empty() => Err(ErrorKind::UndefinedError.into()),
        text => Ok(utf8_percent_encode(&text, RESERVED).to_string()),
    }
}

impl UrlTemplate {
    /// Gives nothing if the incident lacks a value that the link needs.
    fn render(&self, variables: &Variables) -> Result<Option<String>, String> {
        let url = match self.0.render(variables) {
            Ok(text) => values::url(&text).map_err(|why| format!("the link {why}"))?,
            Err(error) if error.kind() == ErrorKind::UndefinedError => return Ok(None),
            Err(error) => return Err(describe(&error)),
        };
        // Slack would take what follows a bar for the link's label.
        let url = url.as_str().replace('|', "%7C");
        if url.len() > LONGEST_URL {
            return Err(format!("the link is longer than {LONGEST_URL} characters"));
        }
        Ok(Some(url))
    }
}

/// The links that apply to the incident. One that fails is logged, and never holds up the alert.
pub(crate) fn hyperlinks(links: &[Link], message: &Message) -> Vec<Hyperlink> {
    let incident = &message.incident;
    let variables = std::cell::LazyCell::new(|| Variables::new(message, &[]));
    let render = |Link { name, url, .. }: &Link| {
        let url = url.render(&variables).unwrap_or_else(|why| {
            tracing::warn!(link = name, incident = incident.id, "left a link out: {why}");
            None
        });
        Some(Hyperlink { name: one_line(name), url: url? })
    };
    links.iter().filter(|link| link.applies_to(message)).filter_map(render).collect()
}
