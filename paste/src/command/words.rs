//! Splits a command line as a shell would, down to the program that matters.

/// Programs that run another, with their flags that take a value.
const WRAPPERS: [(&str, &[&str]); 7] = [
    ("sudo", &["-u", "-g"]),
    ("watch", &["-n"]),
    ("time", &[]),
    ("env", &[]),
    ("microk8s", &[]),
    ("k3s", &[]),
    ("k0s", &[]),
];
/// Programs after a pipe that let every line through.
const PAGERS: [&str; 5] = ["less", "more", "cat", "tee", "sort"];

#[derive(Debug, Default)]
pub(super) struct CommandLine {
    /// The program's bare name, then its arguments.
    pub words: Vec<String>,
    /// Its output went through a pipe that may have left something out.
    pub filtered: bool,
    /// The machine that `ssh` ran it on.
    pub host: Option<String>,
}

pub(super) fn split(typed: &str) -> CommandLine {
    let words = words(typed);
    // Of several commands, the last is the one whose output is wanted.
    let last =
        words.rsplit(|word| word == ";" || word == "&&").find(|words| !words.is_empty()).unwrap_or_default();
    let mut stages = last.split(|word| word == "|");
    let first = stages.next().unwrap_or_default();
    let filtered =
        stages.any(|stage| stage.first().is_none_or(|program| !PAGERS.contains(&program.as_str())));
    let own =
        first.iter().take_while(|word| !word.starts_with('>') && !word.starts_with("2>") && *word != "#");
    let mut line = CommandLine { words: own.cloned().collect(), filtered, host: None };
    while line.unwrap() {}
    line
}

/// `kubectl` for `./bin/kubectl.exe` and `microk8s.kubectl`.
pub(super) fn program_name(word: &str) -> &str {
    let name = word.rsplit(['/', '\\']).next().unwrap_or(word);
    let name = name.strip_suffix(".exe").unwrap_or(name);
    name.strip_prefix("microk8s.").unwrap_or(name)
}

impl CommandLine {
    /// Takes off one program that only runs the next, and says whether there was one.
    fn unwrap(&mut self) -> bool {
        let Some(first) = self.words.first() else { return false };
        let program = program_name(first).to_owned();
        let wrapper = WRAPPERS.iter().find(|(name, _)| *name == program).map(|(_, valued)| *valued);
        let taken = match (program.as_str(), wrapper) {
            _ if first.contains('=') => 1,
            ("minikube", _) if self.words.get(1).is_some_and(|word| word == "kubectl") => 1,
            ("ssh", _) => {
                let host = self.after_flags(&["-i", "-p", "-l", "-o", "-J"]);
                if self.words.len() <= host + 1 {
                    return false;
                }
                self.host = self.words[host].rsplit('@').next().map(str::to_owned);
                host + 1
            }
            (_, Some(valued)) => self.after_flags(valued),
            (_, None) => {
                self.words[0] = program;
                return false;
            }
        };
        self.words.drain(..taken.min(self.words.len()));
        if let [quoted] = self.words.as_slice() {
            self.words = words(quoted);
        }
        true
    }

    fn after_flags(&self, valued: &[&str]) -> usize {
        let mut index = 1;
        while let Some(flag) = self.words.get(index).filter(|word| word.starts_with('-')) {
            index += 1 + usize::from(valued.contains(&flag.as_str()));
        }
        index
    }
}

/// A quoted text or a `$(...)` is one word, and so is each `|` and `;`.
fn words(typed: &str) -> Vec<String> {
    let mut words = Vec::new();
    let mut word = String::new();
    let mut closing = None;
    for c in typed.chars() {
        match (c, closing) {
            (_, Some(end)) if c == end => closing = None,
            (_, Some(_)) => word.push(c),
            ('"' | '\'' | '`', _) => closing = Some(c),
            ('(', _) if word.ends_with('$') => closing = Some(')'),
            (' ' | '\t', _) => words.push(std::mem::take(&mut word)),
            ('|' | ';', _) => words.extend([std::mem::take(&mut word), c.to_string()]),
            // Editors turn two dashes into one long one.
            ('—' | '–', _) if word.is_empty() => word.push_str("--"),
            _ => word.push(c),
        }
    }
    words.push(word);
    words.retain(|word| !word.is_empty());
    words
}
