//! Learning from an oracle that may be wrong now and then.
//!
//! Asking everything twice would double the cost for every sound oracle. But a wrong answer tends
//! to stand out: in its batch it is the odd one, and in the end the grammar disagrees with it. Only
//! such answers are asked for again. If one changes, learning starts over, with votes. It also
//! starts over after an outage, with the answers that are not in doubt.

use ostend_grammar::interpret::Interpreter;
use ostend_grammar::{Checked, Grammar};

use super::{Answer, Oracle, Speculator, Stop, Supervisor, Verdict};
use crate::{LearnError, Learned};

/// Of each so many answers...
const ROUND: usize = 256;
/// ...so many are asked for again.
const AUDITED: usize = 4;

/// After an inexact result, so many answers of each suspicious kind at most are asked for again.
const MOST_SUSPECTS: usize = 4000;

/// So many inputs that got no answer are tried again, as the cause may have passed.
const MOST_SILENCES: usize = 100;

impl Supervisor<'_> {
    /// Runs `learner`, and runs it again if the oracle turns out flaky or has an outage.
    pub(crate) fn audited(
        &mut self,
        mut learner: impl FnMut(&mut dyn Oracle) -> Result<Learned, LearnError>,
    ) -> Result<Learned, LearnError> {
        let learned = self.until_sound(|supervisor| {
            let revisions = supervisor.revisions();
            // One wrong answer of an oracle that is not sound would lead to many.
            supervisor.dead_prefixes = (revisions == 0).then(Default::default);
            let mut audited =
                Audited { supervisor, revisions, round: Vec::new(), accepted: 0, asked: 0 };
            let learned = learner(&mut audited);
            supervisor.dead_prefixes = None;
            let learned = learned?;
            if learned.stopped.is_none()
                && supervisor.revisions() == revisions
                && !supervisor.is_voting()
            {
                // A limit that is reached only now takes nothing from the result.
                let _ = supervisor.audit_result(&learned);
            }
            Ok(learned)
        });
        let mut learned = learned.map_err(|Failure(error)| error)?;
        learned.notices.extend(self.notice());
        Ok(learned)
    }

    /// Asks again where the grammar and the answers differ, and if it is inexact, elsewhere too.
    fn audit_result(&mut self, learned: &Learned) -> Result<(), Stop> {
        let answers: Vec<(&str, Verdict)> = self.answers().collect();
        let share = (answers.len() / 20).min(MOST_SUSPECTS);
        let mut suspects = contradicting(&learned.grammar, &answers);
        suspects.sort_unstable_by_key(|input| (input.len(), *input));
        suspects.truncate(if learned.is_exact() { 100 } else { 100 + share });
        if !learned.is_exact() {
            // Most queries are rejected, so most wrong answers are a yes.
            let accepted = answers.iter().filter(|(_, verdict)| *verdict == Verdict::Accept);
            let mut accepted: Vec<&str> = accepted.map(|(input, _)| *input).collect();
            accepted.sort_unstable_by_key(|input| (input.len(), *input));
            suspects.extend(accepted.into_iter().take(share));
        }
        let silent = answers.iter().filter(|(_, verdict)| *verdict == Verdict::NoAnswer);
        let mut silent: Vec<&str> = silent.map(|(input, _)| *input).collect();
        silent.sort_unstable();
        suspects.extend(silent.iter().step_by(silent.len().div_ceil(MOST_SILENCES).max(1)));
        let suspects: Vec<String> = suspects.into_iter().map(str::to_owned).collect();
        self.confirm(&suspects.iter().map(String::as_str).collect::<Vec<_>>()).map(drop)
    }
}

/// Why learning has failed.
struct Failure(LearnError);

impl From<LearnError> for Failure {
    fn from(error: LearnError) -> Self {
        Failure(error)
    }
}

impl From<Stop> for Failure {
    fn from(stop: Stop) -> Self {
        Failure(LearnError::Oracle(stop.to_string()))
    }
}

/// The inputs to which `grammar` gives another verdict.
fn contradicting<'a>(grammar: &Grammar, answers: &[(&'a str, Verdict)]) -> Vec<&'a str> {
    let Ok(checked) = Checked::new(grammar.clone()) else { return Vec::new() };
    let parser = Interpreter::new(&checked);
    let differs = |(input, verdict): &&(&str, Verdict)| {
        parser.accepts(input) != (*verdict == Verdict::Accept)
    };
    answers.iter().filter(differs).map(|(input, _)| *input).collect()
}

/// An oracle that has surprising answers repeated, and stops once earlier ones are in doubt.
struct Audited<'a, 'b> {
    supervisor: &'a mut Supervisor<'b>,
    /// What [`Supervisor::revisions`] gave at the start.
    revisions: usize,
    /// The most surprising answers of this round, each with how likely its verdict was.
    round: Vec<(f64, String)>,
    accepted: usize,
    asked: usize,
}

impl Audited<'_, '_> {
    fn note(&mut self, inputs: &[&str], verdicts: &[Verdict]) {
        let accepted = verdicts.iter().filter(|verdict| **verdict == Verdict::Accept).count();
        self.accepted += accepted;
        self.asked += inputs.len();
        let usual = self.accepted as f64 / self.asked as f64;
        for (input, verdict) in inputs.iter().zip(verdicts) {
            // The share of the others in the batch that agree, with the whole run as one more.
            let agreeing = match verdict {
                Verdict::Accept => (accepted - 1) as f64 + usual,
                Verdict::Reject => (inputs.len() - accepted - 1) as f64 + 1.0 - usual,
                Verdict::NoAnswer => continue,
            };
            self.round.push((agreeing / inputs.len() as f64, (*input).to_owned()));
        }
    }
}

impl Oracle for Audited<'_, '_> {
    fn ask(&mut self, inputs: &[&str]) -> Result<Vec<Verdict>, Stop> {
        if self.round.len() >= ROUND && !inputs.is_empty() {
            self.round.sort_by(|a, b| a.0.total_cmp(&b.0));
            let suspects = self.round.iter().take(self.round.len() * AUDITED / ROUND);
            self.supervisor
                .confirm(&suspects.map(|(_, input)| input.as_str()).collect::<Vec<_>>())?;
            self.round.clear();
        }
        if self.supervisor.revisions() != self.revisions {
            return Err(Stop::Interrupted);
        }
        let verdicts = self.supervisor.ask(inputs)?;
        if !self.supervisor.is_voting() {
            self.note(inputs, &verdicts);
        }
        Ok(verdicts)
    }

    fn speculator(&mut self) -> Option<&mut dyn Speculator> {
        self.supervisor.speculator()
    }

    fn peek(&self, input: &str) -> Option<Answer> {
        self.supervisor.peek(input)
    }
}
