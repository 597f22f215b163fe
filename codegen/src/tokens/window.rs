//! A token's automaton as operations on bits, for the runtime's `Window`.

use ostend_grammar::CharDfa;
use proc_macro2::{Ident, TokenStream};
use quote::{format_ident, quote};
use regex_syntax::hir::ClassUnicode;

use super::classes::{ascii_bytes, byte_ranges};

/// With fewer runs, a token has no branch between two of them to spare. Further runs are mostly
/// absent, as an exponent is, so a branch before them costs less than they do.
const RUNS: usize = 2;
/// Each state costs a few instructions, whether the token gets there or not.
const STATES: usize = 12;

/// An expression for the end of the match in the window `w`, if the automaton is fit for that: it
/// is small, reads ASCII, and has no cycles but runs.
pub(super) fn matcher(dfa: &CharDfa) -> Option<TokenStream> {
    let is_ascii = dfa.states.iter().flat_map(|it| &it.edges).all(|edge| edge.0.is_ascii());
    let order = (is_ascii && dfa.states.len() <= STATES).then(|| sorted(dfa))??;
    let runs = (0..order.len()).filter(|&at| run(dfa, order[at]).is_some());
    let (early, late) = order.split_at(runs.take(RUNS).nth(RUNS - 1)? + 1);
    let (head, tail) = (markers(dfa, early), markers(dfa, late));
    let mut alphabet = ClassUnicode::empty();
    let edges = early.iter().flat_map(|&state| &dfa.states[state].edges);
    edges.filter(|edge| early.contains(&edge.1)).for_each(|edge| alphabet.union(&edge.0));
    let (alphabet, (ends_early, _)) = (ranges(&alphabet), by_acceptance(dfa, early));
    let (accepting, others) = by_acceptance(dfa, &order);
    let exits = late.iter().flat_map(|&state| entries(dfa, state)).flat_map(|(class, sources)| {
        let sources = Vec::from_iter(sources.into_iter().filter(|it| early.contains(it)));
        (!sources.is_empty()).then(|| {
            let (sources, ranges) = (union(&sources), ranges(class));
            quote!(w.at(#sources, #ranges))
        })
    });
    let exits = if late.is_empty() { quote!(0) } else { quote!(#(#exits)|*) };
    Some(quote!({
        #head
        match w.end_at_break(#alphabet, #ends_early, #exits) {
            None => { #tail w.end(#accepting, #others) }
            end => end,
        }
    }))
}

/// The states, each after those that lead to it, unless there is a cycle.
fn sorted(dfa: &CharDfa) -> Option<Vec<usize>> {
    let mut order = Vec::new();
    while order.len() < dfa.states.len() {
        let is_ready = |state: &usize| {
            let mut sources = entries(dfa, *state).into_iter().flat_map(|it| it.1);
            !order.contains(state) && sources.all(|it| order.contains(&it))
        };
        order.push((0..dfa.states.len()).find(is_ready)?);
    }
    Some(order)
}

/// The class with which a state leads to itself.
fn run(dfa: &CharDfa, state: usize) -> Option<&ClassUnicode> {
    dfa.states[state].edges.iter().find(|edge| edge.1 == state).map(|edge| &edge.0)
}

/// Each class that leads to a state from others, with those.
fn entries(dfa: &CharDfa, state: usize) -> Vec<(&ClassUnicode, Vec<usize>)> {
    let mut entries: Vec<(&ClassUnicode, Vec<usize>)> = Vec::new();
    for source in (0..dfa.states.len()).filter(|&it| it != state) {
        for (class, _) in dfa.states[source].edges.iter().filter(|edge| edge.1 == state) {
            match entries.iter_mut().find(|it| it.0 == class) {
                Some((_, sources)) => sources.push(source),
                None => entries.push((class, vec![source])),
            }
        }
    }
    entries
}

/// The statements that work out the markers of these states.
fn markers(dfa: &CharDfa, states: &[usize]) -> TokenStream {
    let statements = states.iter().map(|&state| {
        let run = run(dfa, state);
        let entries = entries(dfa, state).into_iter().map(|(class, sources)| {
            // A character that the run takes too needs no step of its own.
            let is_in_run = run.is_some_and(|run| {
                ascii_bytes(class).iter().all(|it| ascii_bytes(run).contains(it))
            });
            let method = if is_in_run { quote!(at) } else { quote!(step) };
            let (sources, ranges) = (union(&sources), ranges(class));
            quote!(w.#method(#sources, #ranges))
        });
        let entered = if state == 0 { quote!(Window::START) } else { quote!(#(#entries)|*) };
        let name = name(state);
        match run.map(ranges) {
            Some(run) => quote!(let #name = w.run(#entered, #run);),
            None => quote!(let #name = #entered;),
        }
    });
    statements.collect()
}

/// The markers of those states that accept, and of the others.
fn by_acceptance(dfa: &CharDfa, states: &[usize]) -> (TokenStream, TokenStream) {
    let (accepting, others): (Vec<_>, Vec<_>) =
        states.iter().partition(|&&state| dfa.states[state].accepting);
    (union(&accepting), union(&others))
}

fn union(states: &[usize]) -> TokenStream {
    let names = states.iter().copied().map(name);
    if states.is_empty() { quote!(0) } else { quote!(#(#names)|*) }
}

fn name(state: usize) -> Ident {
    format_ident!("state_{state}")
}

fn ranges(class: &ClassUnicode) -> TokenStream {
    byte_ranges(&ascii_bytes(class))
}
