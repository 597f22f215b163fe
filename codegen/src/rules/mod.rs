//! One function for each rule, with the rule's shape.

mod choice;
mod context;
mod language;
mod list;
mod lookahead;
mod restrictions;

use std::collections::{BTreeMap, HashMap};

use ostend_grammar::interpret::Steps;
use ostend_grammar::{Checked, Count, Expr, NodeId, NodeKind, RuleId, TokenId, TokenSet};
use proc_macro2::{Ident, Literal, TokenStream};
use quote::quote;

use self::context::After;
use crate::module::{Imports, attributes, with_imports};
use crate::names::{Names, Scope};
use crate::tokens::Plan;
use crate::{docs, nesting};

const IMPORTS: &[Imports<'_>] = &[
    ("::ostend_runtime::builder", &["Build"]),
    (
        "::ostend_runtime::descent",
        &["Descent", "Failed", "Kept", "Language", "Outcome", "RuleSteps"],
    ),
    ("::ostend_runtime::lookahead", &["Edge"]),
    ("::ostend_runtime::machine", &["Speculable", "Step"]),
    ("::ostend_runtime::operators", &["Precedence"]),
    ("super::tokens", &["Syntax"]),
    ("super", &["Kind", "Label"]),
];

/// A condition spells out this many tokens at most, if a rule starts with just those.
const SPELLED_IN_CONDITION: usize = 3;

/// A small parser has a list of `inlined` rules.
pub(crate) fn module(
    checked: &Checked,
    steps: &Steps<'_>,
    names: &Names,
    plan: &Plan<'_>,
    inlined: Option<&[RuleId]>,
) -> TokenStream {
    let watched = &plan.context_matters();
    let ids = || (0..checked.grammar().rules.len()).map(RuleId);
    let mut scope = Scope::new([
        "p", "node", "follow", "kept", "outer", "way", "rule", "token", "next", "watched",
    ]);
    let name = |rule: RuleId| &checked.grammar().rules[rule.0].name;
    let functions = ids().map(|id| scope.lower(name(id), "_rule")).collect();
    let marks = steps.marks.iter().map(|mark| name(checked.node(mark.0).rule));
    let apart = Vec::from_iter(ids().filter(|id| inlined.is_some_and(|it| !it.contains(id))));
    let mut writer = Writer {
        checked,
        steps,
        names,
        plan,
        is_bytewise: inlined.is_some() && plan.can_be_bytewise(),
        watched,
        functions,
        marks: marks.map(|rule| scope.lower(&format!("ahead_in_{rule}"), "")).collect(),
        charges: nesting::charges(checked, &apart),
        scope,
        starting: ids().rev().map(|id| (&checked.node(checked.body(id)).first, id)).collect(),
        tests: BTreeMap::new(),
        sets: Vec::new(),
        follow_is_used: false,
    };
    let functions: Vec<_> =
        ids().map(|id| writer.function(id, inlined.is_some(), apart.contains(&id))).collect();
    let marks = Vec::from_iter((0..steps.marks.len()).map(|number| writer.mark_function(number)));
    let descend = writer.descend();
    let tests = writer.tests.iter().map(|(&rule, name)| {
        let pattern = names.pattern(checked.node(checked.body(rule)).first.iter());
        quote!(const fn #name(token: Kind) -> bool { matches!(token, #pattern) })
    });
    let context = (!watched.is_empty()).then(|| writer.context());
    let tables = writer.tables();
    let copies_scanner = inlined.is_some();
    let items = quote! {
        type Parser<'l, 's, B> = Descent<'l, 's, Syntax, B>;

        #(#functions)*
        #(#marks)*
        #(#tests)*
        #context

        impl Language for Syntax {
            const LEXICON: Self = Self;
            const COPIES_SCANNER: bool = #copies_scanner;
            const RULES: &'static [RuleSteps<Kind>] = super::table::RULES;
            #tables
            #descend
        }
    };
    let (attributes, items) = (attributes(), with_imports(IMPORTS, &items));
    quote! {
        /// A function for each rule. On an error it just gives up; see `table`.
        #attributes
        mod rules { #items }
    }
}

/// Where a node stands.
#[derive(Clone, Copy)]
struct Site<'a> {
    label: Option<&'a str>,
    after: &'a After,
    /// The next token is known to be one that the node starts with.
    checked: bool,
}

struct Writer<'a> {
    checked: &'a Checked,
    steps: &'a Steps<'a>,
    names: &'a Names,
    plan: &'a Plan<'a>,
    is_bytewise: bool,
    /// The tokens for which the scanner needs to know whether they can come next.
    watched: &'a TokenSet,
    scope: Scope,
    functions: Vec<Ident>,
    /// The functions of marked look aheads.
    marks: Vec<Ident>,
    charges: Vec<Option<usize>>,
    /// The first rule that starts with exactly these tokens.
    starting: HashMap<&'a TokenSet, RuleId>,
    /// The `starts_` functions that are needed.
    tests: BTreeMap<RuleId, Ident>,
    /// The `NEXT_` constants that are needed.
    sets: Vec<TokenSet>,
    follow_is_used: bool,
}

