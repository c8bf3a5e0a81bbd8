//! Finding the calls of keelwatch in a line of shell.

/// After one of these comes a command of its own, as in `kubectl exec POD -- keelwatch …`.
const RUNS_THE_REST: [&str; 5] = ["--", "exec", "sudo", "env", "time"];

/// The arguments of each call, without redirections. `None` for one whose quotes do not close.
pub fn calls(line: &str) -> Vec<Option<Vec<String>>> {
    let call = |command: &str| match shlex::split(command) {
        Some(words) => arguments(words).map(Some),
        None => command.trim_start().starts_with("keelwatch ").then_some(None),
    };
    commands(line).into_iter().filter_map(call).collect()
}

/// Cuts at pipes, lists and substitutions, and leaves out a comment.
fn commands(line: &str) -> Vec<&str> {
    let (mut commands, mut start, mut quote, mut previous) = (Vec::new(), 0, None, ' ');
    for (at, c) in line.char_indices() {
        match (quote, c) {
            _ if previous == '\\' => {}
            (Some(open), _) => quote = (c != open).then_some(open),
            (None, '\'' | '"') => quote = Some(c),
            (None, '#') if previous == ' ' => return [commands, vec![&line[start..at]]].concat(),
            (None, '|' | ';' | '&' | '(' | ')') => {
                commands.push(&line[start..at]);
                start = at + 1;
            }
            (None, _) => {}
        }
        previous = c;
    }
    [commands, vec![&line[start..]]].concat()
}

fn arguments(words: Vec<String>) -> Option<Vec<String>> {
    let sets_a_variable = |word: &str| word.split_once('=').is_some_and(|(name, _)| !name.starts_with('-'));
    // To kubectl, `deploy/keelwatch` is a Deployment.
    let is_binary = |word: &str| {
        word == "keelwatch"
            || ["./", "bin/", "debug/", "release/"]
                .iter()
                .any(|folder| word.ends_with(&format!("{folder}keelwatch")))
    };
    let is_program = |at: usize| {
        is_binary(&words[at])
            && (words[..at].iter().all(|word| sets_a_variable(word))
                || RUNS_THE_REST.contains(&&*words[at - 1]))
    };
    let program = (0..words.len()).find(|&at| is_program(at))?;
    let redirects = |word: &String| word.trim_start_matches(['1', '2']).starts_with(['<', '>']);
    Some(words.into_iter().skip(program + 1).take_while(|word| !redirects(word)).collect())
}

#[test]
fn calls_are_found_wherever_a_shell_would_make_them() {
    for (line, found) in [
        ("keelwatch a 'b | c' # keelwatch d", "a,b | c"),
        ("cat x | keelwatch a - > out 2>&1 && target/release/keelwatch b", "a,-;b"),
        ("source <(keelwatch a b)", "a,b"),
        ("A=1 B='2 3' keelwatch a '#b'", "a,#b"),
        ("kubectl -n keelwatch exec deploy/keelwatch-notify -- keelwatch a", "a"),
        ("kubectl -n keelwatch exec deploy/keelwatch -- keelwatch a", "a"),
        ("helm install keelwatch deploy/chart; install target/release/keelwatch /bin", ""),
        ("keelwatch a 'b", "unclosed"),
    ] {
        let words =
            calls(line).into_iter().map(|call| call.map_or("unclosed".into(), |words| words.join(",")));
        assert_eq!(words.collect::<Vec<_>>().join(";"), found, "{line}");
    }
}
