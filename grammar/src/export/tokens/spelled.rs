//! Tokens for notations that have neither a lexer nor lookahead.
//!
//! Each token leaves a ban on what follows, and the next gap and token are cut down to the texts
//! that keep it. That is how `if` comes to need a space before a name, and none before `(`.

use std::collections::{BTreeMap, HashMap};

use super::longest_match::LongestMatch;
use super::{Context, Reads, Tokens, Usage, as_written, refuse_echoes, refuse_token};
use crate::automaton::explore;
use crate::automaton::minimize::Row;
use crate::export::Result;
use crate::export::languages::Language;
use crate::export::productions::{Origin, Productions};
use crate::export::term::Term;
use crate::{Checked, TokenId, TokenSet};

pub(in crate::export) struct Spelled<'g> {
    longest_match: LongestMatch<'g>,
    lexemes: HashMap<(Language, Language), Language>,
    gaps: HashMap<(Language, Vec<Language>), Language>,
    terms: HashMap<(Origin, Language), Term>,
}

impl<'g> Spelled<'g> {
    pub fn new(checked: &'g Checked) -> Result<Self> {
        refuse_echoes(checked, 0)?;
        if let Some(id) = checked.grammar().tokens.iter().position(|it| it.pattern.is_delimited()) {
            return Err(refuse_token(checked, TokenId(id), "the nested or counted delimiters"));
        }
        let (lexemes, gaps, terms) = Default::default();
        Ok(Self { longest_match: LongestMatch::new(checked)?, lexemes, gaps, terms })
    }

    fn wins(&mut self, token: TokenId, context: &Context) -> Result<Language> {
        self.longest_match
            .wins(token, self.longest_match.competitors_among(token, &context.enabled))
    }

    /// The texts of `wins` that keep `ban`, labelled with all that is banned after them.
    fn lexemes(&mut self, ban: Language, wins: Language) -> Result<Language> {
        if let Some(&known) = self.lexemes.get(&(ban, wins)) {
            return Ok(known);
        }
        let languages = &mut self.longest_match.languages;
        let (texts, banned) = (languages.rows(wins), languages.rows(ban));
        let rows = explore((0, Some(0)), |&(text, at), id_of| -> Result<Row> {
            let mut moves = Vec::new();
            for &(symbol, target) in &texts[text].moves {
                if let Some(own) = languages.outcome(symbol) {
                    let left = at.map_or(Ok(Language::NOTHING), |at| languages.rest(ban, at))?;
                    let both = languages.union(left, own, true)?;
                    moves.push((languages.label(both), id_of((target, None))));
                    continue;
                }
                let at = at.and_then(|at| languages.next(ban, at, symbol));
                if !at.is_some_and(|at| banned[at].accepting) {
                    moves.push((symbol, id_of((target, at))));
                }
            }
            Ok(Row { accepting: texts[text].accepting, moves })
        })?;
        let lexemes = languages.add(&rows, 0)?;
        Ok(*self.lexemes.entry((ban, wins)).or_insert(lexemes))
    }

    /// The runs of `trivia` that keep `ban`, labelled with what is banned after them.
    fn gaps(&mut self, ban: Language, trivia: Vec<Language>) -> Result<Language> {
        let key = (ban, trivia);
        if let Some(&known) = self.gaps.get(&key) {
            return Ok(known);
        }
        // A state holds the lexemes under way, and the bans of those that may just have ended.
        let rows = explore((Vec::new(), vec![ban]), |(under_way, bans), id_of| -> Result<Row> {
            let mut parts = under_way.clone();
            for &ban in bans {
                for &wins in &key.1 {
                    parts.push((self.lexemes(ban, wins)?, 0));
                }
            }
            let languages = &self.longest_match.languages;
            let mut moves = Vec::new();
            for (atom, next) in
                languages.advance(&parts).into_iter().filter(|it| it.0 < languages.end())
            {
                let ended =
                    languages.advance(&next).into_iter().filter_map(|it| languages.outcome(it.0));
                moves.push((atom, id_of((next, ended.collect()))));
            }
            moves.extend(bans.iter().map(|&ban| (languages.label(ban), id_of(Default::default()))));
            Ok(Row { accepting: under_way.is_empty() && bans.is_empty(), moves })
        })?;
        let gaps = self.longest_match.languages.add(&rows, 0)?;
        Ok(*self.gaps.entry(key).or_insert(gaps))
    }

