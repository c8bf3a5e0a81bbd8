//! The secret that opens the API.

use keelwatch_settings::Secret;
use subtle::ConstantTimeEq;

/// Guessing is not slowed down, so it must be hopeless.
const SHORTEST: usize = 16;

/// It has no `Debug` and no `Display`, so it cannot reach a log by accident.
#[derive(Clone)]
pub struct Token(pub(crate) String);

impl Token {
    /// The error says where the token was looked for, and never holds it.
    pub fn read(secret: &Secret) -> Result<Self, String> {
        let text = secret.reveal()?.trim().to_owned();
        if text.len() >= SHORTEST && text.bytes().all(|byte| byte.is_ascii_graphic()) {
            return Ok(Self(text));
        }
        Err(format!(
            "{secret} must be one ASCII word of at least {SHORTEST} characters to be the console's token; \
             make one with `openssl rand -hex 32`"
        ))
    }

    /// Whether an `Authorization` header holds it. The time taken tells only its length.
    pub fn is_in(&self, header: &str) -> bool {
        header.split_once(' ').is_some_and(|(scheme, given)| {
            scheme.eq_ignore_ascii_case("bearer")
                && bool::from(self.0.as_bytes().ct_eq(given.trim().as_bytes()))
        })
    }
}
