//! Bound names: words that can be renamed only together, as in an opening and a closing tag.
//!
//! A name and the marks that lead it are one symbol. All are spelled alike for the oracle, so that
//! they always match. What a name may be is learned apart, at a pair of places that are filled
//! with the same text.

use std::cell::RefCell;
use std::collections::{BTreeMap, BTreeSet};
use std::ops::Range;

use ostend_grammar::Pattern;
use rustc_hash::FxHashMap;

use super::unique::Respelled;
use super::{BOUND, mutant, replaced, words_of};
use crate::asker::Asker;
use crate::characters::{CharacterLearner, Texts, class_of, marks};
use crate::network::{Move, Network, Shape, State, StateId, Symbol, Terminal, Terminals};
use crate::present;
use crate::route::Route;
use crate::structure::Limits;
use crate::tokens::Automaton;

const LIMITS: Limits = Limits { states: 30, modules: 0, probes: 16 };
/// How many repeated words are tried.
const MAX_CANDIDATES: usize = 40;

/// A sentence with two holes for one name.
#[derive(Clone)]
struct Pair<'a, 'o> {
    asker: &'a Asker<'o>,
    around: [String; 3],
}

impl Pair<'_, '_> {
    fn filled(&self, first: &str, second: &str) -> String {
        [&self.around[0], first, &self.around[1], second, &self.around[2]].concat()
    }

    /// Whether the two are delimiters and no names, so that what lies between them does not matter.
    fn encloses_free_text(&self, name: &str) -> bool {
        self.asker.accepts(&[&self.around[0], name, " ", name, &self.around[2]].concat())
    }
}

impl Texts for Pair<'_, '_> {
    /// What may follow a name at one place only, such as a blank, is no part of it.
    fn accepts(&self, name: &str) -> bool {
        let fits = |first: &str, second: &str| self.asker.accepts(&self.filled(first, second));
        let last = name.char_indices().next_back().map(|(at, _)| at);
        fits(name, name)
            && last.is_some_and(|last| !fits(name, &name[..last]))
            && !name.contains(char::is_whitespace)
            && (name.starts_with(char::is_alphanumeric) || !self.encloses_free_text(name))
    }

    fn prefetch(&self, names: &[String]) {
        self.asker.prefetch(&names.iter().map(|it| self.filled(it, it)).collect::<Vec<_>>());
    }

    fn is_halted(&self) -> bool {
        self.asker.is_halted()
    }
}

pub(super) struct Bound<'a, 'o> {
    pub texts: Respelled<'a, 'o>,
    /// What comes before a name where it is introduced, and where it is repeated.
    pub leads: [String; 2],
    /// The one name that the oracle is shown, and each lead with it.
    spelling: String,
    spellings: [String; 2],
    /// A mark that no name can be.
    junk: String,
    learner: CharacterLearner<Pair<'a, 'o>>,
    names: Automaton,
    /// Whether a name must follow each prefix.
    sites: RefCell<FxHashMap<String, bool>>,
}

impl<'a, 'o> Bound<'a, 'o> {
    pub fn find(asker: &'a Asker<'o>, examples: &[&str], seed: u64) -> Option<Self> {
        let pairs = examples.iter().flat_map(|text| repeats(text).map(move |pair| (*text, pair)));
        pairs.take(MAX_CANDIDATES).find_map(|(text, [first, second])| {
            let around =
                [&text[..first.start], &text[first.end..second.start], &text[second.end..]];
            let pair = Pair { asker, around: around.map(str::to_owned) };
            let (name, other) = (&text[first.clone()], mutant(&text[first])?);
            let fits = |first: &str, second: &str| asker.accepts(&pair.filled(first, second));
            let is_bound = !fits(name, &other) && fits(&other, &other) && !fits(&other, name);
            is_bound.then(|| Bound::learn(pair, &other, examples, seed))?
        })
    }

    fn learn(pair: Pair<'a, 'o>, name: &str, examples: &[&str], seed: u64) -> Option<Self> {
        let leads = leads(&pair.around[0], &pair.around[1])?;
        // The rarer a mark is, the less likely it is to end a comment.
        let mut rarest: Vec<char> = marks().collect();
        rarest
            .sort_by_cached_key(|&mark| examples.iter().filter(|text| text.contains(mark)).count());
        let junk = rarest.into_iter().map(String::from).find(|junk| !pair.accepts(junk))?;
        let spelling = ["q", "Q", name].into_iter().find(|name| pair.accepts(name))?.to_owned();
        let texts = Respelled { asker: pair.asker, marks: Vec::new() };
        let mut learner = CharacterLearner::over_characters(pair, LIMITS, seed);
        [&spelling, name].into_iter().for_each(|name| learner.teach(name));
        learner.learn();
        let names = Automaton::from_network(learner.network(), &learner.language.alphabet);
        let sites = RefCell::default();
        let spellings = leads.clone().map(|lead| lead + &spelling);
        let bound = Bound { texts, leads, spelling, spellings, junk, learner, names, sites };
        bound.names.accepts(&bound.spelling).then_some(bound)
    }

