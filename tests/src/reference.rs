//! Holds the interpreter to a parser that follows the definitions word for word.

use std::ops::Range;

use ostend_grammar::interpret::{Interpreter, Kind, Tree};
use ostend_grammar::{Checked, Count, NodeId, NodeKind, Role, RuleId, TokenId, TokenSet, random};

use crate::agreement::inputs;

/// A recursive parser over the reference lexer, which is given all that can come next.
struct Reference<'a> {
    checked: &'a Checked,
    text: &'a str,
    at: usize,
    /// What can come after the token that was taken last.
    allowed: TokenSet,
    /// The nodes in document order, with spans for tokens.
    nodes: Vec<(Kind, Option<Range<usize>>)>,
}

impl Reference<'_> {
    fn parse(checked: &Checked, text: &str) -> Option<Vec<(Kind, Option<Range<usize>>)>> {
        let allowed = checked.node(checked.body(RuleId(0))).first.clone();
        let mut parser = Reference { checked, text, at: 0, allowed, nodes: Vec::new() };
        let grammar = checked.grammar();
        (!grammar.tight_start || parser.peek().1.start == 0).then_some(())?;
        parser.rule(RuleId(0), &TokenSet::new())?;
        let end = if grammar.tight_end { parser.at } else { parser.peek().1.start };
        (end == text.len()).then_some(parser.nodes)
    }

    fn peek(&self) -> (Option<TokenId>, Range<usize>) {
        let mut enabled = self.allowed.clone();
        enabled.union_with(self.checked.always());
        let mut at = self.at;
        while let Some((token, end)) = self.checked.automaton().scan(self.text, at, &enabled) {
            if self.checked.grammar().tokens[token.0].role != Role::Trivia {
                return (Some(token), at..end);
            }
            at = end;
        }
        (None, at..at)
    }

    fn starts(&self, id: NodeId) -> bool {
        self.peek().0.is_some_and(|token| self.checked.node(id).first.contains(token))
    }

    fn rule(&mut self, rule: RuleId, after: &TokenSet) -> Option<()> {
        self.nodes.push((rule.into(), None));
        self.node(self.checked.body(rule), after, &mut vec![0..0; self.checked.slots(rule)])
    }

    fn take(&mut self, token: TokenId, after: &TokenSet) -> Option<Range<usize>> {
        let (found, span) = self.peek();
        (found == Some(token)).then_some(())?;
        (self.at, self.allowed) = (span.end, after.clone());
        self.nodes.push((token.into(), Some(span.clone())));
        Some(span)
    }

    fn node(&mut self, id: NodeId, after: &TokenSet, slots: &mut [Range<usize>]) -> Option<()> {
        let checked = self.checked;
        match &checked.node(id).kind {
            NodeKind::Ahead(_) => unreachable!("these grammars are LL(1)"),
            NodeKind::Token(token) => self.take(*token, after).map(drop),
            NodeKind::Rule(rule) => self.rule(*rule, after),
            NodeKind::Echo { token, slot } => {
                let span = self.take(*token, after)?;
                (self.text[span] == self.text[slots[*slot].clone()]).then_some(())
            }
            NodeKind::Labelled { body, slot, .. } => {
                slot.inspect(|&slot| slots[slot] = self.peek().1);
                self.node(*body, after, slots)
            }
            NodeKind::Sequence(parts) => parts.iter().enumerate().try_for_each(|(at, &part)| {
                let after = parts[at + 1..].iter().rev().fold(after.clone(), |after, &later| {
                    let mut set =
                        if checked.node(later).nullable { after } else { TokenSet::new() };
                    set.union_with(&checked.node(later).first);
                    set
                });
                self.node(part, &after, slots)
            }),
            NodeKind::Choice(parts) => {
                let chosen = parts.iter().find(|&&it| self.starts(it));
                let chosen = chosen.or_else(|| parts.iter().find(|&&it| checked.node(it).nullable));
                self.node(*chosen?, after, slots)
            }
            &NodeKind::Repeat { body, count: Count::Optional, .. } => {
                if self.starts(body) {
                    self.node(body, after, slots)
                } else {
                    Some(())
                }
            }
            &NodeKind::Repeat { body, count, .. } => {
                let mut after = after.clone();
                after.union_with(&checked.node(body).first);
                (count == Count::Any || self.starts(body)).then_some(())?;
                while self.starts(body) {
                    self.node(body, &after, slots)?;
                }
                Some(())
            }
        }
    }
}

