//! Checking an oracle before anything is learned from it.

use std::collections::BTreeMap;
use std::time::{Duration, Instant};

use super::{Oracle, Stop, Supervisor, Verdict};
use crate::Example;

/// How many examples, and how many spoilt ones, are asked about twice.
const PANEL: usize = 6;
/// The search for a refusal gives up after this many crashes and hangs, or after this long.
const MAX_SILENCES: usize = 8;
const MAX_SEARCH: Duration = Duration::from_secs(20);
/// So many rejected examples are asked about again, and searched for a near miss.
const MAX_DIAGNOSED: usize = 100;

/// Why an oracle is of no use.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum Unfit {
    /// It crashes or hangs on the shortest examples, such as this one.
    #[error("the oracle gives no answer on {}", .0.name)]
    Silent(Example),
    /// It says yes to all that was tried, this input included.
    #[error("the oracle accepts everything, even {0:?}")]
    AcceptsEverything(String),
    /// Where it should say no, as on this input, it crashes or hangs.
    #[error("the oracle never refuses an input: on {0:?} it gives no answer instead")]
    NeverRefuses(String),
    /// It contradicts itself too often, as on this input.
    #[error("the oracle answers at random: it often changes its verdict on the same input")]
    Erratic(String),
    /// It stopped before the check was over.
    #[error(transparent)]
    Stopped(#[from] Stop),
}

impl Supervisor<'_> {
    /// Does [`Supervisor::check`], and then gives the position of each example that the oracle
    /// does not accept, with the cause.
    pub fn vet(&mut self, examples: &[Example]) -> Result<BTreeMap<usize, String>, Unfit> {
        self.check(examples)?;
        let refused = self.until_sound(|supervisor| supervisor.refused(examples));
        refused.map_err(|stop| self.erratic().unwrap_or(stop.into()))
    }

    /// Checks in a few dozen queries that the oracle answers, refuses something and mostly answers
    /// the same twice.
    pub fn check(&mut self, examples: &[Example]) -> Result<(), Unfit> {
        self.try_out(examples).map_err(|unfit| self.erratic().unwrap_or(unfit))
    }

    fn try_out(&mut self, examples: &[Example]) -> Result<(), Unfit> {
        let mut shortest: Vec<&Example> = examples.iter().collect();
        shortest.sort_by_key(|example| (example.text.len(), &example.text));
        shortest.dedup_by_key(|example| &example.text);
        let mut panel: Vec<&str> = shortest.iter().take(PANEL).map(|e| e.text.as_str()).collect();
        let Some((&first, &last)) = panel.first().zip(panel.last()) else { return Ok(()) };
        if self.ask_one(first)? == Verdict::NoAnswer && self.ask_one(last)? == Verdict::NoAnswer {
            return Err(Unfit::Silent(shortest[0].clone()));
        }
        let refuses_example = self.ask(&panel)?.contains(&Verdict::Reject);
        let spoilt = spoilt(&panel);
        let refusal = (!refuses_example).then(|| self.find_refusal(&spoilt)).transpose()?;
        panel.extend(spoilt.iter().take(PANEL).map(String::as_str).chain(refusal));
        let mut verdicts = self.ask(&panel)?.into_iter();
        panel.retain(|_| verdicts.next() != Some(Verdict::NoAnswer));
        let confirmed = self.confirm(&panel)?;
        for wanted in [Verdict::Accept, Verdict::Reject] {
            let answers = panel.iter().zip(&confirmed).filter(|(_, verdict)| **verdict == wanted);
            answers.for_each(|(input, _)| self.sentinel.trust(input, wanted));
        }
        if self.is_voting() {
            // Enough votes to tell a slip from chance.
            self.ask(&spoilt.iter().take(4 * PANEL).map(String::as_str).collect::<Vec<_>>())?;
        }
        Ok(())
    }

    fn find_refusal<'s>(&mut self, spoilt: &'s [String]) -> Result<&'s str, Unfit> {
        let start = Instant::now();
        let mut silences = Vec::new();
        for input in spoilt {
            match self.ask_one(input)? {
                Verdict::Reject => return Ok(input),
                Verdict::NoAnswer => silences.push(input),
                Verdict::Accept => {}
            }
            if silences.len() == MAX_SILENCES || start.elapsed() > MAX_SEARCH {
                break;
            }
        }
        Err(match silences.first() {
            Some(input) => Unfit::NeverRefuses((*input).clone()),
            None => Unfit::AcceptsEverything(spoilt[0].clone()),
        })
    }

    fn refused(&mut self, examples: &[Example]) -> Result<BTreeMap<usize, String>, Stop> {
        let texts: Vec<&str> = examples.iter().map(|example| example.text.as_str()).collect();
        let verdicts = self.ask(&texts)?;
        let mut refused = BTreeMap::new();
        for (index, (example, mut verdict)) in examples.iter().zip(verdicts).enumerate() {
            let diagnose = verdict != Verdict::Accept && refused.len() < MAX_DIAGNOSED;
            if diagnose {
                verdict = self.confirm(&[&example.text])?[0];
            }
            let cause = match verdict {
                Verdict::Accept => {
                    // The shortest examples may all have been refused.
                    self.sentinel.trust(&example.text, verdict);
                    continue;
                }
                Verdict::NoAnswer => "the oracle gives no answer on it".to_owned(),
                Verdict::Reject if diagnose => self.diagnose(&example.text)?,
                Verdict::Reject => REJECTED.to_owned(),
            };
            refused.insert(index, cause);
        }
        Ok(refused)
    }

    /// Says that `text` is rejected and, if it is only for how it was saved, why.
    fn diagnose(&mut self, text: &str) -> Result<String, Stop> {
        let unmarked = text.trim_start_matches('\u{FEFF}');
        let trimmed = |text: &str| text.trim_end_matches(['\r', '\n']).to_owned();
        let unix = |text: &str| text.replace("\r\n", "\n");
        let repairs = [
            ("its byte order mark (BOM)", unmarked.to_owned()),
            ("its last newline", trimmed(text)),
            ("the white space at its ends", text.trim().to_owned()),
            ("its lack of a last newline", format!("{text}\n")),
            ("its CRLF line endings", unix(text)),
            ("its byte order mark (BOM) and last newline", trimmed(unmarked)),
            ("its byte order mark (BOM) and CRLF line endings", unix(unmarked)),
        ];
        for (flaw, repaired) in repairs {
            if self.ask_one(&repaired)? == Verdict::Accept {
                return Ok(format!("{REJECTED}, only because of {flaw}"));
            }
        }
        Ok(REJECTED.to_owned())
    }
}

const REJECTED: &str = "the oracle rejects it";

/// Inputs of which any language but the most lenient lacks one, the likeliest first.
fn spoilt(examples: &[&str]) -> Vec<String> {
    const MAX_BYTES: usize = 2000;
    let start = |text: &str, bytes: usize| text[..text.floor_char_boundary(bytes)].to_owned();
    let mut inputs = vec![")]}>\"'\\ ?(".to_owned()];
    for example in examples {
        let example = start(example, MAX_BYTES);
        inputs.extend([example.chars().rev().collect(), start(&example, example.len() / 2)]);
    }
    inputs.push(String::new());
    let example = start(examples[0], MAX_BYTES);
    let half = start(&example, example.len() / 2);
    for junk in ('!'..='~').filter(char::is_ascii_punctuation).chain("a0 \n\r\u{1}é\0".chars()) {
        inputs.push(format!("{junk}{example}"));
        inputs.push(format!("{half}{junk}{}", &example[half.len()..]));
        inputs.push(format!("{example}{junk}"));
    }
    inputs
}
