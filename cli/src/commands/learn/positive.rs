//! `ostend learn --no-oracle`.

use ostend_learner::Example;
use ostend_learner::positive::{self, Options, Tokens};

use super::Learning;
use crate::outcome::{Error, Status};
use crate::terminal;

#[derive(Debug, clap::Args)]
#[group(skip)]
#[command(next_help_heading = "Learning from examples alone")]
pub struct Args {
    /// Learn from the examples alone; exact only where each letter fixes what follows it
    #[arg(long, group = "learner")]
    pub no_oracle: bool,
    /// What one letter is, here or for a teacher: chars, or words between white space [default: chars]
    #[arg(long, value_name = "KIND", conflicts_with = "oracle")]
    pub tokens: Option<Tokens>,
    /// Give each letter a single rule, which takes fewer examples and fits fewer languages
    #[arg(long, conflicts_with_all = ["oracle", "teacher", "teacher_command", "ask"])]
    very_simple: bool,
}

pub fn run(args: &super::Args, examples: &[Example]) -> Learning {
    let Args { tokens, very_simple, .. } = args.positive;
    let options = Options { tokens: tokens.unwrap_or_default(), very_simple, ..Options::default() };
    let learned = positive::learn(examples, &options).map_err(|error| match error {
        positive::Error::Excluded(_) | positive::Error::Undecided => Error::message(format!(
            "{error}\nhint: with --oracle, ostend learns far more languages"
        )),
        _ => Error::message(error),
    })?;
    let class = if very_simple { "very simple" } else { "right-unique" };
    if learned.minimal {
        args.say(format!(
            "The grammar is minimal: no {class} grammar accepts the examples and less."
        ));
    } else {
        terminal::warn(
            "the grammar is consistent with the examples but not proved minimal; more short examples would help",
        );
    }
    args.say(format!(
        "It rests on the examples alone ({} distinct), so it may lack what they do not show and accept what is invalid.",
        learned.examples
    ));
    Ok((learned.grammar, if learned.minimal { Status::Yes } else { Status::Inexact }))
}
