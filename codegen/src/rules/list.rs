//! A list that may end in its separator, as one loop that needs just the next token.

use ostend_grammar::{Count, NodeId, NodeKind};
use proc_macro2::TokenStream;
use quote::quote;

use super::{Site, Writer};

impl Writer<'_> {
    /// The statements for parts that end in `(separator item)* separator?`, if the token after a
    /// separator tells whether an item follows.
    pub(super) fn trailing_list(
        &mut self,
        parts: &[NodeId],
        site: Site<'_>,
    ) -> Option<TokenStream> {
        let node = |id: NodeId| self.checked.node(id);
        let &[ref head @ .., more, last] = parts else { return None };
        let NodeKind::Repeat { body: round, count: Count::Any, greedy: false } = node(more).kind
        else {
            return None;
        };
        let NodeKind::Repeat { body: end, count: Count::Optional, .. } = node(last).kind else {
            return None;
        };
        let NodeKind::Sequence(round) = &node(round).kind else { return None };
        let &[separator, start, ..] = &round[..] else { return None };
        let fits = [separator, end].iter().all(|&it| self.checked.is_one_token(it))
            && node(separator).first == node(end).first
            && !node(start).nullable
            && [separator, start].iter().all(|&it| !node(it).first.intersects(&node(last).follow));
        if !fits {
            return None;
        }

        let (after_item, mut after_separator) = (self.before(last, site.after), site.after.clone());
        after_separator.tokens.union_with(&self.before(start, site.after).tokens);
        let head = self.sequence(head, Site { after: &after_item, ..site }).0;
        let (goes_on, has_item) = (self.condition(separator), self.condition(start));
        let separator =
            self.node(separator, Site { after: &after_separator, checked: true, ..site });
        let item = self.sequence(&round[1..], Site { after: &after_item, checked: true, ..site }).0;
        Some(quote!(#head while #goes_on { #separator if !#has_item { break; } #item }))
    }
}
