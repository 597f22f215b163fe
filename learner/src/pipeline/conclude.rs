//! An honest ending: whatever is known to differ from the oracle is said, and nothing is hidden.

use std::collections::BTreeSet;

use ostend_grammar::interpret::Interpreter;
use ostend_grammar::{Caveat, Expr, Grammar, Rule, Sampler};

use super::Run;
use super::limits::Limit;

use crate::oracle::Stop;
use crate::query::{Queries, Remembering};
use crate::structure::are_ample;
use crate::{Disagreement, LearnError, Learned, Purpose, tuning, verify};

/// The result of a run that was stopped before it had learned a sentence.
pub(crate) fn nothing(
    queries: &Queries,
    texts: &[&str],
    stop: Stop,
) -> Result<Learned, LearnError> {
    if let Stop::Failed(cause) = stop {
        return Err(LearnError::Oracle(cause));
    }
    let rule =
        Rule { name: "nothing".to_owned(), comments: Vec::new(), body: Expr::Sequence(Vec::new()) };
    let caveats = vec![Caveat::Inexact(format!("unfinished: {stop}"))];
    Ok(Learned {
        grammar: Grammar { rules: vec![rule], caveats, ..Grammar::default() },
        disagreements: Vec::new(),
        unlearned: Vec::new(),
        stopped: Some(stop),
        notices: Vec::new(),
        queries: queries.count(),
        efforts: queries.efforts(),
        examples: texts.len(),
        predicted: 0,
    })
}

impl Run<'_, '_, '_> {
    pub(super) fn conclude(mut self, stopped: Option<Stop>) -> Result<Learned, LearnError> {
        let _charge = self.queries.charge(Purpose::Testing);
        if let Some(Stop::Failed(cause)) = stopped {
            return Err(LearnError::Oracle(cause));
        }
        // What was learned since the last trial is untested, so it must accept more examples to win.
        let is_behind = self.best.as_ref().is_none_or(|it| it.unlearned > 0 && stopped.is_some());
        let style = if are_ample(self.texts) {
            super::draft::Style::ShortMarks
        } else {
            super::draft::Style::Factored
        };
        let latest = is_behind.then(|| self.written(style, tuning::GRACE));
        let all = [self.best.take(), latest.and_then(Result::ok).flatten(), self.draft.take()];
        let best = all.into_iter().flatten().min_by_key(|it| it.unlearned);
        let Some(best) = best else {
            return nothing(self.queries, self.texts, stopped.ok_or(LearnError::Nothing)?);
        };
        let parser = Interpreter::new(&best.grammar);

        let mut past_limits = self.lexer.past_limits();
        if let Some(text) =
            past_limits.find(|it| self.queries.known(it) == Some(false) && parser.accepts(it))
        {
            drop(past_limits);
            self.note_limit(Limit::SizeOfToken, &text);
        }
        let differences = self
            .differences(&best.grammar, &self.failed)
            .into_iter()
            .take(tuning::DIFFERENCES_REPORTED);
        let differences = differences.chain(
            self.limits
                .values()
                .filter_map(|it| self.differences(&best.grammar, it).into_iter().next()),
        );
        let shrunk = differences.map(|text| {
            verify::shrink(&text, &parser, &mut Remembering(self.queries)).unwrap_or(text)
        });
        let distinct = BTreeSet::from_iter(shrunk.map(|text| (text.len(), text)));
        let disagreements = Vec::from_iter(
            distinct
                .into_iter()
                .map(|(_, text)| Disagreement { oracle_accepts: !parser.accepts(&text), text }),
        );

        let mut reasons = Vec::from_iter(stopped.iter().map(|stop| format!("unfinished: {stop}")));
        if self.structure.is_outgrown() {
            let causes = "a token may be wrong, or the oracle may check more than syntax";
            reasons.push(format!("unfinished: the grammar kept growing; {causes}"));
        }
        if best.tests.is_empty()
            && Sampler::new(&best.grammar, 0).sample().is_none()
            && stopped.is_none()
        {
            reasons.push("untested: no sample could be drawn from the grammar".to_owned());
        }
        let rules = &best.grammar.grammar().rules;
        let unchecked = Vec::from_iter(
            best.grammar.grammar().unchecked.iter().map(|id| format!("`{}`", rules[id.0].name)),
        );
        if !unchecked.is_empty() {
            reasons.push(format!(
                "the oracle checks more about {} than the grammar does",
                unchecked.join(", ")
            ));
        }
        let mut grammar = best.grammar.into_grammar();
        grammar.caveats = reasons.into_iter().map(Caveat::Inexact).collect();
        let is_predicted = |&at: &usize| !self.has_taught[at] && !self.sources.contains(&at);
        let predicted = (0..self.texts.len()).filter(is_predicted).count();
        let predicted = predicted.saturating_sub(best.unlearned);

        Ok(Learned {
            grammar,
            disagreements,
            unlearned: Vec::new(),
            stopped,
            notices: self.notices(),
            queries: self.queries.count(),
            efforts: self.queries.efforts(),
            examples: self.texts.len(),
            predicted,
        })
    }
}
