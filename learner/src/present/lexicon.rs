//! Simplifies the tokens of a network, and leaves what the lexer and parser accept together alone.

use std::collections::BTreeMap;

use ostend_grammar::{CharDfa, Pattern, Role, Token, TokenId, TokenSet};
use regex_syntax::hir::{ClassUnicode, Hir};

use super::error::PresentError;
use super::look::{Look, opener};
use super::{class, regex};
use crate::network::graph::Numbering;
use crate::network::{CharState, Shape, StateId, Terminal};

/// A regular expression up to this length is left as it is.
const LONG_REGEX: usize = 24;
/// Bounds the sum of the squared sizes of the automata that are searched for short expressions.
const EFFORT: usize = 8_000;

/// For each token that is read, those that can come next.
type Successors = BTreeMap<TokenId, TokenSet>;

/// Tokens by their symbols. One that is gone keeps its place, so that the others keep theirs.
pub struct Lexicon {
    entries: Vec<Option<Entry>>,
}

struct Entry {
    token: Token,
    /// For a delimited token, that of its opener.
    automaton: CharDfa,
    first: ClassUnicode,
}

impl Entry {
    fn new(token: Token) -> Option<Self> {
        let automaton = CharDfa::new(&token.pattern).ok()?;
        let first = class::first(&automaton);
        Some(Self { token, automaton, first })
    }

    /// The automaton of this token's texts and those of `others`.
    fn union<'e>(&'e self, others: impl IntoIterator<Item = &'e Self>) -> Option<CharDfa> {
        let patterns = [self].into_iter().chain(others).map(|it| it.token.pattern.to_hir().ok());
        let union = Hir::alternation(patterns.collect::<Option<_>>()?);
        CharDfa::new(&Pattern::Regex(union.to_string())).ok()
    }

    /// The same token, matching the texts of `others` too.
    fn widened<'e>(&'e self, others: impl IntoIterator<Item = &'e Self>) -> Option<Self> {
        let pattern = Pattern::Regex(regex::show(&states(&self.union(others)?))?);
        Self::new(Token { pattern, ..self.token.clone() })
    }

    /// Whether this token is short, or says what two do in much less than they take side by side.
    fn is_shorter_than(&self, both: [&Self; 2]) -> bool {
        let length = |it: &Self| it.regex().map_or(0, str::len);
        length(self) <= (2 * LONG_REGEX).max((length(both[0]) + length(both[1])) * 4 / 5)
    }

    fn regex(&self) -> Option<&str> {
        if let Pattern::Regex(regex) = &self.token.pattern { Some(regex) } else { None }
    }

    /// How this token's texts relate to those of `other`: whether one is the same, and the
    /// characters with which they go on where one of the other's ends.
    fn overlap(&self, other: &Self) -> (bool, ClassUnicode) {
        let (mut same, mut beyond) = (false, ClassUnicode::empty());
        if !class::overlap(&self.first, &other.first) {
            return (same, beyond);
        }
        if self.token.pattern.is_delimited() || other.token.pattern.is_delimited() {
            return (true, class::range('\0', char::MAX));
        }
        let mut pairs = Numbering::starting_with((0, 0));
        let mut next = 0;
        while let Some(&(ours, theirs)) = pairs.get(next) {
            let (ours, theirs) = (&self.automaton.states[ours], &other.automaton.states[theirs]);
            same |= ours.accepting && theirs.accepting;
            for (class, target) in &ours.edges {
                if theirs.accepting {
                    beyond.union(class);
                }
                for edge in theirs.edges.iter().filter(|it| class::overlap(class, &it.0)) {
                    pairs.number((*target, edge.1));
                }
            }
            next += 1;
        }
        (same, beyond)
    }
}

fn states(automaton: &CharDfa) -> Vec<CharState> {
    let states = automaton.states.iter().map(|state| {
        let edges = state.edges.iter().map(|(class, target)| (class.clone(), StateId(*target)));
        CharState { accepting: state.accepting, edges: edges.collect() }
    });
    states.collect()
}

impl Lexicon {
    /// Takes tokens as they are written.
    pub fn of_tokens(tokens: Vec<Token>) -> Self {
        Lexicon { entries: tokens.into_iter().map(Entry::new).collect() }
    }

    /// Writes each automaton as a regular expression. A terminal that matches nothing is left out.
    pub fn of_terminals(terminals: &[Terminal]) -> Result<Self, PresentError> {
        let entry = |(index, terminal): (usize, &Terminal)| {
            let pattern = match &terminal.shape {
                Shape::Pattern(pattern) => Some(pattern.clone()),
                Shape::Automaton(states) => match regex::minimal(states) {
                    Some(states) => regex::show(&states).map(Pattern::Regex),
                    None => return Ok(None),
                },
            };
            let guard = &terminal.not_before;
            let not_before = (!class::is_empty(guard)).then(|| class::bracketed(guard));
            let token = pattern.map(|it| Token { not_before, ..Token::new(it, terminal.role) });
            token.and_then(Entry::new).map(Some).ok_or(PresentError::Unwritable(index))
        };
        Ok(Self { entries: terminals.iter().enumerate().map(entry).collect::<Result<_, _>>()? })
    }

