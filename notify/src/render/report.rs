//! A diagnosis of one moment, for a terminal or a ticket.

use keelwatch_model::Incident;

use super::alert::{Alert, Line};
use super::rows::prose;
use super::terminal;

/// Styled like [`terminal::render`]. Without `dated`, the incident's times mean nothing and are left out.
pub fn text(incident: &Incident, dated: bool) -> String {
    terminal::lay_out(&alert(incident, dated), terminal::WIDTH)
}

/// Whatever the cluster's words hold, they make no markup, link or mention.
pub fn markdown(incident: &Incident, dated: bool) -> String {
    let alert = alert(incident, dated);
    let mut page = format!("### {}: {}\n", alert.badge, inline(&alert.title));
    for row in &alert.rows {
        page += &format!("\n**{}**\n\n", row.label);
        let verbatim = |line: &Line| matches!(line, Line::Quote(_) | Line::Command(_));
        for lines in row.lines.chunk_by(|one, next| verbatim(one) == verbatim(next)) {
            page += &if lines.iter().all(verbatim) {
                let text = Line::join(lines);
                let fence = ticks(&text, 3);
                format!("{fence}text\n{text}\n{fence}\n")
            } else {
                Line::join(lines).lines().map(|line| format!("- {}\n", inline(line))).collect()
            };
        }
    }
    page
}

fn alert(incident: &Incident, dated: bool) -> Alert {
    let mut incident = incident.clone();
    incident.chain.iter_mut().filter(|link| link.inferred).for_each(|link| link.summary += " (inferred)");
    let mut alert = Alert::of_change(&incident);
    // No later message will refer to it.
    alert.ids.clear();
    alert.rows.retain(|row| dated || row.label != "Since");
    if let Some(location) = incident.decisive().and_then(|evidence| evidence.location.as_ref()) {
        alert.rows.insert(1, prose("Found at", &format!("{}:{}", location.file, location.line)));
    }
    alert
}

/// Each word that Markdown or a tracker could read as more than a word becomes code.
pub fn inline(text: &str) -> String {
    let word = |word: &str| {
        let plain = word.chars().all(|c| c.is_alphanumeric() || ".,:;()/-'\"%→".contains(c))
            && !word.starts_with([':', '-'])
            && !["://", "www."].iter().any(|link| word.contains(link));
        let code = word.strip_suffix([',', '.', ';']).filter(|code| !code.is_empty()).unwrap_or(word);
        if plain {
            word.to_owned()
        } else {
            format!("{0} {code} {0}{1}", ticks(code, 1), &word[code.len()..])
        }
    };
    text.split_whitespace().map(word).collect::<Vec<_>>().join(" ")
}

/// More backticks than `text` has in a row.
fn ticks(text: &str, least: usize) -> String {
    let longest = text.split(|c| c != '`').map(str::len).max().unwrap_or(0);
    "`".repeat(least.max(longest + 1))
}
