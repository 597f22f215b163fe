//! Mends tokens that match too much, from a text that the oracle refuses though it takes the same
//! tokens when they are written plainly.

use std::rc::Rc;

use ostend_grammar::{Pattern, Role, TokenId};

use super::Lexer;
use super::context::{Context, Sort, is_word};
use super::membership::Extent;
use super::membership::Family;
use super::token_type::TokenType;
use super::witness::Witness;
use crate::Purpose;
use crate::network::Shape;
use crate::present::class;
use crate::query::{Asked, Search, first_failure};
use crate::shrink::{Cut, deletions, shrink};
use crate::tuning;

/// Why the oracle refuses a text.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Blame {
    Spelling,
    /// No token can forbid that.
    NameUsedTwice,
}

impl Lexer<'_, '_> {
    /// Learns from the refused `text`, whose lexemes a parser took as `tokens`.
    pub fn refute(&mut self, text: &str, tokens: &[TokenId]) -> Asked<Blame> {
        let (cutting, _) = self.cut(text);
        // Gaps and lexemes in turn, with a gap at either end.
        let (mut given, mut plain, mut at) = (Vec::new(), Vec::new(), 0);
        let mut separator = "";
        for (serial, (word, &id)) in cutting.words.iter().zip(tokens).enumerate() {
            given.extend([&text[at..word.span.start], &text[word.span.clone()]]);
            let gap = self.lexicon.line_break(&text[at..word.span.start]).filter(|_| at > 0);
            let gap = gap.map_or(separator.to_owned(), |it| format!("\n{it}"));
            plain.extend([gap, self.lexicon[id].witness.text(serial)]);
            (at, separator) = (word.span.end, self.lexicon[id].separator);
        }
        given.push(&text[at..]);
        plain.push(self.lexicon.line_break(&text[at..]).map_or("", |_| "\n").to_owned());
        if self.lexicon.lines.is_some() && !self.tester.queries.accepts(&plain.concat())? {
            // A line break is to blame, as after `throw`.
            return Ok(Blame::Spelling);
        }

        // Lexemes go first: plain ones might run together in the gaps of the text.
        let mut order =
            Vec::from_iter((1..given.len()).step_by(2).chain((0..given.len()).step_by(2)));
        let before = Rc::clone(&self.lexicon);
        // It may take two parts together, of which only one can be mended.
        for suspects in 0..2 {
            let hybrid = |count: usize| {
                let mut parts = Vec::from_iter(plain.iter().map(String::as_str));
                order[..count].iter().for_each(|&it| parts[it] = given[it]);
                parts
            };
            let count =
                first_failure(order.len(), |it| self.tester.queries.accepts(&hybrid(it).concat()))?;
            let (index, parts) = (order[count - 1], hybrid(count));
            let around = |parts: &[&str]| Context {
                pieces: vec![parts[..index].concat(), parts[index + 1..].concat()],
            };
            log::debug!("refuted {:?} in {:?}", given[index], around(&parts).pieces);
            if index % 2 == 0 {
                let previous = (index / 2).checked_sub(1).map(|it| tokens[it]);
                let joined = parts[index.saturating_sub(1)..].concat();
                let is_mended = given[index].is_empty()
                    && index > 0
                    && self.learn_longer(&joined, parts[index - 1].len())?;
                if !is_mended {
                    self.refute_gap(&around(&parts), previous, given[index])?;
                }
            } else if !self.tester.fits(&around(&hybrid(0)), &[given[index]])? {
                let id = self.lexicon.loose(tokens[index / 2]);
                self.refute_lexeme(&around(&hybrid(0)), id, given[index], &plain[index])?;
            } else if parts.iter().filter(|&&it| it == given[index]).count() > 1 {
                return Ok(Blame::NameUsedTwice);
            }
            if before != self.lexicon || count <= suspects + 1 {
                break;
            }
            order[..count].rotate_right(1);
        }
        Ok(Blame::Spelling)
    }

