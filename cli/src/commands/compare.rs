//! `ostend compare`.

use std::io::Write;
use std::path::PathBuf;

use ostend_grammar::decide::{Comparison, Effort, Excess, Proof, Relation, compare};

use crate::outcome::{Outcome, Status};
use crate::{grammar_file, terminal};

/// Say how the languages of two grammars relate
#[derive(Debug, clap::Args)]
#[command(after_help = "\
Examples:
  ostend compare old.ostend new.ostend

The first line starts with equal, narrower, wider or incomparable if that is proved of the first
grammar. The exit status is 1 if the grammars are known to differ, and 0 if not.")]
pub struct Args {
    /// The first grammar
    #[arg(value_name = "A")]
    left: PathBuf,
    /// The second grammar
    #[arg(value_name = "B")]
    right: PathBuf,
    /// Work this many times as long where there is no procedure that is sure to end
    #[arg(long, value_name = "N", default_value_t = 1, value_parser = clap::value_parser!(u16).range(1..=100))]
    effort: u16,
    /// Seeds the sentences that are tested then
    #[arg(long, value_name = "N", default_value_t = 0)]
    seed: u64,
}

pub fn run(args: &Args) -> Outcome {
    let (left, right) = (grammar_file::load(&args.left)?, grammar_file::load(&args.right)?);
    let (Effort { steps, bytes, .. }, times) = (Effort::default(), usize::from(args.effort));
    let effort =
        Effort { steps: steps * times, bytes: bytes.saturating_mul(times), seed: args.seed };
    let comparison = compare(&left, &right, &effort);

    let [a, b] = [&args.left, &args.right].map(|path| path.display().to_string());
    let mut lines = vec![verdict(&comparison, &a, &b)];
    match &comparison.excess {
        [Excess::Nothing(one), Excess::Nothing(other)] if one == other => {
            lines.push(format!("proof: {}", method(*one)))
        }
        both => lines.extend(both.iter().zip([&a, &b]).map(|(excess, name)| only(excess, name))),
    }
    if comparison.excess.contains(&Excess::Unknown) {
        lines.push(search(&comparison));
    }
    let mut out = terminal::stdout();
    writeln!(out, "{}", terminal::harmless(&lines.join("\n")))?;
    out.flush()?;
    Ok(Status::from(!comparison.differ))
}

fn verdict(comparison: &Comparison, a: &str, b: &str) -> String {
    match (comparison.relation(), &comparison.excess) {
        (Some(Relation::Equal), _) => format!("equal: {a} and {b} accept the same texts"),
        (Some(Relation::Narrower), _) => {
            format!("narrower: {b} accepts all that {a} does, and more")
        }
        (Some(Relation::Wider), _) => format!("wider: {a} accepts all that {b} does, and more"),
        (Some(Relation::Incomparable), _) => {
            "incomparable: each accepts something that the other rejects".to_owned()
        }
        (None, [_, Excess::Witness { .. }]) => {
            format!("different: {a} seems narrower, but that is not proved")
        }
        (None, [Excess::Witness { .. }, _]) => {
            format!("different: {a} seems wider, but that is not proved")
        }
        (None, _) if comparison.differ => {
            "different: that is proved, but no witness is within reach".to_owned()
        }
        (None, _) => "no difference found, which is no proof that there is none".to_owned(),
    }
}

fn only(excess: &Excess, name: &str) -> String {
    let what = match excess {
        Excess::Nothing(proof) => format!("nothing (proof: {})", method(*proof)),
        Excess::Witness { text, shortest: true } => {
            format!("{} (a shortest)", serde_json::json!(text))
        }
        Excess::Witness { text, .. } => {
            format!("{} (there may be a shorter one)", serde_json::json!(text))
        }
        Excess::Unknown => "nothing found".to_owned(),
    };
    format!("only {name} accepts {what}")
}

fn method(proof: Proof) -> &'static str {
    match proof {
        Proof::SameRules => "the rules and tokens are the same",
        Proof::SimpleEquivalence => "equivalence of simple grammars",
        Proof::RightUniqueInclusion => "inclusion in a right-unique grammar",
        Proof::SideBySide => "both parsers were run side by side on all inputs",
    }
}

fn search(comparison: &Comparison) -> String {
    let Comparison { tested, horizon, .. } = comparison;
    let all = if *horizon > 1 {
        format!("every text of under {horizon} characters, and ")
    } else {
        String::new()
    };
    format!("searched {all}{tested} sentences and near misses; finding nothing is no proof")
}