    /// A sentence that is nothing but one pair of names inside another, if there is one.
    pub fn bare_nesting(&self) -> Option<String> {
        let [_, between, after] = &self.learner.language.texts.around;
        let [first, second] = &self.spellings;
        let ends = |text: &str| {
            let marks: BTreeSet<char> = text.chars().filter(|c| !c.is_alphanumeric()).collect();
            [String::new()].into_iter().chain(marks.into_iter().map(String::from))
        };
        let closers: Vec<String> = ends(&after[..after.ceil_char_boundary(1)]).collect();
        let mut pairs = ends(between).flat_map(|a| closers.iter().map(move |b| (a.clone(), b)));
        pairs.find_map(|(a, b)| {
            let text = format!("{first}{a}{first}{a}{second}{b}{second}{b}");
            self.texts.accepts(&text).then_some(text)
        })
    }

    /// How a symbol is spelled for the oracle.
    pub fn spelling(&self, symbol: Symbol) -> Option<&str> {
        BOUND.iter().position(|&it| it == symbol).map(|role| self.spellings[role].as_str())
    }

    /// The name in a lead and a name.
    fn name_in(&self, text: &str, span: Range<usize>) -> Range<usize> {
        let leads = self.leads.iter().filter(|lead| text[span.clone()].starts_with(*lead));
        span.start + leads.map(String::len).max().unwrap_or(0)..span.end
    }

    /// The symbol and the end of what looks like a lead and a name at this offset.
    ///
    /// It takes in all that might be part of a name, so that where [`Bound::names`] is still too
    /// narrow, the rest is not learned as structure.
    pub fn at(&self, text: &str, start: usize) -> Option<(Symbol, usize)> {
        let roles = [0, 1].into_iter().filter(|&role| text[start..].starts_with(&self.leads[role]));
        let role = roles.max_by_key(|&role| self.leads[role].len())?;
        let start = start + self.leads[role].len();
        let mut end = start + self.names.matches(&text[start..]).last().unwrap_or(0);
        if text[end..].starts_with(|c: char| !c.is_ascii()) {
            let is_inside =
                |c: char| !c.is_ascii() || self.names.accepts(&format!("{}{c}", self.spelling));
            end = text[end..].find(|c| !is_inside(c)).map_or(text.len(), |length| end + length);
        }
        (end > start).then_some((BOUND[role], end))
    }

    /// Whether, in an accepted text, only a name can stand at `span`.
    pub fn is_site(&self, text: &str, span: Range<usize>) -> bool {
        let span = self.name_in(text, span);
        let prefix = &text[..span.start];
        if let Some(&known) = self.sites.borrow().get(prefix) {
            return known;
        }
        // The name stays, as in free text it may have taken in the start of a delimiter.
        let is_site = !self.texts.accepts(&replaced(text, span.start..span.start, &self.junk));
        if !self.texts.is_halted() {
            self.sites.borrow_mut().insert(prefix.to_owned(), is_site);
        }
        is_site
    }

    /// Whether an accepted text has bound names at these offsets, and at no others.
    pub fn has_names_just_at(&self, text: &str, offsets: &[usize]) -> bool {
        let mut looks = text.char_indices().filter_map(|(at, _)| Some(at..self.at(text, at)?.1));
        looks.all(|span| offsets.contains(&span.start) == self.is_site(text, span))
    }

    /// Corrects what a name may be, if that is wrong about the one at `span`.
    pub fn teach(&mut self, text: &str, span: Range<usize>) {
        let name = &text[self.name_in(text, span)];
        if self.names.accepts(name) != self.learner.language.texts.accepts(name) {
            self.learner.teach(name);
            self.learner.learn();
            let names =
                Automaton::from_network(self.learner.network(), &self.learner.language.alphabet);
            if names.accepts(&self.spelling) {
                self.names = names;
            }
        }
    }

    /// What a name may be, as a token's pattern.
    pub fn pattern(&self) -> Option<Pattern> {
        let step = Move { call: None, target: StateId(1) };
        let mut network = Network { modules: vec![Default::default()] };
        network.modules[0].states = vec![
            State { accepting: false, moves: [(Symbol(0), step)].into() },
            State { accepting: true, moves: BTreeMap::new() },
        ];
        let shape = Shape::Automaton(self.names.0.clone());
        let tokens =
            vec![Terminal { shape, not_before: class_of([]), role: ostend_grammar::Role::Global }];
        let terminals = Terminals::Tokens { tokens, tight_start: false, tight_end: false };
        Some(present::grammar(&network, &terminals).ok()?.tokens.pop()?.pattern)
    }
}

/// Each word's place with that of its next occurrence, the closest first.
fn repeats(text: &str) -> impl Iterator<Item = [Range<usize>; 2]> {
    let mut last: BTreeMap<&str, Range<usize>> = BTreeMap::new();
    let pair = |span: Range<usize>| Some([last.insert(&text[span.clone()], span.clone())?, span]);
    let mut pairs: Vec<[Range<usize>; 2]> = words_of(text).filter_map(pair).collect();
    pairs.sort_by_key(|[first, second]| second.start - first.start);
    pairs.into_iter()
}

/// The shortest ends of two texts that tell them apart. If the second follows the first, as in `<`
/// and `</`, it takes that in, so that the symbol which opens a phrase never starts its end.
fn leads(first: &str, second: &str) -> Option<[String; 2]> {
    let common = first.chars().rev().zip(second.chars().rev()).take_while(|(a, b)| a == b).count();
    let end = |text: &str| Some(text[text.char_indices().nth_back(common)?.0..].to_owned());
    let [opening, closing] = [end(first)?, end(second)?];
    let both = format!("{opening}{closing}");
    Some([opening, if second.ends_with(&both) { both } else { closing }])
}
