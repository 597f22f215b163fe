//! The body of a function that matches one token by its automaton.

use ostend_grammar::CharDfa;
use proc_macro2::{Literal, TokenStream};
use quote::quote;
use regex_syntax::hir::ClassUnicode;

use super::classes::{Tables, ascii_bytes, byte_pattern, byte_ranges, skip};
use crate::module::{arm, mentions};

/// The automaton as one `match`, which the runtime runs with a memory of its dead ends.
pub(super) fn remembering(
    dfa: &CharDfa,
    kind: &TokenStream,
    guard: Option<&ClassUnicode>,
    tables: &mut Tables,
) -> TokenStream {
    let mut arms = TokenStream::new();
    for (from, state) in dfa.states.iter().enumerate() {
        for (class, to) in &state.edges {
            let [from, to] = [from, *to].map(Literal::usize_unsuffixed);
            let (pattern, table) = tables.split(class);
            arms.extend(pattern.map(|pattern| quote!((#from, #pattern) => Some(#to),)));
            arms.extend(table.map(|table| quote!((#from, _) if within(c, #table) => Some(#to),)));
        }
    }
    let accepting = (0..dfa.states.len()).filter(|&state| dfa.states[state].accepting);
    let accepting = accepting.map(Literal::usize_unsuffixed);
    // With a guard, every character counts.
    let skips = Vec::from_iter((0..dfa.states.len()).filter_map(|state| {
        let (skip, state) = (skip_loop(dfa, state, false).0, Literal::usize_unsuffixed(state));
        (guard.is_none() && !skip.is_empty()).then(|| arm(&quote!(#state), &skip))
    }));
    let skip = if skips.is_empty() {
        quote!(|_, _: &mut Cursor<'_>| ())
    } else {
        quote!(|state, c: &mut Cursor<'_>| match state { #(#skips)* _ => {} })
    };
    let guard =
        guard.map(|guard| tables.test(guard)).map_or(quote!(None), |test| quote!(Some(&#test)));
    quote! {
        let step = |state, c| match (state, c) { #arms _ => None };
        let skip = #skip;
        s.automaton(#kind, step, skip, |state| matches!(state, #(#accepting)|*), #guard)
    }
}

/// The automaton as straight-line code: a block for each state, in such an order that only a
/// cycle leads upwards. The compiler turns the other moves into plain jumps.
/// If it `may_index`, its first run that can use the scanner's `index` does.
pub(super) fn direct(dfa: &CharDfa, tables: &mut Tables, may_index: bool) -> TokenStream {
    let mut order = Vec::new();
    finish_order(dfa, 0, &mut vec![false; dfa.states.len()], &mut order);
    order.retain(|&state| state == 0 || !is_last(dfa, state));
    order.reverse();
    let can_index =
        |&state: &usize| may_index && mentions(&skip_ahead(dfa, state, true).0, "index");
    let indexed = order.iter().copied().find(can_index);
    let mut writer = Direct { dfa, tables, indexed, order: &order, loops: false, restarts: false };
    let blocks: Vec<Block> = (0..order.len()).map(|position| writer.block(position)).collect();
    let Block { prelude, choice, moves } = &blocks[0];
    if !moves {
        return quote!(#prelude #choice);
    }
    let in_body = || blocks.iter().enumerate().skip(usize::from(!writer.restarts));
    let mutable = in_body().any(|(_, block)| block.moves).then(|| quote!(mut));
    let start = if writer.restarts {
        quote!(let mut state = 0;)
    } else {
        quote!(#prelude let #mutable state = #choice;)
    };
    let body = in_body().map(|(position, Block { prelude, choice, moves })| {
        let position = Literal::usize_unsuffixed(position);
        let end = if *moves { quote!(state = #choice;) } else { quote!(return #choice;) };
        quote!(if state == #position { #prelude #end })
    });
    if writer.loops { quote!(#start loop { #(#body)* }) } else { quote!(#start #(#body)* c.stop()) }
}

fn finish_order(dfa: &CharDfa, state: usize, seen: &mut [bool], order: &mut Vec<usize>) {
    if !std::mem::replace(&mut seen[state], true) {
        skip_ahead(dfa, state, false)
            .1
            .iter()
            .rev()
            .for_each(|edge| finish_order(dfa, edge.1, seen, order));
        order.push(state);
    }
}

/// A statement that skips what leads back to a state, and the edges that remain.
fn skip_loop(
    dfa: &CharDfa,
    state: usize,
    by_index: bool,
) -> (TokenStream, Vec<(ClassUnicode, usize)>) {
    let mut edges = dfa.states[state].edges.clone();
    let mut statement = TokenStream::new();
    if let Some((class, _)) = edges.iter_mut().find(|edge| edge.1 == state) {
        (statement, *class) = skip(class, by_index);
    }
    edges.retain(|(class, _)| !class.ranges().is_empty());
    (statement, edges)
}

/// Like [`skip_loop`]. A character after which the same can come as without it, such as the sign
/// of a number, is skipped too: a branch on it would often be mispredicted.
fn skip_ahead(
    dfa: &CharDfa,
    state: usize,
    by_index: bool,
) -> (TokenStream, Vec<(ClassUnicode, usize)>) {
    let own = &dfa.states[state];
    let is_optional = |edge: &&(ClassUnicode, usize)| {
        let (target, others) = (&dfa.states[edge.1], own.edges.iter().filter(|it| it != edge));
        edge.0.is_ascii() && !own.accepting && !target.accepting && others.eq(&target.edges)
    };
    let Some((class, target)) = own.edges.iter().find(is_optional) else {
        return skip_loop(dfa, state, by_index);
    };
    let ranges = byte_ranges(&ascii_bytes(class));
    (quote!(c.skip_optional(#ranges);), dfa.states[*target].edges.clone())
}

/// Whether the token ends in this state, after a skip at most.
fn is_last(dfa: &CharDfa, state: usize) -> bool {
    skip_loop(dfa, state, false).1.is_empty()
}

/// The code of a state.
struct Block {
    prelude: TokenStream,
    /// A `match` that gives the next state if `moves`, and else the function's result.
    choice: TokenStream,
    moves: bool,
}

struct Direct<'a> {
    dfa: &'a CharDfa,
    tables: &'a mut Tables,
    /// The states that have a block.
    order: &'a [usize],
    /// The state whose run is looked up in the index.
    indexed: Option<usize>,
    /// Some move leads upwards.
    loops: bool,
    /// Some move leads to the first block.
    restarts: bool,
}

impl Direct<'_> {
    fn block(&mut self, position: usize) -> Block {
        let state = self.order[position];
        let (mut prelude, edges) = skip_ahead(self.dfa, state, self.indexed == Some(state));
        prelude.extend(self.dfa.states[state].accepting.then(|| quote!(c.accept();)));
        let moves = edges.iter().any(|edge| self.order.contains(&edge.1));
        let leave = moves.then(|| quote!(return));
        let is_ascii = edges.iter().all(|(class, _)| class.is_ascii());
        // Where free text stops, the token mostly ends.
        let is_text = self.indexed == Some(state) && edges.iter().any(|it| is_last(self.dfa, it.1));
        let rarely = |action| if is_text { quote!({ cold_path(); #action }) } else { action };
        let is_reentered = self.dfa.states.iter().flat_map(|it| &it.edges).any(|edge| edge.1 == 0);
        let mut arms = TokenStream::new();
        for (class, target) in &edges {
            let action = match self.order.iter().position(|state| state == target) {
                Some(next) => {
                    self.loops |= next <= position;
                    self.restarts |= next == 0;
                    let next = Literal::usize_unsuffixed(next);
                    rarely(quote!(#next))
                }
                None => match skip_loop(self.dfa, *target, false).0 {
                    skip if skip.is_empty() => quote!(#leave c.done()),
                    skip if moves => quote!({ #skip return c.done(); }),
                    skip => quote!({ #skip c.done() }),
                },
            };
            if state == 0 && !is_reentered && prelude.is_empty() && is_ascii && edges.len() == 1 {
                return Block { prelude: quote!(c.skip_first();), choice: action, moves };
            }
            let (pattern, table) = if is_ascii {
                (Some(byte_pattern(&ascii_bytes(class))), None)
            } else {
                self.tables.split(class)
            };
            arms.extend(pattern.map(|pattern| quote!(Some(#pattern) => #action,)));
            arms.extend(table.map(|table| quote!(Some(wide) if within(wide, #table) => #action,)));
        }
        let read = if is_ascii { quote!(c.byte()) } else { quote!(c.char()) };
        let stop = rarely(quote!(#leave c.stop()));
        Block { prelude, choice: quote!(match #read { #arms _ => #stop }), moves }
    }
}
