//! Where sentences use each part of a grammar.
//!
//! A test that changes an accepted sentence in one such place says something about that part alone,
//! whatever else is wrong with the grammar.

use std::cell::OnceCell;
use std::collections::{BTreeMap, BTreeSet};
use std::ops::Range;
use std::rc::Rc;

use ostend_grammar::interpret::{Event, Interpreter, Kind, Node};
use ostend_grammar::{CharDfa, Checked, Expr, Grammar, Pattern, Role, RuleId, TokenId};
use rustc_hash::FxHashSet;

use super::chart::{Chart, LONGEST};
use super::regex::Regex;
use super::site::{Owner, Site};

/// How much accepted text is read, and how many phrases are kept of each rule or token.
pub const BYTES: usize = 120_000;
const PHRASES: usize = 400;
/// Phrases that differ only after so many children count as alike.
const CHILDREN_COMPARED: usize = 8;

/// A phrase of a rule, whose pieces are its children, or a token, whose pieces are its characters.
pub struct Phrase {
    pub owner: Owner,
    pub sentence: Rc<str>,
    pub span: Range<usize>,
    pub pieces: Vec<Range<usize>>,
    /// The kinds of a rule's children.
    pub kinds: Vec<Kind>,
    /// The parent, the token before and the token after.
    pub context: [Kind; 3],
    chart: OnceCell<Chart>,
}

impl Phrase {
    pub fn text(&self) -> &str {
        &self.sentence[self.span.clone()]
    }
}

/// The pieces of a phrase that a site matches.
#[derive(Clone)]
pub struct Use<'s> {
    pub phrase: &'s Phrase,
    pub pieces: Range<usize>,
}

impl<'s> Use<'s> {
    /// Its bytes in the sentence.
    pub fn span(&self) -> Range<usize> {
        let Phrase { pieces, span, .. } = self.phrase;
        let start = pieces.get(self.pieces.start).map_or(span.end, |piece| piece.start);
        start..pieces[self.pieces.clone()].last().map_or(start, |piece| piece.end)
    }

    pub fn text(&self) -> &'s str {
        &self.phrase.sentence[self.span()]
    }
}

/// What tells a phrase from those that have been seen.
#[derive(PartialEq, Eq, Hash)]
enum Feature {
    Context([Kind; 3]),
    Children(Vec<Kind>),
    /// The child before, a child, its first token, and whether it has more.
    Child([Kind; 3], bool),
    Characters(char, char),
}

/// A grammar, and varied phrases from the sentences that it and the oracle accept.
pub struct Survey<'g> {
    pub checked: &'g Checked,
    pub grammar: &'g Grammar,
    pub parser: Interpreter<'g>,
    pub regexes: Vec<Option<Regex>>,
    automata: Vec<Option<CharDfa>>,
    parsers: Vec<OnceCell<Interpreter<'g>>>,
    phrases: BTreeMap<Owner, Vec<Phrase>>,
    /// A space, if that is skipped.
    pub blank: &'static str,
}

