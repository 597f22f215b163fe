//! Remembering answers, and voting once the oracle has contradicted itself.

use rustc_hash::{FxHashMap, FxHashSet};

use super::{Oracle, Stop, Unfit, Verdict};

/// The chance of a wrong verdict that voting aims for.
const TOLERATED_ERROR: f64 = 1e-7;
/// An oracle that is outvoted more often than this answers at random.
const HOPELESS_ERROR: f64 = 0.08;
/// No input is asked about more often.
const MAX_VOTES: u32 = 15;

/// The answers about one input.
#[derive(Clone, Copy, Debug, Default)]
struct Tally {
    accepts: u32,
    rejects: u32,
    silences: u32,
}

impl Tally {
    fn add(&mut self, verdict: Verdict) {
        match verdict {
            Verdict::Accept => self.accepts += 1,
            Verdict::Reject => self.rejects += 1,
            Verdict::NoAnswer => self.silences += 1,
        }
    }

    fn against(self) -> u32 {
        self.rejects + self.silences
    }

    fn outvoted(self) -> u32 {
        self.accepts.min(self.against())
    }

    fn is_settled(self, lead: u32) -> bool {
        self.accepts.abs_diff(self.against()) >= lead || self.accepts + self.against() >= MAX_VOTES
    }

    fn verdict(self) -> Verdict {
        match self {
            _ if self.accepts > self.against() => Verdict::Accept,
            _ if self.rejects > self.silences => Verdict::Reject,
            _ => Verdict::NoAnswer,
        }
    }
}

/// Answers given since the oracle first contradicted itself.
#[derive(Clone, Copy, Debug, Default)]
struct Voting {
    answers: u32,
    outvoted: u32,
}

impl Voting {
    /// The lead that makes a wrong verdict rare enough, at the rate of errors seen so far.
    fn lead(self) -> u32 {
        let rate = f64::from(self.outvoted + 1) / f64::from(self.answers + 1000);
        ((TOLERATED_ERROR.ln() / rate.ln()).ceil() as u32).clamp(3, 7)
    }

    fn is_hopeless(self) -> bool {
        self.answers >= 40 && f64::from(self.outvoted) > HOPELESS_ERROR * f64::from(self.answers)
    }
}

/// An oracle that asks about each input once, until the oracle that it wraps is caught
/// contradicting itself. From then on it asks until one answer has a safe lead, and earlier answers
/// count as one vote each.
pub struct Supervisor<'a> {
    oracle: &'a mut dyn Oracle,
    tallies: FxHashMap<Box<str>, Tally>,
    voting: Option<Voting>,
}

impl<'a> Supervisor<'a> {
    /// Wraps `oracle`.
    pub fn new(oracle: &'a mut dyn Oracle) -> Self {
        Supervisor { oracle, tallies: FxHashMap::default(), voting: None }
    }

    /// Whether the oracle has contradicted itself.
    pub fn is_voting(&self) -> bool {
        self.voting.is_some()
    }

    /// The complaint, if it does so too often for voting to help.
    pub(super) fn erratic(&self) -> Option<Unfit> {
        self.voting.filter(|voting| voting.is_hopeless())?;
        let contested = self.tallies.iter().filter(|(_, tally)| tally.outvoted() > 0);
        Some(Unfit::Erratic(contested.map(|(input, _)| input).min()?.to_string()))
    }

    /// Like [`Oracle::ask`], but has the oracle repeat the answers that it has given only once.
    pub fn confirm(&mut self, inputs: &[&str]) -> Result<Vec<Verdict>, Stop> {
        self.settle(inputs, 2)
    }

    /// A sentence about the oracle's contradictions, if there were any.
    pub fn notice(&self) -> Option<String> {
        let tallies = || self.tallies.values();
        let outvoted: u32 = tallies().map(|tally| tally.outvoted()).sum();
        let answers: u32 = tallies().map(|tally| tally.accepts + tally.against()).sum();
        self.is_voting().then(|| {
            format!(
                "The oracle is flaky: {outvoted} of its {answers} answers contradict others on the \
                 same input, so each verdict was settled by a vote."
            )
        })
    }

    /// Each input that has been asked about and its verdict, in no particular order.
    pub(crate) fn answers(&self) -> impl Iterator<Item = (&str, Verdict)> {
        self.tallies.iter().map(|(input, tally)| (&**input, tally.verdict()))
    }

    /// Asks until each verdict has a lead of `least`, or of what voting needs.
    fn settle(&mut self, inputs: &[&str], least: u32) -> Result<Vec<Verdict>, Stop> {
        let mut seen = FxHashSet::default();
        let mut open: Vec<&str> = Vec::new();
        loop {
            let lead = self.voting.map_or(least, Voting::lead);
            let tally = |input: &&str| self.tallies.get(*input).copied().unwrap_or_default();
            let unsettled = inputs.iter().filter(|input| !tally(input).is_settled(lead));
            open.extend(unsettled.filter(|input| seen.insert(**input)));
            if open.is_empty() {
                return Ok(inputs.iter().map(|input| tally(input).verdict()).collect());
            }
            self.poll(&open)?;
            open.clear();
            seen.clear();
        }
    }

    /// Gets one more answer about each input.
    fn poll(&mut self, inputs: &[&str]) -> Result<(), Stop> {
        let verdicts = self.oracle.ask(inputs)?;
        if verdicts.len() != inputs.len() {
            return Err(Stop::Failed("the oracle must give one verdict for each input".into()));
        }
        let mut outvoted = 0;
        for (&input, verdict) in inputs.iter().zip(verdicts) {
            let tally = self.tallies.entry(input.into()).or_default();
            let before = tally.outvoted();
            tally.add(verdict);
            outvoted += tally.outvoted() - before;
        }
        match &mut self.voting {
            Some(voting) => {
                voting.answers += inputs.len() as u32;
                voting.outvoted += outvoted;
            }
            // These inputs may have been picked for being suspect, so they say nothing of the rate.
            None if outvoted > 0 => self.voting = Some(Voting::default()),
            None => {}
        }
        self.erratic().map_or(Ok(()), |unfit| Err(Stop::Failed(unfit.to_string())))
    }
}

impl Oracle for Supervisor<'_> {
    fn ask(&mut self, inputs: &[&str]) -> Result<Vec<Verdict>, Stop> {
        if inputs.is_empty() { self.oracle.ask(inputs) } else { self.settle(inputs, 1) }
    }
}
