//! Decisions by the [lookahead table](crate::lookahead).

use super::{Descent, Failed, Language, Mode};
use crate::builder::Build;
use crate::lookahead::{Prediction, predict};
use crate::{Context, Kind};

impl<L: Language, B: Build<L::Kind>> Descent<'_, '_, L, B> {
    /// The way that the next few tokens call for, by the decision whose first row this is.
    /// `follow` can come after the current rule.
    #[inline]
    pub fn look<C>(&mut self, row: u32, follow: C) -> Result<u32, Failed>
    where
        C: Context<L::Kind> + Default,
    {
        // The table knows the end of the input only where it follows the first rule.
        let (mut meets_end, ahead) = (false, self.token());
        let is_watched = |token| {
            let is_needed_end = L::LEXICON.layout().is_some_and(|it| it.is_needed_end(token));
            meets_end |= token == L::Kind::END || is_needed_end;
            !C::default().allows(token)
        };
        let source = (&L::LEXICON, &mut self.shared.lexer);
        let found = predict((L::LOOKAHEAD, row), source, ahead, &follow, is_watched);
        let is_certain = found.is_certain && (self.shared.from_first_rule || !meets_end);
        let way = match self.shared.state.mode {
            Mode::Parsing => is_certain.then_some(found.way),
            Mode::Speculating => {
                self.way_in_mark(&found).filter(|&it| is_certain && it == found.way)
            }
            Mode::Scouting => self.way_in_mark(&found),
        };
        way.map_or_else(|| self.give_up(), |way| way.ok_or(Failed))
    }

    /// The way that a trial takes at a decision, or that it fails there, if that can be told.
    ///
    /// A trial knows all tokens that can follow a rule, and these functions take most on trust.
    /// Where such a token cannot follow, the trial takes the way that ends the mark, which must then
    /// be the same. Without one it fails, and so do these functions when they get to that token.
    #[inline(always)]
    fn way_in_mark(&mut self, found: &Prediction) -> Option<Option<u32>> {
        let way = found.way.or(found.matched);
        let Some(otherwise) = found.unless_followed else { return Some(way) };
        if otherwise.is_none() {
            self.shared.state.trusted_to = self.ahead.start + 1;
        }
        (found.is_certain && otherwise.is_none_or(|it| Some(it) == way)).then_some(way)
    }
}
