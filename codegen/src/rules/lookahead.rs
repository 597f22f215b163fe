//! Decisions that one token does not settle.

use std::collections::BTreeMap;

use ostend_grammar::{Decision, NodeId, TokenSet};
use ostend_runtime::lookahead::{Edge, Goal};
use proc_macro2::{Literal, TokenStream};
use quote::{ToTokens, quote};

use super::context::After;
use super::{Site, Writer};
use crate::docs;
use crate::module::{arm, mentions};

impl Writer<'_> {
    /// Tries the marked alternatives in order, and then chooses among the others.
    pub(super) fn choice(&mut self, id: NodeId, site: Site<'_>) -> TokenStream {
        let Decision { marked, unmarked, .. } = self.checked.decision(id);
        let open = Vec::from_iter(unmarked.iter().flatten().copied());
        let unmarked = if let Some(look) = self.look(id) {
            let arms = open.iter().enumerate().map(|(number, &way)| {
                let literal = Literal::usize_unsuffixed(number);
                let pattern = if number + 1 < open.len() { quote!(#literal) } else { quote!(_) };
                arm(&pattern, &self.alternative(id, way, site))
            });
            quote!(let way = #look; match way { #(#arms)* })
        } else {
            self.by_token(id, Site { checked: site.checked && marked.is_empty(), ..site })
        };
        if marked.is_empty() {
            return unmarked;
        }
        let branches = marked.iter().map(|&way| {
            let (condition, body) = self
                .speculation(way, &self.case(id, way), site)
                .unwrap_or_else(|| (self.takes(way), self.alternative(id, way, site)));
            quote!(if #condition { #body })
        });
        quote!(#(#branches else)* { #unmarked })
    }

    /// The statements for a way of the choice `id`, once that is chosen.
    pub(super) fn alternative(&mut self, id: NodeId, way: NodeId, site: Site<'_>) -> TokenStream {
        let case = self.case(id, way);
        let body = self.node(way, Site { checked: !self.checked.node(way).nullable, ..site });
        quote!(#case #body)
    }

    /// The statement that records a way of the choice `id`, if trees do.
    fn case(&self, id: NodeId, way: NodeId) -> TokenStream {
        let case = self.checked.case(id, way).map(Literal::u32_unsuffixed).into_iter();
        quote!(#(p.case(#case);)*)
    }

    /// For a way that repeats its mark: a condition that also reads that much of it, after the
    /// statement `case`, and the statements for the rest.
    pub(super) fn speculation(
        &mut self,
        way: NodeId,
        case: &TokenStream,
        site: Site<'_>,
    ) -> Option<(TokenStream, TokenStream)> {
        let found = self.checked.repetition(way)?;
        let site = Site { checked: false, ..site };
        let (rest, after) = self.sequence(found.rest, site);
        let phrase = self.sequence(found.phrase, Site { after: &after, ..site }).0;
        let is_alike = if self.watched.is_empty() || found.is_self_delimiting(self.checked) {
            quote!(true)
        } else {
            let in_mark = found.last.map(|last| self.before(last, &After::default()));
            let (outside, inside) = (self.next(&after), self.next(&in_mark.unwrap_or_default()));
            quote!(#outside.eq(&#inside))
        };
        let ends_mark = found.last.map_or(quote!(|_| true), |last| {
            let tokens = self.names.pattern(self.checked.node(last).first.iter());
            quote!(|token| matches!(token, #tokens))
        });
        let (starts, mark) = (self.condition(way), self.mark(self.checked.mark(way)?));
        let read = quote!(|p| { #case #phrase Ok(()) });
        Some((quote!(#starts && p.take_marked((#mark), #is_alike, #ends_mark, #read)?), rest))
    }

    /// The number of a mark and its function.
    fn mark(&self, mark: NodeId) -> TokenStream {
        let number = self.steps.marks.partition_point(|it| it.0 < mark);
        let (function, number) = (&self.marks[number], Literal::usize_unsuffixed(number));
        quote!(#number, #function)
    }

    /// Whether to enter the `body` of the repeat `id`.
    pub(super) fn enters(&mut self, id: NodeId, body: NodeId) -> TokenStream {
        self.look(id).map_or_else(|| self.takes(body), |look| quote!(0 == #look))
    }

    /// Whether to take a way that the next token and its mark, if any, decide on.
    fn takes(&mut self, way: NodeId) -> TokenStream {
        let starts = (!self.checked.node(way).nullable).then(|| self.condition(way));
        let mark = self.checked.mark(way).map(|it| self.mark(it)).map(|it| quote!(p.ahead(#it)?));
        let tests = starts.into_iter().chain(mark);
        quote!(#(#tests)&&*)
    }

    /// The function that reads what is inside the mark with this number.
    pub(super) fn mark_function(&mut self, number: usize) -> TokenStream {
        let mark = self.checked.node(self.steps.marks[number].0);
        let site = Site { label: None, after: &After::default(), checked: false };
        let body = self.node(mark.kind.children()[0], site);
        let rule = &self.checked.grammar().rules[mark.rule.0].name;
        let (docs, name) = (docs::line(&format!("A look ahead in `{rule}`.")), &self.marks[number]);
        let p = if mentions(&body, "p") { quote!(p) } else { quote!(_) };
        // A decision in the lookahead table asks what follows its rule. Nothing follows a mark.
        let follow = mentions(&body, "follow").then(|| quote!(let follow = Next::EMPTY;));
        quote!(#docs fn #name(#p: &mut Parser<'_, '_, ()>) -> Outcome { #follow #body Ok(()) })
    }

    /// The number of the way that the lookahead table gives, if the decision is in that. Its first
    /// row is spelled out, since most tokens need no other.
    fn look(&mut self, id: NodeId) -> Option<TokenStream> {
        let row = self.checked.lookahead(id)?;
        let follow = self.next(&After { tokens: TokenSet::new(), ends: true });
        let (number, follow) = (Literal::u32_unsuffixed(row), follow.unwrap_or_else(|| quote!(())));
        let (mut otherwise, mut ways) = (None, BTreeMap::<Option<u32>, TokenSet>::new());
        for &Edge(token, goal, _) in &self.checked.lookahead_table()[row as usize] {
            let way = if let Goal::Way(way) = goal { Some(way) } else { None };
            match token.token() {
                Some(token) => _ = ways.entry(way).or_default().insert(token),
                None => otherwise = way,
            }
        }
        let way = |way: u32| Literal::u32_unsuffixed(way).into_token_stream();
        let arms = ways.iter().map(|(&goal, tokens)| {
            let tokens = self.names.pattern(tokens.iter());
            let goal = goal.map_or_else(|| quote!(p.look(#number, #follow)?), way);
            quote!(#tokens => #goal,)
        });
        let otherwise = otherwise.map_or(quote!(return Err(Failed)), way);
        Some(quote!(match p.peek() { #(#arms)* _ => #otherwise }))
    }
}
