//! The ways in which a ticket sets output apart: fences, quotes and indentation.

use super::{Block, Line, indent};
use crate::shape::{Shape, is_record, is_sentence};

const TAGS: [&str; 6] = ["<details", "</details>", "<summary>", "</summary>", "<p>", "</p>"];

pub(super) fn blocks(mut lines: Vec<Line>) -> Vec<Block> {
    unquote(&mut lines);
    let mut blocks = Vec::new();
    let mut block = Block::default();
    let mut close = |block: &mut Block, code| {
        let done = std::mem::replace(block, Block { lines: Vec::new(), code });
        blocks.extend(if done.code { vec![done] } else { split_indented(done) });
    };
    for mut line in lines {
        if let Some(stressed) = stressed(&line.text) {
            line.text = stressed.to_owned();
        }
        let bare = line.text.trim();
        if TAGS.iter().any(|tag| bare.starts_with(tag)) && !block.code {
            continue;
        }
        let Some((before, after)) = fence(bare, block.code) else {
            block.lines.push(line);
            continue;
        };
        let (before, after) = (before.len(), after.to_owned());
        if before > 0 {
            line.text.truncate(line.text.len() - line.text.trim_start().len() + before);
            block.lines.push(line.clone());
        }
        let code = !block.code;
        close(&mut block, code);
        if !after.is_empty() {
            block.lines.push(Line { text: after, ..line });
        }
    }
    close(&mut block, false);
    blocks.retain(|block| !block.lines.iter().all(Line::is_blank));
    blocks
}

/// If the line opens or closes a fence, the text before and after the mark. People write on a fence's line.
fn fence(line: &str, open: bool) -> Option<(&str, &str)> {
    if line.starts_with("{code") || line.starts_with("{noformat") {
        return line.ends_with('}').then_some(("", ""));
    }
    if line.starts_with("~~~") {
        // Python underlines the failing expression with tildes, and ends them with carets.
        let language = line.trim_start_matches('~');
        return (line.len() - language.len() <= 4 && language.chars().all(char::is_alphabetic))
            .then_some(("", ""));
    }
    if open {
        let before = ["</code></pre>", "</pre>", "```"].iter().find_map(|mark| line.strip_suffix(mark))?;
        return Some((before.trim_end_matches('`'), ""));
    }
    if let Some(after) = ["<pre><code>", "<pre>"].iter().find_map(|mark| line.strip_prefix(mark)) {
        return Some(("", after));
    }
    let (before, after) = line.split_once("```").filter(|(before, _)| !is_record(before))?;
    let after = after.trim_start_matches('`').trim_start();
    let language = after.chars().all(|c| c.is_alphanumeric() || c == '-');
    (!after.contains("```")).then_some((before, if language { "" } else { after }))
}

/// A line of output that was set in bold to point it out.
fn stressed(line: &str) -> Option<&str> {
    let inner = line.trim().trim_matches('_').strip_prefix("**")?.strip_suffix("**")?;
    (!inner.starts_with('*') && (Shape::of(inner) == Shape::Output || inner.contains("   "))).then_some(inner)
}

fn unquote(lines: &mut [Line]) {
    let marked: Vec<bool> = lines.iter().map(|line| line.text.trim_start().starts_with('>')).collect();
    for (index, line) in lines.iter_mut().enumerate().filter(|(index, _)| marked[*index]) {
        let among_others = marked.get(index + 1) == Some(&true) || (index > 0 && marked[index - 1]);
        if !among_others && !line.text.starts_with("> ") {
            continue;
        }
        let mut rest = line.text.trim_start();
        while let Some(inner) = rest.strip_prefix('>') {
            rest = inner.strip_prefix(' ').unwrap_or(inner);
        }
        line.keep_last(rest.len());
    }
}

/// Splits off what is indented below a sentence and an empty line, as Markdown reads it.
fn split_indented(block: Block) -> Vec<Block> {
    let mut blocks = Vec::new();
    let mut current = Block::default();
    for line in block.lines {
        let deep = line.text.starts_with("    ") || line.text.starts_with('\t');
        let introduced = || {
            let mut earlier = current.lines.iter().rev();
            earlier.next().is_some_and(Line::is_blank)
                && earlier.find(|line| !line.is_blank()).is_some_and(|line| is_sentence(&line.text))
        };
        if !line.is_blank() && deep != current.code && (!deep || introduced()) {
            blocks.push(std::mem::replace(&mut current, Block { lines: Vec::new(), code: deep }));
        }
        current.lines.push(line);
    }
    blocks.push(current);
    blocks
}

/// Removes the indentation that all of the output shares.
pub(super) fn dedent(block: &mut Block) {
    let mut shared = usize::MAX;
    // A frame's title stands where its edge does, outside the margin.
    let is_title = |line: &Line| line.text.starts_with(['┌', '╭', '╔', '└', '╰', '╚']);
    for line in block.lines.iter().filter(|line| !line.is_blank() && !is_title(line)) {
        let own = indent(&line.text);
        if own < shared && (block.code || Shape::of(&line.text) != Shape::Prose) {
            shared = own;
        }
    }
    for line in &mut block.lines {
        line.text.drain(..indent(&line.text).min(shared));
    }
}

/// Drops the empty line that follows every line where each line ending was converted twice.
pub(super) fn single_space(block: &mut Block) {
    const FEWEST_LINES: usize = 6;
    let start = block.lines.iter().take_while(|line| line.is_blank()).count();
    let lines = &block.lines[start..];
    if lines.len() >= FEWEST_LINES && lines.iter().skip(1).step_by(2).all(Line::is_blank) {
        block.lines = block.lines.drain(start..).step_by(2).collect();
    }
}
