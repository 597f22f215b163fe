//! Words that the grammar reads as names, and the oracle as keywords.
//!
//! A grammar of Lua without `"nil"` still parses `x = nil`, so no example fails. Only `local nil`
//! shows the fault, and reserving the word would then lose the example: it needs a place as well.

use std::collections::{BTreeMap, BTreeSet};
use std::rc::Rc;

use ostend_grammar::interpret::{Interpreter, Kind};
use ostend_grammar::{Checked, Expr, Pattern, Role, Token, TokenId};

use super::evidence::Evidence;
use super::missing::{Missing, longer};
use super::probe::WORDS;
use super::site::Owner;
use super::survey::{BYTES, Phrase, Survey, splice};
use super::widen::widen;
use crate::lexer::context::is_word;
use crate::query::{Asked, Queries, Search};

/// How many words of the examples are tried, the most frequent first.
const EXAMPLE_WORDS: usize = 300;
/// In how many rules each word is tried as a name. One may take keywords too, as `a.if` may.
const RULES_PER_WORD: usize = 2;
/// The most places of a name in which a new keyword is tried.
const PLACES: usize = 40;
/// A word that would need more edits than this is no keyword.
const EDITS: usize = 3;

/// Remembers which words have been tried as which token.
#[derive(Default)]
pub struct Words(BTreeSet<(TokenId, String)>);

impl Words {
    /// Sentences with each new word as a name, where no example has it. The words are those of the
    /// examples, of the dictionary, and the grammar's own keywords, which may be soft.
    pub fn tests(
        &mut self,
        survey: &Survey,
        queries: &Queries,
        examples: &[&str],
        dictionary: &[String],
    ) -> Asked<Vec<String>> {
        let ids = || (0..survey.grammar.tokens.len()).map(TokenId);
        let (seen, mut tests) = (census(survey, examples), Vec::new());
        let mut frequent = Vec::from_iter(&seen);
        frequent.sort_by_key(|(_, parents)| std::cmp::Reverse(parents.len()));
        let words = ids().filter_map(|id| survey.literal(&Expr::Token(id)));
        let words = words
            .filter(|it| it.starts_with(is_word))
            .chain(dictionary.iter().take(WORDS).map(String::as_str))
            .chain(frequent.iter().take(EXAMPLE_WORDS).map(|it| it.0.as_str()));
        let words = BTreeSet::from_iter(words);
        for id in ids().filter(|id| survey.regexes[id.0].is_some()) {
            let own = words.iter().filter(|it| survey.derives(&Expr::Token(id), it));
            let new = Vec::from_iter(own.filter(|&&it| !self.0.contains(&(id, it.into()))));
            let places = if new.is_empty() { continue } else { places(survey, queries, id)? };
            for &word in new.into_iter().filter(|_| !places.is_empty()) {
                self.0.insert((id, word.into()));
                let (parents, mut places) = (seen.get(word), places.clone());
                places.sort_by_key(|it| parents.is_some_and(|all| all.contains(&it.context[0])));
                tests.extend(places.iter().take(RULES_PER_WORD).map(|it| with(it, word)));
            }
        }
        Ok(tests)
    }
}

/// The words that the examples have as names, each with the rule around each of its uses.
fn census(survey: &Survey, examples: &[&str]) -> BTreeMap<String, Vec<Kind>> {
    let (mut seen, mut bytes) = (BTreeMap::<_, Vec<_>>::new(), 0);
    for &example in examples {
        for phrase in survey.dissect(&example.into()).iter().filter(|it| as_word(it).is_some()) {
            seen.entry(phrase.text().to_owned()).or_default().push(phrase.context[0]);
        }
        bytes += example.len();
        if bytes > BYTES {
            break;
        }
    }
    seen
}

/// The token of a phrase that could be a keyword.
fn as_word(phrase: &Phrase) -> Option<TokenId> {
    let Owner::Token(id) = phrase.owner else { return None };
    (phrase.text().len() > 1 && phrase.text().chars().all(char::is_alphabetic)).then_some(id)
}

/// Varied places of a token, those in different rules first. Each takes a name that is new to its
/// sentence, as the target of a `goto` would not.
fn places<'s>(survey: &'s Survey, queries: &Queries, id: TokenId) -> Asked<Vec<&'s Phrase>> {
    let (mut features, mut places) = (BTreeSet::new(), Vec::new());
    for width in [1, 3] {
        for phrase in survey.phrases(Owner::Token(id)) {
            let own = || phrase.context.iter().enumerate();
            if places.len() < PLACES
                && own().take(width).any(|it| !features.contains(&it))
                && queries.accepts(&longer(&phrase.sentence, phrase.span.end))?
            {
                features.extend(own());
                places.push(phrase);
            }
        }
    }
    Ok(places)
}

fn with(place: &Phrase, word: &str) -> String {
    splice(&place.sentence, place.span.clone(), &[word], "")
}

/// A grammar that rejects `text`, which is short, because one of its names is now a keyword.
pub fn reserve(survey: &Survey, evidence: &mut Evidence, text: &Rc<str>) -> Asked<Option<Checked>> {
    let queries = evidence.queries;
    for phrase in survey.dissect(text) {
        let Some(id) = as_word(&phrase) else { continue };
        if !queries.accepts(&longer(text, phrase.span.end))? {
            continue;
        }
        let tests = places(survey, queries, id)?.into_iter().map(|it| with(it, phrase.text()));
        let tests = Vec::from_iter(tests);
        // If every other place takes the word, it clashes with something in this text.
        if tests.is_empty() || !tests.iter().all_ok(|it| queries.accepts(it))? {
            evidence.test_all(&tests)?;
            let new = with_keyword(survey, evidence, phrase.text())?;
            if let Some(new) = new.filter(|it| !Interpreter::new(it).accepts(text)) {
                return Ok(Some(new));
            }
        }
    }
    Ok(None)
}

/// The grammar with a word reserved, and with a place for it wherever the oracle has taken it.
fn with_keyword(survey: &Survey, evidence: &Evidence, word: &str) -> Asked<Option<Checked>> {
    let mut grammar = survey.grammar.clone();
    let pattern = Pattern::Literal { text: word.to_owned(), any_case: false };
    match grammar.tokens.iter_mut().find(|it| it.pattern == pattern) {
        Some(keyword) => keyword.role = Role::Global,
        None => grammar.tokens.push(Token::new(pattern, Role::Global)),
    }
    let mut next = Checked::new(grammar).ok();
    for edits in 0..=EDITS {
        let Some(checked) = next else { break };
        let parser = Interpreter::new(&checked);
        let is_lost =
            |it: &&Rc<str>| it.contains(word) && !parser.accepts(it) && survey.parser.accepts(it);
        let Some(lost) = evidence.with_verdict(true).find(is_lost) else {
            return Ok(Some(checked));
        };
        let survey = Survey::new(&checked, evidence.with_verdict(true));
        let missing = Missing::new(&survey, evidence.queries, lost, Some(word))?;
        let missing = missing.filter(|_| edits < EDITS);
        next = missing.map_or(Ok(None), |it| widen(&it, evidence, None, false))?;
    }
    Ok(None)
}
