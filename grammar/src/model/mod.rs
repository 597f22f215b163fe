//! A grammar as plain data: two vectors, indexed by ids.

mod operators;
mod token;

use std::collections::BTreeSet;

pub use self::operators::{Fixity, Operators};
pub use self::token::{Fragment, Layout, Pattern, Role, Token};

/// The position of a rule in [`Grammar::rules`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct RuleId(pub usize);

/// The position of a token in [`Grammar::tokens`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct TokenId(pub usize);

/// What a `.ostend` file holds.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Grammar {
    /// Comment lines at the top of the file.
    pub comments: Vec<String>,
    /// What is known about how the grammar differs from its oracle.
    pub caveats: Vec<Caveat>,
    /// The rules. The first is the start rule.
    pub rules: Vec<Rule>,
    /// The tokens, trivia included. Of equally long matches a literal wins, then the earlier token.
    pub tokens: Vec<Token>,
    /// Names for parts of the tokens' regular expressions.
    pub fragments: Vec<Fragment>,
    /// Where some tokens and rules may stand.
    pub restrictions: Vec<Restriction>,
    /// Rules on which the oracle makes a check that the notation cannot state. Parsers ignore
    /// this, and the sampler avoids them.
    pub unchecked: Vec<RuleId>,
    /// Trivia may not come before the first token.
    pub tight_start: bool,
    /// Trivia may not come after the last token.
    pub tight_end: bool,
}

impl Grammar {
    /// Why the grammar is known to be inexact or unfinished. An exact one has no reason.
    pub fn inexact_reasons(&self) -> impl Iterator<Item = &str> {
        self.caveats.iter().filter_map(|caveat| match caveat {
            Caveat::Inexact(reason) => Some(reason.as_str()),
            Caveat::Reject(_) => None,
        })
    }

    /// The rules that `only` and `unchecked` lines name. Writing one out in place would lose its line.
    pub fn named_rules(&self) -> impl Iterator<Item = RuleId> {
        let restricted = self.restrictions.iter().flat_map(|it| {
            let subject = if let Expr::Rule(rule) = it.subject { Some(rule) } else { None };
            it.inside.iter().chain(&it.not_across).copied().chain(subject)
        });
        restricted.chain(self.unchecked.iter().copied())
    }

    /// The `operators` rules.
    pub fn operators(&self) -> impl Iterator<Item = (RuleId, &Operators)> {
        self.rules.iter().enumerate().filter_map(|(id, rule)| match &rule.body {
            Expr::Operators(operators) => Some((RuleId(id), &**operators)),
            _ => None,
        })
    }

    /// The tokens that rules mention, in the order of their first mention.
    pub fn used_tokens(&self) -> Vec<TokenId> {
        let mut seen = BTreeSet::new();
        let exprs = self.rules.iter().flat_map(|rule| rule.body.preorder());
        exprs
            .filter_map(|expr| match *expr {
                Expr::Token(token) if seen.insert(token) => Some(token),
                _ => None,
            })
            .collect()
    }

    /// Replaces every mention of a rule, as after moving the rules.
    pub fn renumber_rules(&mut self, new_id: impl Fn(RuleId) -> RuleId) {
        for root in self.exprs_mut() {
            root.for_each_mut(|expr| {
                if let Expr::Rule(rule) = expr {
                    *rule = new_id(*rule);
                }
            });
        }
        let scopes = self
            .restrictions
            .iter_mut()
            .flat_map(|it| it.inside.iter_mut().chain(&mut it.not_across));
        scopes.chain(&mut self.unchecked).for_each(|rule| *rule = new_id(*rule));
    }

    /// The bodies of the rules, and the subjects of the restrictions.
    pub(crate) fn exprs_mut(&mut self) -> impl Iterator<Item = &mut Expr> {
        let subjects = self.restrictions.iter_mut().map(|restriction| &mut restriction.subject);
        self.rules.iter_mut().map(|rule| &mut rule.body).chain(subjects)
    }
}

/// A recorded difference between a grammar and its oracle.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Caveat {
    /// The grammar is known to be inexact or unfinished, for this reason.
    Inexact(String),
    /// The user overruled the oracle: this input is rejected on purpose.
    Reject(String),
}

