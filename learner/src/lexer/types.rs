//! Makes token types, and gives each the contexts in which it is learned.
//!
//! A tight type is first learned only roughly, where its first lexeme stands. Once the examples have
//! shown its other places, it is learned in full at the strictest of them.

use std::collections::BTreeMap;

use ostend_grammar::{Role, TokenId};

use super::Lexer;
use super::context::{Context, Sort, gaps, is_mark, is_word};
use super::matcher::Matcher;
use super::membership::Family;
use super::membership::{Definition, Extent};
use super::token_type::TokenType;
use super::words::variants;
use crate::network::{Shape, Terminal};
use crate::query::{Asked, Search};
use crate::{Purpose, tuning};

/// The mark that a lexeme starts and ends with.
pub(super) fn quote(lexeme: &str) -> Option<char> {
    let mut chars = lexeme.chars();
    let first = chars.next().filter(|&it| is_mark(it))?;
    (chars.next_back() == Some(first) && lexeme.contains(|c| c != first)).then_some(first)
}

impl Lexer<'_, '_> {
    /// Adds a type, and learns it from one member.
    pub(super) fn new_type(&mut self, mut definition: Definition, seed: &str) -> Asked<TokenId> {
        let id = self.push(Shape::Automaton(Vec::new()), Role::Global, seed);
        log::debug!("type {:?} {seed:?} in {:?}", definition.extent, definition.context.pieces);
        definition.add_seed(seed);
        self.change(id, |token| token.gate = definition.after.map(|it| [Some(it)].into()));
        let mut learner = TokenType::new(definition);
        learner.hint(self.classes());
        let opener = learner.definition.opener.clone();
        let models = self.types.iter().filter(|it| it.1.definition.extent == Extent::Closed);
        let models = models.filter_map(|(&id, it)| Some((it, self.quote(id)?, quote(seed)?)));
        let model = models.min_by_key(|(it, old, new)| (old != new, it.definition.opener.len()));
        if let Some((model, old, new)) =
            model.filter(|_| learner.definition.extent == Extent::Closed)
        {
            let swap = |c| {
                if c == old {
                    new
                } else if c == new {
                    old
                } else {
                    c
                }
            };
            let translate = |member: &str| {
                let quotes = model.definition.opener.len();
                let body = member.get(quotes..member.len().saturating_sub(quotes)).unwrap_or("");
                format!("{opener}{}{opener}", String::from_iter(body.chars().map(swap)))
            };
            learner.imitate(model, translate, self.tester)?;
        }
        self.types.insert(id, learner);
        self.update_type(id, |it, tester| it.learn_from_start(seed, tester))?;
        Ok(id)
    }

    /// The classes of characters that the types have.
    fn classes(&self) -> Vec<regex_syntax::hir::ClassUnicode> {
        let states = self.types.values().flat_map(TokenType::states);
        states.flat_map(|it| it.edges).map(|edge| edge.0).collect()
    }

    /// Adds a tight or closed type for what may stand in the place of `lexeme`. It is known not to
    /// hold `refused`.
    pub(super) fn new_type_at(
        &mut self,
        mut definition: Definition,
        lexeme: &str,
        refused: Option<&str>,
    ) -> Asked<Option<TokenId>> {
        if !self.may_add_type(&definition.context, lexeme) {
            return Ok(None);
        }
        let (tester, _charge) = (self.tester, self.tester.queries.charge(Purpose::TokenTypes));
        let variants = variants(lexeme).into_iter().map(|[it, _]| it);
        let variant = variants.find_ok(|it| tester.fits(&definition.context, &[it]))?;
        let taken = Vec::from_iter([lexeme].into_iter().chain(variant.as_deref()));
        definition.context = self.short_context(&definition.context, &taken, refused.as_slice())?;
        let id = self.new_type(definition, lexeme)?;
        if self.is_surveyed {
            self.settle_type(id)?;
        }
        Ok(Some(id))
    }

    /// Whether a type may be made for a lexeme in a context. One that has failed would fail again.
    pub(super) fn may_add_type(&mut self, context: &Context, lexeme: &str) -> bool {
        self.types.len() < tuning::TYPES && self.attempts.insert(context.with(&["\0", lexeme]))
    }

