//! Log lines, and who wrote them as far as the text says.

pub(crate) mod container;
pub(crate) mod journal;
mod node;

pub(crate) use node::{is_node_program, unit_named, unit_that_wrote};

use crate::time::Written;

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Writer {
    Container {
        namespace: Option<String>,
        pods: Pods,
        container: Option<String>,
        previous: bool,
    },
    Unit {
        node: Option<String>,
        unit: Option<String>,
    },
    /// `clue` is a file's name or the sentence before the log, which may mention a pod.
    Unknown {
        clue: String,
    },
}

/// How a command chose the pod.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Pods {
    Named(String),
    Of { kind: &'static str, name: String },
    Labelled(String),
    Unknown,
}

#[derive(Clone, Debug)]
pub(crate) struct Said {
    pub text: String,
    pub number: usize,
    pub written: Option<Written>,
    /// It tells how things stand now, as the head of `systemctl status` does, and so follows all others.
    pub current: bool,
}

/// What one writer said in answer to one command.
#[derive(Debug)]
pub(crate) struct Excerpt {
    pub writer: Writer,
    /// A tool gathered it with everything else, and nobody chose it for what it says.
    pub gathered: bool,
    pub lines: Vec<Said>,
}