    fn iter(&self) -> impl Iterator<Item = (TokenId, &Entry)> {
        self.entries.iter().enumerate().filter_map(|(id, it)| Some((TokenId(id), it.as_ref()?)))
    }

    /// The symbols whose role passes a test.
    pub fn with_role(&self, test: impl Fn(Role) -> bool) -> TokenSet {
        self.iter().filter(|(_, it)| test(it.token.role)).map(|(id, _)| id).collect()
    }

    fn set_role(&mut self, id: TokenId, role: Role) {
        self.entries[id.0].iter_mut().for_each(|entry| entry.token.role = role);
    }

    /// Of two tokens that match the same text, the one with the lower rank wins.
    fn rank(id: TokenId, entry: &Entry) -> (bool, TokenId) {
        (!entry.token.pattern.is_literal(), id)
    }

    /// The other tokens that share a text with this one, by rank.
    fn overlapping(&self, id: TokenId, entry: &Entry) -> Vec<(TokenId, &Entry)> {
        let mut overlapping: Vec<_> =
            self.iter().filter(|it| it.0 != id && entry.overlap(it.1).0).collect();
        overlapping.sort_by_key(|&(id, entry)| Self::rank(id, entry));
        overlapping
    }

    /// Makes contextual each keyword that `soften` takes out of the rules where it is only a name.
    /// That is given the keyword, the token for names, and whether the keyword is reserved so far.
    pub fn soften_with(&mut self, mut soften: impl FnMut(TokenId, TokenId, bool) -> bool) {
        let reserved = self.with_role(|role| role == Role::Global);
        for keyword in self.with_role(|role| role != Role::Trivia).iter() {
            if let Some(name) = self.stand_in(keyword)
                && self.holds(name, keyword)
                && soften(keyword, name, reserved.contains(keyword))
            {
                self.set_role(keyword, Role::Contextual);
            }
        }
    }

    /// The token that would get the text of a literal if the literal did not compete.
    fn stand_in(&self, id: TokenId) -> Option<TokenId> {
        let entry = self.entries[id.0].as_ref().filter(|it| it.token.pattern.is_literal())?;
        let &(name, wider) = self.overlapping(id, entry).first()?;
        let plain =
            wider.token.role == Role::Global && wider.token.not_before == entry.token.not_before;
        (plain && wider.regex().is_some()).then_some(name)
    }

    /// Whether one token matches every text of another.
    fn holds(&self, wide: TokenId, narrow: TokenId) -> bool {
        let entries = self.entries[wide.0].as_ref().zip(self.entries[narrow.0].as_ref());
        entries.is_some_and(|(wide, narrow)| match &narrow.token.pattern {
            Pattern::Literal { text, any_case: false } => wide.automaton.matches(text),
            _ => wide.union([narrow]).as_ref() == Some(&wide.automaton),
        })
    }

    /// Unites tokens of one look, or of which one holds the other, if they move alike everywhere.
    /// Gives the tokens that are gone.
    pub fn unite_equivalent(&mut self, move_alike: impl Fn(TokenId, TokenId) -> bool) -> TokenSet {
        let mut all_gone = TokenSet::new();
        for (early, late) in (0..self.entries.len())
            .flat_map(|b| (0..b).rev().map(move |a| (TokenId(a), TokenId(b))))
        {
            let (Some(a), Some(b)) = (&self.entries[early.0], &self.entries[late.0]) else {
                continue;
            };
            let regexes = a.regex().and(b.regex()).is_some() && a.token.role != Role::Trivia;
            let alike = regexes
                && (a.token.role, &a.token.not_before) == (b.token.role, &b.token.not_before);
            if !alike || !move_alike(early, late) {
                continue;
            }
            let class = |it: &Entry| {
                if let Look::Class(class, _) = Look::of(&it.token) { Some(class) } else { None }
            };
            let related = class(a) == class(b) || a.overlap(b).0;
            // One of the two takes the other's rank, so it must not pass a token that shares a text
            // with it.
            let stays_behind =
                |id, it| self.overlapping(id, it).iter().all(|it| !(early < it.0 && it.0 < late));
            let places = [(late, early, a), (early, late, b)];
            let place = places.into_iter().find(|it| stays_behind(it.1, it.2));
            if let Some((kept, gone, _)) = place
                && let Some(union) = a.widened([b]).filter(|_| related)
                && (union.is_shorter_than([a, b]) || a.overlap(b).0)
            {
                (self.entries[kept.0], self.entries[gone.0]) = (Some(union), None);
                all_gone.insert(gone);
            }
        }
        all_gone
    }

