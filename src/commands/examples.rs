//! The examples in `--help`. A command lists them once, and each of its subcommands shows those that are its own.

use clap::Command;

pub const HEADING: &str = "Examples:";

/// The indented lines under the heading.
pub fn of(command: &Command) -> Vec<String> {
    let help = command.get_after_help().map(ToString::to_string).unwrap_or_default();
    let below = help.lines().skip_while(|line| *line != HEADING).skip(1);
    below.take_while(|line| line.starts_with("  ")).map(str::to_owned).collect()
}

/// `path` is how `command` is called, such as `keelwatch silence`.
pub fn hand_down(command: Command, path: &str) -> Command {
    let examples = of(&command);
    command.mut_subcommands(|mut child| {
        let path = format!("{path} {}", child.get_name());
        if child.get_after_help().is_none() {
            let own = examples.iter().filter(|line| format!("{line} ").contains(&format!("{path} ")));
            child = child.after_help(own.fold(HEADING.to_owned(), |help, line| help + "\n" + line));
        }
        hand_down(child, &path)
    })
}
