//! What the command before some output says about it.

mod kubectl;
mod path;
mod prompt;
mod words;

pub(crate) use path::of_path;

use crate::kubectl::Hint;
use crate::logs::{Pods, Writer, unit_named};
use crate::shape::Shape;
use crate::text::{between, indent};

/// Programs that print the file they are given.
const VIEWERS: [&str; 10] =
    ["cat", "tail", "head", "less", "more", "grep", "egrep", "zcat", "type", "Get-Content"];
/// Programs that are worth knowing only because they end the output before them.
const OTHERS: [&str; 26] = [
    "helm",
    "ls",
    "cd",
    "curl",
    "wget",
    "ping",
    "nslookup",
    "dig",
    "df",
    "free",
    "ps",
    "ip",
    "uname",
    "echo",
    "ssh",
    "minikube",
    "kind",
    "eksctl",
    "gcloud",
    "az",
    "aws",
    "terraform",
    "istioctl",
    "flux",
    "ctr",
    "exit",
];

#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) enum Command {
    /// It prints objects or events.
    Show(Hint),
    Logs(Writer),
    /// What it prints is nobody's log.
    Other,
}

impl Default for Command {
    fn default() -> Self {
        Self::Logs(Writer::Unknown { clue: String::new() })
    }
}

/// A command as it was typed.
#[derive(Debug, PartialEq, Eq)]
pub(crate) struct Typed {
    pub command: Command,
    /// The machine that it ran on.
    pub host: Option<String>,
    /// How many lines it took.
    pub taken: usize,
}

/// The command on the first of `lines`, if there is one.
pub(crate) fn read(lines: &[&str]) -> Option<Typed> {
    const MOST_LINES: usize = 12;
    let first = lines.first()?;
    if let Some(command) = title(first) {
        return Some(Typed { command, host: None, taken: 1 });
    }
    let prompt = prompt::split(first)?;
    let (mut typed, mut taken) = (prompt.typed.to_owned(), 1);
    while let Some(next) = lines.get(taken).filter(|_| taken < MOST_LINES)
        && (typed.ends_with(" \\") || typed.ends_with(" `"))
    {
        typed.pop();
        typed.push_str(next.trim_start_matches(['>', ' ']));
        taken += 1;
    }
    let line = words::split(&typed);
    let command = understand(&line).or(prompt.certain.then_some(Command::Other))?;
    Some(Typed { command, host: line.host.or(prompt.host.map(str::to_owned)), taken })
}

/// The command that a sentence quotes, as in "`kubectl logs api` gives:".
pub(crate) fn mentioned(sentence: &str) -> Option<Command> {
    let introduces = sentence.ends_with([':', '：']);
    if !(introduces || sentence.contains('`')) || Shape::of(sentence) == Shape::Output || indent(sentence) > 1
    {
        return None;
    }
    let quoted = sentence.rsplit('`').skip(1).step_by(2).take(4);
    let bare =
        ["kubectl ", "journalctl "].iter().filter_map(|program| Some(&sentence[sentence.rfind(program)?..]));
    let typed = quoted.chain(bare.filter(|it| introduces && !it.contains('`'))).find_map(|it| read(&[it]));
    typed.map(|typed| typed.command).filter(|command| *command != Command::Other)
}

fn is_known(program: &str) -> bool {
    is_telling(program) || VIEWERS.contains(&program) || OTHERS.contains(&program)
}

/// Whether a line that begins with this word is a command even without a prompt.
fn is_telling(program: &str) -> bool {
    kubectl::is_client(program)
        || ["journalctl", "systemctl", "dmesg", "kubeadm", "docker", "crictl", "sudo", "microk8s"]
            .contains(&program)
}

fn understand(line: &words::CommandLine) -> Option<Command> {
    let (program, arguments) = line.words.split_first()?;
    let operands = || arguments.iter().map(String::as_str).filter(|word| !word.starts_with('-'));
    let journal = |unit: Option<&str>| Command::Logs(Writer::Unit { node: None, unit: unit.map(unit_named) });
    Some(match program.as_str() {
        program if kubectl::is_client(program) => {
            return kubectl::understand(program, arguments, line.filtered);
        }
        "journalctl" => journal(journal_unit(arguments)),
        "systemctl" | "service" if operands().any(|word| word == "status") => {
            journal(operands().find(|word| *word != "status"))
        }
        "dmesg" => journal(Some("kernel")),
        "kubeadm" if operands().any(|word| ["init", "join", "upgrade"].contains(&word)) => {
            journal(Some("kubeadm"))
        }
        "docker" | "crictl" | "podman" | "nerdctl" if operands().any(|word| word == "logs") => {
            Command::Logs(path::of_container(operands().next_back().unwrap_or_default()))
        }
        "docker" | "crictl" | "kubeadm" | "systemctl" if operands().count() > 3 => return None,
        program if VIEWERS.contains(&program) => of_path(operands().next_back().unwrap_or_default()).0,
        program if is_known(program) => Command::Other,
        _ => return None,
    })
}

/// The value of `-u`, which may end a run of flags as in `-xeu kubelet`.
fn journal_unit(arguments: &[String]) -> Option<&str> {
    arguments.iter().enumerate().find_map(|(index, word)| {
        let short = word.starts_with('-') && !word.starts_with("--");
        match word.as_str() {
            "-k" | "--dmesg" => Some("kernel"),
            _ if word == "--unit" || (short && word.ends_with('u')) => {
                arguments.get(index + 1).map(String::as_str)
            }
            _ => word.strip_prefix("--unit=").or_else(|| word.strip_prefix("-u")),
        }
    })
}

/// The title of a k9s pane, such as `┌── Logs(shop/api-0:api)[tail] ──┐`.
fn title(line: &str) -> Option<Command> {
    let line = line.trim_start().strip_prefix(['┌', '╭', '╔', '─'])?.trim_start_matches(['─', '═', ' ']);
    let subject = between(line, "(", ")").unwrap_or_default();
    let (namespace, name) =
        subject.split_once('/').map_or((None, subject), |(one, other)| (Some(one), other));
    let namespace = namespace.map(str::to_owned);
    if !line.contains("Logs(") {
        let names = Vec::from_iter(line.starts_with("Describe(").then(|| name.to_owned()));
        return Some(Command::Show(Hint { names, namespace, filtered: true, ..Hint::default() }));
    }
    let (pod, container) = name.split_once(':').map_or((name, None), |(pod, it)| (pod, Some(it.to_owned())));
    let previous = line.starts_with("Previous");
    Some(Command::Logs(Writer::Container {
        namespace,
        pods: Pods::Named(pod.to_owned()),
        container,
        previous,
    }))
}