    fn refute_lexeme(
        &mut self,
        context: &Context,
        id: TokenId,
        lexeme: &str,
        witness: &str,
    ) -> Asked {
        let before = Rc::clone(&self.lexicon);
        self.correct_type(id, lexeme)?;
        if before != self.lexicon {
            return Ok(());
        }
        let Some(learner) = self.types.get(&id) else {
            if let Shape::Pattern(Pattern::Literal { any_case: true, .. }) =
                &before[id].matcher.terminal.shape
            {
                let pattern = Pattern::Literal { text: witness.to_owned(), any_case: false };
                self.change(id, |token| token.matcher.terminal.shape = Shape::Pattern(pattern));
            }
            return Ok(());
        };
        let is_word = lexeme.starts_with(char::is_alphabetic) && lexeme.chars().all(is_word);
        if is_word && lexeme.chars().count() > 1 && self.tester.fits(context, &[lexeme, "q"])? {
            // A soft keyword that one place after another refuses as a name is reserved after all.
            let doubts = self.doubts.entry((id, lexeme.to_owned())).or_default();
            *doubts += 1;
            if *doubts >= tuning::DOUBTS_PER_SOFT_KEYWORD || !self.is_spaced() {
                return self.reserve(lexeme, id, context);
            }
            self.literal(lexeme);
            return self.classify_keywords();
        }
        let is_special =
            |it: &char| self.tester.fits(context, &[&it.to_string()]).map(|fits| !fits);
        if learner.definition.is_single && "~^$<|".chars().filter_ok(is_special)?.len() < 2 {
            self.literal(lexeme);
            return Ok(());
        }
        let is_member = learner.membership(self.tester).is_one_token(lexeme)?;
        if is_member && self.find_literal(lexeme).is_none() && before[id].gate.is_none() {
            let shortest = self.shortest_refused(id, context, lexeme)?;
            let sorts = shortest.replace(char::is_alphabetic, "q").replace(char::is_numeric, "1");
            let doubts = self.doubts.entry((id, sorts)).or_default();
            *doubts += 1;
            // Names stand in so many places that a second kind of them would double the grammar.
            let is_name = self.types[&id].family == Some(Family::Name);
            if !self.is_ample || *doubts >= tuning::DOUBTS_PER_QUIRK && !is_name {
                self.narrow(id, context, &shortest)?;
            }
        }
        Ok(())
    }

    /// A short member of a type that a context refuses, as it does the member `refused`.
    fn shortest_refused(&self, id: TokenId, context: &Context, refused: &str) -> Asked<String> {
        let cuts = |it: &[char]| deletions(it.len()).map(Cut::deletion).collect();
        let is_refused = |it: &[char]| {
            let text = String::from_iter(it);
            let is_member =
                self.lexicon[id].matcher.matches(&text) && self.find_literal(&text).is_none();
            Ok(is_member && !self.tester.fits(context, &[&text])?)
        };
        shrink(self.tester.queries, refused.chars().collect(), cuts, is_refused)
            .map(String::from_iter)
    }

