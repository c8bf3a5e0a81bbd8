//! `keelwatch completions`

use std::process::Command;

use crate::process::Run;
use crate::workspace::Workspace;

#[test]
fn bash_completes_commands_options_and_values() {
    let workspace = Workspace::new();
    let script = workspace.keelwatch("completions bash").exits_with(0).stdout;
    let workspace = workspace.with("script", script);
    for (typed, offered) in [("sil", "silence"), ("replay --deli", "--deliver"), ("demo --output j", "json")]
    {
        let press_tab = format!(
            r#"source ./script; COMP_WORDS=(keelwatch {typed}); COMP_CWORD=$((${{#COMP_WORDS[@]}} - 1))
            _keelwatch keelwatch "${{COMP_WORDS[COMP_CWORD]}}" "${{COMP_WORDS[COMP_CWORD - 1]}}"; echo "${{COMPREPLY[@]}}""#
        );
        let mut bash = Command::new("bash");
        assert_eq!(
            bash.args(["-c", &press_tab]).current_dir(workspace.path()).exits_with(0).stdout.trim(),
            offered
        );
    }
}

#[test]
fn each_shell_has_a_script_and_another_name_is_told_which() {
    for shell in ["zsh", "fish", "elvish", "powershell"] {
        assert!(
            Workspace::new().keelwatch(&format!("completions {shell}")).exits_with(0).holds("agents-only")
        );
    }
    assert!(Workspace::new().keelwatch("completions csh").exits_with(2).holds("bash, elvish, fish"));
}