/// `only subject in a b not across c d`: of these rules, the nearest around the subject must be `a`
/// or `b`. A breach is a parse error, and has no bearing on how a parser decides.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Restriction {
    /// An [`Expr::Token`] or an [`Expr::Rule`].
    pub subject: Expr,
    /// The rules that allow it. There is at least one.
    pub inside: Vec<RuleId>,
    /// The rules that forbid it again.
    pub not_across: Vec<RuleId>,
}

/// A named production.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Rule {
    /// The name, in lower case.
    pub name: String,
    /// Comment lines above the rule.
    pub comments: Vec<String>,
    /// What the rule matches.
    pub body: Expr,
}

/// The right-hand side of a rule, or a part of one.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Expr {
    /// One token.
    Token(TokenId),
    /// A phrase of a rule.
    Rule(RuleId),
    /// Each part in turn; nothing, if there is no part.
    Sequence(Vec<Expr>),
    /// The alternative with which the next tokens can go on.
    Choice(Vec<Expr>),
    /// `body?`, `body*` or `body+`. The next tokens tell whether the body is entered.
    Repeat {
        /// What is repeated.
        body: Box<Expr>,
        /// How often.
        count: Count,
        /// The body is entered whenever the next token can start it, as with a dangling else.
        greedy: bool,
    },
    /// `label:body`, which names an accessor.
    Labelled(String, Box<Expr>),
    /// A token with the same text as the one with this label, earlier in the same rule.
    Echo(String),
    /// `&(body)`, which starts an alternative or a repeat's body and reads nothing. That way is
    /// taken just if the text here starts with a phrase of `body`, and the next token can start the
    /// way or the way can be empty.
    Ahead(Box<Expr>),
    /// `item % separator`: one item or more, with a separator between each two.
    List {
        /// The item, and the separator.
        parts: Box<[Expr; 2]>,
        /// A separator may also follow the last item, which is written `%%`.
        trailing: bool,
    },
    /// `operators operand { … }`, which must be the whole body of a rule.
    Operators(Box<Operators>),
}

/// How often an [`Expr::Repeat`] matches its body.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Count {
    /// `?`
    Optional,
    /// `*`
    Any,
    /// `+`
    AtLeastOne,
}

impl Expr {
    /// The expressions directly inside this one.
    pub fn children(&self) -> &[Expr] {
        match self {
            Expr::Sequence(parts) | Expr::Choice(parts) => parts,
            Expr::Repeat { body, .. } | Expr::Labelled(_, body) | Expr::Ahead(body) => {
                std::slice::from_ref(body)
            }
            Expr::List { parts, .. } => &parts[..],
            Expr::Operators(operators) => &operators.symbols,
            Expr::Token(_) | Expr::Rule(_) | Expr::Echo(_) => &[],
        }
    }

    /// The expressions directly inside this one, to change.
    pub fn children_mut(&mut self) -> &mut [Expr] {
        match self {
            Expr::Sequence(parts) | Expr::Choice(parts) => parts,
            Expr::Repeat { body, .. } | Expr::Labelled(_, body) | Expr::Ahead(body) => {
                std::slice::from_mut(body)
            }
            Expr::List { parts, .. } => &mut parts[..],
            Expr::Operators(operators) => &mut operators.symbols,
            Expr::Token(_) | Expr::Rule(_) | Expr::Echo(_) => &mut [],
        }
    }

    /// This expression and all those within it, in the order in which they are written.
    pub fn preorder(&self) -> impl Iterator<Item = &Expr> {
        preorder(self, Expr::children)
    }

    /// Calls `change` on each expression in the order of [`Expr::preorder`].
    pub fn for_each_mut(&mut self, mut change: impl FnMut(&mut Expr)) {
        let mut pending = vec![self];
        while let Some(next) = pending.pop() {
            change(next);
            pending.extend(next.children_mut().iter_mut().rev());
        }
    }
}

/// Walks a tree without recursion, parents first.
pub(crate) fn preorder<T>(root: &T, children: fn(&T) -> &[T]) -> impl Iterator<Item = &T> {
    let mut pending = vec![root];
    std::iter::from_fn(move || {
        let next = pending.pop()?;
        pending.extend(children(next).iter().rev());
        Some(next)
    })
}
