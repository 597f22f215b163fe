//! Decisions that one token does not settle, and restrictions.

use ostend_grammar::{NodeId, RuleId, TokenSet};
use proc_macro2::{Literal, TokenStream};
use quote::quote;

use super::context::After;
use super::{Site, Writer};
use crate::docs;
use crate::module::{arm, bits, mentions};

impl Writer<'_> {
    /// Tries the marked alternatives in order, and then chooses among the others.
    pub(super) fn choice(&mut self, id: NodeId, all: &[NodeId], site: Site<'_>) -> TokenStream {
        let (marked, open): (Vec<NodeId>, Vec<NodeId>) =
            all.iter().partition(|&&way| self.checked.mark(way).is_some());
        let unmarked = if let Some(look) = self.look(id) {
            let arms = open.iter().enumerate().map(|(number, &way)| {
                let literal = Literal::usize_unsuffixed(number);
                let pattern = if number + 1 < open.len() { quote!(#literal) } else { quote!(_) };
                arm(&pattern, &self.alternative(id, way, site))
            });
            quote!(match #look { #(#arms)* })
        } else {
            self.by_token(id, &open, Site { checked: site.checked && marked.is_empty(), ..site })
        };
        if marked.is_empty() {
            return unmarked;
        }
        let branches = marked.iter().map(|&way| {
            let (condition, body) = (self.takes(way), self.alternative(id, way, site));
            quote!(if #condition { #body })
        });
        quote!(#(#branches else)* { #unmarked })
    }

    /// The statements for a way of the choice `id`, once that is chosen.
    pub(super) fn alternative(&mut self, id: NodeId, way: NodeId, site: Site<'_>) -> TokenStream {
        let case = self.checked.case(id, way).map(Literal::u32_unsuffixed).into_iter();
        let body = self.node(way, Site { checked: !self.checked.node(way).nullable, ..site });
        quote!(#(p.case(#case);)* #body)
    }

    /// Whether to enter the `body` of the repeat `id`.
    pub(super) fn enters(&mut self, id: NodeId, body: NodeId) -> TokenStream {
        self.look(id).map_or_else(|| self.takes(body), |look| quote!(matches!(#look, 0)))
    }

    /// Whether to take a way that the next token and its mark, if any, decide on.
    fn takes(&mut self, way: NodeId) -> TokenStream {
        let starts = (!self.checked.node(way).nullable).then(|| self.condition(way));
        let mark = self.checked.mark(way).map(|mark| {
            let number = self.steps.marks.partition_point(|it| it.0 < mark);
            let (function, number) = (&self.marks[number], Literal::usize_unsuffixed(number));
            quote!(p.ahead(#number, #function)?)
        });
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

    /// The number of the way that the lookahead table gives, if the decision is in that.
    fn look(&mut self, id: NodeId) -> Option<TokenStream> {
        let row = Literal::u32_unsuffixed(self.checked.lookahead(id)?);
        let follow = self.next(&After { tokens: TokenSet::new(), ends: true });
        let follow = follow.unwrap_or_else(|| quote!(()));
        Some(quote!(p.look(#row, #follow)?))
    }

    /// A rule's statements, under what the rule allows and forbids.
    pub(super) fn scoped(&self, rule: RuleId, body: TokenStream) -> TokenStream {
        let scope = self.checked.scope(rule);
        if scope.allows | scope.forbids == 0 {
            return body;
        }
        let (allows, forbids) = (bits(scope.allows), bits(scope.forbids));
        quote!(let outer = p.enter_scope(#allows, #forbids); #body p.leave_scope(outer);)
    }

    /// The check before a restricted token or call.
    pub(super) fn require(&self, id: NodeId) -> Option<TokenStream> {
        let restrictions = Some(self.checked.restricted(id)).filter(|&it| it != 0).map(bits)?;
        Some(quote!(p.require(#restrictions)?;))
    }

    /// The constants of `Language` that a plain LL(1) grammar does without.
    pub(super) fn tables(&self) -> TokenStream {
        let marks = (!self.steps.marks.is_empty()).then(|| {
            quote!(
                const MARKS: &'static [&'static [Step<Kind>]] = super::table::MARKS;
            )
        });
        let rows = (!self.checked.lookahead_table().is_empty()).then(|| {
            quote!(
                const LOOKAHEAD: &'static [&'static [Edge<Kind>]] = super::table::LOOKAHEAD;
            )
        });
        let breaches = &self.steps.breaches;
        let breaches = (!breaches.is_empty())
            .then(|| quote!(const BREACHES: &'static [&'static str] = &[#(#breaches),*];));
        let precedence = self.steps.operators.is_some().then(|| {
            quote!(
                const PRECEDENCE: Option<&'static dyn Precedence<Kind>> = Some(&Self);
            )
        });
        quote!(#marks #rows #breaches #precedence)
    }
}