    /// Unites the second languages of the pairs with the same first one, and swaps each pair.
    fn gather(&mut self, pairs: Vec<(Language, Language)>) -> Result<Vec<(Language, Language)>> {
        let mut unions = BTreeMap::new();
        for (key, language) in pairs {
            let union = unions.entry(key).or_insert(language);
            *union = self.longest_match.languages.union(*union, language, false)?;
        }
        Ok(unions.into_iter().map(|(key, union)| (union, key)).collect())
    }

    fn term(&mut self, out: &mut Productions, origin: Origin, language: Language) -> Result<Term> {
        if let Some(known) = self.terms.get(&(origin, language)) {
            return Ok(known.clone());
        }
        let (checked, languages) = (self.longest_match.checked, &self.longest_match.languages);
        let token = if let Origin::Token(token) = origin { Some(token) } else { None };
        let whole = token.filter(|token| languages.tokens[token.0] == language);
        let body = match whole.and_then(|token| as_written(checked, token)) {
            Some(body) => body,
            None => out.spell(languages, language, origin)?,
        };
        let is_unnamed =
            token.is_some_and(|token| checked.grammar().tokens[token.0].name.is_none());
        let is_inline = language == Language::EMPTY || is_unnamed && body.children().is_empty();
        let term = if is_inline { body } else { Term::Call(out.add(origin, false, body)) };
        Ok(self.terms.entry((origin, language)).or_insert(term).clone())
    }
}

impl Tokens for Spelled<'_> {
    /// The texts of the gap, and those of the token.
    type Way = (Language, Language);

    fn contested(&self, next: &TokenSet) -> TokenSet {
        self.longest_match.contested(next)
    }

    fn reads(
        &mut self,
        _: &mut Productions,
        context: &Context,
        token: Option<TokenId>,
    ) -> Result<Reads<Self::Way>> {
        let mut trivia = self.longest_match.trivia.clone();
        trivia.retain(|_| context.allows_gap(self.longest_match.checked, token));
        let trivia = trivia.into_iter().map(|it| self.wins(it, context)).collect::<Result<_>>()?;
        let gaps = self.gaps(context.ban, trivia)?;
        let wins = token.map(|token| self.wins(token, context)).transpose()?;

        let mut bans_before: BTreeMap<(Language, Language), Vec<Language>> = BTreeMap::new();
        for before in self.longest_match.languages.outcomes(gaps) {
            let lexemes = wins.map(|wins| self.lexemes(before, wins)).transpose()?;
            let languages = &mut self.longest_match.languages;
            let Some(lexemes) = lexemes else {
                if languages.next(before, 0, languages.end()).is_none() {
                    bans_before
                        .entry((Language::EMPTY, Language::NOTHING))
                        .or_default()
                        .push(before);
                }
                continue;
            };
            for after in languages.outcomes(lexemes) {
                let texts = languages.select(lexemes, vec![after])?;
                bans_before.entry((texts, after)).or_default().push(before);
            }
        }
        let languages = &mut self.longest_match.languages;
        let read = |((texts, after), before)| Ok(((languages.select(gaps, before)?, texts), after));
        bans_before.into_iter().map(read).collect()
    }

    fn write(&mut self, out: &mut Productions, usage: Usage, ways: Vec<Self::Way>) -> Result<Term> {
        let by_gap = self.gather(ways)?;
        let mut alternatives = Vec::new();
        for (gap, texts) in self.gather(by_gap)? {
            let gap = self.term(out, Origin::Gap, gap)?;
            let text = self.term(out, usage.token().map_or(Origin::Gap, Origin::Token), texts)?;
            alternatives.push(Term::sequence([gap, text]));
        }
        Ok(Term::choice(alternatives))
    }
}
