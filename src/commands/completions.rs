//! `keelwatch completions`

use clap::Args;
use clap_complete::Shell;

use super::Cli;
use crate::failure::Failure;
use crate::output::Output;

const EXAMPLES: &str = "\
Examples:
  source <(keelwatch completions bash)    in ~/.bashrc
  source <(keelwatch completions zsh)     in ~/.zshrc, after compinit
  keelwatch completions fish > ~/.config/fish/completions/keelwatch.fish";

/// Print a script that completes commands and options in your shell
#[derive(Args)]
#[command(after_help = EXAMPLES)]
pub struct Completions {
    shell: Shell,
}

impl Completions {
    pub fn run(self) -> Result<(), Failure> {
        // The generator panics if its writer fails, as a closed pipe does.
        let mut script = Vec::new();
        clap_complete::generate(self.shell, &mut Cli::definition(), "keelwatch", &mut script);
        Ok(Output::text().line(String::from_utf8_lossy(&script).trim_end())?)
    }
}
