//! Looks for sentences that no example shows. Likelier guesses come first, and a guess is asked
//! about only if the hypothesis rejects it.

mod crossings;
mod exchanges;

use std::collections::{BTreeMap, BTreeSet};

use ostend_grammar::RuleId;

use self::exchanges::exchanged;
use super::segments::{longer_segments, segments};
use super::{Form, START, Structure};
use crate::dfa::Dfa;
use crate::hypothesis::Symbol;
use crate::query::{Asked, Search};
use crate::{Purpose, tuning};

/// A kind of guess.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Guess {
    /// A type gives way to a wider one.
    Wider,
    /// A form goes on after an optional bracket as it does without, or after a keyword as it does
    /// after the name that this stands for.
    Resume,
    /// A call gives way to a wider nonterminal, for one caller of the rule that it is in.
    Caller,
    /// What may follow two symbols in one place may follow them in another.
    Graft,
    /// A state goes on as one does that is near it or has a symbol in common with it. That leaves
    /// a part out, repeats it, or allows it at a similar place.
    Neighbour,
    /// A part gives way to one that can replace it elsewhere.
    Exchange,
    /// A state goes on in more ways after one of the edges into it than after the others.
    Hidden,
    /// A state goes on as any other does.
    AnyState,
    /// Any symbol is inserted or takes the place of another.
    Symbol,
}

impl Guess {
    /// The kinds that are often right.
    pub const LIKELY: [Guess; 5] =
        [Guess::Wider, Guess::Caller, Guess::Graft, Guess::Neighbour, Guess::Exchange];
    pub const ALL: [Guess; 9] = [
        Guess::Wider,
        Guess::Resume,
        Guess::Caller,
        Guess::Graft,
        Guess::Neighbour,
        Guess::Exchange,
        Guess::Hidden,
        Guess::AnyState,
        Guess::Symbol,
    ];
}

impl Structure<'_, '_> {
    /// Tries guesses of one kind until there have been `deadline` queries in all.
    /// Returns whether one was right.
    pub fn probe(&mut self, guess: Guess, deadline: usize) -> Asked<bool> {
        if self.is_outgrown() {
            return Ok(false);
        }
        let _charge = self.queries.charge(Purpose::Probing);
        self.add_substitutes()?;
        let exchanges = match guess {
            Guess::Exchange => {
                self.with_witnesses(self.exchanges(segments), tuning::FEWEST_WITNESSES)
            }
            Guess::Hidden => {
                self.with_witnesses(self.exchanges(longer_segments), tuning::WITNESSES)
            }
            Guess::Wider => {
                self.wider_types().into_iter().chain(self.suffixed_keywords()).collect()
            }
            Guess::Graft => self.grafts(),
            _ => BTreeMap::new(),
        };
        let mut guesses = Vec::new();
        for id in self.live() {
            let dfa = &self[id].dfa;
            let forms = match guess {
                Guess::Neighbour | Guess::AnyState => {
                    self.crossings(dfa, guess == Guess::Neighbour)
                }
                Guess::Resume => self.resumptions(dfa),
                Guess::Caller => self.wider_calls(id)?,
                Guess::Exchange if self[id].is_bag => self.edits(dfa, true),
                Guess::Wider | Guess::Graft | Guess::Exchange => exchanged(dfa, &exchanges),
                Guess::Hidden if self[id].is_bag => Vec::new(),
                Guess::Hidden => [self.hidden(dfa), exchanged(dfa, &exchanges)].concat(),
                Guess::Symbol => self.edits(dfa, self[id].is_bag),
            };
            let forms = forms.into_iter().filter(|it| !it.is_empty() && !dfa.accepts(it));
            guesses.extend(forms.map(|it| (it.len(), id, self.fill(&it))));
        }
        guesses.sort();
        guesses.dedup();

        let mut is_found = false;
        for (_, id, phrase) in guesses.iter().filter(|_| guess == Guess::Resume) {
            is_found |= self.is_item(*id) && self.try_joined_item(phrase)?;
        }
        for batch in guesses.chunks(tuning::BATCH) {
            if self.queries.count() >= deadline || self.is_outgrown() {
                break;
            }
            self.queries.poll()?;
            let open = batch.iter().filter_map(|(_, id, phrase)| {
                let sentence = self[*id].contexts[0].with(phrase);
                let text =
                    self.text(&sentence).filter(|it| self.queries.known(it) != Some(false))?;
                (!self.derives(START, &sentence) && !self.oddities.contains(&sentence))
                    .then_some((sentence, text))
            });
            let open = Vec::from_iter(open);
            self.queries.prefetch(&Vec::from_iter(open.iter().map(|it| &it.1)))?;
            for (sentence, text) in open {
                if self.is_valid(&sentence)?
                    && !self.derives(START, &sentence)
                    && self.learn_guess(sentence, text)?
                {
                    self.queries.found(Purpose::Probing);
                    is_found = true;
                }
            }
        }
        log::debug!("PROBED {guess:?}: {} guesses, {is_found}", guesses.len());
        Ok(is_found)
    }

