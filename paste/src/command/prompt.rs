//! Tells a shell's prompt from what was typed at it.

use super::words::program_name;
use super::{is_known, is_telling};
use crate::shape::is_record;
use crate::text::{head, indent};

const LONGEST_PROMPT: usize = 160;
const LONGEST_COMMAND: usize = 2000;
const ENDINGS: [char; 11] = ['$', '#', '%', '>', '❯', '➜', 'λ', '»', '›', '▶', '→'];

pub(super) struct Prompt<'a> {
    pub host: Option<&'a str>,
    pub typed: &'a str,
    /// No output looks like this, so whatever follows is a command. A lone `$` is also printed by yarn.
    pub certain: bool,
}

pub(super) fn split(line: &str) -> Option<Prompt<'_>> {
    if line.len() > LONGEST_COMMAND || line.starts_with('{') {
        return None;
    }
    let bare = undecorated(line.trim());
    if let Some(prompt) = login(bare) {
        return Some(prompt);
    }
    // Deeper in, it is part of a script in some object's description.
    if indent(line) > 1 {
        return None;
    }
    let uncertain = |typed| Some(Prompt { host: None, typed, certain: false });
    if is_telling(first_program(bare)) || bare.starts_with("KUBECONFIG=") {
        return uncertain(bare);
    }
    if let Some(rest) = bare.strip_prefix("➜ ") {
        // The folder and the branch follow the arrow, and nothing marks their end.
        let mut starts = rest.match_indices(' ').map(|(at, _)| &rest[at + 1..]).chain([rest]);
        let typed = starts.find(|typed| is_known(first_program(typed))).unwrap_or_default();
        return Some(Prompt { host: None, typed, certain: !typed.is_empty() });
    }
    let mut endings = head(bare, LONGEST_PROMPT).match_indices(ENDINGS);
    endings.find_map(|(at, ending)| {
        let (before, typed) = (&bare[..at], bare[at + ending.len()..].trim_start());
        let windows = ending == ">" && (before.starts_with("PS ") || before.get(1..3) == Some(":\\"));
        let certain = windows || (ending == "❯" && before.is_empty());
        let program = first_program(typed);
        let placed = !before.trim_end().contains(' ') || !before.starts_with(char::is_alphanumeric);
        let known =
            if placed { is_known(program) } else { is_telling(program) && before.contains(['~', '/']) };
        (certain || (known && !is_record(before))).then_some(Prompt { host: None, typed, certain })
    })
}

/// Without the Markdown that makes a command a heading for its output.
fn undecorated(line: &str) -> &str {
    let line = line.strip_suffix(':').unwrap_or(line);
    let inner = ["**", "`"].iter().fold(line, |line, mark| {
        line.strip_prefix(mark).and_then(|rest| rest.strip_suffix(mark)).unwrap_or(line)
    });
    inner.strip_suffix(':').unwrap_or(inner)
}

fn first_program(typed: &str) -> &str {
    program_name(typed.split(' ').next().unwrap_or_default())
}

/// `user@host:~$`, `[user@host dir]#` or `user@host dir %`, perhaps after an environment's name in brackets.
fn login(line: &str) -> Option<Prompt<'_>> {
    let is_name = |c: char| c.is_ascii_alphanumeric() || "._-".contains(c);
    let at = head(line, LONGEST_PROMPT / 2).find('@')?;
    let before = line[..at].trim_end_matches(is_name);
    let opening = before.trim_end_matches(['[', ' ']);
    if before.len() == at || !(opening.is_empty() || opening.ends_with([')', ']'])) {
        return None;
    }
    let after = line[at + 1..].trim_start_matches(is_name);
    let host = &line[at + 1..line.len() - after.len()];
    let (end, ending) = head(after, LONGEST_PROMPT).match_indices(ENDINGS).next()?;
    let typed = &after[end + ending.len()..];
    let short = after[..end].split_whitespace().count() <= 3 && after.starts_with([':', ' ', ']', '$', '#']);
    let known = is_known(first_program(typed.trim_start()));
    let spaced = known || (!is_record(opening) && (typed.is_empty() || typed.starts_with(' ')));
    (short && spaced && !host.is_empty()).then(|| Prompt {
        host: Some(host),
        typed: typed.trim(),
        certain: true,
    })
}
