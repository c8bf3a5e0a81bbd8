//! The secret that agents and the endpoint share.

use keelwatch_settings::Secret;
use reqwest::header::HeaderValue;
use subtle::ConstantTimeEq;

const SCHEME: &str = "Bearer ";
/// The endpoint does not slow guessing down, so the token must make it hopeless.
const SHORTEST: usize = 16;
const ADVICE: &str = "make one with `openssl rand -hex 32`";

/// The whole value of the `Authorization` header.
#[derive(Clone)]
pub struct Token(HeaderValue);

impl Token {
    /// The error never holds the value.
    pub fn read(secret: &Secret) -> Result<Self, String> {
        let text = secret.reveal()?;
        let text = text.trim();
        let header = HeaderValue::from_str(&format!("{SCHEME}{text}")).ok();
        let Some(mut header) = header.filter(|_| text.bytes().all(|byte| byte.is_ascii_graphic())) else {
            return Err(format!("{secret} must be one word in ASCII to be the agents' token; {ADVICE}"));
        };
        if text.len() < SHORTEST {
            return Err(format!("{secret} needs {SHORTEST} characters to be the agents' token; {ADVICE}"));
        }
        header.set_sensitive(true);
        Ok(Self(header))
    }

    pub fn header(&self) -> HeaderValue {
        self.0.clone()
    }

    /// For an answer that is to be logged: a gateway's error page may repeat the request.
    pub fn removed_from(&self, text: &str) -> String {
        text.replace(&*String::from_utf8_lossy(&self.0.as_bytes()[SCHEME.len()..]), "[redacted]")
    }

    /// The time this takes tells nothing of the token but its length.
    pub fn is_in(&self, header: &HeaderValue) -> bool {
        self.0.as_bytes().ct_eq(header.as_bytes()).into()
    }
}
