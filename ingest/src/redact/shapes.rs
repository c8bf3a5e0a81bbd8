//! The built-in patterns: credentials that are known by their shape or by what stands beside them.

use std::ops::Range;
use std::sync::{LazyLock, OnceLock};

use keelwatch_settings::{Literals, Sieve};
use regex::bytes::{Regex, RegexBuilder};

use super::assignment::{self, NAMES};

/// How a match becomes the span to remove.
#[derive(Clone, Copy)]
enum Take {
    /// The first group, or else the whole match.
    Always,
    /// The first group, unless it is a word, as in "bearer token expired".
    UnlessWord,
    /// The value that begins where the match ends.
    Value,
    /// The same, after a command-line flag and a space.
    FlagValue,
    /// The value after a name (the first group), if the surroundings say that it is being assigned.
    Assigned,
}

/// So many of the first shapes need an `@`, which rules them out for nearly every line that holds a URL.
const BEFORE_AN_AT: usize = 5;

const SHAPES: &[(Take, &str)] = &[
    // URL passwords. One with a slash must not begin like a port, or `host:5000/app@sha256` would match.
    (Take::Always, r#"://[^\s:/"]*:([^\s/"]+)@"#),
    (Take::Always, r#"://[^\s:/@"\[]*:([0-9]*[^\s/"@0-9][^\s/"@]*/[^\s"@]*)@"#),
    (Take::UnlessWord, r"https?://([\w-]{20,})@"),
    (Take::Always, r#"[\w.-]:([^\s"/:][^\s"]*)@(?:tcp|tcp6|unix|cloudsql)\("#),
    (Take::Always, r#"jdbc:oracle:\w+:\w+/([^\s"]+)@"#),
    (
        Take::Always,
        r"(?i)(?:[?&;]|\\u0026)(?:sig|signature|x-amz-signature|x-goog-signature)=([\w%+/=-]{8,})",
    ),
    (Take::Always, r#"(?i)authorization[\\"']*\s*[:=]\s*[\\"'\[]*(?:bearer|basic) +([\w.~+/=-]+)"#),
    (Take::UnlessWord, r#"(?i)authorization[\\"']*\s*[:=]\s*[\\"'\[]*(?:\w+ +)?([\w.~+/=-]{12,})"#),
    (Take::UnlessWord, r"(?i)\b(?:bearer|basic) +([\w.~+/-]{8,}=*)"),
    (Take::Always, r"\beyJ[\w-]{6,}\.[\w-]{2,}(?:\.[\w-]*)+"),
    // A private key within one text: up to its end, or as far as it looks like one.
    (Take::Always, r"-----BEGIN [A-Z ]*PRIVATE KEY[A-Z ]*-----((?s).+?)-----END "),
    (Take::Always, r"-----BEGIN [A-Z ]*PRIVATE KEY[A-Z ]*-----((?:(?:\s|\\+[rn])*[A-Za-z0-9+/=]{16,})+)"),
    // "-----BEGIN" and then "PRIVATE KEY", in base64, as kubeconfigs and Secrets hold them.
    (Take::Always, r"LS0tLS1CRUdJTi(?:BSU0EgUFJJVkFURS|BFQyBQUklWQVRF|BQUklWQVRF|BPUEVOU1NI)[A-Za-z0-9+/=]+"),
    (Take::Always, r"\b(?:AKIA|ASIA)[A-Z0-9]{16}\b"),
    (Take::Always, r"\b(?:AIza[\w-]{35}|ya29\.[\w.-]{20,}|GOCSPX-[\w-]{20,})"),
    (Take::Always, r"\b(?:xox[a-z]|xapp)-[A-Za-z0-9-]{10,}"),
    (Take::Always, r"hooks\.slack\.com/(?:services|workflows|triggers)/([\w/]+)"),
    (Take::Always, r"\b(?:gh[pousr]_[A-Za-z0-9]{20,}|github_pat_\w{20,}|glpat-[\w-]{20,})"),
    (Take::Always, r"\b(?:[sr]k_(?:live|test)_|npm_|dckr_pat_|hv[sb]\.|whsec_|dop_v1_)[A-Za-z0-9][\w-]{19,}"),
    (Take::UnlessWord, r"\b(sk-(?:[a-z0-9]+-){0,2}[A-Za-z0-9_]{20,}[\w-]*)"),
    (Take::Always, r#"\\*"auth\\*"\s*:\s*\\*"([A-Za-z0-9+/]{12,}=*)\\*""#),
    (Take::Always, r#"\b(?:mysql|mysqldump|mysqladmin|mariadb) (?:[^\n|;]* )?-p([^\s"']+)"#),
    (Take::Always, r#"\bcurl (?:[^\n|;]* )?(?:-u|--user)[ =]["']?[^\s:]+:([^\s"']+)"#),
    (Take::Always, r"(?:(?i:identified by|with password|encrypted password)|PASSWORD) '([^']+)'"),
    (Take::Always, r"(?i)<[\w.-]*{NAMES}>([^<]+)</"),
    // An environment variable as JSON or Go prints it; the kubelet logs whole container specs.
    (Take::Value, r#"(?i)name[\\"]*: ?[\\"]*[\w.-]*{NAMES}[\\"]*(?:, ?|\s+)[\\"]*value(?:\\*")?: ?"#),
    (Take::FlagValue, r#"(?i)(?:^|[\s"'\[])--?[\w.-]*{NAMES}(?: +|\\*", ?)"#),
    (Take::Assigned, r#"(?i)({NAMES})(?:\\*["'])?\]?[ \t]*(?:=>|:=|[:=])[ \t]*"#),
];

static SIEVE: LazyLock<Sieve> = LazyLock::new(|| {
    let literals: Vec<_> =
        (0..SHAPES.len()).map(|shape| Literals::of_bytes_pattern(&source(shape))).collect();
    Sieve::new(&literals)
});

fn source(shape: usize) -> String {
    SHAPES[shape].1.replace("{NAMES}", NAMES)
}

fn regex(shape: usize) -> &'static Regex {
    static COMPILED: [OnceLock<Regex>; SHAPES.len()] = [const { OnceLock::new() }; SHAPES.len()];
    COMPILED[shape].get_or_init(|| {
        RegexBuilder::new(&source(shape)).unicode(false).build().expect("the built-in patterns are valid")
    })
}

/// Whether a variable, header or flag of this name is likely to hold a credential.
pub(crate) fn names_credential(name: &str) -> bool {
    static NAME: LazyLock<Regex> = LazyLock::new(|| {
        let source = format!(r"(?i-u)(?:{NAMES}|authorization|[_.-]key|[_.-]auth|salt)s?(?:$|[_.-])");
        Regex::new(&source).expect("the built-in patterns are valid")
    });
    NAME.is_match(name.as_bytes())
}

/// The credentials in `text`, in no order and perhaps overlapping.
pub(super) fn find(text: &str) -> Vec<Range<usize>> {
    let mut shapes = Vec::new();
    SIEVE.sift(text, &mut shapes);
    if shapes.first().is_some_and(|&shape| shape < BEFORE_AN_AT)
        && memchr::memchr(b'@', text.as_bytes()).is_none()
    {
        shapes.retain(|&shape| shape >= BEFORE_AN_AT);
    }
    find_among(text, shapes)
}

fn find_among(text: &str, shapes: impl IntoIterator<Item = usize>) -> Vec<Range<usize>> {
    let (bytes, mut spans) = (text.as_bytes(), Vec::new());
    for shape in shapes.into_iter().filter(|&shape| regex(shape).is_match(bytes)) {
        let (take, regex) = (SHAPES[shape].0, regex(shape));
        let mut from = 0;
        while let Some(found) = regex.captures_at(bytes, from) {
            let whole = found.get_match();
            let group = found.get(1).unwrap_or(whole);
            let span = match take {
                Take::Always => Some(group.range()),
                Take::UnlessWord => (!is_word(group.as_bytes())).then(|| group.range()),
                Take::Value => assignment::value(text, whole.end()),
                Take::FlagValue => assignment::flag_value(text, whole.range()),
                Take::Assigned => assignment::assigned(text, group.range(), whole.end()),
            };
            from = span.as_ref().map_or(0, |span| span.end).max(whole.end());
            spans.extend(span);
        }
    }
    spans
}

/// Words and names have no digits, and few capitals after their first letter.
fn is_word(text: &[u8]) -> bool {
    let capitals = text.iter().skip(1).filter(|byte| byte.is_ascii_uppercase()).count();
    let shouted = !text.iter().any(u8::is_ascii_lowercase);
    !text.iter().any(u8::is_ascii_digit) && (capitals * 4 < text.len() || shouted)
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Something for every shape. A `~` stands for 16 letters and digits, so that no scanner takes these for leaks.
    const SAMPLES: &str = r#"db://u:~@h|mq://u:a/~@h|https://~~@h|u:~@tcp(h)|jdbc:oracle:thin:u/~@h|?sig=~
        |Authorization: Bearer ~|eyJ~.~.~|-----BEGIN PRIVATE KEY-----~-----END |LS0tLS1CRUdJTiBQUklWQVRF~|AKIA~
        |ya29.~~|xoxb-~|hooks.slack.com/services/~|ghp_~~|npm_~~|sk-~~|"auth":"~"|mysql -p~|curl -u u:~
        |identified by '~'|<pwd>~</|name: API_KEY, value: ~|--token ~|client.key=~|a_pass: ~|pwd|é"#;

    #[test]
    fn sifting_first_finds_what_trying_every_shape_finds() {
        let samples: Vec<_> = SAMPLES.split('|').map(|it| it.replace('~', "A1B2C3D4E5F6G7H8")).collect();
        let unmatched = |shape: &usize| !samples.iter().any(|it| regex(*shape).is_match(it.as_bytes()));
        assert_eq!((0..SHAPES.len()).find(unmatched), None);
        let mut rng = fastrand::Rng::with_seed(1);
        for _ in 0..5000 {
            let mut text = String::new();
            for _ in 0..rng.u8(1..4) {
                let sample = &samples[rng.usize(..samples.len())];
                let sample = &sample[..sample.floor_char_boundary(rng.usize(..3 * sample.len()))];
                text += &if rng.u8(..4) == 0 { sample.to_uppercase() } else { sample.to_owned() };
                text += ["", " ", "\""][rng.usize(..3)];
            }
            assert_eq!(find(&text), find_among(&text, 0..SHAPES.len()), "{text}");
        }
    }
}
