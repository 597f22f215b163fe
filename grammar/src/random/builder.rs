//! Draws the rules and tokens of one grammar, which may turn out invalid.

use fastrand::Rng;

use super::Features;
use crate::{
    Caveat, Count, Expr, Fixity, Grammar, Operators, Pattern, Role, Rule, RuleId, Token, TokenId,
};

const LITERALS: &[&str] = &[
    "(", ")", "[", "]", "{", "}", ",", ";", "=", "==", "=>", "<", "<<", "<=", "-", "--", "/", "*",
    ".", "...", "if", "iff", "else", "a", "ab", "do", "0", "\n", "\"", "\\", "é", "→", "😀", "'",
];
const REGEXES: &[&str] = &[
    "[a-z]+",
    "[a-zA-Z_][a-zA-Z0-9_]*",
    "[0-9]+",
    r"-?(0|[1-9][0-9]*)(\.[0-9]+)?(e[+-]?[0-9]+)?",
    r#""([^"\\\n]|\\.)*""#,
    "'[^']*'",
    "[a-c]",
    "[b-f0-9]",
    "0x[0-9a-f]{1,3}",
    "[α-ωа-я]+",
    "(ab)+c?",
    "<[a-z/]*>",
    r"[\x00-\x08]",
    "@[^ @]",
];
const TRIVIA: &[&str] =
    &[" +", r"[ \t\r\n]+", r"#[^\n]*", r"/\*([^*]|\*+[^*/])*\*+/", r"--[^\n]*\n", r"[ \t]"];
const GUARDS: &[&str] = &["[a-z]", "[a-z0-9_]", "[=.]", "[^ ]", "é"];
const LABELS: &[&str] = &["name", "left", "items", "type"];

pub(super) struct Builder<'r> {
    rng: &'r mut Rng,
    features: Features,
    rules: u32,
    /// The rule being built, and how many later ones have been called.
    current: u32,
    called: u32,
    tokens: Vec<Token>,
    /// In how many of eight cases a token is contextual.
    contextual_share: u8,
    shape: Shape,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Shape {
    Plain,
    /// The same few tokens are used again and again.
    Crowded,
    /// There are lists and `operators` rules.
    Shorthand,
}

