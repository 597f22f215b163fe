//! Makes a grammar of the hypothesis. That can take seconds, so it is done on a thread of its own,
//! which a stop leaves behind.

use std::sync::mpsc::{self, RecvTimeoutError};
use std::thread;
use std::time::{Duration, Instant};

use ostend_grammar::interpret::Interpreter;
use ostend_grammar::{Checked, Reach};

use super::Run;
use super::trial::Candidate;
use crate::hypothesis::Hypothesis;
use crate::network::Shape;
use crate::oracle::Stop;
use crate::present::PresentError;
use crate::query::Asked;
use crate::structure::are_ample;
use crate::{present, tuning};

const POLL: Duration = Duration::from_millis(20);
const STACK: usize = 16 << 20;

/// How a grammar makes the choices that no number of tokens settles.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Style {
    ShortMarks,
    /// In a large grammar, the search can miss that `&(expr)` takes `a = 1` from the assignment.
    WholeMarks,
    /// Rules are copied until their common beginnings can be factored out.
    Factored,
}

/// The grammar of a hypothesis, without the tokens that are too tangled to be written. Those cost
/// the examples that have them, and no more.
fn write(mut hypothesis: Hypothesis) -> Result<Checked, PresentError> {
    loop {
        match present::of_hypothesis(&hypothesis) {
            Err(PresentError::Unwritable(token)) => {
                hypothesis.tokens[token].shape = Shape::nothing();
            }
            written => return written,
        }
    }
}

impl Run<'_, '_, '_> {
    /// The grammar of the hypothesis as it is, untested. To tell a selector from a declaration
    /// without a mark copies many rules, which is worth it only if the marks lose much.
    pub(super) fn candidate(&self) -> Asked<Option<Candidate>> {
        self.structure.try_breaks()?;
        if !are_ample(self.texts) {
            return self.written(Style::Factored, Duration::ZERO);
        }
        let mut costed = Vec::new();
        let whole = self.structure.has_cores().then_some(Style::WholeMarks);
        for style in [Style::ShortMarks].into_iter().chain(whole).chain([Style::Factored]) {
            let Some(candidate) = self.written(style, Duration::ZERO)? else { continue };
            let losses = self.losses(&candidate.grammar)?;
            log::debug!(
                "WRITTEN: {:.4} for rules, {losses:.4} for losses",
                candidate.bulk(self.texts)
            );
            costed.push((losses + candidate.bulk(self.texts), candidate));
            if losses <= tuning::LOSSES_OF_MARKS {
                break;
            }
        }
        Ok(costed.into_iter().min_by(|a, b| a.0.total_cmp(&b.0)).map(|it| it.1))
    }

    /// Keeps a grammar at hand while a large hypothesis grows, as a stop leaves no time to make one.
    pub(super) fn keep_draft(&mut self) -> Asked {
        let states = self.structure.states();
        if self.best.is_none() && states >= self.states_of_next_draft {
            self.states_of_next_draft = 2 * states;
            self.draft = self.written(Style::ShortMarks, Duration::ZERO)?.or(self.draft.take());
        }
        Ok(())
    }

    /// One grammar for the hypothesis. It may take the time of `grace` after a stop.
    pub(super) fn written(&self, style: Style, grace: Duration) -> Asked<Option<Candidate>> {
        let hypothesis = Hypothesis {
            prefers_marks: style != Style::Factored,
            reach: if style == Style::WholeMarks { Reach::Whole } else { Reach::Short },
            skips_operators: self.structure.has_cores() && !self.is_finishing,
            ..self.hypothesis()
        };
        let (sender, receiver) = mpsc::channel();
        let work = move || _ = sender.send(write(hypothesis));
        let spawned = thread::Builder::new().stack_size(STACK).spawn(work);
        spawned.map_err(|it| Stop::Failed(format!("cannot start a thread: {it}")))?;
        let mut stopped = None;
        let written = loop {
            match receiver.recv_timeout(POLL) {
                Ok(written) => {
                    break written.inspect_err(|it| log::debug!("no grammar: {it}")).ok();
                }
                Err(RecvTimeoutError::Disconnected) => break None,
                Err(RecvTimeoutError::Timeout) => {}
            }
            // A limit on queries must give the same grammar however fast the machine is.
            if let Some(stop) = self.queries.poll().err().filter(|it| *it != Stop::Queries)
                && stopped.get_or_insert_with(Instant::now).elapsed() >= grace
            {
                return Err(stop);
            }
        };
        Ok(written.map(|it| Candidate::new(it, self.texts)))
    }

    /// The share of examples and counterexamples that the hypothesis accepts and its parser does not.
    fn losses(&self, grammar: &Checked) -> Asked<f64> {
        let parser = Interpreter::new(grammar);
        let share = |texts: &[&str]| {
            let mut lost = 0;
            for (text, error) in
                texts.iter().filter_map(|it| Some((it, parser.validate(it).err()?)))
            {
                self.queries.poll()?;
                if self.structure.tokens(text).is_some() {
                    let before = text.floor_char_boundary(error.span().start.saturating_sub(40));
                    log::debug!("the parser loses {:?}", &text[before..error.span().end]);
                    lost += 1;
                }
            }
            Ok(f64::from(lost) / texts.len().max(1) as f64)
        };
        Ok(share(self.texts)? * tuning::WEIGHT_OF_EXAMPLES
            + share(&self.structure.counterexample_texts())? * tuning::WEIGHT_OF_COUNTEREXAMPLES)
    }
}
