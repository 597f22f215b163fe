//! Prints a grammar so that reading it gives the same grammar.

use std::fmt;

use super::fixity_word;
use crate::escape::{escape_regex, quote};
use crate::{
    Caveat, Count, Expr, Grammar, Operators, Restriction, Role, RuleId, Token, TokenId, TokenSet,
};

/// Lines are wrapped to this many characters where they can be.
const WIDTH: usize = 120;
/// Longer heads stick out, rather than push every body to the right.
const HEAD_WIDTH: usize = 20;

/// How tightly an expression binds.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Level {
    Choice,
    Sequence,
    Repeat,
    Labelled,
    Atom,
}

/// `head = alternative | alternative ;`, or without a head `word word ;`.
struct Item<'g> {
    comments: &'g [String],
    head: Option<String>,
    /// Each is a list of words, between which a line may break.
    alternatives: Vec<Vec<String>>,
}

impl fmt::Display for Grammar {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut grammar = self.clone();
        grammar.make_printable();
        grammar.abbreviate();
        grammar.print(f)
    }
}

impl Grammar {
    /// A token as a rule would mention it: its name, or else its spelling.
    pub fn token_label(&self, id: TokenId) -> String {
        match self.tokens.get(id.0) {
            Some(token) => token.name.clone().unwrap_or_else(|| token.pattern.to_string()),
            None => format!("<token {}>", id.0),
        }
    }

    /// An expression in the notation, on one line.
    pub fn show_expr(&self, expr: &Expr) -> String {
        self.words(expr, Level::Choice).join(" ")
    }

    /// A rule in the notation, on one line and without its `;`.
    pub fn show_rule(&self, id: RuleId) -> String {
        let rule = &self.rules[id.0];
        format!("{} = {}", rule.name, self.show_expr(&rule.body))
    }

    fn print(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        writeln!(f, "ostend {}", self.format())?;
        print_comments(f, &self.comments)?;
        if !self.comments.is_empty() {
            writeln!(f)?;
        }
        for caveat in &self.caveats {
            match caveat {
                Caveat::Inexact(reason) => writeln!(f, "inexact {} ;", quote(reason))?,
                Caveat::Reject(input) => writeln!(f, "reject {} ;", quote(input))?,
            }
        }
        if self.default_role() == Role::Contextual {
            writeln!(f, "default contextual ;")?;
        }
        match (self.tight_start, self.tight_end) {
            (true, true) => writeln!(f, "tight start end ;")?,
            (true, false) => writeln!(f, "tight start ;")?,
            (false, true) => writeln!(f, "tight end ;")?,
            (false, false) => {}
        }

        let rules = self.rules.iter().map(|rule| Item {
            comments: &rule.comments,
            head: Some(rule.name.clone()),
            alternatives: match &rule.body {
                Expr::Choice(all) => all.iter().map(|it| self.words(it, Level::Sequence)).collect(),
                body => vec![self.words(body, Level::Sequence)],
            },
        });
        let fragments = self.fragments.iter().map(|fragment| Item {
            comments: &fragment.comments,
            head: Some(format!("fragment {}", fragment.name)),
            alternatives: vec![vec![format!("/{}/", fragment.regex)]],
        });
        let others = self.restriction_items().into_iter().chain(self.declarations());
        let items: Vec<Item<'_>> = rules.chain(others).chain(fragments).collect();
        let heads = items.iter().filter_map(|item| Some(item.head.as_ref()?.len()));
        let head_width = heads.filter(|&width| width <= HEAD_WIDTH).max().unwrap_or(0);
        items.iter().try_for_each(|item| item.print(f, head_width))
    }

