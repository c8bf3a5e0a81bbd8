//! The arguments of `kubectl` and `oc`.

use keelwatch_model::kind;

use super::Command;
use crate::kubectl::{Hint, Verb, is_name, kind_named};
use crate::logs::{Pods, Writer};

const CLIENTS: [&str; 5] = ["kubectl", "oc", "k", "kc", "kubecolor"];
/// The most used of oh-my-zsh's.
const ALIASES: [(&str, &[&str]); 8] = [
    ("kgp", &["get", "pods"]),
    ("kgpa", &["get", "pods", "-A"]),
    ("kgs", &["get", "svc"]),
    ("kgd", &["get", "deploy"]),
    ("kgno", &["get", "nodes"]),
    ("kdp", &["describe", "pods"]),
    ("kl", &["logs"]),
    ("klf", &["logs"]),
];
/// Flags whose value may be the next word.
const VALUED: [&str; 24] = [
    "n",
    "namespace",
    "c",
    "container",
    "l",
    "selector",
    "o",
    "output",
    "L",
    "field-selector",
    "context",
    "kubeconfig",
    "cluster",
    "user",
    "as",
    "s",
    "server",
    "tail",
    "since",
    "since-time",
    "sort-by",
    "for",
    "types",
    "v",
];
const OTHER_VERBS: [&str; 24] = [
    "apply",
    "create",
    "delete",
    "edit",
    "patch",
    "exec",
    "run",
    "rollout",
    "scale",
    "top",
    "version",
    "config",
    "drain",
    "cordon",
    "uncordon",
    "label",
    "annotate",
    "taint",
    "auth",
    "debug",
    "port-forward",
    "wait",
    "expose",
    "adm",
];
/// In "kubectl logs shows this", the third word is no pod.
const SENTENCE: [&str; 14] = [
    "shows", "show", "says", "gives", "returns", "prints", "output", "outputs", "is", "of", "for", "the",
    "and", "command",
];

pub(super) fn is_client(program: &str) -> bool {
    CLIENTS.contains(&program) || ALIASES.iter().any(|(alias, _)| *alias == program)
}

#[derive(Default)]
struct Arguments<'a> {
    operands: Vec<&'a str>,
    flags: Vec<(&'a str, &'a str)>,
}

/// `None` if no verb follows, as in a sentence about kubectl.
pub(super) fn understand(program: &str, words: &[String], piped: bool) -> Option<Command> {
    let alias = ALIASES.iter().find(|(alias, _)| *alias == program).map_or(&[][..], |(_, words)| words);
    let arguments = Arguments::parse(alias.iter().copied().chain(words.iter().map(String::as_str)));
    let (verb, operands) = arguments.operands.split_first()?;
    let operands = &operands[..operands.iter().take_while(|word| !SENTENCE.contains(word)).count()];
    Some(match *verb {
        "get" => Command::Show(arguments.hint(Verb::Get, operands, piped)),
        "describe" => Command::Show(arguments.hint(Verb::Describe, operands, piped)),
        "events" => Command::Show(arguments.hint(Verb::Get, &["events"], piped)),
        "logs" | "log" => Command::Logs(arguments.writer(operands)),
        "cluster-info" => Command::Show(Hint::default()),
        "adm" if operands.first() == Some(&"node-logs") => {
            let node = operands.get(1).map(|node| (*node).to_owned());
            Command::Logs(Writer::Unit { node, unit: None })
        }
        verb if OTHER_VERBS.contains(&verb) => Command::Other,
        _ => return None,
    })
}

impl<'a> Arguments<'a> {
    fn parse(mut words: impl Iterator<Item = &'a str>) -> Self {
        let mut arguments = Self::default();
        while let Some(word) = words.next() {
            let Some(flag) = word.strip_prefix('-') else {
                arguments.operands.push(word);
                continue;
            };
            let attached =
                flag.split_at_checked(1).filter(|(name, rest)| VALUED.contains(name) && !rest.is_empty());
            let flag = flag.trim_start_matches('-');
            arguments.flags.push(match attached.or_else(|| flag.split_once('=')) {
                Some((name, value)) => (name, value.trim_start_matches('=')),
                None if VALUED.contains(&flag) => (flag, words.next().unwrap_or_default()),
                None => (flag, "true"),
            });
        }
        arguments
    }

    fn value(&self, names: &[&str]) -> Option<&'a str> {
        self.flags.iter().rev().find(|(name, _)| names.contains(name)).map(|(_, value)| *value)
    }

    fn name(&self, names: &[&str]) -> Option<String> {
        self.value(names).filter(|name| is_name(name)).map(str::to_owned)
    }

    fn hint(&self, verb: Verb, operands: &[&str], piped: bool) -> Hint {
        let kind = |word: &str| kind_named(word).unwrap_or(word).to_owned();
        let (mut kinds, mut names) = (Vec::new(), Vec::new());
        for (index, operand) in operands.iter().enumerate() {
            match operand.split_once('/') {
                Some((of, name)) => {
                    kinds.push(kind(of));
                    names.push(name);
                }
                None if index == 0 => kinds.extend(operand.split(',').map(kind)),
                None => names.push(operand),
            }
        }
        kinds.dedup();
        let namespace = self.name(&["n", "namespace"]);
        // A variable or a placeholder chose something, though the text does not say what.
        let hidden = !names.iter().all(|name| is_name(name))
            || (namespace.is_none() && self.value(&["n", "namespace"]).is_some());
        Hint {
            verb,
            kinds,
            names: names.into_iter().filter(|name| is_name(name)).map(str::to_owned).collect(),
            namespace,
            all_namespaces: self.value(&["A", "all-namespaces"]) == Some("true"),
            filtered: piped
                || hidden
                || self.value(&["l", "selector", "field-selector", "for", "types", "f"]).is_some(),
        }
    }

    fn writer(&self, operands: &[&str]) -> Writer {
        let target = operands.first().copied().unwrap_or_default();
        let (of, name) = target.split_once('/').map_or((None, target), |(of, name)| (kind_named(of), name));
        let pods = match (of, self.value(&["l", "selector"])) {
            (_, Some(selector)) => Pods::Labelled(selector.to_owned()),
            _ if !is_name(name) => Pods::Unknown,
            (None | Some(kind::POD), _) => Pods::Named(name.to_owned()),
            (Some(kind), _) => Pods::Of { kind, name: name.to_owned() },
        };
        let second = operands.get(1).filter(|name| is_name(name)).map(|name| (*name).to_owned());
        Writer::Container {
            namespace: self.name(&["n", "namespace"]),
            pods,
            container: self.name(&["c", "container"]).or(second),
            previous: self.value(&["p", "previous", "pf", "fp"]) == Some("true"),
        }
    }
}
