//! A regular expression as a body over characters, so that it is edited as a rule is.
//!
//! A class, a character or a counted repeat is a leaf, and a group is a label named for its opener.
//! Both keep their text, so what is not edited prints as it was written.

use ostend_grammar::{CharDfa, Count, Expr, Grammar, Pattern, Token, TokenId};
use regex_syntax::ast::{Ast, RepetitionKind, parse::Parser};
use regex_syntax::hir::ClassUnicode;

use super::chart::Chart;
use super::site::Site;
use crate::present::class;

/// Follows each leaf in its automaton, since no automaton may match the empty text.
const SENTINEL: char = '0';

/// The regular expression of one token.
#[derive(Clone)]
pub struct Regex {
    pub body: Expr,
    /// What each [`Expr::Token`] of the body is.
    leaves: Vec<Leaf>,
    /// The flags that have been set so far.
    flags: String,
}

#[derive(Clone)]
struct Leaf {
    text: String,
    automaton: Option<CharDfa>,
    /// It matches one character.
    is_class: bool,
}

impl Regex {
    /// Nothing if the text is no regular expression.
    pub fn new(text: &str) -> Option<Self> {
        let ast = Parser::new().parse(text).ok()?;
        let body = Expr::Sequence(Vec::new());
        let mut regex = Regex { body, leaves: Vec::new(), flags: String::new() };
        regex.body = regex.read(&ast, text);
        Some(regex)
    }

    fn read(&mut self, ast: &Ast, text: &str) -> Expr {
        let own = &text[ast.span().start.offset..ast.span().end.offset];
        let mut all = |asts: &[Ast]| Vec::from_iter(asts.iter().map(|it| self.read(it, text)));
        match ast {
            Ast::Empty(_) => Expr::Sequence(Vec::new()),
            Ast::Concat(concat) => Expr::Sequence(all(&concat.asts)),
            Ast::Alternation(alternation) => Expr::Choice(all(&alternation.asts)),
            Ast::Group(group) if group.flags().is_none_or(|it| it.items.is_empty()) => {
                let opener = &text[group.span.start.offset..group.ast.span().start.offset];
                Expr::Labelled(opener.to_owned(), Box::new(self.read(&group.ast, text)))
            }
            Ast::Repetition(repetition) => {
                let count = match repetition.op.kind {
                    RepetitionKind::ZeroOrOne => Count::Optional,
                    RepetitionKind::ZeroOrMore => Count::Any,
                    RepetitionKind::OneOrMore => Count::AtLeastOne,
                    RepetitionKind::Range(_) => return self.leaf(own, false),
                };
                let body = Box::new(self.read(&repetition.ast, text));
                Expr::Repeat { body, count, greedy: false }
            }
            Ast::Flags(_) => {
                self.flags += own;
                self.leaf(own, false)
            }
            _ => self.leaf(own, !matches!(ast, Ast::Group(_))),
        }
    }

    fn leaf(&mut self, text: &str, is_class: bool) -> Expr {
        let pattern = Pattern::Regex(format!("{}(?:{text}){SENTINEL}", self.flags));
        let automaton = CharDfa::new(&pattern).ok();
        self.leaves.push(Leaf { text: text.to_owned(), automaton, is_class });
        Expr::Token(TokenId(self.leaves.len() - 1))
    }

    /// A new leaf for one character of a class that is not empty.
    pub fn add(&mut self, class: &ClassUnicode) -> Expr {
        self.leaf(&class::show(class), true)
    }

    /// A new leaf for a class that takes the place of `old`. It ends in what is new, if it can.
    pub fn add_like(&mut self, old: &Expr, class: &ClassUnicode) -> Expr {
        let own = self.class(old).unwrap_or_else(ClassUnicode::empty);
        let changed = class::union([&class::without(class, &own), &class::without(&own, class)]);
        let added = class::listed(&changed).split_off(1);
        let longer = self.show(old).strip_suffix(']').map(|start| format!("{start}{added}"));
        match longer.filter(|it| class::parse(it).as_ref() == Some(class)) {
            Some(text) => self.leaf(&text, true),
            None => self.add(class),
        }
    }

    /// The characters of a leaf that matches just one.
    pub fn class(&self, expr: &Expr) -> Option<ClassUnicode> {
        let &Expr::Token(id) = expr else { return None };
        let Leaf { automaton: Some(automaton), is_class: true, .. } = &self.leaves[id.0] else {
            return None;
        };
        Some(class::first(automaton))
    }

    /// What the leaves match in a text, whose pieces are its characters.
    pub fn chart(&self, text: &str) -> Chart {
        let chars = Vec::from_iter(text.chars());
        let mut chart = Chart::new(chars.len());
        for (id, leaf) in self.leaves.iter().enumerate() {
            let Some(automaton) = &leaf.automaton else { continue };
            for start in 0..=chars.len() {
                let next = |&(end, state): &(usize, usize)| {
                    Some((end + 1, automaton.next(state, *chars.get(end)?)?))
                };
                for (end, state) in std::iter::successors(Some((start, 0)), next) {
                    let last = automaton.next(state, SENTINEL);
                    if last.is_some_and(|it| automaton.states[it].accepting) {
                        chart.insert(Expr::Token(TokenId(id)), start..end);
                    }
                }
            }
        }
        chart
    }

    /// The text of an expression over this one's leaves.
    pub fn show(&self, expr: &Expr) -> String {
        let grouped = |part: &Expr, is_needed: bool| match is_needed {
            true => format!("({})", self.show(part)),
            false => self.show(part),
        };
        match expr {
            Expr::Token(id) => self.leaves[id.0].text.clone(),
            Expr::Labelled(opener, body) => format!("{opener}{})", self.show(body)),
            Expr::Choice(ways) => Vec::from_iter(ways.iter().map(|it| self.show(it))).join("|"),
            Expr::Repeat { body, count, .. } => {
                let is_atom = matches!(**body, Expr::Labelled(..)) || self.class(body).is_some();
                let mark = match count {
                    Count::Optional => "?",
                    Count::Any => "*",
                    Count::AtLeastOne => "+",
                };
                grouped(body, !is_atom) + mark
            }
            _ => expr
                .children()
                .iter()
                .map(|it| grouped(it, matches!(it, Expr::Choice(_))))
                .collect(),
        }
    }

    /// The grammar with `new` at a site of this token. Within a fragment there are two ways: to
    /// change the fragment, which comes first, or only this token.
    pub fn edits(&self, grammar: &Grammar, id: TokenId, site: &Site, new: &Expr) -> Vec<Grammar> {
        let (body, mut local) = (site.replaced(&self.body, new), grammar.clone());
        local.tokens[id.0].pattern = Pattern::Regex(self.show(&body));
        let mut edits = vec![local];
        let (mut old, mut new) = (&self.body, &body);
        for &child in &site.path {
            if let (Expr::Labelled(_, inside), Some(edited)) = (old, new.children().first())
                && let [before, after] = [&**inside, edited].map(|it| self.show(it))
                && let Some(at) = grammar.fragments.iter().position(|it| it.regex == before)
            {
                let (mut shared, mentions) = (grammar.clone(), [old, new].map(|it| self.show(it)));
                let patterns = shared.tokens.iter_mut().flat_map(Token::regexes_mut);
                for regex in patterns.chain(shared.fragments.iter_mut().map(|it| &mut it.regex)) {
                    *regex = regex.replace(&mentions[0], &mentions[1]);
                }
                shared.fragments[at].regex = after;
                edits.insert(0, shared);
            }
            (old, new) = (&old.children()[child], &new.children()[child]);
        }
        edits
    }
}
