//! Decides how each token is scanned.

use std::collections::BTreeMap;

use ostend_grammar::interpret::{Dispatch, Kind};
use ostend_grammar::{CharDfa, Checked, Pattern, Role, RuleId, TokenId, TokenSet};
use ostend_runtime::scan::{Lead, Stands};

/// An automaton with more states is not written out as straight-line code.
const DIRECT_STATES: usize = 32;

pub(crate) struct Plan<'a> {
    checked: &'a Checked,
    by_byte: Dispatch,
    /// The tokens that share a first byte with another.
    competitors: TokenSet,
    /// The literals that are found by reading a word token and looking its text up, by that token.
    pub(super) keywords: BTreeMap<TokenId, Vec<(TokenId, &'a str)>>,
}

impl<'a> Plan<'a> {
    pub(crate) fn new(checked: &'a Checked) -> Self {
        let by_byte = Dispatch::new(checked);
        let competitors =
            by_byte.candidates.iter().filter(|ids| ids.len() > 1).flatten().copied().collect();
        let mut plan = Plan { checked, by_byte, competitors, keywords: BTreeMap::new() };
        for id in (0..checked.grammar().tokens.len()).map(TokenId) {
            if let Some((word, text)) = plan.word_for(id) {
                plan.keywords.entry(word).or_default().push((id, text));
            }
        }
        plan
    }

    /// Whether the first byte tells each token, and nothing needs its end before it is taken.
    pub(crate) fn can_be_bytewise(&self) -> bool {
        let (checked, grammar) = (self.checked, self.checked.grammar());
        let has_echo = (0..grammar.rules.len()).any(|it| checked.slots(RuleId(it)) > 0);
        checked.is_ll1()
            && !has_echo
            && checked.layout().is_none()
            && self.competitors.iter().all(|id| self.is_trivia(id))
    }

    /// The tokens with the bytes for which each is the first to be tried.
    pub(super) fn first_bytes(&self) -> BTreeMap<TokenId, Vec<u8>> {
        let mut bytes = BTreeMap::<TokenId, Vec<u8>>::new();
        for (byte, ids) in (0..=u8::MAX).zip(&self.by_byte.candidates) {
            ids.iter().take(1).for_each(|&id| bytes.entry(id).or_default().push(byte));
        }
        bytes
    }

    /// Whether a token can start with several bytes.
    pub(crate) fn starts_variously(&self, id: TokenId) -> bool {
        self.by_byte.candidates.iter().filter(|ids| ids.contains(&id)).count() > 1
    }

    pub(super) fn is_trivia(&self, id: TokenId) -> bool {
        self.checked.grammar().tokens[id.0].role == Role::Trivia
    }

    /// The token that would win with a literal's text if the literal were not there, provided that
    /// it competes wherever the literal does. The literal then wins just when that token's longest
    /// match is its text.
    fn word_for(&self, literal: TokenId) -> Option<(TokenId, &'a str)> {
        let tokens = &self.checked.grammar().tokens;
        let Pattern::Literal { text, any_case: false } = &tokens[literal.0].pattern else {
            return None;
        };
        let may_tie = |&&other: &&TokenId| {
            let matches = || self.checked.automaton().token(other).matches(text);
            other != literal && (tokens[other.0].pattern.is_delimited() || matches())
        };
        let &word =
            self.by_byte.candidates[usize::from(*text.as_bytes().first()?)].iter().find(may_tie)?;
        let serves = matches!(tokens[word.0].pattern, Pattern::Regex(_))
            && tokens[word.0].role != Role::Contextual
            && [word, literal].iter().all(|id| tokens[id.0].not_before.is_none());
        serves.then_some((word, text))
    }