    /// A shorter context that still takes some lexemes and refuses others.
    pub(super) fn short_context(
        &self,
        context: &Context,
        taken: &[&str],
        refused: &[&str],
    ) -> Asked<Context> {
        let tester = self.tester;
        // In `a>=▮` a version would pass for a name if all else were cut.
        let names = self.types.iter().filter(|it| it.1.family == Some(Family::Name)).take(1);
        let others = Vec::from_iter(
            names.map(|it| self.lexicon[*it.0].witness.text(0)).chain([String::new()]),
        );
        let others =
            others.iter().map(String::as_str).filter_ok(|it| Ok(!tester.fits(context, &[it])?))?;
        let refused = [refused, &others].concat();
        let is_alike = |it: &Context| {
            Ok(taken.iter().all_ok(|lexeme| tester.fits(it, &[lexeme]))?
                && !refused.iter().any_ok(|lexeme| tester.fits(it, &[lexeme]))?)
        };
        // A neighbour that touches the hole might join what is put there.
        let mut context = context.clone();
        for side in 0..2 {
            let padded = context.padded(side);
            if tester.is_spaced && !context.is_apart()[side] && is_alike(&padded)? {
                context = padded;
            }
        }
        tester.shorten(&context, |it| {
            let mut sides = it.is_apart().into_iter().zip(context.is_apart());
            let is_joined = it.pieces[0].ends_with(is_word) || it.right().starts_with(is_word);
            Ok(sides.all(|(is, was)| is || !was)
                && (tester.is_spaced || !is_joined || !taken[0].contains(is_word))
                && is_alike(it)?
                && (!tester.is_spaced || !tester.fits(it, &[taken[0], tester.junk])?))
        })
    }

    /// Teaches a type a lexeme that is known to be one token.
    pub(super) fn extend_type(&mut self, id: TokenId, seed: &str) -> Asked {
        if !self.lexicon[id].matcher.matches(seed) {
            self.overlook_code(id, seed)?;
        }
        // A type that matches the witness stands for this one in what has been learned.
        let wider = self.lexicon[id]
            .readings
            .iter()
            .filter(|&it| it != id && self.extent(it) == Some(Extent::Tight));
        let wider = wider.filter(|&it| !self.lexicon[it].matcher.matches(seed));
        let wider = wider.filter_ok(|it| {
            self.types.get(it).into_iter().any_ok(|it| it.would_hold(seed, self.tester))
        })?;
        for id in [id].into_iter().chain(wider) {
            self.types.entry(id).and_modify(|it| it.definition.add_seed(seed));
            self.correct_type(id, seed)?;
        }
        Ok(())
    }

    /// Offers each tight type the forms of those that it overlaps. A version after `~=` needs two
    /// numbers, but may end in all the ways that another version does.
    pub fn share_forms(&mut self) -> Asked {
        let (tester, _charge) = (self.tester, self.tester.queries.charge(Purpose::TokenTypes));
        let is_tight = |it: &TokenType| {
            it.definition.extent == Extent::Tight
                && it.definition.after.is_none()
                && !it.definition.is_single
        };
        let ids = Vec::from_iter(self.types.iter().filter(|it| is_tight(it.1)).map(|it| *it.0));
        for (&model, &id) in ids.iter().flat_map(|model| ids.iter().map(move |it| (model, it))) {
            let (forms, own) = (self.types[&model].cover(), self.types[&id].cover());
            let is_within =
                2 * forms.iter().filter(|it| self.lexicon[id].matcher.matches(it)).count()
                    > forms.len();
            let common = own.iter().filter(|it| self.lexicon[model].matcher.matches(it));
            let (Some(least), Some(stem), true) = (
                forms.first(),
                common.clone().next(),
                model != id && (2 * common.count() > own.len() || is_within),
            ) else {
                continue;
            };
            let grafts =
                forms.iter().filter_map(|it| Some(format!("{stem}{}", it.get(least.len()..)?)));
            let grafts =
                Vec::from_iter(grafts.filter(|it| self.lexicon[model].matcher.matches(it)));
            for form in forms.iter().chain(&grafts) {
                if !self.lexicon[id].matcher.matches(form)
                    && self.types[&id].would_hold(form, tester)?
                {
                    self.extend_type(id, form)?;
                }
            }
        }
        Ok(())
    }

    /// Makes a type right about `text`.
    pub(super) fn correct_type(&mut self, id: TokenId, text: &str) -> Asked {
        self.update_type(id, |it, tester| it.learn(text, tester))
    }

