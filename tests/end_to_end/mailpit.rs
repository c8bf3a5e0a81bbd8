//! Reading what Mailpit has received.

use serde::Deserialize;
use serde::de::DeserializeOwned;
use serde_json::Value;

use crate::provided;

pub struct Mail {
    pub text: String,
    pub is_reply: bool,
    /// Every header and part, decoded.
    pub whole: String,
}

#[derive(Deserialize)]
struct Found {
    messages: Vec<Summary>,
}

#[derive(Deserialize)]
struct Summary {
    #[serde(rename = "ID")]
    id: String,
}

async fn get<T: DeserializeOwned>(client: &reqwest::Client, path: &str) -> reqwest::Result<T> {
    let url = format!("{}/api/v1/{path}", provided("MAILPIT_API"));
    client.get(url).send().await?.error_for_status()?.json().await
}

/// The mail to `address`, oldest first.
pub async fn inbox(client: &reqwest::Client, address: &str) -> reqwest::Result<Vec<Mail>> {
    let found: Found = get(client, &format!("search?limit=1000&query=to:{address}")).await?;
    let mut inbox = Vec::new();
    for Summary { id } in found.messages.iter().rev() {
        let message: Value = get(client, &format!("message/{id}")).await?;
        // The search also finds the addresses that end in this one.
        if !message["To"].as_array().into_iter().flatten().any(|to| to["Address"] == address) {
            continue;
        }
        let headers: Value = get(client, &format!("message/{id}/headers")).await?;
        inbox.push(Mail {
            text: message["Text"].as_str().unwrap_or_default().to_owned(),
            is_reply: headers.get("In-Reply-To").is_some(),
            whole: format!("{headers} {message}"),
        });
    }
    Ok(inbox)
}
