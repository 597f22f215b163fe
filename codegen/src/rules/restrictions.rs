//! The statements that keep restricted tokens and rules in their places.

use ostend_grammar::{NodeId, RuleId};
use proc_macro2::TokenStream;
use quote::quote;

use super::Writer;
use crate::module::bits;

impl Writer<'_> {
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
}
