//! Holds a derivation to what the parser makes of its text.
//!
//! How a parser decides with lookahead depends on text that is derived later. With
//! `&(NAME "(") call | expr`, the second way must not happen to start with `f (`.

use super::Derivation;
use crate::interpret::Kind;
use crate::{NodeKind, Role};

/// How the parser's reading differs from a derivation.
pub(super) enum Verdict {
    Same,
    /// It has the same tokens, but other rules from this position among the passed nodes on.
    OtherRules(usize),
    /// It goes wrong at about this position.
    Refused(usize),
}

impl Derivation<'_, '_> {
    pub(super) fn judge(&mut self) -> Verdict {
        let checked = self.sampler.checked;
        if self.sampler.plan.is_foreseeable {
            return Verdict::Same;
        }
        self.text.work += self.text.bytes();
        let symbols =
            self.passed.iter().enumerate().filter_map(|(at, &id)| match &checked.node(id).kind {
                &NodeKind::Rule(rule) => Some((at, Kind::from(rule))),
                kind => Some((at, kind.token()?.into())),
            });
        let spans =
            self.text.lexemes().filter(|it| checked.grammar().tokens[it.0.0].role != Role::Trivia);
        let mut tokens = symbols.clone().filter(|(_, kind)| kind.token().is_some()).zip(spans);
        let last = self.passed.len();
        let parser = self.sampler.parser(checked.node(self.request.start).rule);
        let tree = match parser.parse(self.text.as_str()) {
            Ok(tree) => tree,
            Err(error) => {
                let culprit = tokens.find(|(_, (_, span))| span.end > error.span().start);
                return Verdict::Refused(culprit.map_or(last, |((at, _), _)| at));
            }
        };
        let mut parsed = tree.root().tokens().map(|token| (token.kind(), token.span()));
        let mismatch =
            tokens.find(|((_, kind), (_, span))| parsed.next() != Some((*kind, span.clone())));
        if let Some(at) = mismatch.map(|((at, _), _)| at).or(parsed.next().map(|_| last)) {
            return Verdict::Refused(at);
        }
        let mut parsed = tree.root().descendants().skip(1).map(|node| node.kind());
        let mismatch = symbols.clone().find(|&(_, kind)| parsed.next() != Some(kind));
        mismatch.map_or(Verdict::Same, |(at, _)| Verdict::OtherRules(at))
    }
}
