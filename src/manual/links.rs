//! Every relative link leads to a file, and every anchor to a heading.

use std::collections::BTreeSet;
use std::path::Path;

use super::page::{Page, in_repository};
use super::{check_every_page, lines_of};

/// As GitHub makes them: a repeated heading gets a number.
fn anchors(page: &Page) -> BTreeSet<String> {
    let mut anchors = BTreeSet::new();
    for heading in &page.headings {
        let kept = heading.chars().filter(|&c| c.is_alphanumeric() || matches!(c, ' ' | '-' | '_'));
        let plain = kept.collect::<String>().to_lowercase().replace(' ', "-");
        let mut names = [plain.clone()].into_iter().chain((1..).map(|number| format!("{plain}-{number}")));
        anchors.extend(names.find(|name| !anchors.contains(name)));
    }
    anchors
}

fn follow(page: &Page, link: &str) -> Result<(), &'static str> {
    let (file, anchor) = link.split_once('#').unwrap_or((link, ""));
    let target = Path::new(&page.name).with_file_name(file);
    if file.starts_with('/') || (!file.is_empty() && !in_repository(&target).exists()) {
        return Err("no such file");
    }
    let found = match file {
        _ if anchor.is_empty() => true,
        "" => anchors(page).contains(anchor),
        _ => file.ends_with(".md") && anchors(&Page::read(&target.to_string_lossy())).contains(anchor),
    };
    found.then_some(()).ok_or("no such heading")
}

fn broken_links(page: &Page) -> Vec<(usize, String)> {
    let relative = page.links.iter().filter(|(_, link)| !link.contains(':'));
    relative
        .filter_map(|(line, link)| Some((*line, format!("{link}: {}", follow(page, link).err()?))))
        .collect()
}

#[test]
fn every_link_in_the_manual_resolves() {
    check_every_page(broken_links);
}

#[test]
fn a_missing_file_image_or_heading_is_found() {
    let page = "\
# `run`, and so on
# `run`, and so on
[a](#run-and-so-on-1) [b](../README.md) [c](commands.md#replay) [d](https://example.com/#x) `[e](code.md)`
[a](#run-and-so-on-2)
[b](README.md)
[c](commands.md#rewind)
![d](images/none.png)";
    assert_eq!(lines_of(&broken_links(&Page::parse("docs/new.md", page))), [4, 5, 6, 7]);
}