impl<'g> Survey<'g> {
    /// Reads `accepted` sentences, and keeps each phrase that shows something new.
    pub fn new<'t>(checked: &'g Checked, accepted: impl Iterator<Item = &'t Rc<str>>) -> Self {
        let grammar = checked.grammar();
        let patterns = || grammar.tokens.iter().map(|token| &token.pattern);
        let regex = |it: &Pattern| if let Pattern::Regex(it) = it { Regex::new(it) } else { None };
        let automaton = |it: &Pattern| CharDfa::new(it).ok().filter(|_| !it.is_delimited());
        let mut survey = Survey {
            checked,
            grammar,
            parser: Interpreter::new(checked),
            regexes: patterns().map(regex).collect(),
            automata: patterns().map(automaton).collect(),
            parsers: vec![OnceCell::new(); grammar.rules.len()],
            phrases: BTreeMap::new(),
            blank: "",
        };
        if survey.longest_match(" ", |role| role == Role::Trivia).is_some() {
            survey.blank = " ";
        }
        let (mut phrases, mut seen, mut bytes) = (BTreeMap::new(), FxHashSet::default(), 0);
        for sentence in accepted {
            survey.visit(sentence, |phrase, features| {
                let kept: &mut Vec<Phrase> = phrases.entry(phrase.owner).or_default();
                let known = seen.len();
                seen.extend(features.into_iter().map(|it| (phrase.owner, it)));
                kept.extend((seen.len() > known && kept.len() < PHRASES).then_some(phrase));
            });
            bytes += sentence.len();
            if bytes > BYTES {
                break;
            }
        }
        Survey { phrases, ..survey }
    }

    /// All the phrases of one sentence.
    pub fn dissect(&self, sentence: &Rc<str>) -> Vec<Phrase> {
        let mut phrases = Vec::new();
        self.visit(sentence, |phrase, _| phrases.push(phrase));
        phrases
    }

    fn visit(&self, sentence: &Rc<str>, mut visit: impl FnMut(Phrase, Vec<Feature>)) {
        let Ok(tree) = self.parser.parse(sentence) else { return };
        let mut add = |owner, span: Range<usize>, children: &[Node], context| {
            let kinds = Vec::from_iter(children.iter().map(|it| it.kind()));
            let (mut pieces, mut features) = (Vec::new(), vec![Feature::Context(context)]);
            if let Owner::Rule(_) = owner {
                features.push(Feature::Children(
                    kinds.iter().take(CHILDREN_COMPARED).copied().collect(),
                ));
                for (before, child) in [Kind::END].iter().chain(&kinds).zip(children) {
                    let mut tokens = child.tokens().map(Node::kind);
                    let row = [*before, child.kind(), tokens.next().unwrap_or(Kind::END)];
                    features.push(Feature::Child(row, tokens.next().is_some()));
                    pieces.push(child.span());
                }
            } else {
                let mut before = '\0';
                for (at, c) in sentence[span.clone()].char_indices().take(LONGEST + 1) {
                    features.push(Feature::Characters(
                        std::mem::replace(&mut before, sort(c)),
                        sort(c),
                    ));
                    pieces.push(span.start + at..span.start + at + c.len_utf8());
                }
                features.push(Feature::Characters(before, '\0'));
            }
            if pieces.len() <= LONGEST {
                let (sentence, chart) = (Rc::clone(sentence), OnceCell::new());
                visit(Phrase { owner, sentence, span, pieces, kinds, context, chart }, features);
            }
        };
        let tokens = Vec::from_iter(tree.root().tokens());
        let kind = |at: usize| tokens.get(at).map_or(Kind::END, |it| it.kind());
        let (mut open, mut read) = (vec![(Kind::END, 0)], 0);
        for event in tree.root().walk() {
            let node = match event {
                Event::Enter(node) => {
                    open.push((node.kind(), read));
                    read += usize::from(node.kind().token().is_some());
                    continue;
                }
                Event::Leave(node) => node,
            };
            let first = open.pop().map_or(0, |it| it.1);
            let parent = open.last().map_or(Kind::END, |it| it.0);
            let context = [parent, kind(first.wrapping_sub(1)), kind(read)];
            if let Some(rule) = node.kind().rule() {
                add(Owner::Rule(rule), node.span(), &Vec::from_iter(node.children()), context);
            } else if let Some(id) = node.kind().token().filter(|id| self.regexes[id.0].is_some()) {
                add(Owner::Token(id), node.span(), &[], context);
            }
        }
        for gap in 0..=tokens.len() {
            let mut at = gap.checked_sub(1).map_or(0, |it| tokens[it].span().end);
            let end = tokens.get(gap).map_or(sentence.len(), |it| it.span().start);
            let is_trivia = |role| role == Role::Trivia;
            while let Some((length, id)) = self.longest_match(&sentence[at..end], is_trivia) {
                if self.regexes[id.0].is_some() {
                    let context = [Kind::END, kind(gap.wrapping_sub(1)), Kind::END];
                    add(Owner::Token(id), at..at + length, &[], context);
                }
                at += length;
            }
        }
    }

    /// The length and the token of the longest match at the start of a text, among some roles.
    pub fn longest_match(
        &self,
        text: &str,
        has: impl Fn(Role) -> bool,
    ) -> Option<(usize, TokenId)> {
        let mut longest = None;
        for (id, automaton) in self.automata.iter().enumerate() {
            let Some(automaton) = automaton.as_ref().filter(|_| has(self.grammar.tokens[id].role))
            else {
                continue;
            };
            let mut state = 0;
            for (at, c) in text.char_indices() {
                let Some(next) = automaton.next(state, c) else { break };
                state = next;
                if automaton.states[state].accepting {
                    longest = longest.max(Some((at + c.len_utf8(), TokenId(id))));
                }
            }
        }
        longest
    }

    /// The rules, and the tokens that are regular expressions.
    pub fn owners(&self) -> impl Iterator<Item = Owner> {
        let tokens = (0..self.regexes.len()).filter(|&id| self.regexes[id].is_some());
        let rules = (0..self.grammar.rules.len()).map(|id| Owner::Rule(RuleId(id)));
        rules.chain(tokens.map(|id| Owner::Token(TokenId(id))))
    }

    /// The regular expression of an owner that is a token.
    pub fn regex(&self, owner: Owner) -> Option<&Regex> {
        if let Owner::Token(id) = owner { self.regexes[id.0].as_ref() } else { None }
    }

    /// The body of a rule, or that of a token over its characters.
    pub fn body(&self, owner: Owner) -> &Expr {
        const NOTHING: &Expr = &Expr::Sequence(Vec::new());
        match owner {
            Owner::Rule(rule) => &self.grammar.rules[rule.0].body,
            Owner::Token(_) => self.regex(owner).map_or(NOTHING, |regex| &regex.body),
        }
    }

    /// The text of a symbol that is a literal of the grammar.
    pub fn literal(&self, symbol: &Expr) -> Option<&'g str> {
        let &Expr::Token(id) = symbol else { return None };
        match &self.grammar.tokens.get(id.0)?.pattern {
            Pattern::Literal { text, .. } => Some(text),
            _ => None,
        }
    }

    /// The accepted phrases of a rule or a token, from the shortest sentence on.
    pub fn phrases(&self, owner: Owner) -> &[Phrase] {
        self.phrases.get(&owner).map_or(&[], Vec::as_slice)
    }

    /// Their distinct texts, shortest first.
    pub fn texts(&self, owner: Owner) -> Vec<&str> {
        let texts = self.phrases(owner).iter().map(|it| (it.text().len(), it.text()));
        BTreeSet::from_iter(texts).into_iter().map(|it| it.1).filter(|it| !it.is_empty()).collect()
    }

    /// Whether a text on its own is a phrase of a rule or a token.
    pub fn derives(&self, symbol: &Expr, text: &str) -> bool {
        match *symbol {
            Expr::Token(id) => self.automata[id.0].as_ref().is_some_and(|it| it.matches(text)),
            Expr::Rule(rule) => {
                let parser = || self.parser.clone().starting_at(rule);
                self.parsers[rule.0].get_or_init(parser).accepts(text)
            }
            _ => false,
        }
    }

    /// What each symbol of its owner's body matches in a phrase.
    pub fn chart<'p>(&self, phrase: &'p Phrase) -> &'p Chart {
        phrase.chart.get_or_init(|| {
            if let Some(regex) = self.regex(phrase.owner) {
                return regex.chart(phrase.text());
            }
            let mut chart = Chart::new(phrase.kinds.len());
            for (at, kind) in phrase.kinds.iter().enumerate() {
                let symbol = kind.rule().map(Expr::Rule).or(kind.token().map(Expr::Token));
                symbol.into_iter().for_each(|symbol| chart.insert(symbol, at..at + 1));
                // In a tree, the operands of an operation are nodes of the `operators` rule itself.
                if let Expr::Operators(table) = self.body(phrase.owner)
                    && kind.rule().map(Owner::Rule) == Some(phrase.owner)
                {
                    chart.insert(table.operand().clone(), at..at + 1);
                }
            }
            chart
        })
    }

    /// Where a site of their body stands in some phrases.
    pub fn uses_in<'p>(&self, phrases: &'p [Phrase], site: &Site) -> impl Iterator<Item = Use<'p>> {
        let content = phrases.first().map(|it| site.content(self.body(it.owner)));
        phrases.iter().flat_map(move |phrase| {
            let chart = self.chart(phrase);
            let inside = content.as_ref().map(|it| chart.inside(it)).filter(|it| !it.is_empty());
            let outside = || chart.outside(self.body(phrase.owner), chart.whole(), site);
            let spans = inside.map(|inside| Vec::from_iter(inside.and(&outside()).iter()));
            spans.into_iter().flatten().map(move |pieces| Use { phrase, pieces })
        })
    }

    /// Where a site stands in accepted sentences.
    pub fn uses(&self, owner: Owner, site: &Site) -> impl Iterator<Item = Use<'_>> {
        self.uses_in(self.phrases(owner), site)
    }

    /// The sentence of a use, with some pieces in its place.
    pub fn with(&self, place: &Use, pieces: &[&str]) -> String {
        let blank = if let Owner::Rule(_) = place.phrase.owner { self.blank } else { "" };
        splice(&place.phrase.sentence, place.span(), pieces, blank)
    }
}

/// A sentence with `pieces` in the place of some bytes, and `blank` wherever two would touch.
pub fn splice(sentence: &str, span: Range<usize>, pieces: &[&str], blank: &str) -> String {
    let mut text = sentence[..span.start].to_owned();
    for piece in pieces.iter().chain([&&sentence[span.end..]]).filter(|it| !it.is_empty()) {
        let is_apart = text.is_empty() || text.ends_with(blank) || piece.starts_with(blank);
        text.extend([if is_apart { "" } else { blank }, piece]);
    }
    text
}

/// One character for all digits, and one for the letters of each case.
pub fn sort(c: char) -> char {
    match c {
        '0'..='9' => '0',
        'a'..='z' => 'a',
        'A'..='Z' => 'A',
        _ => c.min('\u{80}'),
    }
}
