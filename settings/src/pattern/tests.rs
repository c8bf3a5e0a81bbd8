//! The shortcuts against the `regex` crate itself, on generated patterns and texts.

use fastrand::Rng;
use regex::Regex;

use super::*;

const WORDS: &[&str] =
    &["ask", "ASK", "task", "a", "s", "K", "-", " ", "7", "é", "É", "ſ", "\u{212a}", "@", "`"];
const ATOMS: &[&str] =
    &[r"\w", r"\d", r"\s", r"\S", ".", r"\b", "^", "$", "[Aa]", "[sk-]", "[^a]", r"\p{Lu}", "[éa]", r"\xe9"];

fn pick<'a>(rng: &mut Rng, all: &[&'a str]) -> &'a str {
    all[rng.usize(..all.len())]
}

fn source(rng: &mut Rng, depth: u8) -> String {
    let part = |rng: &mut Rng| match rng.u8(..if depth == 0 { 7 } else { 11 }) {
        0..5 => pick(rng, WORDS).to_owned(),
        5 => pick(rng, &WORDS[..3]).to_owned(),
        6 => pick(rng, ATOMS).to_owned(),
        7 => format!("(?:{}|{})", source(rng, depth - 1), source(rng, depth - 1)),
        8 => format!("(?:{}){}", source(rng, depth - 1), pick(rng, &["?", "*", "+", "{2}", "{0}", "??"])),
        9 => format!("(?i:{})", source(rng, depth - 1)),
        _ => format!("(?<g{}>{})", rng.u32(..), source(rng, depth - 1)),
    };
    (0..rng.u8(1..5)).map(|_| part(rng)).collect()
}

#[test]
fn every_shortcut_finds_what_the_plain_expression_finds() {
    let mut rng = Rng::with_seed(1);
    let sources: Vec<String> = (0..400).map(|_| source(&mut rng, 2)).collect();
    let patterns: Vec<Pattern> = sources.iter().map(|it| it.parse().unwrap()).collect();
    let plain: Vec<Regex> = sources.iter().map(|it| Regex::new(it).unwrap()).collect();
    let sieve = Sieve::new(patterns.iter().map(Pattern::literals));
    let (mut candidates, mut matches, mut ruled_out) = (Vec::new(), 0, 0);
    for _ in 0..600 {
        let words = &WORDS[..rng.usize(4..=WORDS.len())];
        let text: String = (0..rng.u8(..24)).map(|_| pick(&mut rng, words)).collect();
        sieve.sift(&text, &mut candidates);
        assert!(candidates.is_sorted_by(|one, next| one < next));
        ruled_out += patterns.len() - candidates.len();
        for (place, (pattern, plain)) in patterns.iter().zip(&plain).enumerate() {
            let found = plain.captures(&text);
            assert_eq!(pattern.is_match(&text), found.is_some(), "{plain} in {text}");
            let Some(found) = found else { continue };
            matches += usize::from(!sieve_passes_all(pattern));
            assert!(candidates.contains(&place) && pattern.literals().allow(&text), "{plain} in {text}");
            let names = plain.capture_names().flatten();
            let groups = names.filter_map(|name| Some((name, found.name(name)?.as_str())));
            let filled = |(_, value): &(&str, &str)| !value.is_empty();
            assert!(pattern.groups(&text).filter(filled).eq(groups.filter(filled)), "{plain} in {text}");
        }
    }
    assert!(matches > 2000 && ruled_out > 20_000, "{matches} matches, {ruled_out} ruled out");
}

#[test]
fn a_literal_of_any_length_is_found_at_any_place() {
    const WORD: &str = "é-Abcdefghij";
    for literal in (3..=WORD.len()).map(|length| &WORD[..length]) {
        let pattern: Pattern = literal.parse().unwrap();
        let (sieve, mut found) = (Sieve::new([pattern.literals()]), Vec::new());
        for (before, after) in (0..40).flat_map(|before| (0..20).map(move |after| (before, after))) {
            let [before, after] =
                [before, after].map(|length| "z ü".chars().cycle().take(length).collect::<String>());
            sieve.sift(&format!("{before}{}{after}", literal.to_ascii_uppercase()), &mut found);
            assert_eq!(found, [0], "{before}{literal}{after}");
            sieve.sift(&format!("{before}{}{after}", literal.replace('-', "\r")), &mut found);
            assert!(found.is_empty(), "{before}{literal}{after}");
        }
    }
}

fn sieve_passes_all(pattern: &Pattern) -> bool {
    pattern.literals().iter().any(|literal| literal.len() < 3)
}

#[test]
fn the_most_telling_literals_are_chosen() {
    for (source, expected) in [
        (r"User (?<name>\w+) cannot list", &[" cannot list"][..]),
        (r"[Cc]onnect(?:ion)? refused", &["connect refused", "connection refused"]),
        (r"(?i)\bdisk\b|ENOSPC", &["disk", "enospc"]),
        (r"timeout|i/o timeout", &["timeout"]),
        (r"oops|\d+", &[""]),
    ] {
        assert_eq!(source.parse::<Pattern>().unwrap().literals().iter().collect::<Vec<_>>(), expected);
    }
}

#[test]
fn a_pattern_too_large_to_compile_is_refused_when_it_is_read() {
    for source in [r"\w{1000}", r"(?:.{1000}){100}", "(?:a{1000}){1000}"] {
        assert!(source.parse::<Pattern>().unwrap_err().contains("exceeds size limit"), "{source}");
    }
}

#[test]
fn a_pattern_stays_uncompiled_however_many_texts_lack_its_literals() {
    let pattern: Pattern = r"no space left on \w+".parse().unwrap();
    assert!((0..10_000).all(|n| !pattern.is_match(&format!("request {n} was served"))));
    assert!(pattern.0.ascii.get().is_none() && pattern.0.unicode.get().is_none());
    assert!(pattern.is_match("write: no space left on device"));
    assert!(pattern.0.ascii.get().is_some());
}