    /// Changes the automaton of a type, and so the tokens that have its shape.
    pub(super) fn update_type(
        &mut self,
        id: TokenId,
        update: impl FnOnce(&mut TokenType, super::context::Tester) -> Asked,
    ) -> Asked {
        let id = self.lexicon[id].model.unwrap_or(id);
        let Some(learner) = self.types.get_mut(&id) else { return Ok(()) };
        let updated = update(learner, self.tester);
        let shape = Shape::Automaton(learner.states());
        log::debug!("type {} is {:?}", id.0, learner.cover());
        for copy in self.lexicon.ids() {
            if copy == id || self.lexicon[copy].model == Some(id) {
                let terminal = self.lexicon[copy].matcher.terminal.clone();
                let matcher = Matcher::new(Terminal { shape: shape.clone(), ..terminal });
                self.change(copy, |token| token.matcher = matcher);
            }
        }
        updated
    }

    /// The witnesses of a few other types, the commonest first, and two of this one.
    fn non_members(&self, id: TokenId) -> Vec<String> {
        let mut others = Vec::from_iter(self.types.keys().copied());
        others.retain(|&it| it != id && self.lexicon[it].role() != Role::Trivia);
        others.sort_by_key(|it| std::cmp::Reverse(self.seen.sites.get(it).map(BTreeMap::len)));
        let witnesses = others.into_iter().map(|it| self.lexicon[it].witness.text(0));
        let non_members = witnesses.filter(|it| !self.lexicon[id].matcher.matches(it));
        let twice = [0, 1].map(|it| self.lexicon[id].witness.text(it)).join(" ");
        // Where `a - b` may stand, no blank shows that `a-1` is one name.
        let seeds = self.types.get(&id).into_iter().flat_map(|it| it.definition.seeds());
        let names = seeds.filter(|it| it.starts_with(char::is_alphabetic) && it.ends_with(is_word));
        let mark = names.flat_map(|it| it.chars()).find(|&c| is_mark(c));
        let parted = mark.map(|c| twice.replace(' ', &format!(" {c} ")));
        non_members.take(tuning::OTHER_TYPES_TRIED).chain([twice]).chain(parted).collect()
    }

    /// Places that take the type, those first that take the fewest other tokens. In `x = ▮` a word
    /// such as `true` passes for a name, and in `local ▮` it does not.
    pub(super) fn strict_sites(&self, id: TokenId) -> Asked<Vec<&Context>> {
        let (own, non_members) = (self.lexicon[id].witness.text(0), self.non_members(id));
        let mut sites = Vec::new();
        for site in self.seen.sites.get(&id).into_iter().flat_map(BTreeMap::values) {
            if self.tester.fits(site, &[&own])? {
                let taken = non_members.iter().filter_ok(|it| self.tester.fits(site, &[it]))?;
                sites.push((taken.len(), &**site));
            }
        }
        sites.sort_by_key(|it| (it.0, it.1.pieces.iter().map(String::len).sum::<usize>()));
        Ok(sites.into_iter().map(|it| it.1).take(tuning::SITES_VOTING).collect())
    }

    /// Learns a tight type anew at a place that refuses a member, if that is two tokens in its own
    /// context and the place takes all seeds. Returns whether it has.
    pub(super) fn move_type(&mut self, id: TokenId, site: &Context, member: &str) -> Asked<bool> {
        let tester = self.tester;
        let Some(learner) = self.types.get(&id).filter(|it| it.definition.extent == Extent::Tight)
        else {
            return Ok(false);
        };
        let (context, seeds) = (&learner.definition.context, learner.definition.seeds());
        let parts = |&(at, ..): &(usize, char, char)| {
            Ok(tester.is_spaced
                && tester.fits(site, &[&member[..at]])?
                && tester.fits(context, &[&member[..at], " ", &member[at..]])?)
        };
        if !seeds.iter().all_ok(|it| tester.fits(site, &[it]))? || !gaps(member).any_ok(parts)? {
            return Ok(false);
        }
        let mut learner = learner.clone();
        let seeds = Vec::from_iter(seeds.iter().map(String::as_str));
        learner.definition.context = self.short_context(site, &seeds, &[member])?;
        learner.definition.wider.clear();
        self.attempt(|lexer| {
            lexer.types.insert(id, learner);
            lexer.update_type(id, TokenType::relearn)
        })
    }

