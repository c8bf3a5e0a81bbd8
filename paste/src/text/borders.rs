//! The frames that k9s, tmux and their like draw around and between panes.

use super::{Block, Line};

const BARS: [char; 3] = ['│', '┃', '║'];
/// A bar in the same column of this many lines divides two panes.
const SHORTEST_DIVIDER: usize = 2;
const NARROWEST_PANE: usize = 20;

/// The block without its frame, and panes that stood side by side one after the other.
pub(super) fn panes(mut block: Block) -> Vec<Block> {
    let ruled = |line: &Line| {
        let text = line.text.trim();
        text.len() > NARROWEST_PANE && text.starts_with('|') && text.ends_with('|')
    };
    let ascii: Vec<bool> = block.lines.iter().map(ruled).collect();
    for (index, line) in block.lines.iter_mut().enumerate() {
        if ascii[index] && (ascii.get(index + 1) == Some(&true) || (index > 0 && ascii[index - 1])) {
            unframe(line, &['|']);
        }
    }
    if block.lines.iter().all(|line| line.text.is_ascii()) {
        return vec![block];
    }
    let code = block.code;
    let mut blocks = Vec::new();
    let mut whole = Vec::new();
    let dividers: Vec<_> = block.lines.iter().map(|line| divider(&line.text)).collect();
    let mut lines = block.lines.into_iter();
    for run in dividers.chunk_by(|one, next| one == next) {
        let mut left: Vec<_> = lines.by_ref().take(run.len()).collect();
        // A frame's right edge divides nothing, and wide characters move it from line to line.
        let divides =
            |column: &usize| left.iter().any(|line| line.text.trim_end().chars().nth(column + 1).is_some());
        if let Some(column) = run[0].filter(|_| run.len() >= SHORTEST_DIVIDER).filter(divides) {
            let right = left.iter_mut().map(|line| split(line, column)).collect();
            blocks.extend([std::mem::take(&mut whole), left, right].map(|lines| Block { lines, code }));
        } else {
            whole.append(&mut left);
        }
    }
    blocks.push(Block { lines: whole, code });
    for line in blocks.iter_mut().flat_map(|block| &mut block.lines).filter(|line| !line.text.is_ascii()) {
        unframe(line, &BARS);
        if line.text.chars().all(|c| is_drawn(c) || c == ' ') {
            line.text.clear();
        }
    }
    blocks.retain(|block| !block.lines.is_empty());
    blocks
}

fn is_drawn(c: char) -> bool {
    matches!(c, '\u{2500}'..='\u{257f}')
}

/// The column of the first bar that is not at the left edge. In a frame that is the right edge.
fn divider(text: &str) -> Option<usize> {
    if text.is_ascii() {
        return None;
    }
    text.chars().enumerate().skip(NARROWEST_PANE).find(|(_, c)| BARS.contains(c)).map(|(column, _)| column)
}

/// Leaves the left pane in `line`, and gives the right one.
fn split(line: &mut Line, column: usize) -> Line {
    let at = line.text.char_indices().nth(column).map_or(line.text.len(), |(at, _)| at);
    let right = line.text[at..].trim_start_matches(BARS).to_owned();
    line.text.truncate(line.text[..at].trim_end().len());
    Line { text: right, number: line.number, stamp: None }
}

fn unframe(line: &mut Line, bars: &[char]) {
    let text = line.text.trim_end();
    let inner = text.strip_suffix(bars).map_or(line.text.as_str(), str::trim_end);
    // The blank after a frame's edge is left to the removal of shared indentation.
    line.text = inner.trim_start().strip_prefix(bars).unwrap_or(inner).to_owned();
}
