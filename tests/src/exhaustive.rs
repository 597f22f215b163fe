//! Holds parsers that look ahead to one that has no table, and tries every way instead.

use std::collections::{BTreeSet, HashMap};

use ostend_grammar::interpret::Interpreter;
use ostend_grammar::random::{self, Features};
use ostend_grammar::{Checked, Count, NodeId, NodeKind, Role, RuleId, TokenId};

use crate::agreement::inputs;
use crate::reference::assert_holds_its_source;

/// Positions among the tokens.
type Ends = BTreeSet<usize>;

struct Exhaustive<'a> {
    checked: &'a Checked,
    tokens: Vec<TokenId>,
    known: HashMap<(NodeId, usize, Option<u64>), (Ends, usize)>,
    /// How far any way has got.
    furthest: usize,
    /// A mark could both end and read on, so only the parser's rule to go on settles it.
    is_unsure: bool,
}

impl Exhaustive<'_> {
    /// The verdict, unless that is unsure.
    fn accepts(checked: &Checked, text: &str) -> Option<bool> {
        let (mut tokens, mut at) = (Vec::new(), 0);
        while let Some((token, end)) = checked.automaton().scan(text, at, checked.always()) {
            tokens
                .extend((checked.grammar().tokens[token.0].role != Role::Trivia).then_some(token));
            at = end;
        }
        let mut this =
            Exhaustive { checked, tokens, known: HashMap::new(), furthest: 0, is_unsure: false };
        let ends = this.ends(checked.body(RuleId(0)), 0, Some(checked.scope(RuleId(0)).allows));
        (!this.is_unsure).then(|| at == text.len() && ends.contains(&this.tokens.len()))
    }

    /// Where a phrase of a node can end. `allowed` has the restrictions' bits, except within a mark.
    fn ends(&mut self, id: NodeId, at: usize, allowed: Option<u64>) -> Ends {
        if !self.known.contains_key(&(id, at, allowed)) {
            let outer = std::mem::replace(&mut self.furthest, at);
            let ends = self.find_ends(id, at, allowed);
            let furthest = std::mem::replace(&mut self.furthest, outer);
            self.known.insert((id, at, allowed), (ends, furthest));
        }
        let (ends, furthest) = &self.known[&(id, at, allowed)];
        self.furthest = self.furthest.max(*furthest).max(ends.last().copied().unwrap_or(0));
        ends.clone()
    }

    fn find_ends(&mut self, id: NodeId, at: usize, allowed: Option<u64>) -> Ends {
        let checked = self.checked;
        match &checked.node(id).kind {
            _ if allowed.is_some_and(|bits| checked.restricted(id) & !bits != 0) => Ends::new(),
            NodeKind::Token(_) | NodeKind::Echo { .. } => {
                self.starts(id, at).then_some(at + 1).into_iter().collect()
            }
            &NodeKind::Rule(rule) => {
                self.ends(checked.body(rule), at, allowed.map(|it| checked.scope(rule).within(it)))
            }
            NodeKind::Ahead(_) => [at].into(),
            NodeKind::Labelled { body, .. } => self.ends(*body, at, allowed),
            NodeKind::Sequence(parts) => parts.iter().fold([at].into(), |starts: Ends, &part| {
                starts.into_iter().flat_map(|at| self.ends(part, at, allowed)).collect()
            }),
            NodeKind::Choice(all) => {
                match all.iter().find(|&&way| self.is_chosen(way, at) == Some(true)) {
                    Some(&way) => self.ends(way, at, allowed),
                    None => {
                        let open = all.iter().filter(|&&way| checked.mark(way).is_none());
                        open.flat_map(|&way| self.ends(way, at, allowed)).collect()
                    }
                }
            }
            &NodeKind::Repeat { body, count, greedy } => {
                let (mut ends, mut pending) = (Ends::new(), Ends::from([at]));
                while let Some(from) = pending.pop_first() {
                    let enters = match from > at && count == Count::Optional {
                        true => Some(false),
                        false => {
                            self.is_chosen(body, from).or(greedy.then(|| self.starts(body, from)))
                        }
                    };
                    if enters != Some(false) {
                        pending.extend(self.ends(body, from, allowed));
                    }
                    if enters != Some(true) && (from > at || count != Count::AtLeastOne) {
                        ends.insert(from);
                    }
                }
                ends
            }
        }
    }

    fn starts(&self, id: NodeId, at: usize) -> bool {
        self.tokens.get(at).is_some_and(|&token| self.checked.node(id).first.contains(token))
    }

    /// For a marked way, whether it is taken.
    fn is_chosen(&mut self, way: NodeId, at: usize) -> Option<bool> {
        let body = self.checked.node(self.checked.mark(way)?).kind.children()[0];
        if !self.checked.node(way).nullable && !self.starts(way, at) {
            return Some(false);
        }
        let outer = std::mem::replace(&mut self.furthest, at);
        let ends = self.ends(body, at, None);
        self.is_unsure |= ends.last().is_some_and(|&end| end < self.furthest);
        self.furthest = outer;
        Some(!ends.is_empty())
    }
}

#[test]
fn looking_ahead_finds_the_way_that_trying_all_does() {
    let mut verdicts = [0; 2];
    for seed in 0..100 {
        let checked = random::beyond_ll1(seed, Features::NONE);
        let interpreter = Interpreter::new(&checked);
        for text in inputs(&checked, 6).iter().filter(|text| text.len() < 200) {
            if let Some(verdict) = Exhaustive::accepts(&checked, text) {
                assert_eq!(
                    interpreter.accepts(text),
                    verdict,
                    "on {text:?} with\n{}",
                    checked.grammar()
                );
                verdicts[usize::from(verdict)] += 1;
            }
        }
    }
    assert!(verdicts.iter().all(|&count| count > 500), "{verdicts:?}");
}

#[test]
fn recovery_keeps_the_text_and_the_first_error() {
    for seed in 100..140 {
        let checked = random::beyond_ll1(seed, Features::ALL);
        let interpreter = Interpreter::new(&checked);
        for text in &inputs(&checked, 4) {
            let context = format!("on {text:?} with\n{}", checked.grammar());
            let (tree, errors) = interpreter.recover(text);
            assert_eq!(errors.first(), interpreter.validate(text).err().as_ref(), "{context}");
            assert_holds_its_source(&tree, &context);
        }
    }
}