impl Builder<'_> {
    pub(super) fn build(rng: &mut Rng, rules: u32, features: Features, shape: Shape) -> Grammar {
        let contextual_share = if features.contextual { pick(rng, &[0, 0, 2, 8]) } else { 0 };
        let tokens = Vec::new();
        let mut this = Builder {
            rng,
            features,
            rules,
            current: 0,
            called: 0,
            tokens,
            contextual_share,
            shape,
        };
        let mut grammar = Grammar::default();
        for _ in 0..pick(this.rng, &[0, 0, 1, 1, 1, 2, 3]) {
            let pattern = this.delimited().unwrap_or_else(|| this.regex(TRIVIA));
            this.add(pattern, Role::Trivia);
        }
        for index in 0..rules {
            this.current = index;
            let has_operators = shape == Shape::Shorthand && this.one_in(3);
            let mut body = if has_operators { this.operators() } else { this.expr(3) };
            if this.called <= index && index + 1 < rules {
                this.called += 1;
                body = Expr::Sequence(vec![body, this.token(), call(index + 1)]);
            }
            grammar.rules.push(Rule { name: format!("r{index}"), comments: this.comments(), body });
        }
        if this.one_in(5) {
            let reserved = this.literal();
            this.add(reserved, Role::Global);
        }
        grammar.comments = this.comments();
        grammar.caveats.extend(this.one_in(8).then(|| Caveat::Reject("\0\"\\\n\u{202e}".into())));
        grammar.tight_start = features.tight && this.one_in(6);
        grammar.tight_end = features.tight && this.one_in(6);
        Grammar { tokens: this.tokens, ..grammar }
    }

    fn expr(&mut self, depth: u32) -> Expr {
        match self.rng.u8(..if depth == 3 { 9 } else { 15 }) {
            _ if depth == 0 => self.leaf(),
            _ if self.shape == Shape::Shorthand && self.one_in(4) => {
                let item = self.expr(depth - 1);
                let separator = if self.one_in(4) { self.expr(1) } else { self.token() };
                Expr::List { parts: Box::new([item, separator]), trailing: self.rng.bool() }
            }
            0..=3 => {
                Expr::Sequence((0..self.rng.u8(2..=3)).map(|_| self.expr(depth - 1)).collect())
            }
            4..=6 => {
                let mut all: Vec<_> = (0..self.rng.u8(2..=4)).map(|_| self.led(depth)).collect();
                all.extend(self.one_in(8).then(|| Expr::Sequence(Vec::new())));
                Expr::Choice(all)
            }
            7..=9 => Expr::Repeat {
                body: Box::new(self.led(depth)),
                count: pick(self.rng, &[Count::Optional, Count::Any, Count::AtLeastOne]),
                greedy: false,
            },
            10 => Expr::Labelled(pick(self.rng, LABELS).into(), Box::new(self.expr(depth - 1))),
            11 if self.features.echo && self.one_in(2) => {
                let label = format!("tag{}", self.tokens.len());
                let pattern = self.regex(REGEXES);
                let tag = Expr::Labelled(label.clone(), Box::new(self.mention(pattern)));
                Expr::Sequence(vec![tag, self.led(depth), self.token(), Expr::Echo(label)])
            }
            _ => self.leaf(),
        }
    }

    fn operators(&mut self) -> Expr {
        use Fixity::{Left, NonAssociative, Postfix, Prefix, Right};
        let operand = if self.called == self.current && self.called + 1 < self.rules {
            self.called += 1;
            call(self.called)
        } else {
            self.token()
        };
        let levels = Vec::from_iter((0..self.rng.u8(1..=5)).map(|_| {
            let fixity = pick(self.rng, &[Left, Right, NonAssociative, Prefix, Postfix]);
            (fixity, (0..self.rng.u8(1..=2)).map(|_| self.leaf()).collect())
        }));
        let mut table = Operators::new(operand, levels);
        table.assumed = self.one_in(4);
        Expr::Operators(Box::new(table))
    }

    /// An expression that mostly starts with a token, which makes conflicts rarer.
    fn led(&mut self, depth: u32) -> Expr {
        match self.rng.u8(..8) {
            0..=1 => self.leaf(),
            2 => Expr::Sequence(vec![
                self.token(),
                call(self.rng.u32(..=self.current)),
                self.token(),
            ]),
            3 => Expr::Sequence(vec![self.token(), call(self.rng.u32(..self.rules))]),
            _ => Expr::Sequence(vec![self.token(), self.expr(depth - 1)]),
        }
    }

    fn leaf(&mut self) -> Expr {
        if self.called + 1 < self.rules && self.one_in(3) {
            self.called += 1;
            return call(self.called);
        }
        self.token()
    }

    fn token(&mut self) -> Expr {
        let trivia = self.tokens.iter().filter(|token| token.role == Role::Trivia).count() as u32;
        let all = self.tokens.len() as u32;
        if self.shape == Shape::Crowded && all >= trivia + 3 && !self.one_in(8) {
            return Expr::Token(TokenId(self.rng.u32(trivia..all) as usize));
        }
        let pattern = match self.rng.u8(..12) {
            0..=2 => self.regex(REGEXES),
            3 => self.delimited().unwrap_or_else(|| self.literal()),
            _ => self.literal(),
        };
        self.mention(pattern)
    }

    fn mention(&mut self, pattern: Pattern) -> Expr {
        let same = |token: &Token| token.pattern == pattern && token.role != Role::Trivia;
        if let Some(known) = self.tokens.iter().position(same).filter(|_| !self.one_in(20)) {
            return Expr::Token(TokenId(known));
        }
        let contextual = self.rng.u8(..8) < self.contextual_share;
        Expr::Token(self.add(pattern, if contextual { Role::Contextual } else { Role::Global }))
    }

    fn add(&mut self, pattern: Pattern, role: Role) -> TokenId {
        let id = TokenId(self.tokens.len());
        let is_duplicate = self.tokens.iter().any(|it| it.pattern == pattern && it.role == role);
        let named = is_duplicate || self.one_in(if pattern.is_literal() { 10 } else { 2 });
        let guarded = self.features.guards && self.one_in(10);
        let token = Token {
            name: named.then(|| format!("T{}", id.0)),
            comments: self.comments(),
            not_before: guarded.then(|| pick(self.rng, GUARDS).into()),
            ..Token::new(pattern, role)
        };
        self.tokens.push(token);
        id
    }

    fn literal(&mut self) -> Pattern {
        let text = pick(self.rng, LITERALS);
        let any_case = text.starts_with(char::is_alphabetic) && self.one_in(4);
        Pattern::Literal { text: text.into(), any_case }
    }

    fn regex(&mut self, among: &[&str]) -> Pattern {
        Pattern::Regex(pick(self.rng, among).into())
    }

    fn delimited(&mut self) -> Option<Pattern> {
        let pair = |before: &str, after: &str| (before.to_owned(), after.to_owned());
        let pattern = match self.rng.u8(..12) {
            0 => Pattern::Nested { open: "/*".into(), close: "*/".into() },
            1 => Pattern::Nested { open: "{-".into(), close: "-}".into() },
            2 => Pattern::Counted { open: pair("[", "["), fill: '=', close: pair("]", "]") },
            3 => Pattern::Counted { open: pair("r", "\""), fill: '#', close: pair("\"", "") },
            _ => return None,
        };
        self.features.delimited.then_some(pattern)
    }

    fn comments(&mut self) -> Vec<String> {
        let texts = ["a note", "", " x = \"y\" ; */ <b>", "two\nlines"];
        self.one_in(12).then(|| pick(self.rng, &texts).to_owned()).into_iter().collect()
    }

    fn one_in(&mut self, cases: u8) -> bool {
        self.rng.u8(..cases) == 0
    }
}

pub(super) fn call(rule: u32) -> Expr {
    Expr::Rule(RuleId(rule as usize))
}

pub(super) fn pick<T: Copy>(rng: &mut Rng, among: &[T]) -> T {
    among[rng.u32(..among.len() as u32) as usize]
}