    /// The contextual tokens that could hide another. Any other may be read anywhere: where it is
    /// not wanted, there is an error either way. A line end may depend on its own context, or on
    /// that of any token after it.
    pub(crate) fn context_matters(&self) -> TokenSet {
        let layout = self.checked.layout();
        let matters = |&id: &TokenId| match layout.map(|it| (it.stands, it.line_end)) {
            Some((Stands::IfNeeded, _)) => !self.is_trivia(id),
            Some((Stands::IfAllowed | Stands::IfBroken, line_end)) if id == line_end => true,
            _ => self.competitors.contains(id) && self.checked.contextual().contains(id),
        };
        (0..self.checked.grammar().tokens.len()).map(TokenId).filter(matters).collect()
    }

    /// Each lead that settles what comes next, with its bytes.
    pub(super) fn leads(&self) -> Vec<(Vec<u8>, Lead<Kind>)> {
        let mut leads: Vec<(Vec<u8>, Lead<Kind>)> = Vec::new();
        for (byte, lead) in (0..=u8::MAX).zip(self.by_byte.leads) {
            match leads.iter_mut().find(|it| it.1 == lead) {
                Some((bytes, _)) => bytes.push(byte),
                None => leads.push((vec![byte], lead)),
            }
        }
        leads
    }

    /// The bytes that are skipped without a scan.
    pub(super) fn blanks(&self) -> Vec<u8> {
        let is_blank = |byte: &u8| matches!(self.by_byte.leads[usize::from(*byte)], Lead::Blank(_));
        (0..=u8::MAX).filter(is_blank).collect()
    }

    /// About how much code the scanner is, in states.
    pub(crate) fn size(&self) -> usize {
        let tried = self.dispatch().into_iter().flat_map(|(_, ids)| ids);
        tried.map(|id| self.checked.automaton().token(id).states.len()).sum()
    }

    /// Each list of tokens to try, with the first bytes that call for it.
    pub(super) fn dispatch(&self) -> Vec<(Vec<u8>, Vec<TokenId>)> {
        let looked_up: TokenSet = self.keywords.values().flatten().map(|&(id, _)| id).collect();
        let mut bytes = BTreeMap::<Vec<TokenId>, Vec<u8>>::new();
        for (byte, ids) in (0..=u8::MAX).zip(&self.by_byte.candidates) {
            if ids.is_empty() || self.by_byte.leads[usize::from(byte)] != Lead::Undecided {
                continue;
            }
            let tried = ids.iter().copied().filter(|&id| !looked_up.contains(id));
            bytes.entry(tried.collect()).or_default().push(byte);
        }
        let mut arms: Vec<_> = bytes.into_iter().map(|(ids, bytes)| (bytes, ids)).collect();
        arms.sort();
        arms
    }

    /// Whether a regex can be scanned without memory of earlier scans, and still in linear time.
    ///
    /// Only a cycle of states that do not accept can read far and match nothing of it. That is
    /// harmless if it means an error: no shorter match and no other token takes the parser on.
    pub(super) fn is_direct(&self, id: TokenId) -> bool {
        let (token, dfa) =
            (&self.checked.grammar().tokens[id.0], self.checked.automaton().token(id));
        let has_competitor = self.competitors.contains(id) || token.role == Role::Contextual;
        let starts = (0..dfa.states.len()).filter(|&it| has_competitor || dfa.states[it].accepting);
        token.not_before.is_none()
            && dfa.states.len() <= DIRECT_STATES
            && !starts.into_iter().any(|state| can_idle(dfa, state))
    }
}

/// Whether any number of characters can be read from a state without reaching a match.
fn can_idle(dfa: &CharDfa, from: usize) -> bool {
    let mut states = vec![from];
    // A path with more steps than there are states holds a cycle.
    for _ in 0..dfa.states.len() {
        let targets = states.iter().flat_map(|&state| &dfa.states[state].edges).map(|edge| edge.1);
        states = targets.filter(|&state| !dfa.states[state].accepting).collect();
        states.sort_unstable();
        states.dedup();
    }
    !states.is_empty()
}
