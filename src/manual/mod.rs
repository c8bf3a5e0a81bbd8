//! Tests that hold the manual, `--help` and deploy/monitoring/ against the code.
//!
//! They are here and not in tests/ because they call the real parsers, and run no command.

mod commands;
mod links;
mod metrics;
mod page;
mod shell;
mod yaml;

use page::Page;

/// `mistakes` gives each with its line. All are reported at once.
#[track_caller]
fn check_every_page(mistakes: impl Fn(&Page) -> Vec<(usize, String)>) {
    let placed = |page: Page| {
        mistakes(&page).into_iter().map(move |(line, mistake)| format!("{}:{line}: {mistake}", page.name))
    };
    let found: Vec<_> = Page::all().into_iter().flat_map(placed).collect();
    assert!(found.is_empty(), "\n{}\n", found.join("\n"));
}

fn lines_of(mistakes: &[(usize, String)]) -> Vec<usize> {
    mistakes.iter().map(|(line, _)| *line).collect()
}
