//! What terms look like, given the [`Look`] of each token: a keyword, a bracket, some operators.

use ostend_grammar::{CharDfa, Count, Token, TokenId, TokenSet};
use regex_syntax::hir::ClassUnicodeRange;

use super::class;
use super::look::{Class, Look};
use super::term::Term;

/// The marks that are brackets in any grammar.
pub const OPENERS: &str = "([{⟨";
pub const CLOSERS: &str = ")]}⟩";

/// The looks of a grammar's tokens.
pub struct Vocabulary {
    pub looks: Vec<Look>,
    /// For each token, how many characters its texts can have.
    pub widths: Vec<usize>,
    /// The marks of `<` or `>` that are brackets in this grammar.
    angles: TokenSet,
}

impl Vocabulary {
    pub fn new(tokens: &[Token]) -> Self {
        let width = |token: &Token| {
            let all = CharDfa::new(&token.pattern).map(|it| class::all(&it));
            all.map_or(0, |all| all.iter().map(ClassUnicodeRange::len).sum())
        };
        let widths = tokens.iter().map(width).collect();
        Self { looks: tokens.iter().map(Look::of).collect(), widths, angles: TokenSet::new() }
    }

    /// Takes angles for brackets if a sequence has a pair of them, and neither is an operator.
    pub fn find_angles(&mut self, bodies: &[Term]) {
        let terms = || bodies.iter().flat_map(Term::preorder);
        let operators: Vec<&Term> = terms()
            .filter(|it| matches!(it, Term::Choice(_)) && it.is_token_choice())
            .flat_map(Term::children)
            .collect();
        for parts in terms().map(Term::parts) {
            let find = |mark: char| {
                let angle = |it: &Term| {
                    self.mark(it)
                        .is_some_and(|text| !text.is_empty() && text.chars().all(|c| c == mark))
                };
                parts.iter().position(|it| angle(it) && !operators.contains(&it))
            };
            if let Some((open, close)) =
                find('<').zip(find('>')).filter(|(open, close)| open < close)
                && let (Term::Token(open), Term::Token(close)) = (&parts[open], &parts[close])
            {
                self.angles.union_with(&[*open, *close].into_iter().collect());
            }
        }
    }

    /// The tokens that pass a test.
    pub fn tokens(&self, test: impl Fn(&Term) -> bool) -> TokenSet {
        (0..self.looks.len()).map(TokenId).filter(|&it| test(&Term::Token(it))).collect()
    }

    /// The keywords and marks with one of these texts.
    pub fn with_text(&self, texts: &[&str]) -> TokenSet {
        self.tokens(|it| self.text(it).is_some_and(|it| texts.contains(&it)))
    }

    /// The look of a term that is a token.
    pub fn look(&self, term: &Term) -> Option<&Look> {
        if let Term::Token(id) = term { self.looks.get(id.0) } else { None }
    }

    /// The word of a keyword, or of the first in a choice of keywords.
    pub fn keyword(&self, term: &Term) -> Option<&str> {
        let word = |it| {
            if let Some(Look::Keyword(word)) = self.look(it) { Some(word.as_str()) } else { None }
        };
        term.alternatives().iter().map(word).reduce(|first, next| next.and(first))?
    }

    /// The text of a mark, or of a choice of marks that look the same. Any line end counts as one.
    pub fn mark(&self, term: &Term) -> Option<&str> {
        if let Term::Choice(list) = term {
            let first = self.mark(list.first()?).filter(|it| !it.is_empty())?;
            return list.iter().all(|it| self.mark(it) == Some(first)).then_some(first);
        }
        match self.look(term)? {
            Look::Mark(text) => Some(text),
            Look::Class(Class::Newline, _) => Some("\n"),
            Look::Class(Class::Space, _) => Some(""),
            _ => None,
        }
    }

    /// The word of a keyword, or the text of a mark.
    pub fn text(&self, term: &Term) -> Option<&str> {
        self.keyword(term).or(self.mark(term))
    }

    /// The class of a term that is a token with many texts.
    pub fn class(&self, term: &Term) -> Option<Class> {
        if let Some(Look::Class(class, _)) = self.look(term) { Some(*class) } else { None }
    }

    /// Whether a term is only white space, required or not.
    pub fn is_blank(&self, term: &Term) -> bool {
        term.preorder().filter(|it| it.is_leaf()).all(|it| self.mark(it) == Some(""))
    }

    /// How many things a term mentions, if white space is none and a choice of tokens is one.
    pub fn extent(&self, term: &Term) -> usize {
        match term {
            _ if term.is_token_choice() => usize::from(!self.is_blank(term)),
            Term::Rule(_) => 1,
            _ => term.children().iter().map(|it| self.extent(it)).sum(),
        }
    }

    /// Whether a term is a sequence that starts with a keyword, optional parts aside.
    pub fn is_keyword_led(&self, term: &Term) -> bool {
        let first = term.parts().iter().find(|it| !it.is_nullable());
        term.parts().len() > 1 && first.and_then(|it| self.keyword(it)).is_some()
    }

    /// Whether a term is a sequence with a keyword inside, but neither one nor a bracket in front.
    pub fn is_headless(&self, term: &Term) -> bool {
        let [first, rest @ .., _] = term.parts() else { return false };
        let led = self.is_keyword_led(term) || self.nesting(first) > 0;
        !led && rest.iter().any(|it| self.keyword(it).is_some())
    }

    /// Whether these marks or keywords are infix operators, and no mere separators.
    pub fn are_operators(&self, marks: &[Term]) -> bool {
        let separates =
            |it: &Term| matches!(self.mark(it), Some("," | ";" | "\n" | "." | ":" | "::" | ""));
        marks.iter().all(|it| self.text(it).is_some()) && !marks.iter().all(separates)
    }

    /// Whether a term is some prefix operators and their operand.
    pub fn is_prefixed(&self, term: &Term) -> bool {
        let fixed = |it: &Term| self.text(it).is_some_and(|it| !it.is_empty());
        matches!(term.parts(), [Term::Repeat(marks, Count::Any), operand] if marks.alternatives().iter().all(fixed) && !operand.is_nullable())
    }

    /// 1 for an opening bracket, -1 for a closing one, otherwise 0.
    pub fn nesting(&self, term: &Term) -> isize {
        let has =
            |set: &str| self.mark(term).is_some_and(|text| text.contains(|c| set.contains(c)));
        let angle = matches!(term, Term::Token(id) if self.angles.contains(*id));
        let (openers, closers) = if angle { ("<", ">") } else { (OPENERS, CLOSERS) };
        isize::from(has(openers)) - isize::from(has(closers))
    }

    /// How many more brackets a term can open than close.
    pub fn left_open(&self, term: &Term) -> isize {
        let inner = term.children().iter().map(|it| self.left_open(it));
        match term {
            Term::Sequence(_) => inner.sum(),
            _ => inner.max().unwrap_or(self.nesting(term)),
        }
    }

    /// Whether a term starts with marks that only make sense after something else.
    pub fn starts_with_separator(&self, term: &Term) -> bool {
        let separates = |it: &Term| self.mark(it).is_some() && self.nesting(it) <= 0;
        match term {
            Term::Sequence(parts) => {
                parts.first().is_some_and(|it| it.alternatives().iter().all(separates))
            }
            Term::Repeat(body, _) => self.starts_with_separator(body),
            _ => false,
        }
    }

    /// Whether a term ends with `;`, `,` or a line end.
    pub fn ends_with_terminator(&self, term: &Term) -> bool {
        matches!(term.parts().last().and_then(|last| self.mark(last)), Some(";" | "," | "\n"))
    }
}
