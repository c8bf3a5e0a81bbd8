//! What the Slack stand-in records.

use std::time::Instant;

use serde_json::Value;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum SlackMethod {
    /// An incoming webhook.
    Webhook,
    /// `chat.postMessage`.
    Post,
    /// `chat.update`.
    Update,
}

/// A request that was accepted.
#[derive(Clone, Debug)]
pub struct SlackCall {
    pub arrived: Instant,
    pub method: SlackMethod,
    /// The channel's ID.
    pub channel: String,
    /// The message that was made or edited.
    pub ts: String,
    /// The parent, if this is a reply.
    pub thread_ts: Option<String>,
    pub body: Value,
}

/// A request that was refused.
#[derive(Clone, Debug)]
pub struct SlackRefusal {
    pub method: SlackMethod,
    /// Slack's name for the error, or a description of the scripted fault.
    pub error: String,
    pub body: Value,
}

impl SlackCall {
    /// Whether it made a new message in the channel, not a reply or an edit.
    pub fn is_top_level(&self) -> bool {
        self.method != SlackMethod::Update && self.thread_ts.is_none()
    }

    /// What a reader sees: the blocks' text, a line each, or else the top-level text, with escapes undone.
    pub fn text(&self) -> String {
        let mut objects = self.text_objects();
        if objects.is_empty() {
            objects.push(&self.body);
        }
        let shown = objects.iter().map(|object| match object["type"].as_str() {
            Some("plain_text") => text_of(object).to_owned(),
            _ => text_of(object).replace("&lt;", "<").replace("&gt;", ">").replace("&amp;", "&"),
        });
        shown.collect::<Vec<_>>().join("\n")
    }

    /// What Slack would turn into a mention or a labelled link: each `<…>` outside plain text, and a bare
    /// `@channel`, `@here` or `@everyone` in mrkdwn that is not `verbatim`.
    pub fn live_markup(&self) -> Vec<String> {
        let marked = self.text_objects().into_iter().filter(|object| object["type"] == "mrkdwn");
        let mut found = Vec::new();
        for object in marked.chain([&self.body]) {
            let text = text_of(object);
            let bracketed = text.split('<').skip(1).filter_map(|rest| rest.split_once('>'));
            found.extend(bracketed.map(|(inside, _)| format!("<{inside}>")));
            if object["type"] == "mrkdwn" && object["verbatim"] != true {
                let bare = ["@channel", "@here", "@everyone"].into_iter().filter(|name| text.contains(name));
                found.extend(bare.map(String::from));
            }
        }
        found
    }

    /// The labels of its buttons.
    pub fn buttons(&self) -> Vec<&str> {
        let elements = list(&self.body["blocks"]).iter().flat_map(|block| list(&block["elements"]));
        elements
            .filter(|element| element["type"] == "button")
            .map(|button| text_of(&button["text"]))
            .collect()
    }

    fn text_objects(&self) -> Vec<&Value> {
        let parts = list(&self.body["blocks"]).iter().flat_map(|block| {
            [&block["text"]].into_iter().chain(list(&block["fields"])).chain(list(&block["elements"]))
        });
        parts.filter(|part| part["text"].is_string()).collect()
    }
}

pub(super) fn text_of(object: &Value) -> &str {
    object["text"].as_str().unwrap_or_default()
}

pub(super) fn list(value: &Value) -> &[Value] {
    value.as_array().map_or(&[], Vec::as_slice)
}
