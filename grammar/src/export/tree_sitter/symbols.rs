//! What the three files call each rule and token.

use std::collections::BTreeMap;

use crate::escape::quote;
use crate::naming::{UniqueNames, token_name};
use crate::{Checked, Pattern, Role, RuleId, Token, TokenId, TokenSet};

/// The rule of a whole text.
pub(super) const ROOT: &str = "source_file";

/// How a token is known.
pub(super) enum Spelling {
    /// An anonymous node, by its text in quotes.
    Quoted(String),
    /// A named node, or a hidden one if the name starts with `_`.
    Named(String),
}

pub(super) struct Symbols {
    rules: Vec<String>,
    /// The trivia and the tokens that some rule takes, in the order of the `externals`.
    pub externals: Vec<(TokenId, Spelling)>,
}

impl Symbols {
    pub fn new(checked: &Checked, used: &TokenSet) -> Self {
        let grammar = checked.grammar();
        // The DSL looks rules up in a JavaScript object, which has a `constructor` already.
        let mut unique = UniqueNames::new([ROOT, "_invalid", "constructor"]);
        let rules = grammar.rules.iter().map(|it| unique.claim(&it.name, "_rule", "_")).collect();
        let is_trivia = |id: TokenId| grammar.tokens[id.0].role == Role::Trivia;
        let ids = (0..grammar.tokens.len()).map(TokenId);
        let ids = Vec::from_iter(ids.filter(|&id| is_trivia(id) || used.contains(id)));
        // In the generated C, all externals share one set of names, the anonymous ones too.
        let mut anonymous = BTreeMap::new();
        for (text, &id) in
            ids.iter().filter_map(|id| Some((plain_text(&grammar.tokens[id.0])?, id)))
        {
            anonymous.entry(text).or_insert(id);
            unique.claim(text, "", "_");
        }
        let externals = ids.into_iter().map(|id| {
            let token = &grammar.tokens[id.0];
            if let Some(text) = plain_text(token).filter(|text| anonymous[text] == id) {
                return (id, Spelling::Quoted(quote(text)));
            }
            let name = token.name.clone().unwrap_or_else(|| token_name(token).0).to_lowercase();
            let hider = if is_trivia(id) && is_blank(checked, id) { "_" } else { "" };
            (id, Spelling::Named(unique.claim(&format!("{hider}{name}"), "_token", "_")))
        });
        Symbols { externals: externals.collect(), rules }
    }

    pub fn rule(&self, rule: RuleId) -> &str {
        &self.rules[rule.0]
    }

    /// A token's position among the `externals`, or else that of `_invalid`, which is the last.
    pub fn position(&self, token: TokenId) -> usize {
        self.externals.binary_search_by_key(&token, |it| it.0).unwrap_or(self.externals.len())
    }

    /// A token in the DSL.
    pub fn token(&self, token: TokenId) -> String {
        match self.externals.get(self.position(token)) {
            Some((_, Spelling::Quoted(text))) => text.clone(),
            Some((_, Spelling::Named(name))) => format!("$.{name}"),
            None => "$._invalid".to_owned(),
        }
    }
}

/// The text of a token that can be an anonymous node.
fn plain_text(token: &Token) -> Option<&str> {
    /// What the generated C calls marks. The keyword `AT` would clash with `@`.
    const MARKS: &str = "AMP AT BANG BQUOTE BSLASH CARET COLON COMMA DASH DOLLAR DOT DQUOTE EQ GT \
        LBRACE LBRACK LPAREN LT PERCENT PIPE PLUS POUND QMARK RBRACE RBRACK RPAREN SEMI SLASH \
        SQUOTE STAR TILDE";
    let Pattern::Literal { text, any_case: false } = &token.pattern else { return None };
    let is_plain = token.name.is_none()
        && token.role != Role::Trivia
        && text.chars().all(|c| c.is_ascii_graphic())
        && !text.split('_').any(|word| MARKS.split(' ').any(|mark| mark == word));
    is_plain.then_some(text)
}

/// Whether a token matches nothing but white space.
fn is_blank(checked: &Checked, token: TokenId) -> bool {
    let edges = checked.automaton().token(token).states.iter().flat_map(|state| &state.edges);
    let mut chars = edges.flat_map(|edge| edge.0.iter()).flat_map(|it| it.start()..=it.end());
    !checked.grammar().tokens[token.0].pattern.is_delimited() && chars.all(char::is_whitespace)
}
