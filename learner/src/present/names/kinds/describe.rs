//! Names for the rules whose kind says nothing, made of words for what they hold.

use ostend_grammar::RuleId;

use super::{Kinds, UNKNOWN, bare, is_loop, noun, plural};
use crate::present::look::{Look, mark_name};
use crate::present::term::Term;

/// The words of a kind that could be said of any rule.
const VAGUE: [&str; 5] = ["part", "tail", "item", "term", "suffix"];
/// Through how many rules of a vague kind a word is looked for.
const DEEPEST: usize = 4;

/// Whether a kind has a word that says nothing, as `paren_term` and `parts` have.
pub fn is_vague(kind: &str) -> bool {
    kind.split('_').any(|word| VAGUE.contains(&word.strip_suffix('s').unwrap_or(word)))
}

/// A word for a term. The most telling comes first, and no order depends on the examples.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
enum Word {
    Rule(String),
    Class(String),
    Keyword(String),
    Mark(String),
}

impl Word {
    fn text(&self) -> &str {
        let (Self::Rule(text) | Self::Class(text) | Self::Keyword(text) | Self::Mark(text)) = self;
        text
    }

    fn is_mark(&self) -> bool {
        matches!(self, Self::Mark(_))
    }
}

impl Kinds<'_> {
    /// Names that say what a rule holds, the best first: `call_or_index` for a choice, `dot_name`
    /// for a sequence.
    pub fn descriptions(&self, rule: RuleId) -> Vec<String> {
        let (body, kind) = (&self.rules.bodies[rule.0], &self.kinds[rule.0]);
        let required = Vec::from_iter(body.parts().iter().filter(|it| !it.is_nullable()));
        let held = match required[..] {
            _ if is_vague(kind)
                && let Some(list) = self.as_list(rule) =>
            {
                vec![list]
            }
            [choice @ Term::Choice(ways)] if choice == body || !choice.is_token_choice() => {
                self.either(rule, ways)
            }
            _ if is_vague(kind) => self.pairs(body.parts()),
            _ => Vec::new(),
        };
        let after = self.predecessor(rule).filter(|_| is_vague(kind));
        held.into_iter().chain(after.map(|it| format!("after_{}", it.text()))).collect()
    }

    /// A name for a rule that holds any number of something, however it is spelled.
    fn as_list(&self, rule: RuleId) -> Option<String> {
        let (body, kind) = (&self.rules.bodies[rule.0], noun(&self.kinds[rule.0]));
        let is_again = |term: &Term| {
            matches!(term.parts(), [comma, again]
                if self.vocabulary.mark(comma) == Some(",") && *bare(again) == Term::Rule(rule))
        };
        if body.preorder().any(is_again) {
            let ways = body.alternatives().iter().map(|it| self.resolved(it));
            let mut leaves = ways.flat_map(Term::preorder);
            let item = leaves.find(|it| self.vocabulary.class(it).is_some())?;
            return Some(format!("{}_list", noun(&self.word(item))));
        }
        let mut firsts = body.alternatives().iter().filter_map(|way| way.parts().first());
        let looped = firsts.find(|it| is_loop(it)).filter(|_| matches!(body, Term::Choice(_)));
        let items = looped.or((kind == "list" || kind.ends_with('s')).then_some(body))?;
        Some(plural(self.head(items, DEEPEST).filter(|it| !it.is_mark())?.text()))
    }

    /// A name for the `ways` of a rule, if two words cover them. In `r = x r | a | b`, the `x` is
    /// only a prefix of those.
    fn either(&self, rule: RuleId, ways: &[Term]) -> Vec<String> {
        let words = |ways: Vec<&Term>| {
            let mut words = Vec::from_iter(ways.iter().filter_map(|it| self.head(it, DEEPEST)));
            words.sort();
            words.dedup_by(|a, b| a.text() == b.text());
            words
        };
        let is_prefix =
            |way: &&Term| matches!(way.parts(), [_, again] if *again == Term::Rule(rule));
        let (prefixes, others) = ways.iter().partition(is_prefix);
        match (&words(prefixes)[..], &words(others)[..]) {
            (_, [first, second]) => vec![format!("{}_or_{}", first.text(), second.text())],
            ([prefix], [only]) => vec![format!("{}_{}", prefix.text(), only.text())],
            _ => Vec::new(),
        }
    }

    /// Names of two words for a sequence, those of its required parts first.
    fn pairs(&self, parts: &[Term]) -> Vec<String> {
        let mut words = Vec::from_iter(parts.iter().enumerate().filter_map(|(at, part)| {
            let word = self.head(part, DEEPEST);
            Some((part.is_nullable(), at, word.filter(|it| at == 0 || !it.is_mark())?))
        }));
        words.sort();
        let Some(((_, own, first), others)) = words.split_first() else { return Vec::new() };
        let pair = |(_, at, other): &(bool, usize, Word)| {
            if at < own { [other, first] } else { [first, other] }.map(Word::text).join("_")
        };
        others.iter().filter(|it| it.2.text() != first.text()).map(pair).collect()
    }

    /// A word for what a term starts with, optional parts aside.
    fn head(&self, term: &Term, depth: usize) -> Option<Word> {
        match term {
            &Term::Rule(rule) => match (self.lead(rule), &self.kinds[rule.0]) {
                (Some(keyword), _) => Some(Word::Keyword(keyword.into())),
                // A row of `calls` starts with a call.
                (_, kind) if !is_vague(kind) && !self.is_row(rule) => {
                    Some(Word::Rule(noun(kind).into()))
                }
                _ => self.head(&self.rules.bodies[rule.0], depth.checked_sub(1)?),
            },
            Term::Token(_) => match self.vocabulary.look(term)? {
                Look::Keyword(word) => (word.len() > 1).then(|| Word::Keyword(word.clone())),
                Look::Class(class, _) => Some(Word::Class(format!("{class:?}").to_lowercase())),
                Look::Mark(text) if text == "->" || text == "=>" => {
                    Some(Word::Mark("arrow".into()))
                }
                Look::Mark(text) => {
                    let name = mark_name(text.chars().next()?)?;
                    (!name.starts_with("close")).then(|| Word::Mark(name.into()))
                }
            },
            Term::Sequence(parts) => {
                let required = parts.iter().filter(|it| !it.is_nullable());
                required.chain(parts).find_map(|part| self.head(part, depth))
            }
            _ => self
                .family(term)
                .map(Word::Rule)
                .or_else(|| term.children().iter().filter_map(|it| self.head(it, depth)).min()),
        }
    }

    fn is_row(&self, rule: RuleId) -> bool {
        self.kinds[rule.0].ends_with('s')
            && self.rules.bodies[rule.0].parts().first().is_some_and(is_loop)
    }

    /// What most ways of a choice are, as `definition` for
    /// `";" | enum_definition | type_definition`.
    fn family(&self, term: &Term) -> Option<String> {
        let nouns = Vec::from_iter(term.children().iter().map(|way| match way {
            Term::Rule(rule) => noun(&self.kinds[rule.0]),
            _ => UNKNOWN,
        }));
        let count = |noun: &str| nouns.iter().filter(|it| **it == noun).count();
        let most = nouns.iter().find(|it| count(it) * 2 > nouns.len().max(2) && !is_vague(it))?;
        Some((*most).to_owned())
    }

    /// A word for what a rule comes straight after in its first user.
    fn predecessor(&self, rule: RuleId) -> Option<Word> {
        let terms = self.rules.bodies[self.user(rule)?.0].preorder();
        let pairs = terms.flat_map(|it| it.parts().windows(2));
        let mut pairs = pairs.filter(|pair| *bare(&pair[1]) == Term::Rule(rule));
        self.head(&pairs.next()?[0], DEEPEST)
    }
}
