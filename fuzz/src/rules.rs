//! Rule files, and each of their values as a template and as a comparison.

use keelwatch_correlate::parsers::{comparison, rule_file, template};

pub fn check(input: &[u8]) {
    let Ok(text) = str::from_utf8(input) else { return };
    crate::check_yaml(text, |text| {
        for rule in rule_file(text)? {
            assert!(
                rule.name().starts_with(rule.signature()) && rule.signature().contains('.'),
                "{}",
                rule.name()
            );
        }
        Ok(())
    });
    for value in text.lines().map(|line| line.split_once(": ").map_or(line, |(_, value)| value)) {
        check_template(value);
        check_comparison(value);
    }
}

/// A value from a log can add no line, and can turn none into a command.
fn check_template(text: &str) {
    let [Ok(tame), Ok(wild)] = ["web", "'\n$ x\r{y}"].map(|value| template(text, value)) else { return };
    assert!(wild.iter().map(|(_, is_command)| is_command).eq(tame.iter().map(|(_, is_command)| is_command)));
    assert!(wild.iter().all(|(line, _)| !line.contains('\n')), "{wild:?}");
    if !text.contains(['{', '}']) {
        assert!(tame.iter().all(|(line, _)| text.contains(line)), "{tame:?}");
    }
}

fn check_comparison(text: &str) {
    let _ = comparison(text, &|name| {
        assert!(text.contains(name), "{text:?} reads the field {name:?}");
        None
    });
    // Any two values that were captured are equal or unequal, and in at most one order.
    let (a, b) = text.split_once(' ').unwrap_or((text, text));
    let holds = |operator| {
        let field = |name: &str| Some(if name == "a" { a } else { b }.to_owned());
        comparison(&format!("a {operator} b"), &field).expect("it is a comparison")
    };
    let [less, equal, greater, unequal] = ["<", "==", ">", "!="].map(holds);
    assert!(equal != unequal && (equal || a != b), "{a:?} and {b:?}");
    assert!([less, equal, greater].iter().filter(|holds| **holds).count() <= 1, "{a:?} and {b:?}");
}