impl Writer<'_> {
    fn function(&mut self, rule: RuleId, is_small: bool, is_apart: bool) -> TokenStream {
        self.follow_is_used = false;
        let after = &After { tokens: TokenSet::new(), ends: true };
        let body = self.node(self.checked.body(rule), Site { label: None, after, checked: false });
        let docs = docs::code(&self.checked.grammar().show_rule(rule));
        let (name, kind) = (&self.functions[rule.0], self.names.path(rule));
        let follow = if self.follow_is_used { quote!(follow) } else { quote!(_) };
        let follow = (!self.watched.is_empty()).then(|| quote!(, #follow: Next));
        let slots = Literal::usize_unsuffixed(self.checked.slots(rule));
        let kept =
            (self.checked.slots(rule) > 0).then(|| quote!(let mut kept = [Kept::NOTHING; #slots];));
        let body = self.scoped(rule, body);
        let inline = is_small.then(|| quote!(#[cfg_attr(not(debug_assertions), inline(always))]));
        let charge = self.charges[rule.0].map(Literal::usize_unsuffixed);
        let (enter, leave) =
            charge.map(|it| (quote!(p.enter(#it)?;), quote!(p.leave(#it);))).unzip();
        let close = match self.checked.grammar().rules[rule.0].body {
            Expr::Operators(_) => quote!(close_and_nest),
            _ if self.checked.node(self.checked.body(rule)).nullable => quote!(close),
            _ => quote!(close_filled),
        };
        let mut body = quote!(#enter let node = p.open(#kind); #kept #body #leave p.#close(node));
        if is_apart {
            body = quote!(p.apart(#inline |p| { #body }));
        }
        quote! {
            #docs
            #inline
            fn #name(p: &mut Parser<'_, '_, impl Build<Kind>> #follow) -> Outcome { #body }
        }
    }

    fn node(&mut self, id: NodeId, site: Site<'_>) -> TokenStream {
        let label = site.label.map(|label| self.names.label(label));
        let (require, label) = (self.require(id), label.into_iter());
        let label = quote!(#require #(p.label(Label::#label);)*);
        match &self.checked.node(id).kind {
            &NodeKind::Token(token) => {
                let take = self.take(token, site);
                quote!(#label #take)
            }
            &NodeKind::Echo { token, slot } => {
                let (slot, take) = (Literal::usize_unsuffixed(slot), self.take(token, site));
                quote!(p.echo(kept[#slot])?; #label #take)
            }
            NodeKind::Rule(rule) => {
                let next = self.next(site.after).into_iter();
                let function = &self.functions[rule.0];
                quote!(#label #function(p #(, #next)*)?;)
            }
            NodeKind::Labelled { label, body, slot } => {
                let slot = slot.map(Literal::usize_unsuffixed).into_iter();
                let body = self.node(*body, Site { label: Some(label), ..site });
                quote!(#(p.keep(&mut kept[#slot]);)* #body)
            }
            NodeKind::Sequence(parts) => {
                self.trailing_list(parts, site).unwrap_or_else(|| self.sequence(parts, site).0)
            }
            NodeKind::Choice(_) => self.choice(id, site),
            &NodeKind::Repeat { body, count, .. } => self.repeat(id, body, count, site),
            NodeKind::Ahead(_) => TokenStream::new(),
        }
    }

    fn take(&mut self, token: TokenId, site: Site<'_>) -> TokenStream {
        let kind = self.names.path(token);
        match (site.checked, self.next(site.after)) {
            (true, None) => quote!(p.bump();),
            (true, Some(next)) => quote!(p.bump_before(#next);),
            (false, None) => quote!(p.expect(#kind)?;),
            (false, Some(next)) => quote!(p.expect_before(#kind, #next)?;),
        }
    }

    /// The statements for `parts`, and what can come before them.
    fn sequence(&mut self, parts: &[NodeId], site: Site<'_>) -> (TokenStream, After) {
        let mut afters = vec![site.after.clone()];
        for (done, &part) in parts.iter().rev().enumerate() {
            afters.push(self.before(part, &afters[done]));
        }
        let before = afters.pop().unwrap_or_default();
        let statements =
            parts.iter().zip(afters.iter().rev()).enumerate().map(|(at, (&part, after))| {
                let checked = site.checked && at == 0 && !self.checked.node(part).nullable;
                self.node(part, Site { after, checked, ..site })
            });
        (statements.collect(), before)
    }

    fn repeat(&mut self, id: NodeId, body: NodeId, count: Count, site: Site<'_>) -> TokenStream {
        let mut after = site.after.clone();
        if count != Count::Optional {
            after.tokens.union_with(&self.before(body, site.after).tokens);
        }
        let site =
            Site { after: &after, checked: count != Count::AtLeastOne || site.checked, ..site };
        let at_once = match count {
            Count::AtLeastOne => None,
            _ if self.checked.lookahead(id).is_some() => self.speculation(body, &quote!(), site),
            _ => self.eating(body, site).or_else(|| self.speculation(body, &quote!(), site)),
        };
        let (condition, statements) =
            at_once.unwrap_or_else(|| (self.enters(id, body), self.node(body, site)));
        match count {
            Count::Optional if statements.is_empty() => quote!(_ = #condition;),
            Count::Optional => quote!(if #condition { #statements }),
            Count::Any => quote!(while #condition { #statements }),
            Count::AtLeastOne if self.checked.mark(body).is_some() => {
                quote!(if !(#condition) { return Err(Failed); } loop { #statements if !(#condition) { break; } })
            }
            Count::AtLeastOne if self.checked.lookahead(id).is_some() => {
                quote!(loop { #statements if !(#condition) { break; } })
            }
            Count::AtLeastOne => quote!(loop { #statements if !#condition { break; } }),
        }
    }

    /// For a way that starts with a bare token: a condition that takes it, and the other statements.
    fn eating(&mut self, way: NodeId, site: Site<'_>) -> Option<(TokenStream, TokenStream)> {
        let (&first, rest) = match &self.checked.node(way).kind {
            NodeKind::Sequence(parts) => parts.split_first()?,
            _ => (&way, &[][..]),
        };
        let NodeKind::Token(token) = self.checked.node(first).kind else { return None };
        if site.label.is_some() || self.checked.restricted(first) != 0 {
            return None;
        }
        let (rest, after) = self.sequence(rest, Site { checked: false, ..site });
        let kind = self.names.path(token);
        Some(match self.next(&after) {
            Some(next) => (quote!(p.eat_before(#kind, #next)), rest),
            None => (quote!(p.eat(#kind)), rest),
        })
    }

    /// Whether the next token starts a node.
    fn condition(&mut self, id: NodeId) -> TokenStream {
        let tokens = &self.checked.node(id).first;
        let pattern = self.names.pattern(tokens.iter());
        match self.test(tokens, SPELLED_IN_CONDITION) {
            Some(test) => quote!(#test(p.peek())),
            None if tokens.len() == 1 => quote!(p.at(#pattern)),
            None => quote!(matches!(p.peek(), #pattern)),
        }
    }

    /// The function that tests for these tokens, if they are more than `spelled` and have a name.
    fn test(&mut self, tokens: &TokenSet, spelled: usize) -> Option<Ident> {
        let &rule = self.starting.get(tokens).filter(|_| tokens.len() > spelled)?;
        let name = || self.scope.lower(&format!("starts_{}", self.names.lower(rule)), "");
        Some(self.tests.entry(rule).or_insert_with(name).clone())
    }
}