    /// Learns quoted text anew at a place that takes two touching lexemes and no two apart, as its
    /// quote may then be doubled: `'it''s'`.
    pub(super) fn settle_quoted(&mut self, id: TokenId) -> Asked {
        let [first, second] = [0, 1].map(|it| self.lexicon[id].witness.text(it));
        let (tester, doubled) = (self.tester, format!("{first}{second}"));
        if self.quote(id).is_none()
            || self.extent(id) != Some(Extent::Closed)
            || self.lexicon[id].matcher.matches(&doubled)
        {
            return Ok(());
        }
        let sites = self
            .seen
            .sites
            .get(&id)
            .into_iter()
            .flat_map(BTreeMap::values)
            .take(tuning::MARKS_TRIED);
        let site = sites
            .find_ok(|it| Ok(tester.is_spaced && !tester.fits(it, &[&first, " ", &second])?))?;
        let Some(site) = site.into_iter().find_ok(|it| tester.fits(it, &[&doubled]))? else {
            return Ok(());
        };
        let context = self.short_context(site, &[&doubled], &[&format!("{first} {second}")])?;
        self.types.entry(id).and_modify(|it| it.definition.context = context);
        self.correct_type(id, &doubled)
    }

    /// Learns a tight type in full, at the strictest places that take all its seeds.
    pub(super) fn settle_type(&mut self, id: TokenId) -> Asked {
        let (tester, _charge) = (self.tester, self.tester.queries.charge(Purpose::TokenTypes));
        let Some(learner) = self.types.get(&id).filter(|it| !it.is_settled) else { return Ok(()) };
        let mut learner = learner.clone();
        let definition = &mut learner.definition;
        let seeds = Vec::from_iter(definition.seeds().iter().map(String::as_str));
        let takes_all = |site: &&Context| seeds.iter().all_ok(|seed| tester.fits(site, &[seed]));
        let strictest = self.strict_sites(id)?.first().copied().cloned();
        let refused = seeds
            .iter()
            .find_ok(|seed| strictest.iter().any_ok(|it| Ok(!tester.fits(it, &[seed])?)))?;
        let refused = refused.map(|&it| it.to_owned());
        let sites = self.strict_sites(id)?.into_iter().filter_ok(takes_all)?;
        let next = |site: &Context| site.right().trim_start().chars().next().map(Sort::of);
        let second = sites.iter().find(|it| next(it) != next(sites[0]));
        let non_members = self.non_members(id);
        let mut contexts = Vec::new();
        for site in sites.first().into_iter().chain(second) {
            let refused = non_members.iter().map(String::as_str);
            let refused = refused.filter_ok(|it| Ok(!tester.fits(site, &[it])?))?;
            let short = self.short_context(site, &seeds[..1], &refused)?;
            contexts.push(if takes_all(&&short)? { short } else { (*site).clone() });
        }
        let mut contexts = contexts.into_iter();
        if let Some(context) = contexts.next() {
            (definition.context, definition.second) = (context, contexts.next());
            definition.wider.clear();
        }

        // `$1` is no number with a sign if `$x` is another token, but `--x` may be a name.
        let mut absorbed = Vec::new();
        for (&other, sigil) in self.types.iter().filter(|it| *it.0 != id) {
            let (seeds, witness) = (sigil.definition.seeds(), self.lexicon[id].witness.text(0));
            let is_alike = match &sigil.family {
                Some(Family::Sigil(_)) => true,
                Some(Family::Number) => self
                    .strict_sites(other)?
                    .into_iter()
                    .all_ok(|it| tester.fits(it, &[&witness]))?,
                _ => false,
            };
            if is_alike
                && learner.family == Some(Family::Name)
                && seeds.iter().all_ok(|it| learner.would_hold(it, tester))?
            {
                seeds.iter().for_each(|it| learner.definition.add_seed(it));
                absorbed.push(other);
            } else if let Some(Family::Sigil(marks)) = &sigil.family
                && !learner.definition.seeds().iter().any(|it| it.starts_with(marks))
            {
                learner.definition.excluded_prefixes.push(marks.clone());
            }
        }
        learner.is_settled = true;
        learner.hint(self.classes());

        // New marks may join what some example needs apart, as `a:b` in a style sheet.
        for admits_marks in [true, false] {
            let mut learner = learner.clone();
            learner.definition.admits_marks = admits_marks;
            let relearn = |lexer: &mut Self| {
                lexer.types.insert(id, learner);
                absorbed.iter().for_each(|&it| lexer.retire(it));
                lexer.update_type(id, TokenType::relearn)
            };
            if self.attempt(relearn)? {
                break;
            }
        }
        match strictest.zip(refused) {
            Some((site, refused)) => self.narrow(id, &site, &refused),
            None => Ok(()),
        }
    }
}
