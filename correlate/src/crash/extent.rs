//! Where a message ends, for the few that go on past their first line.

use super::fault::Message;
use super::line::Line;
use super::pattern::Pattern;
use super::trace;

/// No message is followed further than this, blank lines included.
const MAX_LINES: usize = 12;

static BANNER: Pattern = Pattern::new(r"^\s*APPLICATION FAILED TO START");
/// Announces that the substance is on the next lines.
static OPEN_ENDED: Pattern =
    Pattern::new(r":\s*$|\] bootstrap checks failed$|validation errors? for \w+$|^terminate called after");
/// Belongs to the message, but guesses too freely to be judged with it.
static ASIDE: Pattern = Pattern::new(r"(?:^|\s)(?:DETAIL|HINT): ");
static END: Pattern =
    Pattern::new(r"^\s*(?:note: |Aborted|Action:|(?i:usage)\b|panic: |During handling|The above exception)");

pub fn is_banner(line: &Line) -> bool {
    BANNER.matches(&line.output)
}

/// The message that starts at `lines[start]`, and how many lines it takes.
pub fn message(lines: &[Line], start: usize) -> Option<(Message, usize)> {
    let (first, rest) = lines.get(start..)?.split_first()?;
    let banner = is_banner(first);
    let mut open = banner || OPEN_ENDED.matches(&first.output);
    let mut awaited = open;
    let mut taken = 0;
    for (offset, line) in rest.iter().take(MAX_LINES).enumerate() {
        let text = line.output.trim();
        if text.is_empty() || banner && text.starts_with("***") {
            continue;
        }
        let adjacent = offset == taken;
        let heading = text == "Caused by:" || banner && text == "Description:";
        let is_bare = line.clock.is_none()
            && (line.level.is_none() || awaited)
            && !END.matches(text)
            && !trace::is_cause(line);
        let listed = open && text.split_once(": ").is_some_and(|(number, _)| number.parse::<u8>().is_ok());
        let continues = is_bare
            && (listed || !trace::is_frame(line))
            && (awaited || banner || adjacent && (open || line.is_indented() && !first.is_indented()));
        if !(heading || continues || adjacent && (ASIDE.matches(text) || text.starts_with("Message: "))) {
            break;
        }
        taken = offset + 1;
        open |= heading;
        awaited = heading || text.ends_with(':');
    }
    let own = || std::iter::once(first).chain(rest.iter().take(taken));
    let text = own().map(|line| line.text.as_str()).collect::<Vec<_>>().join("\n");
    let words = own()
        .filter(|line| !ASIDE.matches(&line.output))
        .map(|line| line.message.as_str())
        .collect::<Vec<_>>()
        .join(" ");
    Some((Message::new(start, text, words), taken + 1))
}