    fn restriction_items(&self) -> Vec<Item<'_>> {
        let listed = |before: &str, rules: &[RuleId]| {
            let names = rules.iter().map(|&rule| self.show_expr(&Expr::Rule(rule)));
            around(before, names.collect(), "")
        };
        let only = self.restrictions.iter().map(|Restriction { subject, inside, not_across }| {
            let subject = around("only ", self.words(subject, Level::Atom), "");
            [subject, listed("in ", inside), listed("not across ", not_across)].concat()
        });
        let lines = only.chain([listed("unchecked ", &self.unchecked)]).filter(|it| !it.is_empty());
        lines.map(|words| Item { comments: &[], head: None, alternatives: vec![words] }).collect()
    }

    /// The tokens that the reader would not put in their place if rules only spelled them out.
    fn declarations(&self) -> Vec<Item<'_>> {
        let mut implied = 0;
        for token in self.plain_tokens() {
            implied += usize::from(token.0 == implied);
        }
        let used: TokenSet = self.used_tokens().into_iter().collect();
        let default_role = self.default_role();
        let role_word = |&(id, token): &(usize, &Token)| match token.role {
            Role::Trivia => "skip",
            Role::Contextual => "contextual",
            Role::Global if token.name.is_none() && !used.contains(TokenId(id)) => "reserved",
            Role::Global => "global",
        };
        let is_listed = |token: &Token| token.name.is_none() && token.role != Role::Trivia;
        let tokens: Vec<(usize, &Token)> = self.tokens.iter().enumerate().skip(implied).collect();
        let groups = tokens.chunk_by(|a, b| {
            let alike = role_word(a) == role_word(b) && a.1.not_before == b.1.not_before;
            alike && is_listed(a.1) && is_listed(b.1) && b.1.comments.is_empty()
        });
        groups
            .map(|group| {
                let (token, role) = (group[0].1, role_word(&group[0]));
                let head = match &token.name {
                    Some(name) if token.role == default_role => Some(name.clone()),
                    Some(name) => Some(format!("{role} {name}")),
                    None => (!is_listed(token)).then(|| role.to_owned()),
                };
                let mut words = Vec::from_iter(head.is_none().then(|| role.to_owned()));
                words.extend(group.iter().map(|(_, token)| token.pattern.to_string()));
                words.extend(token.not_before.iter().map(|it| format!("!/{}/", escape_regex(it))));
                Item { comments: &token.comments, head, alternatives: vec![words] }
            })
            .collect()
    }

    /// The words of `expr`, in parentheses if it binds less tightly than `needed`.
    fn words(&self, expr: &Expr, needed: Level) -> Vec<String> {
        let (level, words) = match expr {
            Expr::Token(token) => (Level::Atom, vec![self.token_label(*token)]),
            Expr::Rule(id) => {
                let name = self.rules.get(id.0).map(|rule| rule.name.clone());
                (Level::Atom, vec![name.unwrap_or_else(|| format!("<rule {}>", id.0))])
            }
            Expr::Ahead(body) => match &**body {
                Expr::Sequence(parts) if parts.is_empty() => (Level::Atom, vec!["&()".to_owned()]),
                body => (Level::Atom, around("&(", self.words(body, Level::Choice), ")")),
            },
            Expr::Echo(label) => (Level::Atom, vec![format!("${label}")]),
            Expr::Sequence(parts) if parts.is_empty() => (Level::Atom, vec!["()".to_owned()]),
            Expr::Choice(parts) if parts.is_empty() => (Level::Atom, vec!["<nothing>".to_owned()]),
            Expr::Sequence(parts) => (
                Level::Sequence,
                parts.iter().flat_map(|it| self.words(it, Level::Repeat)).collect(),
            ),
            Expr::Choice(alternatives) => {
                let each = alternatives.iter().enumerate().flat_map(|(index, it)| {
                    around(if index == 0 { "" } else { "| " }, self.words(it, Level::Sequence), "")
                });
                (Level::Choice, each.collect())
            }
            Expr::Repeat { body, count, greedy } => {
                let mark = match count {
                    Count::Optional => '?',
                    Count::Any => '*',
                    Count::AtLeastOne => '+',
                };
                let marks = format!("{mark}{}", if *greedy { "!" } else { "" });
                (Level::Repeat, around("", self.words(body, Level::Labelled), &marks))
            }
            Expr::Labelled(label, body) => {
                (Level::Labelled, around(&format!("{label}:"), self.words(body, Level::Atom), ""))
            }
            // Among other parts a list needs no parentheses, but it is misread without them.
            Expr::List { parts, trailing } => {
                let [item, separator] = parts.each_ref().map(|it| self.words(it, Level::Repeat));
                let separator = around(if *trailing { "%% " } else { "% " }, separator, "");
                (Level::Sequence, [item, separator].concat())
            }
            Expr::Operators(table) => (Level::Sequence, self.operator_words(table)),
        };
        if level < needed { around("(", words, ")") } else { words }
    }

    fn operator_words(&self, table: &Operators) -> Vec<String> {
        let start = if table.assumed { "assumed operators " } else { "operators " };
        let mut words = around(start, self.words(table.operand(), Level::Atom), " {");
        let mut levels = table.levels().peekable();
        while let Some((fixity, operators)) = levels.next() {
            let end = match levels.peek() {
                Some(_) => " ;",
                None if table.greedy => " }!",
                None => " }",
            };
            let operators = operators.iter().flat_map(|it| self.words(it, Level::Atom)).collect();
            let level = around(&format!("{} ", fixity_word(fixity)), operators, end);
            // A short level stays on one line.
            let whole = level.join(" ");
            words.extend(if whole.len() < WIDTH / 2 { vec![whole] } else { level });
        }
        words
    }
}

fn around(before: &str, mut words: Vec<String>, after: &str) -> Vec<String> {
    words.first_mut().into_iter().for_each(|first| first.insert_str(0, before));
    words.last_mut().into_iter().for_each(|last| last.push_str(after));
    words
}

fn print_comments(f: &mut fmt::Formatter<'_>, comments: &[String]) -> fmt::Result {
    comments.iter().try_for_each(|line| writeln!(f, "{}", format!("# {line}").trim_end()))
}

impl Item<'_> {
    /// Fills lines with whole alternatives, and breaks only those that no line can hold.
    fn print(&self, f: &mut fmt::Formatter<'_>, head_width: usize) -> fmt::Result {
        print_comments(f, self.comments)?;
        let width = |text: &str| text.chars().count();
        let head = self.head.as_ref().map(|head| format!("{head:head_width$} ="));
        let mut line = head.unwrap_or_default();
        let mut was_broken = false;
        for (index, words) in self.alternatives.iter().enumerate() {
            if index > 0 {
                if was_broken || width(&line) + width(&words.join(" ")) + " |  ;".len() > WIDTH {
                    writeln!(f, "{line}")?;
                    line = " ".repeat(head_width);
                }
                line.push_str(" |");
            }
            was_broken = false;
            for (index, word) in words.iter().enumerate() {
                // An inner alternative stays whole too, if it is short.
                let rest = words[index + 1..].iter().take_while(|next| !next.starts_with('|'));
                let rest: usize = rest.take(WIDTH).map(|next| width(next) + 1).sum();
                let rest = if word.starts_with('|') && rest < WIDTH / 2 { rest } else { 0 };
                if index > 0 && width(&line) + width(word) + rest + "  ;".len() > WIDTH {
                    writeln!(f, "{line}")?;
                    line = " ".repeat(head_width + " =  ".len());
                    was_broken = true;
                }
                line.push_str(if line.is_empty() { "" } else { " " });
                line.push_str(word);
            }
        }
        writeln!(f, "{line} ;")
    }
}
