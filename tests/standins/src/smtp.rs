//! A plain-text SMTP server that takes any login and records every mail.

use std::io;
use std::sync::{Arc, Mutex};
use std::time::Instant;

use mail_parser::MessageParser;
use tokio::io::{AsyncBufReadExt, AsyncWriteExt, BufReader};
use tokio::net::TcpStream;

use crate::server::{Server, lock};
use crate::{Fault, Script};

pub struct Smtp {
    server: Server,
    shared: Arc<Shared>,
}

/// A mail, decoded.
#[derive(Clone, Debug)]
pub struct Mail {
    pub arrived: Instant,
    /// The envelope's accepted recipients.
    pub recipients: Vec<String>,
    pub subject: String,
    pub text: String,
    pub html: String,
    headers: Vec<(String, String)>,
}

#[derive(Default)]
struct Shared {
    script: Script,
    accepted: Mutex<Vec<Mail>>,
}

impl Smtp {
    /// The recipient that is refused with 550.
    pub const UNKNOWN_USER: &str = "unknown@example.com";
    /// The recipient that is put off with 452.
    pub const FULL_MAILBOX: &str = "full@example.com";

    pub async fn start() -> Self {
        let shared = Arc::new(Shared::default());
        let served = shared.clone();
        let server = Server::each(move |stream| converse(stream, served.clone()));
        Self { server: server.await, shared }
    }

    pub fn port(&self) -> u16 {
        self.server.address.port()
    }

    /// A fault is the answer to `MAIL FROM`.
    pub fn script(&self) -> &Script {
        &self.shared.script
    }

    pub fn accepted(&self) -> Vec<Mail> {
        lock(&self.shared.accepted).clone()
    }
}

impl Mail {
    /// A header's value as it was sent.
    pub fn header(&self, name: &str) -> Option<&str> {
        self.headers.iter().find(|(known, _)| known.eq_ignore_ascii_case(name)).map(|(_, value)| value.trim())
    }

    fn decode(recipients: Vec<String>, raw: &str) -> Option<Self> {
        let message = MessageParser::new().parse(raw)?;
        Some(Self {
            arrived: Instant::now(),
            recipients,
            subject: message.subject()?.to_owned(),
            text: message.body_text(0)?.into_owned(),
            html: message.body_html(0)?.into_owned(),
            headers: message.headers_raw().map(|(name, value)| (name.to_owned(), value.to_owned())).collect(),
        })
    }
}

async fn converse(mut stream: TcpStream, shared: Arc<Shared>) -> io::Result<()> {
    let (reader, mut writer) = stream.split();
    let mut lines = BufReader::new(reader).lines();
    let mut recipients = Vec::new();
    writer.write_all(b"220 stand-in\r\n").await?;
    while let Some(line) = lines.next_line().await? {
        let reply = match line.split(' ').next().unwrap_or_default() {
            "EHLO" => "250-stand-in\r\n250-8BITMIME\r\n250 AUTH PLAIN".into(),
            "AUTH" => "235 welcome".into(),
            "MAIL" => match shared.script.take() {
                Some(Fault::Hang) => std::future::pending().await,
                Some(fault) => fault.describe(),
                None => "250 ok".into(),
            },
            "RCPT" => match line.split(['<', '>']).nth(1) {
                Some(Smtp::UNKNOWN_USER) | None => format!("550 5.1.1 no such user: {line}"),
                Some(Smtp::FULL_MAILBOX) => "452 4.2.2 mailbox full".into(),
                Some(address) => {
                    recipients.push(address.to_owned());
                    "250 ok".into()
                }
            },
            "DATA" => {
                writer.write_all(b"354 go on\r\n").await?;
                let mut raw = String::new();
                loop {
                    match lines.next_line().await?.ok_or(io::ErrorKind::UnexpectedEof)?.as_str() {
                        "." => break,
                        line => raw.extend([line.strip_prefix('.').unwrap_or(line), "\r\n"]),
                    }
                }
                match Mail::decode(std::mem::take(&mut recipients), &raw) {
                    Some(mail) => {
                        lock(&shared.accepted).push(mail);
                        shared.script.before_answering().await;
                        "250 queued".into()
                    }
                    None => "554 no subject or no body".into(),
                }
            }
            "QUIT" => return writer.write_all(b"221 bye\r\n").await,
            _ => "502 not implemented".into(),
        };
        writer.write_all(format!("{reply}\r\n").as_bytes()).await?;
    }
    Ok(())
}