    /// Narrows a type to the members that a context takes, and adds one as wide as it was, whose
    /// witness is the member `refused`. So what has been learned with the old witness stays true.
    pub(super) fn narrow(&mut self, id: TokenId, context: &Context, refused: &str) -> Asked {
        let (tester, witness) = (self.tester, self.lexicon[id].witness.text(0));
        let refused = &self.shortest_refused(id, context, refused)?;
        if self.move_type(id, context, refused)? || !self.may_add_type(context, refused) {
            return Ok(());
        }
        let Some(wide) = self.types.get(&id).cloned() else { return Ok(()) };
        let context = self.short_context(context, &[&witness], &[refused])?;
        let terminal = self.lexicon[id].matcher.terminal.clone();
        log::debug!("type {} is narrowed, without {refused:?}", id.0);
        let copy = self.push(terminal.shape.clone(), terminal.role, refused);
        self.types.insert(copy, wide);
        self.change(copy, |token| token.matcher.terminal = terminal);
        self.learn_narrower(id, copy, context, &witness)?;
        self.change(copy, |token| {
            (token.witness, token.is_chosen) = (Witness::Fixed(refused.clone()), true)
        });
        // What none of ample examples has is not worth a second type at most places of the first.
        let is_shown = |id| {
            let has = |text: &String| {
                self.lexicon.scan(text).lexemes.iter().any(|it| it.readings.first() == id)
            };
            self.surveyed.iter().any(has)
        };
        if self.is_ample && is_shown(id) && !is_shown(copy) {
            self.retire(copy);
            self.types.entry(id).and_modify(|it| it.definition.outer = None);
        }
        for text in self.richer_texts(id) {
            if self.types[&id].would_hold(&text, tester)? {
                self.extend_type(id, &text)?;
            }
        }
        Ok(())
    }

    /// Gives the token `id` a type for the members of `wide` that a context takes, as it does `seed`.
    fn learn_narrower(
        &mut self,
        id: TokenId,
        wide: TokenId,
        context: Context,
        seed: &str,
    ) -> Asked {
        let outer = &self.types[&wide];
        let mut definition = outer.definition.at(context);
        definition.outer = Some(self.lexicon[wide].matcher.clone());
        definition.add_seed(seed);
        let mut learner = TokenType::new(definition);
        learner.inherit(outer, self.tester)?;
        self.types.insert(id, learner);
        self.update_type(id, |it, tester| it.learn_from_start(seed, tester))
    }

    /// Finds a type for a lexeme of `wide` in a context that refuses the witness of that.
    pub(super) fn admit_narrower(
        &mut self,
        wide: TokenId,
        context: &Context,
        lexeme: &str,
    ) -> Asked {
        let (tester, Some(learner)) = (self.tester, self.types.get(&wide)) else { return Ok(()) };
        let witness = |id: TokenId| self.lexicon[id].witness.text(0);
        let is_near = |&(&id, other): &(&TokenId, &TokenType)| {
            Ok(other.definition.extent == learner.definition.extent
                && !self.lexicon[id].matcher.matches(lexeme)
                && other.would_hold(lexeme, tester)?
                && tester.fits(context, &[&witness(id)])?)
        };
        match self.types.iter().find_ok(is_near)? {
            Some((&id, _)) => self.extend_type(id, lexeme),
            None if learner.is_settled => {
                let short = self.short_context(context, &[lexeme], &[&witness(wide)])?;
                if self.may_add_type(context, lexeme) {
                    let id = self.push(Shape::Automaton(Vec::new()), Role::Global, lexeme);
                    self.learn_narrower(id, wide, short, lexeme)?;
                }
                Ok(())
            }
            // It is made once the wider type is complete.
            None => Ok(()),
        }
    }

    /// Extends a type of names that takes `text` up to the character after `at`, where a lexeme
    /// was thought to end. Returns whether there is one.
    fn learn_longer(&mut self, text: &str, at: usize) -> Asked<bool> {
        let longer = &text[..text.ceil_char_boundary(at + 1)];
        let is_lacking = |&(&id, it): &(&TokenId, &TokenType)| {
            Ok(it.family == Some(Family::Name)
                && self.is_spaced()
                && !self.is_ample
                && !self.lexicon[id].matcher.matches(longer)
                && it.would_hold(longer, self.tester)?)
        };
        let Some((&id, _)) = self.types.iter().find_ok(is_lacking)? else { return Ok(false) };
        self.extend_type(id, longer)?;
        Ok(self.lexicon[id].matcher.matches(longer))
    }