    /// For each nonterminal that `id` calls, the forms before and after one such call.
    fn calls(&self, id: RuleId) -> BTreeMap<RuleId, [&[Symbol]; 2]> {
        let states = &self[id].dfa.states;
        let edges =
            states.iter().rev().flat_map(|from| from.edges.iter().map(move |it| (from, it)));
        let calls = edges.filter_map(|(from, (&symbol, &to))| {
            Some((self.callee(symbol)?, [&from.access[..], &states[to].ending[..]]))
        });
        calls.collect()
    }

    /// Forms of `id` with what a callee, or a callee of that, lacks of a wider nonterminal. A list
    /// of constants may have passed for one that takes variables at any depth.
    fn wider_calls(&self, id: RuleId) -> Asked<Vec<Form>> {
        let mut forms = Vec::new();
        for (outer, [left, right]) in self.calls(id) {
            for (inner, [before, after]) in
                self.calls(outer).into_iter().chain([(outer, [&[][..]; 2])])
            {
                let others = self.widest_first.iter().filter(|&&it| !self[it].is_bag);
                for &wider in others.filter_ok(|&&it| self.includes(it, inner))? {
                    let odd =
                        self[wider].witnesses.iter().find_ok(|it| Ok(!self.holds(inner, it)?))?;
                    forms.extend(odd.map(|it| [left, before, it, after, right].concat()));
                }
            }
        }
        Ok(forms)
    }

    /// Whether a keyword is known only from being refused as a name.
    pub fn is_unused(&self, symbol: Symbol) -> bool {
        let is_word = matches!(symbol, Symbol::Token(id) if self.lexicon[id].matcher.literal().is_none_or(|it| it.contains(char::is_alphabetic)));
        is_word && !self.counterexamples.keys().any(|it| it.contains(&symbol))
    }

    /// Forms with one symbol inserted or replaced. Of symbols that always stand together one is tried.
    fn edits(&self, dfa: &Dfa<Symbol>, is_bag: bool) -> Vec<Form> {
        let mut places: BTreeMap<Symbol, Vec<(RuleId, usize, usize)>> = BTreeMap::new();
        for id in self.live().into_iter().filter(|&id| !self[id].is_bag) {
            for (from, state) in self[id].dfa.states.iter().enumerate() {
                state
                    .edges
                    .iter()
                    .for_each(|(&it, &to)| places.entry(it).or_default().push((id, from, to)));
            }
        }
        let tokens = self
            .lexicon
            .ids()
            .filter(|&id| self.lexicon[id].role() != ostend_grammar::Role::Trivia);
        let mut seen = BTreeSet::new();
        let symbols = tokens.map(Symbol::Token).filter(|&it| {
            is_bag
                || self.corpus.brackets.depth(&[it]) == 0
                    && places.get(&it).is_some_and(|places| seen.insert(places))
                || self.is_unused(it)
        });
        let symbols = Vec::from_iter(symbols);
        let mut forms = Vec::new();
        // An `else` may follow only one of the forms that end in a state.
        for &symbol in symbols.iter().filter(|&&it| !is_bag && self.is_unused(it)) {
            let words = dfa.words().iter().take(tuning::WITNESSES);
            forms.extend(words.map(|it| [it, &[symbol][..], &dfa.states[0].ending].concat()));
        }
        for (at, state) in dfa.states.iter().enumerate() {
            let targets = dfa.groups(at).into_keys().take(tuning::ENDINGS_PER_EDIT).chain([at]);
            for ending in targets.map(|it| &dfa.states[it].ending) {
                let (last, next) =
                    (self.fill(&state.access).pop(), self.fill(ending).first().copied());
                let is_plausible = |&it: &Symbol| {
                    is_bag
                        || self.is_unused(it)
                        || self.corpus.are_neighbours(last, Some(it))
                        || self.corpus.are_neighbours(Some(it), next)
                        || places.get(&it).into_iter().flatten().any(|&(id, _, to)| {
                            ending
                                .first()
                                .is_some_and(|it| self[id].dfa.states[to].edges.contains_key(it))
                        })
                };
                let new =
                    symbols.iter().filter(|it| !state.edges.contains_key(it) && is_plausible(it));
                forms.extend(new.map(|&it| [&state.access[..], &[it], ending].concat()));
            }
        }
        forms
    }
}
