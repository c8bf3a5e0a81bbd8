//! `keelwatch rules`

use std::path::PathBuf;
use std::sync::Arc;

use anyhow::anyhow;
use clap::{Args, Subcommand};
use keelwatch_correlate::{Catalogue, Rule, reference};
use keelwatch_settings::{Glob, Located, did_you_mean};

use super::options::ConfigOption;
use crate::config::Config;
use crate::failure::Failure;
use crate::output::{Output, table};
use crate::rule_cases;

const EXAMPLES: &str = "\
Examples:
  keelwatch rules list 'storage.*'
  keelwatch rules show image.not-found
  keelwatch rules test my-rules.yaml --verbose
  keelwatch rules schema > rules.schema.json
  keelwatch rules reference --config keelwatch.yaml > rules.md";

/// List, show and test the rules
#[derive(Args)]
#[command(after_help = EXAMPLES)]
pub struct Rules {
    #[command(subcommand)]
    action: Action,
    #[command(flatten)]
    config: ConfigOption,
}

#[derive(Subcommand)]
enum Action {
    /// List the rules in force, with the configuration's own and its overrides
    List {
        /// Only these names or signatures; write * for any text
        #[arg(value_name = "NAME", default_value = "*")]
        name: Glob,
    },
    /// Show a rule, or every rule of a signature
    Show {
        #[arg(value_name = "NAME")]
        name: Glob,
    },
    /// Run the rules' cases; exits with 1 if any fails
    Test(Test),
    /// Print the JSON Schema of a rule file
    Schema,
    /// Print the rule reference, in Markdown
    Reference,
}

#[derive(Args)]
struct Test {
    /// Rule files or folders to load and test [default: every rule in force]
    #[arg(value_name = "PATH")]
    paths: Vec<PathBuf>,
    /// Only these names or signatures; write * for any text
    #[arg(long, value_name = "NAME", default_value = "*")]
    rule: Glob,
    /// Also print each case that passes, and the alerts of every case
    #[arg(short, long)]
    verbose: bool,
}

impl Rules {
    pub fn run(self) -> Result<(), Failure> {
        let mut config = self.config.load()?;
        let mut output = Output::text();
        match self.action {
            Action::List { name } => output.line(list(&named(&*config.catalogue()?, &name)?))?,
            Action::Show { name } => {
                let shown: Vec<_> =
                    named(&*config.catalogue()?, &name)?.into_iter().map(reference::describe).collect();
                output.line(shown.join("\n\n"))?;
            }
            Action::Test(test) => test.run(&mut config, &mut output)?,
            Action::Schema => output.line(format_args!("{:#}", reference::schema()))?,
            Action::Reference => output.line(reference::markdown(&*config.catalogue()?))?,
        }
        Ok(())
    }
}

fn named<'a>(catalogue: &'a Catalogue, name: &Glob) -> Result<Vec<&'a Rule>, Failure> {
    let mut rules: Vec<&Rule> = catalogue.rules().iter().filter(|rule| rule.is_named_by(name)).collect();
    if rules.is_empty() {
        let hint = did_you_mean(name.as_str(), catalogue.rules().iter().map(Rule::name));
        return Err(Failure::Unusable(anyhow!("no rule is named `{}`; {hint}", name.as_str())));
    }
    rules.sort_by_key(|rule| rule.name());
    Ok(rules)
}

fn list(rules: &[&Rule]) -> String {
    table(["RULE", "ROLE", "SEVERITY", "SETTLE", "TITLE"], rules.iter().map(|rule| reference::row(rule)))
}

impl Test {
    fn run(&self, config: &mut Config, output: &mut Output) -> Result<(), Failure> {
        // In front, so that a file that the configuration also names is known by the name given here.
        config
            .rules
            .paths
            .splice(..0, self.paths.iter().map(|path| Located { value: path.clone(), line: 0 }));
        if config.file.is_empty() {
            "keelwatch rules test".clone_into(&mut config.file);
        }
        let catalogue = config.catalogue()?;
        let is_given = |rule: &Rule| {
            !rule.is_built_in() && self.paths.iter().any(|path| PathBuf::from(rule.file()).starts_with(path))
        };
        // A built-in rule's cases assume that nothing has been overridden. With paths, none of them runs.
        let stock = if self.paths.is_empty() {
            Arc::new(Catalogue::load(&Default::default(), "", &[])?)
        } else {
            Arc::clone(&catalogue)
        };
        let redactor = config.ingest.redactor();
        let (mut passed, mut failed) = (0, 0);
        for rule in
            named(&catalogue, &self.rule)?.into_iter().filter(|rule| self.paths.is_empty() || is_given(rule))
        {
            if rule.cases().is_empty() {
                output.line(format_args!("note  {}: no cases", rule.name()))?;
            }
            for case in rule.cases() {
                let against = if rule.is_built_in() { &stock } else { &catalogue };
                let outcome = rule_cases::run(against, &redactor, case)?;
                let verdict = case.judge(rule, &outcome);
                let label = format!("{}:{}: {}: {}", rule.file(), case.line, rule.name(), case.name());
                match &verdict {
                    Ok(()) if !self.verbose => {}
                    Ok(()) => output.line(format_args!("ok    {label}"))?,
                    Err(why) => output.line(format_args!("FAIL  {label}: {why}"))?,
                }
                for change in outcome.changes.iter().filter(|_| self.verbose) {
                    output.incident(change)?;
                }
                *(if verdict.is_ok() { &mut passed } else { &mut failed }) += 1;
            }
        }
        if passed + failed == 0 {
            return Err(Failure::Unusable(anyhow!("there is no case to run; add `cases` to a rule")));
        }
        output.line(format_args!("{passed} passed, {failed} failed"))?;
        if failed == 0 {
            Ok(())
        } else {
            Err(anyhow!("some cases failed; --verbose shows their alerts").into())
        }
    }
}
