//! Every command line in the manual and in `--help` is one that keelwatch takes.

use clap::Command;
use clap::error::{ContextKind, ErrorKind};

use super::page::Page;
use super::{check_every_page, lines_of, shell};
use crate::commands::{Cli, examples};

#[derive(Clone, Copy, PartialEq)]
enum Form {
    /// It must work as it stands.
    Example,
    /// A sentence may leave out what is required, and write a `PLACEHOLDER` for any value.
    Mention,
}

fn refusals(line: &str, form: Form) -> Vec<String> {
    let refusal = |call: Option<Vec<String>>| {
        let Some(arguments) = call else { return Some("a quote is not closed".to_owned()) };
        let error = Cli::definition().no_binary_name(true).try_get_matches_from(arguments).err()?;
        let value = error.get(ContextKind::InvalidValue).map(ToString::to_string);
        let is_fine = match error.kind() {
            ErrorKind::DisplayHelp | ErrorKind::DisplayVersion => true,
            _ if form == Form::Example => false,
            ErrorKind::MissingRequiredArgument
            | ErrorKind::MissingSubcommand
            | ErrorKind::DisplayHelpOnMissingArgumentOrSubcommand => true,
            _ => value.is_some_and(|value| value.chars().all(|c| c.is_ascii_uppercase())),
        };
        (!is_fine).then(|| error.to_string().lines().next().unwrap_or_default().to_owned())
    };
    shell::calls(line)
        .into_iter()
        .filter_map(refusal)
        .map(|why| format!("`{}`: {why}", line.trim()))
        .collect()
}

/// What a synopsis such as `keelwatch silence add|list [NAME...]` stands for.
fn spelled_out(synopsis: &str) -> Vec<String> {
    let plain = synopsis.replace(['[', ']', '…'], "").replace("...", "");
    plain.split(' ').fold(vec![String::new()], |starts, word| {
        let choices: Vec<_> = if word.len() > 2 { word.split('|').collect() } else { vec![word] };
        starts
            .iter()
            .flat_map(|start| choices.iter().map(move |choice| format!("{start} {choice}")))
            .collect()
    })
}

fn refused_commands(page: &Page) -> Vec<(usize, String)> {
    let mut found = Vec::new();
    for block in &page.blocks {
        let is_script = matches!(&*block.language, "sh" | "bash" | "shell");
        let mut lines = (block.line + 1..).zip(block.text.lines());
        while let Some((number, line)) = lines.next() {
            let Some(mut typed) = line.strip_prefix("$ ").or(is_script.then_some(line)).map(str::to_owned)
            else {
                continue;
            };
            while let Some(start) = typed.strip_suffix('\\') {
                typed = format!("{start}{}", lines.next().map_or("", |(_, rest)| rest));
            }
            found.extend(refusals(&typed, Form::Example).into_iter().map(|why| (number, why)));
        }
    }
    for (number, span) in page.spans.iter().filter(|(_, span)| span.contains("keelwatch ")) {
        let refused = spelled_out(span).into_iter().flat_map(|line| refusals(&line, Form::Mention));
        found.extend(refused.map(|why| (*number, why)));
    }
    found
}

/// Each command and subcommand, and the words that call it.
fn tree(command: &Command, path: &[String]) -> Vec<(Vec<String>, Command)> {
    let below =
        command.get_subcommands().flat_map(|child| tree(child, &[path, &[child.get_name().into()]].concat()));
    [(path.to_vec(), command.clone())].into_iter().chain(below).collect()
}

#[test]
fn every_command_in_the_manual_is_taken() {
    check_every_page(refused_commands);
}

#[test]
fn a_wrong_example_or_mention_is_found() {
    let page = "\
```sh
keelwatch replay a.jsonl \\
  --output json | keelwatch route test -
keelwatch replay a.jsonl \\
  --output yaml
keelwatch record
```
```console
$ keelwatch rule list
keelwatch prints this
```
`keelwatch record`, `keelwatch record --duration TIME` and `keelwatch silence add|list` are right.
`keelwatch silence add|lisst` is not,
nor `keelwatch run --cluter NAME`,
nor `keelwatch record --duration 10`.";
    assert_eq!(lines_of(&refused_commands(&Page::parse("new.md", page))), [4, 6, 9, 13, 14, 15]);
}

#[test]
fn every_command_shows_examples_of_itself_and_they_are_taken() {
    Cli::definition().debug_assert();
    let mut mistakes = Vec::new();
    for (path, command) in tree(&Cli::definition(), &[]) {
        let examples = examples::of(&command);
        // A remark is set off by several spaces.
        let typed: Vec<_> = examples.iter().filter_map(|line| line.trim().split("  ").next()).collect();
        if !typed.iter().flat_map(|line| shell::calls(line)).flatten().any(|call| call.starts_with(&path)) {
            mistakes.push(format!("`keelwatch {} --help` has no example", path.join(" ")));
        }
        mistakes.extend(typed.iter().flat_map(|line| refusals(line, Form::Example)));
    }
    assert!(mistakes.is_empty(), "\n{}\n", mistakes.join("\n"));
}

#[test]
fn the_table_of_commands_has_them_all() {
    let page = Page::read("docs/commands.md");
    let listed = page.rows.iter().flat_map(|row| spelled_out(&row[0])).flat_map(|line| shell::calls(&line));
    let listed: Vec<_> = listed.flatten().collect();
    for (path, _) in tree(&Cli::definition(), &[]) {
        assert!(listed.iter().any(|call| call.starts_with(&path)), "{path:?} is not in {}", page.name);
    }
}
