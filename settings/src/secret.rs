//! Values that must never be printed.

use std::collections::BTreeMap;
use std::fmt;
use std::path::{Path, PathBuf};

use serde::de::{Error, MapAccess, Visitor};
use serde::{Deserialize, Deserializer};

use crate::Located;

const FORMS: &str = "`{env: VARIABLE}` or `{file: PATH}`";
const MISPLACED: &str = "named here (not shown: the name looks like the secret itself)";

/// A secret, written as `{env: VARIABLE}`, `{file: PATH}` or the value itself.
///
/// It is read by [`Secret::reveal`], not while parsing, so that stages can share one file while each is
/// given only its own secrets.
#[derive(Clone, PartialEq, Eq)]
pub enum Secret {
    Inline(String),
    Env(String),
    File(PathBuf),
}

impl Secret {
    /// Reads the value. The error says where it was looked for and never holds it.
    pub fn reveal(&self) -> Result<String, String> {
        let stored = match self {
            Self::Inline(value) => value.clone(),
            Self::Env(name) => std::env::var(name).map_err(|error| match error {
                std::env::VarError::NotPresent => format!("{self} is not set"),
                std::env::VarError::NotUnicode(_) => format!("{self} is not UTF-8"),
            })?,
            Self::File(path) => {
                std::fs::read_to_string(path).map_err(|error| format!("cannot read {self}: {error}"))?
            }
        };
        // Editors, `echo` and Windows add a line ending or a byte order mark that is no part of it.
        match stored.trim_start_matches('\u{feff}').trim_end_matches(['\r', '\n']) {
            "" => Err(format!("{self} is empty")),
            value => Ok(value.to_owned()),
        }
    }

    /// The file that holds it, if one does.
    pub fn file_mut(&mut self) -> Option<&mut PathBuf> {
        if let Self::File(path) = self { Some(path) } else { None }
    }
}

/// Whether it has a long run of letters and digits with a digit in it, as tokens do and names do not.
pub(crate) fn looks_like_token(text: &str) -> bool {
    const SHORTEST: usize = 16;
    let mut runs = text.split(|c: char| !c.is_ascii_alphanumeric());
    runs.any(|run| run.len() >= SHORTEST && run.contains(|c: char| c.is_ascii_digit()))
}

fn is_variable_name(name: &str) -> bool {
    name.chars().all(|c| c.is_ascii_alphanumeric() || c == '_') && !looks_like_token(name)
}

fn is_file_name(path: &Path) -> bool {
    !path.to_string_lossy().contains(":/")
        && !path.file_name().is_some_and(|name| looks_like_token(&name.to_string_lossy()))
}

/// Says where the secret comes from.
impl fmt::Display for Secret {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Inline(_) => f.write_str("the value in the configuration"),
            Self::Env(name) if !is_variable_name(name) => write!(f, "the environment variable {MISPLACED}"),
            Self::File(path) if !is_file_name(path) => write!(f, "the file {MISPLACED}"),
            Self::Env(name) => write!(f, "the environment variable {name}"),
            Self::File(path) => write!(f, "the file {}", path.display()),
        }
    }
}

impl fmt::Debug for Secret {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Secret({self})")
    }
}

#[derive(Deserialize)]
#[serde(field_identifier, rename_all = "snake_case")]
enum Source {
    Env,
    File,
}

struct SecretVisitor {
    /// Whether `5` and `true` are taken. What was typed is lost by then (`0x1F` is 31), which spoils a password.
    takes_unquoted: bool,
}

impl SecretVisitor {
    fn unquoted<E: Error>(self, value: impl ToString) -> Result<Secret, E> {
        // Serde's own error would quote the value.
        let refusal = || E::custom("this value reads as a number or a truth value; put it in quotes");
        self.takes_unquoted.then(|| Secret::Inline(value.to_string())).ok_or_else(refusal)
    }
}

impl<'de> Visitor<'de> for SecretVisitor {
    type Value = Secret;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "a string, {FORMS}")
    }

    fn visit_str<E: Error>(self, value: &str) -> Result<Secret, E> {
        // Taken literally, a shell-style reference would fail much later as a wrong password.
        match value.strip_prefix("${").and_then(|rest| rest.strip_suffix('}')) {
            Some(name) => Err(E::custom(format!("variables are not expanded; write `{{env: {name}}}`"))),
            None => Ok(Secret::Inline(value.to_owned())),
        }
    }

    fn visit_bool<E: Error>(self, value: bool) -> Result<Secret, E> {
        self.unquoted(value)
    }

    fn visit_i64<E: Error>(self, value: i64) -> Result<Secret, E> {
        self.unquoted(value)
    }

    fn visit_u64<E: Error>(self, value: u64) -> Result<Secret, E> {
        self.unquoted(value)
    }

    fn visit_f64<E: Error>(self, value: f64) -> Result<Secret, E> {
        Self { takes_unquoted: false }.unquoted(value)
    }

    fn visit_map<A: MapAccess<'de>>(self, mut map: A) -> Result<Secret, A::Error> {
        let secret = match map.next_key()? {
            Some(Source::Env) => Secret::Env(map.next_value()?),
            Some(Source::File) => Secret::File(map.next_value()?),
            None => return Err(A::Error::custom(format!("an empty secret; write {FORMS}"))),
        };
        match map.next_key::<Source>()? {
            Some(_) => Err(A::Error::custom(format!("a secret has one source; write {FORMS}"))),
            None => Ok(secret),
        }
    }
}

impl<'de> Deserialize<'de> for Secret {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_any(SecretVisitor { takes_unquoted: false })
    }
}

struct Property(Secret);

impl<'de> Deserialize<'de> for Property {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_any(SecretVisitor { takes_unquoted: true }).map(Self)
    }
}

/// For `deserialize_with`: another program's settings, of which some are secrets and many are numbers.
pub fn properties<'de, D: Deserializer<'de>>(from: D) -> Result<BTreeMap<String, Located<Secret>>, D::Error> {
    let read = BTreeMap::<String, Located<Property>>::deserialize(from)?;
    Ok(read.into_iter().map(|(name, it)| (name, Located { value: it.value.0, line: it.line })).collect())
}