pub(crate) fn assert_holds_its_source(tree: &Tree<'_>, context: &str) {
    let pieces = tree.root().tokens().flat_map(|token| [token.leading_trivia(), token.text()]);
    assert_eq!(pieces.collect::<String>() + tree.trailing_trivia(), tree.source(), "{context}");
    for node in tree.root().descendants() {
        let spans = || node.tokens().map(|token| token.span()).filter(|span| !span.is_empty());
        assert!(
            spans().all(|it| node.span().start <= it.start && it.end <= node.span().end),
            "{context}"
        );
        assert_eq!(node.text().is_empty(), spans().next().is_none(), "{node:?} {context}");
    }
}

#[test]
fn the_interpreter_follows_the_definitions() {
    let (mut accepted, mut rejected) = (0, 0);
    for seed in 1000..1150 {
        let checked = random::grammar(seed);
        let (interpreter, grammar) = (Interpreter::new(&checked), checked.grammar().to_string());
        for text in &inputs(&checked, 4) {
            let context = format!("on {text:?} with\n{grammar}");
            let parsed = interpreter.parse(text);
            let nodes = parsed.as_ref().ok().map(|tree| {
                let nodes = tree.root().descendants();
                nodes.map(|it| (it.kind(), it.kind().token().map(|_| it.span()))).collect()
            });
            assert_eq!(nodes, Reference::parse(&checked, text), "{context}");
            assert_eq!(interpreter.accepts(text), parsed.is_ok(), "{context}");

            let (tree, errors) = interpreter.recover(text);
            assert_eq!(errors.first(), parsed.as_ref().err(), "{context}");
            assert!(parsed.as_ref().is_err() || parsed.as_ref() == Ok(&tree), "{context}");
            assert_holds_its_source(&tree, &context);
            *(if parsed.is_ok() { &mut accepted } else { &mut rejected }) += 1;
        }
    }
    assert!(accepted > 500 && rejected > 500, "{accepted} accepted, {rejected} rejected");
}

#[test]
fn recovery_with_layout_starts_at_the_first_error_and_loses_no_text() {
    for seed in 1000..1012 {
        let checked = random::with_layout(seed);
        let (interpreter, grammar) = (Interpreter::new(&checked), checked.grammar().to_string());
        for text in &inputs(&checked, 4) {
            let (context, (tree, errors)) =
                (format!("on {text:?} with\n{grammar}"), interpreter.recover(text));
            assert_eq!(errors.first(), interpreter.validate(text).err().as_ref(), "{context}");
            assert_eq!(interpreter.accepts(text), errors.is_empty(), "{context}");
            assert_holds_its_source(&tree, &context);
        }
    }
}

/// Long runs of one piece of a sentence make scans overshoot, so that their memory is used.
#[test]
fn remembered_scans_give_what_fresh_ones_do() {
    let grammar = r##"ostend 1
        text = (NESTED | LONG | RAW | ENDED | GUARDED | /[^ ]/)* ;
        NESTED = nested "/*" to "*/" !/[x]/ ;
        LONG = counted "[" "="* "[" to "]" "="* "]" ;
        RAW = counted "r" "#"* "'" to "'" "#"* "" ;
        ENDED = /<(é|[^é>][^>])*>/ ;
        GUARDED = /x+/ !/[x<]/ ;
        skip = / / ;"##;
    let checked = Checked::read(grammar, "grammar").unwrap();
    let interpreter = Interpreter::new(&checked);
    let pieces =
        ["/*", "*/", "/*/", "[[", "[=[", "]=]", "]]", "r#'", "r'", "'##", "<", ">", "é", "x", " "];
    let mut rng = fastrand::Rng::with_seed(1);
    for _ in 0..150 {
        let run = |_| pieces[rng.usize(..pieces.len())].repeat(rng.usize(1..40));
        let text: String = (0..10).map(run).collect();
        let tree = interpreter.parse(&text).unwrap();
        let tokens: Vec<_> = tree.root().tokens().map(|it| (it.kind(), Some(it.span()))).collect();
        assert_eq!(tokens, Reference::parse(&checked, &text).unwrap()[1..], "{text:?}");
    }
}
