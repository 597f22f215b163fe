//! Handing the lexicon and the network to stage 3.

use std::collections::BTreeMap;

use ostend_grammar::{Pattern, Role};
use regex_syntax::hir::ClassUnicode;

use super::automaton::Automaton;
use super::gaps::is_word;
use super::lexicon::Lexicon;
use crate::network::{Move, Network, Shape, StateId, Symbol, Terminal, Terminals};

/// The network over the symbols in use, which are numbered anew in the order in which they win ties.
pub(super) fn export(mut network: Network, lexicon: &Lexicon) -> (Network, Terminals) {
    let numbers: BTreeMap<Symbol, Symbol> =
        lexicon.symbols().iter().copied().zip((0..).map(Symbol)).collect();
    for state in network.modules.iter_mut().flat_map(|module| &mut module.states) {
        let moves = state.moves.iter().filter(|(symbol, _)| !lexicon.is_trivia(**symbol));
        state.moves =
            moves.filter_map(|(symbol, &step)| Some((*numbers.get(symbol)?, step))).collect();
    }
    let mut tokens: Vec<Terminal> =
        lexicon.symbols().iter().map(|&symbol| lexicon[symbol].terminal()).collect();
    let is_name = |symbol: Symbol| {
        let token = &lexicon[lexicon.symbols()[usize::from(symbol.0)]];
        !token.takes_spacer && token.literal().is_none()
    };
    // Parting makes all tokens contextual, and a reserved word would then pass for a name.
    let has_keywords = lexicon
        .symbols()
        .iter()
        .any(|&symbol| lexicon[symbol].literal().is_some_and(|text| text.contains(is_word)));
    for (old, &symbol) in numbers.iter().filter(|_| !has_keywords) {
        let token = &lexicon[*old];
        let stands_alone = |mark: char| {
            lexicon.symbols().iter().filter(|&&other| lexicon[other].may_start_with(mark)).count()
                == 1
        };
        let parts =
            token.automaton().filter(|_| token.takes_spacer).and_then(Automaton::without_lead);
        if let Some(parts) = parts
            .filter(|(mark, ..)| stands_alone(*mark) && only_follows(&network, symbol, is_name))
        {
            part_lead(&mut network, &mut tokens, symbol, parts);
        }
    }
    (
        network,
        Terminals::Tokens {
            tokens,
            tight_start: lexicon.tight_start,
            tight_end: lexicon.tight_end,
        },
    )
}

/// Whether `symbol` is read somewhere, and only straight after symbols for which `is_name` holds.
fn only_follows(network: &Network, symbol: Symbol, is_name: impl Fn(Symbol) -> bool) -> bool {
    let mut is_read = false;
    for module in &network.modules {
        let reads = |state: StateId| module.states[state.0].moves.contains_key(&symbol);
        let mut arrivals = module
            .states
            .iter()
            .flat_map(|state| &state.moves)
            .filter(|(_, step)| reads(step.target));
        is_read |= arrivals.clone().next().is_some();
        if reads(StateId(0))
            || !arrivals.all(|(&before, step)| step.call.is_none() && is_name(before))
        {
            return false;
        }
    }
    is_read
}

/// Makes two tokens of the rest of a line after a name: the mark that separates, and the value.
/// To the oracle they are one, since free text starts right after the mark.
fn part_lead(
    network: &mut Network,
    tokens: &mut Vec<Terminal>,
    symbol: Symbol,
    (mark, value, is_optional): (char, Automaton, bool),
) {
    let lead = Symbol(tokens.len() as u16);
    let literal = Shape::Pattern(Pattern::Literal { text: mark.to_string(), any_case: false });
    tokens.push(Terminal { shape: literal, not_before: ClassUnicode::empty(), role: Role::Global });
    // No other token may take the value's place, even with an equally long match.
    tokens
        .iter_mut()
        .filter(|token| token.role == Role::Global)
        .for_each(|token| token.role = Role::Contextual);
    let token = &mut tokens[usize::from(symbol.0)];
    (token.shape, token.role) = (Shape::Automaton(value.0), Role::Contextual);
    for module in &mut network.modules {
        for state in 0..module.states.len() {
            let Some(step) = module.states[state].moves.remove(&symbol) else { continue };
            let mut between =
                if is_optional { module.states[step.target.0].clone() } else { Default::default() };
            between.moves.insert(symbol, step);
            let target = StateId(module.states.len());
            module.states.push(between);
            module.states[state].moves.insert(lead, Move { call: None, target });
        }
    }
}
