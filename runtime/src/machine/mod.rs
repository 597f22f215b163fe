//! The table-driven engine. Its stack is on the heap, it knows what it expects, and it recovers.

mod echoes;
mod input;
mod insertion;
mod miss;
mod missing;
mod opener;
mod program;
mod repair;
mod report;
mod run;
mod sets;
mod speculation;
mod step;
mod survey;
mod trail;
mod trial;
mod watched;

use alloc::vec;
use alloc::vec::Vec;

use input::Input;
pub(crate) use input::MARK_PASSES;
use insertion::Insertion;
use missing::Missing;
pub use program::Program;
use repair::SETTLED;
use report::Reporter;
use run::{Halt, Horizon, Run};
pub use step::{Speculable, Step, Test};
pub(crate) use trial::Trials;

use crate::builder::{Build, TreeBuilder};
use crate::operators::Precedence;
use crate::{Error, Kind, Lexicon, Tree};

/// A tree that may hold error nodes, and all the errors in its text.
pub type Recovered<'s, K> = (Tree<'s, K>, Vec<Error<K>>);

/// Parses with a grammar that is given as data.
pub struct Machine<'a, L: Lexicon> {
    /// The tokens.
    pub lexicon: &'a L,
    /// The rules.
    pub program: &'a Program<L::Kind>,
    /// How the nodes of `operators` rules nest, if there are any.
    pub precedence: Option<&'a dyn Precedence<L::Kind>>,
    /// The rule that the whole text must match.
    pub start: L::Kind,
    /// How many rules may wait for another to end.
    pub max_depth: usize,
}

impl<L: Lexicon> Machine<'_, L> {
    /// Whether the text is in the language.
    pub fn accepts(&self, text: &str) -> bool {
        let mut input = Input::new(text, self.start, self.max_depth);
        let mut run = Run::new(self.lexicon, self.program, self.max_depth, ());
        run.begin(&mut input, self.start);
        !(self.lexicon.tight_start() && run.ahead.start > 0)
            && matches!(run.resume(&mut input, Horizon::NONE), Halt::Done)
            && !(self.lexicon.tight_end() && run.behind.at < text.len())
    }

    /// Checks the text, and builds no tree.
    pub fn validate(&self, text: &str) -> Result<(), Error<L::Kind>> {
        self.read(text, (), false).1.pop().map_or(Ok(()), Err)
    }

    /// Builds the text's tree, or stops at its first error.
    pub fn parse<'s>(&self, text: &'s str) -> Result<Tree<'s, L::Kind>, Error<L::Kind>> {
        let builder = TreeBuilder::new(text).ok_or_else(Error::too_long)?;
        let (builder, mut errors) = self.read(text, builder, false);
        let finish = || builder.finish(text, self.precedence, false).ok_or_else(Error::too_long);
        errors.pop().map_or_else(finish, Err)
    }

    /// Builds a tree whatever the text, and finds all its errors.
    pub fn recover<'s>(&self, text: &'s str) -> Recovered<'s, L::Kind> {
        let recovered = TreeBuilder::new(text).and_then(|builder| {
            let (builder, errors) = self.read(text, builder, true);
            Some((builder.finish(text, self.precedence, !errors.is_empty())?, errors))
        });
        recovered.unwrap_or_else(|| (Tree::failed(text, self.start), vec![Error::too_long()]))
    }

    fn read<B: Build<L::Kind>>(
        &self,
        text: &str,
        builder: B,
        recover: bool,
    ) -> (B, Vec<Error<L::Kind>>) {
        let mut input = Input::new(text, self.start, self.max_depth);
        let mut reporter = Reporter::new(text);
        let mut run = Run::new(self.lexicon, self.program, self.max_depth, builder);
        let mut errors = Vec::new();
        run.begin(&mut input, self.start);
        if self.lexicon.tight_start() && run.ahead.start > 0 {
            let expected = self.program.members(&run.next());
            errors.push(reporter.trivia(self.lexicon, &mut input.lexer, 0, expected));
        }
        let (mut repaired_at, mut reported_to) = (None, None);
        let fuel = &mut opener::fuel_for(text);
        let mut planned = recover.then(|| run.plan_insertion(&mut input, 0, fuel)).flatten();
        while recover || errors.is_empty() {
            run.foreseen = planned.as_ref().and_then(Insertion::token);
            let halt = match &planned {
                Some(insertion) if insertion.after == run.taken => Halt::Horizon,
                Some(insertion) => run.resume(&mut input, Horizon::taken(insertion.after)),
                None => run.resume(&mut input, Horizon::NONE),
            };
            match halt {
                Halt::Horizon if let Some(Insertion { after, missing, scout }) = planned.take() => {
                    if reported_to.is_none_or(|at| scout.ahead.spot() > at) {
                        errors.push(reporter.unexpected(&scout, &mut input.lexer));
                    }
                    let taken = 1 + match missing {
                        Missing::Token(_) => scout.taken,
                        Missing::Opener(_) => after,
                    };
                    (repaired_at, reported_to) = (Some((taken, None)), Some(scout.miss.at));
                    run.insert(&mut input, missing);
                    planned = run.plan_insertion(&mut input, taken + SETTLED, fuel);
                }
                Halt::Done | Halt::Horizon => {
                    if self.lexicon.tight_end() && run.behind.at < text.len() {
                        let expected = vec![L::Kind::END];
                        errors.push(reporter.trivia(
                            self.lexicon,
                            &mut input.lexer,
                            run.behind.at,
                            expected,
                        ));
                    }
                    break;
                }
                Halt::Unexpected => {
                    let is_settled =
                        repaired_at.is_none_or(|(taken, _)| run.taken >= taken + SETTLED);
                    if is_settled && reported_to.is_none_or(|at| run.ahead.spot() > at) {
                        errors.push(reporter.unexpected(&run, &mut input.lexer));
                        // A look ahead can place the error past the token at which the repair is made.
                        reported_to = Some(run.miss.at);
                    }
                    let place = Some((run.taken, Some(run.ahead.spot())));
                    if core::mem::replace(&mut repaired_at, place) == place {
                        run.give_up(text);
                        break;
                    } else if !(recover && run.repair(&mut input)) {
                        break;
                    }
                    planned = run.plan_insertion(&mut input, run.taken + SETTLED, fuel);
                }
                Halt::Mismatch(original) => {
                    errors.push(reporter.mismatch(run.ahead.with_lines(()), original));
                    run.mark_missing();
                }
                Halt::Breach(restriction) => {
                    let message = &self.program.breaches[usize::from(restriction)];
                    errors.push(reporter.misplaced(run.ahead.with_lines(()), message));
                    run.mark_missing();
                }
                Halt::TooDeep => {
                    errors.push(reporter.too_deep(run.ahead.with_lines(()), self.max_depth));
                    run.give_up(text);
                    break;
                }
            }
        }
        (run.finish(), errors)
    }
}
