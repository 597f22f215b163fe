//! Whether more examples would help, for people and as JSON.

use ostend_learner::coverage::{Coverage, Outlook, RareRule};
use serde_json::{Value, json};

use crate::terminal;

/// The rest of the rules that rest on one example are left to `--report`.
const MAX_RULES_SHOWN: usize = 5;

pub fn describe(coverage: &Coverage) -> String {
    let Coverage { examples, singletons, rejected, last_new, rare_rules } = coverage;
    if 2 * rejected > *examples {
        return "Most examples were not learned, so more like them would not help.".to_owned();
    }
    let verdict = match coverage.outlook() {
        Outlook::WouldHelp => "More examples would probably help",
        Outlook::WouldAddLittle => "More examples like these would add little",
        Outlook::TooFewToTell => {
            return "There are too few examples to tell whether more would help.".to_owned();
        }
    };
    let mut lines = vec![format!(
        "{verdict}: {singletons} of {examples} used something that no other did, and, shortest \
         first, number {last_new} was the last with anything new. Expect a recall of about {:.0}%.",
        // Rounded down, so that 100% means all.
        (100.0 * coverage.estimated_recall() + 1e-9).floor(),
    )];
    if !rare_rules.is_empty() {
        let rules = terminal::count(rare_rules.len(), "rule rests", "rules rest");
        lines.push(format!("{rules} on one example:"));
    }
    let shown = rare_rules.iter().take(MAX_RULES_SHOWN);
    lines.extend(shown.map(|RareRule { rule, example }| format!("    `{rule}` on {example}")));
    if rare_rules.len() > MAX_RULES_SHOWN {
        lines.push(format!("    and {} more; see --report", rare_rules.len() - MAX_RULES_SHOWN));
    }
    lines.join("\n")
}

pub fn as_json(coverage: &Coverage) -> Value {
    let more_would_help = match coverage.outlook() {
        Outlook::WouldHelp => Some(true),
        Outlook::WouldAddLittle => Some(false),
        Outlook::TooFewToTell => None,
    };
    let rules = coverage.rare_rules.iter().map(|it| json!({ "rule": it.rule, "name": it.example }));
    json!({
        "more_would_help": more_would_help,
        "singletons": coverage.singletons,
        "last_new": coverage.last_new,
        "estimated_recall": coverage.estimated_recall(),
        "rare_rules": rules.collect::<Value>(),
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn examples_that_were_not_learned_are_not_called_enough() {
        let with = |rejected| {
            let rare_rules = Vec::new();
            describe(&Coverage { examples: 200, singletons: 0, rejected, last_new: 0, rare_rules })
        };
        assert!(with(200).starts_with("Most examples were not learned"));
        assert!(with(2).ends_with("Expect a recall of about 99%."));
    }
}
