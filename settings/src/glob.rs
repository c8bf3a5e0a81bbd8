//! Names with wildcards.

use std::str::FromStr;

use globset::GlobMatcher;

/// A name with wildcards: `*`, `?`, `[a-z]` and `{this,that}`.
#[derive(Clone, Debug)]
pub struct Glob {
    text: String,
    shape: Shape,
}

/// Few globs are worth compiling.
#[derive(Clone, Debug)]
enum Shape {
    Name,
    /// No wildcard but `*` and `?`.
    Simple,
    Compiled(Box<GlobMatcher>),
}

impl Glob {
    pub fn matches(&self, name: &str) -> bool {
        match &self.shape {
            Shape::Name => self.text == name,
            Shape::Simple => fits(self.text.as_bytes(), name.as_bytes()),
            Shape::Compiled(matcher) => matcher.is_match(name),
        }
    }

    pub fn as_str(&self) -> &str {
        &self.text
    }

    /// Whether it matches only its own text.
    pub fn is_literal(&self) -> bool {
        matches!(self.shape, Shape::Name)
    }
}

fn fits(mut glob: &[u8], mut name: &[u8]) -> bool {
    // Where to go on from if the latest `*` must take one more byte.
    let mut retry = None;
    loop {
        (glob, name) = match (glob, name) {
            ([], []) | ([b'*'], _) => return true,
            ([b'*', rest @ ..], _) => {
                retry = name.get(1..).map(|shorter| (glob, shorter));
                (rest, name)
            }
            ([wanted, rest @ ..], [found, shorter @ ..]) if wanted == found || *wanted == b'?' => {
                (rest, shorter)
            }
            _ => match retry {
                Some(place) => place,
                None => return false,
            },
        };
    }
}

impl FromStr for Glob {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let shape = if text.contains(['[', '{', '}', '\\']) || text.contains("**") {
            let glob = globset::Glob::new(text).map_err(|error| {
                format!("`{text}` is not a valid glob: {}; write a name, with * for any text", error.kind())
            })?;
            Shape::Compiled(Box::new(glob.compile_matcher()))
        } else if text.contains(['*', '?']) {
            Shape::Simple
        } else {
            Shape::Name
        };
        Ok(Self { text: text.to_owned(), shape })
    }
}

crate::text_setting!(Glob, "a name, with * for any text");

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn simple_globs_match_as_compiled_ones_do() {
        let mut rng = fastrand::Rng::with_seed(1);
        let mut text = |parts: &[&str]| -> String {
            (0..rng.u8(..7)).map(|_| parts[rng.usize(..parts.len())]).collect()
        };
        for _ in 0..500 {
            let source = text(&["a", "b", "*", "*", "?", "/", "é", "]", ","]);
            let glob: Glob = source.parse().unwrap();
            let compiled = globset::Glob::new(&source).unwrap().compile_matcher();
            for _ in 0..100 {
                let name = text(&["a", "a", "b", "/", "é", "*", "\n"]);
                assert_eq!(glob.matches(&name), compiled.is_match(&name), "{source} on {name}");
            }
        }
    }
}