    /// Lets a regular expression match texts that it always loses anyway, if that shortens it.
    pub fn fill_holes(&mut self) {
        for index in 0..self.entries.len() {
            let Some(entry) = &self.entries[index] else { continue };
            let Some(length) = entry.regex().map(str::len).filter(|&length| length > LONG_REGEX)
            else {
                continue;
            };
            let always_wins = |&(id, it): &(TokenId, &Entry)| {
                let everywhere = it.token.role == Role::Global && it.token.not_before.is_none();
                let near = class::overlap(&it.first, &entry.first);
                everywhere
                    && near
                    && !it.token.pattern.is_delimited()
                    && Self::rank(id, it) < (true, TokenId(index))
            };
            let (regexes, literals): (Vec<&Entry>, Vec<&Entry>) =
                self.iter().filter(always_wins).map(|it| it.1).partition(|it| it.regex().is_some());
            let groups = [[&regexes[..], &literals[..]].concat(), literals, regexes];
            let wider =
                groups.into_iter().filter(|it| !it.is_empty()).filter_map(|it| entry.widened(it));
            let wider = wider.filter(|it| it.regex().is_some_and(|it| it.len() < length));
            if let Some(best) = wider.min_by_key(|it| it.regex().map(str::len)) {
                self.entries[index] = Some(best);
            }
        }
    }

    /// Makes a literal of each token that has just one text, if it then wins no tie that it lost.
    pub fn restore_literals(&mut self) {
        for id in self.with_role(|role| role != Role::Trivia).iter() {
            let Some(entry) = self.entries[id.0].as_ref().filter(|it| it.regex().is_some()) else {
                continue;
            };
            let text = opener(&entry.automaton);
            let is_fixed = entry.automaton.states.iter().filter(|it| !it.edges.is_empty()).count()
                == text.chars().count();
            let keeps_rank =
                |&(other, it): &(TokenId, &Entry)| it.token.pattern.is_literal() == (other < id);
            if is_fixed && self.overlapping(id, entry).iter().all(keeps_rank) {
                let pattern = Pattern::Literal { text, any_case: false };
                self.entries[id.0] = Entry::new(Token { pattern, ..entry.token.clone() });
            }
        }
    }

    /// Looks hard for shorter regular expressions, as long as that is cheap.
    pub fn shorten(&mut self) {
        let mut spent = 0;
        for Entry { token, automaton, .. } in self.entries.iter_mut().flatten() {
            let effort = (automaton.states.len() + 4).pow(2);
            if let Pattern::Regex(text) = &mut token.pattern
                && text.len() > LONG_REGEX
                && spent + effort <= EFFORT
            {
                spent += effort;
                *text = regex::show_briefly(&states(automaton)).unwrap_or(std::mem::take(text));
            }
        }
    }

    /// The tokens that never take text from another in an accepted input, wherever they compete.
    fn harmless(&self, successors: &Successors, candidates: &TokenSet) -> TokenSet {
        let trivia = self.with_role(|role| role == Role::Trivia);
        let mut next = successors.clone();
        next.values_mut().for_each(|next| _ = next.union_with(&trivia));
        next.extend(trivia.iter().map(|id| (id, self.with_role(|_| true))));
        let first = |tokens: &TokenSet| {
            class::union(tokens.iter().flat_map(|it| &self.entries[it.0]).map(|it| &it.first))
        };
        let used: Vec<_> =
            self.iter().filter_map(|(id, it)| Some((id, it, first(next.get(&id)?)))).collect();
        let is_harmless = |&(id, entry): &(TokenId, &Entry)| {
            used.iter().filter(|it| it.0 != id).all(|(other, loser, next)| {
                let (same, beyond) = entry.overlap(loser);
                let wins_tie = same && Self::rank(id, entry) < Self::rank(*other, loser);
                !wins_tie && !class::overlap(&beyond, next)
            })
        };
        self.iter()
            .filter(|it| candidates.contains(it.0))
            .filter(is_harmless)
            .map(|it| it.0)
            .collect()
    }

    /// Drops the unused tokens that reserve nothing, and makes global all that can be.
    pub fn tidy(&mut self, successors: &Successors) {
        let used: TokenSet = successors.keys().copied().collect();
        let contextual = self.with_role(|role| role == Role::Contextual);
        let mut candidates = self.with_role(|role| role != Role::Trivia);
        // The role of a line end says which lines have one.
        self.iter()
            .filter(|it| it.1.token.pattern.is_layout())
            .for_each(|it| candidates.remove(it.0));
        used.iter().filter(|&id| !contextual.contains(id)).for_each(|id| candidates.remove(id));
        let harmless = self.harmless(successors, &candidates);
        for id in candidates.iter() {
            if !used.contains(id) && (contextual.contains(id) || harmless.contains(id)) {
                self.entries[id.0] = None;
            } else if harmless.contains(id) {
                self.set_role(id, Role::Global);
            }
        }
    }

    /// The tokens that are left, and the new number of each symbol.
    pub fn into_tokens(self) -> (Vec<Token>, impl Fn(TokenId) -> Option<TokenId>) {
        let kept: Vec<TokenId> = self.iter().map(|it| it.0).collect();
        let renumber = move |symbol| kept.binary_search(&symbol).ok().map(TokenId);
        (self.entries.into_iter().flatten().map(|entry| entry.token).collect(), renumber)
    }
}