    /// Learns from a `gap` that may not follow the token `previous`, or start a text.
    fn refute_gap(&mut self, context: &Context, previous: Option<TokenId>, gap: &str) -> Asked {
        let before = Rc::clone(&self.lexicon);
        for lexeme in before.scan(gap).lexemes {
            self.correct_type(lexeme.readings.first(), &gap[lexeme.span])?;
        }
        if before != self.lexicon {
            return Ok(());
        }
        let is_padding =
            |is_edge: bool| Ok(is_edge && !gap.is_empty() && !self.tester.fits(context, &[" "])?);
        let (start, end) =
            (is_padding(previous.is_none())?, is_padding(context.right().is_empty())?);
        let lexicon = Rc::make_mut(&mut self.lexicon);
        lexicon.tight_start |= start;
        lexicon.tight_end |= end;

        let Some(previous) = previous else { return Ok(()) };
        let is_free = |it: &(TokenId, char)| !self.shown_followers.contains(it);
        let first = gap.chars().chain(context.right().chars()).next().map(|c| (previous, c));
        let first = first.filter(is_free).into_iter().find_ok(|_| {
            Ok(before[previous].separator != " " || self.tester.fits(context, &[" ", gap])?)
        })?;
        // A comment may not do for a blank, as between two selectors of a style sheet.
        let comment = before.scan(gap).lexemes.last().map(|it| it.readings.first());
        let last = comment.filter(|&it| self.extent(it) == Some(Extent::Closed));
        let last =
            last.zip(context.right().chars().next()).filter(|it| first.is_none() && is_free(it));
        let last = last.into_iter().find_ok(|_| self.tester.fits(context, &[gap, " "]))?;
        let Some((id, next)) = first.or(last) else { return Ok(()) };
        self.tester.queries.found(Purpose::Testing);
        self.refused_followers.insert((id, next));
        let mut guard = class::of([next]);
        if is_word(next) {
            // What holds for one letter is taken to hold for all, until a text shows otherwise.
            let is_followed = |c: char| {
                self.followers.iter().any(|it| it.0 == id && Sort::of(it.1) == Sort::of(c))
            };
            guard.union(&class::of(('0'..='z').filter(|&c| is_word(c) && !is_followed(c))));
        }
        if !next.is_ascii() && !next.is_whitespace() {
            guard.union(&class::range('\u{A1}', char::MAX));
            guard.difference(&class::of(
                self.followers.iter().filter(|it| it.0 == id).map(|it| it.1),
            ));
        }
        let states = self.types.get(&id).map(TokenType::states).unwrap_or_default();
        for (class, to) in states.iter().filter(|it| it.accepting).flat_map(|it| &it.edges) {
            // A shorter match must not slip past the guard.
            if self.extent(id) == Some(Extent::Tight) && states[to.0].accepting {
                guard.union(&class::without(
                    class,
                    &class::of(self.followers.iter().filter(|it| it.0 == id).map(|it| it.1)),
                ));
            }
        }
        log::debug!("guard {} {}", id.0, class::show(&guard));
        self.change(id, |token| token.matcher.terminal.not_before.union(&guard));
        Ok(())
    }

    /// Takes a character out of a guard that keeps a token from matching at the start of `text`.
    /// Returns whether there is one. It stays if a sample needed it and `text` is only made up.
    pub(super) fn lift_guard(&mut self, text: &str) -> bool {
        let longest = self.lexicon.next(text, None).map_or(0, |it| it.1);
        let lifted = self.lexicon.ids().find_map(|id| {
            let token = &self.lexicon[id];
            let length = token.matcher.longest_where(text, |_| true).filter(|&it| it > longest)?;
            let next = text[length..].chars().next()?;
            let is_guarded = class::contains(&token.matcher.terminal.not_before, next);
            (is_guarded && !token.separator.is_empty()).then_some((id, next))
        });
        let Some((id, next)) = lifted else { return false };
        if self.is_guessing && self.refused_followers.contains(&(id, next)) {
            return true;
        }
        self.followers.insert((id, next));
        self.shown_followers.extend((!self.is_guessing).then_some((id, next)));
        self.change(id, |token| token.matcher.terminal.not_before.difference(&class::of([next])));
        true
    }
}
