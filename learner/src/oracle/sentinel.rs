//! Noticing an outage: a stretch of time in which an oracle gives one verdict whatever the input,
//! as a wrapper does whose service is down.
//!
//! Asking again at once would not show it. But during an outage the answers are all alike, so after
//! a streak of them the oracle gets a control: an input that is known to have the other verdict.

use std::collections::VecDeque;
use std::thread;
use std::time::{Duration, Instant};

use super::{Oracle, Stop, Verdict};

/// A streak of this length gets a control, as soon as one can be afforded.
const SUSPECT_STREAK: usize = 12;
/// So many answers pay for one control, which keeps controls below 2% of the queries.
const ANSWERS_PER_CONTROL: usize = 51;
/// A batch may run so far past a control that is due, so that workers have something to share.
const SLACK: usize = 7;
/// How many answers an outage puts in doubt. Workers answer out of turn, so it is more than a streak.
const REMEMBERED: usize = 128;
/// How many controls of each verdict take turns.
const MAX_CONTROLS: usize = 3;
/// Fewer failed controls in a row are the slips of a flaky oracle.
const MIN_OUTAGE: usize = 3;
/// An oracle with more outages than this, or a longer one, is given up.
const MAX_OUTAGES: usize = 100;
const MAX_WAIT: Duration = Duration::from_secs(30);

/// What a control showed.
pub enum Health {
    /// The answers to the controls. If the oracle is flaky, some are wrong.
    Answering(Vec<(String, Verdict)>),
    /// The oracle is out of order, and these recent answers count for nothing.
    Down(Vec<(String, Verdict)>),
}

/// Watches the answers of an oracle for an outage.
#[derive(Debug, Default)]
pub struct Sentinel {
    /// Inputs that the oracle is known to refuse, and to accept.
    controls: [Vec<String>; 2],
    recent: VecDeque<(String, Verdict)>,
    /// How many answers in a row were a yes, or were none, since the last control.
    streak: usize,
    is_streak_of_yes: bool,
    /// Whether it lets each streak pass that may still be shorter than the outages that it must find.
    is_patient: bool,
    answers: usize,
    controls_asked: usize,
    pub outages: usize,
}

impl Sentinel {
    /// One that finds the same long outages with far fewer controls, and hardly any shorter one.
    pub fn patient() -> Self {
        Sentinel { is_patient: true, ..Sentinel::default() }
    }

    /// Keeps `input` as a control. A refusal is believed only of an oracle that has accepted something.
    pub fn trust(&mut self, input: &str, verdict: Verdict) {
        let controls = match verdict {
            Verdict::Accept => &mut self.controls[1],
            Verdict::Reject if self.is_armed() => &mut self.controls[0],
            _ => return,
        };
        if controls.len() < MAX_CONTROLS && !controls.iter().any(|known| known == input) {
            controls.push(input.to_owned());
        }
    }

    fn is_armed(&self) -> bool {
        !self.controls[1].is_empty()
    }

    /// How many queries may go in the next batch.
    pub fn room(&self) -> usize {
        if !self.is_armed() {
            return usize::MAX;
        }
        self.answers_to_control() + SLACK
    }

    pub fn note(&mut self, input: &str, verdict: Verdict) {
        if !self.is_armed() {
            return;
        }
        let is_yes = verdict == Verdict::Accept;
        self.streak = if is_yes == self.is_streak_of_yes { self.streak + 1 } else { 1 };
        self.is_streak_of_yes = is_yes;
        self.answers += 1;
        if self.recent.len() == REMEMBERED {
            self.recent.pop_front();
        }
        self.recent.push_back((input.to_owned(), verdict));
    }

    /// Whether it is time for a control.
    pub fn is_due(&self) -> bool {
        self.answers_to_control() == 0
    }

    /// After how many more answers a control is due, if they all add to the streak.
    fn answers_to_control(&self) -> usize {
        if self.is_patient {
            return (ANSWERS_PER_CONTROL - 1).saturating_sub(self.streak);
        }
        let unpaid = ((self.controls_asked + 1) * ANSWERS_PER_CONTROL).saturating_sub(self.answers);
        unpaid.max(SUSPECT_STREAK.saturating_sub(self.streak))
    }

    /// Puts a control to `oracle`, if any answer has come since the last one.
    pub fn control(&mut self, oracle: &mut dyn Oracle) -> Result<Health, Stop> {
        let mut answers = Vec::new();
        if self.streak == 0 || self.opposites().is_empty() {
            return Ok(Health::Answering(answers));
        }
        self.controls_asked += usize::from(self.is_due());
        for input in self.opposites().iter().cycle().take(MIN_OUTAGE) {
            let verdict = match oracle.ask_one(input) {
                Ok(verdict) => verdict,
                Err(stop) if answers.is_empty() => return Err(stop),
                // A control has failed, and there is no telling why.
                Err(_) => break,
            };
            answers.push((input.clone(), verdict));
            if self.ends_streak(verdict) {
                self.streak = 0;
                return Ok(Health::Answering(answers));
            }
        }
        self.outages += 1;
        let recent = std::mem::take(&mut self.recent).into_iter();
        Ok(Health::Down(recent.filter(|(_, verdict)| !self.ends_streak(*verdict)).collect()))
    }

    /// Returns once an oracle that is down passes a few controls in a row.
    pub fn await_recovery(&mut self, oracle: &mut dyn Oracle) -> Result<(), Stop> {
        let (start, mut passed) = (Instant::now(), 0);
        for input in self.opposites().iter().cycle() {
            if start.elapsed() > MAX_WAIT || self.outages > MAX_OUTAGES {
                let (now, then) = match self.is_streak_of_yes {
                    true => ("accepts", "refused"),
                    false => ("does not accept", "accepted"),
                };
                let shown = &input[..input.floor_char_boundary(80)];
                return Err(Stop::Failed(format!(
                    "the oracle has stopped working: it {now} {shown:?}, which it {then} before"
                )));
            }
            passed = if self.ends_streak(oracle.ask_one(input)?) { passed + 1 } else { 0 };
            if passed == MIN_OUTAGE {
                break;
            }
            // Some outages last for a time and some for a number of queries, so it slows gradually.
            thread::sleep(start.elapsed() / 500);
        }
        self.streak = 0;
        Ok(())
    }

    fn opposites(&self) -> &[String] {
        &self.controls[usize::from(!self.is_streak_of_yes)]
    }

    fn ends_streak(&self, verdict: Verdict) -> bool {
        (verdict == Verdict::Accept) != self.is_streak_of_yes
    }
}
