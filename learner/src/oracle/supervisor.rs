//! Remembering answers, taking back those of an outage, and voting once the oracle has contradicted itself.

use rustc_hash::{FxHashMap, FxHashSet};

use super::positions::DeadPrefixes;
use super::sentinel::{Health, Sentinel};
use super::{Answer, Oracle, Speculator, Stop, Unfit, Verdict, answers, ask_allowed};

/// The chance of a wrong verdict that voting aims for.
const TOLERATED_ERROR: f64 = 1e-7;
/// An oracle that is outvoted more often than this answers at random.
const HOPELESS_ERROR: f64 = 0.08;
/// Slips beyond that rate that bad luck explains among the first few answers.
const CHANCE_SLIPS: f64 = 4.0;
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
    fn votes(&mut self, verdict: Verdict) -> &mut u32 {
        match verdict {
            Verdict::Accept => &mut self.accepts,
            Verdict::Reject => &mut self.rejects,
            Verdict::NoAnswer => &mut self.silences,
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
        let tolerated = HOPELESS_ERROR * f64::from(self.answers) + CHANCE_SLIPS;
        self.answers >= 40 && f64::from(self.outvoted) > tolerated
    }
}

/// An oracle that asks about each input once, until the oracle that it wraps is caught
/// contradicting itself. From then on it asks until one answer has a safe lead, and earlier answers
/// count as one vote each.
///
/// Once it has [checked](Supervisor::check) the oracle, it also watches for an outage. It waits for
/// the end of one, and forgets the answers that it may have spoilt.
///
/// While it [learns](Supervisor::learn), it refuses without a query what starts like an earlier input,
/// up to the error that the oracle found in that.
pub struct Supervisor<'a> {
    oracle: &'a mut dyn Oracle,
    tallies: FxHashMap<Box<str>, Tally>,
    voting: Option<Voting>,
    pub(super) sentinel: Sentinel,
    /// What error positions have shown, while they are used.
    pub(super) dead_prefixes: Option<DeadPrefixes>,
    /// Why the oracle was given up in an outage.
    failure: Option<Stop>,
}

impl<'a> Supervisor<'a> {
    /// Wraps `oracle`.
    pub fn new(oracle: &'a mut dyn Oracle) -> Self {
        Supervisor {
            oracle,
            tallies: FxHashMap::default(),
            voting: None,
            sentinel: Sentinel::default(),
            dead_prefixes: None,
            failure: None,
        }
    }

    /// Whether the oracle has contradicted itself.
    pub fn is_voting(&self) -> bool {
        self.voting.is_some()
    }

    /// How often verdicts that were given out have been put in doubt.
    pub fn revisions(&self) -> usize {
        usize::from(self.is_voting()) + self.sentinel.outages
    }

    /// Does `work` again until no verdict that it got has been put in doubt. Only the queries that
    /// are in doubt, or new, reach the oracle then.
    pub fn until_sound<T, E: From<Stop>>(
        &mut self,
        mut work: impl FnMut(&mut Self) -> Result<T, E>,
    ) -> Result<T, E> {
        loop {
            let revisions = self.revisions();
            let outcome = work(self);
            // The last answers have had no control. A limit that is reached only now takes nothing
            // from the result.
            if let Err(failure @ Stop::Failed(_)) = self.failure().and_then(|()| self.control()) {
                return outcome.and(Err(failure.into()));
            }
            if self.revisions() == revisions {
                return outcome;
            }
        }
    }

    /// Whether an answer that the oracle once gave may still be believed.
    pub fn upholds(&self, input: &str, accepted: bool) -> bool {
        let lead = self.voting.map_or(1, Voting::lead);
        self.tallies.get(input).is_none_or(|tally| {
            tally.is_settled(lead) && (tally.verdict() == Verdict::Accept) == accepted
        })
    }

    /// The complaint, if it contradicts itself too often for voting to help.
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
        let flaky = self.is_voting().then(|| {
            format!(
                "The oracle is flaky: {outvoted} of its {answers} answers contradict others on the \
                 same input, so each verdict was settled by a vote."
            )
        });
        let outages = match self.sentinel.outages {
            0 => None,
            1 => Some("an outage".to_owned()),
            count => Some(format!("{count} outages")),
        };
        let down = outages.map(|outages| {
            format!("The oracle had {outages}, and the answers that it gave then were discarded.")
        });
        flaky.into_iter().chain(down).reduce(|first, second| format!("{first} {second}"))
    }

    /// Each input that has been asked about and its verdict, in no particular order.
    pub(crate) fn answers(&self) -> impl Iterator<Item = (&str, Verdict)> {
        let answered = self.tallies.iter().filter(|(_, tally)| tally.accepts + tally.against() > 0);
        answered.map(|(input, tally)| (&**input, tally.verdict()))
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

    /// Gets one more answer about each input, unless an outage spoils it.
    fn poll(&mut self, mut inputs: &[&str]) -> Result<(), Stop> {
        self.failure()?;
        while !inputs.is_empty() {
            let batch;
            (batch, inputs) = inputs.split_at(inputs.len().min(self.sentinel.room()));
            let answers = answers(self.oracle, batch, self.dead_prefixes.is_some())?;
            if answers.len() != batch.len() {
                return Err(Stop::Failed("the oracle must give one verdict for each input".into()));
            }
            let mut outvoted = 0;
            for (&input, answer) in batch.iter().zip(&answers) {
                self.sentinel.note(input, answer.verdict);
                outvoted += self.vote(input, answer.verdict);
                if let Some(prefixes) = &mut self.dead_prefixes {
                    prefixes.note(self.oracle, input, answer)?;
                }
            }
            // A contradiction may be the first sign of an outage, which says nothing of flakiness.
            let outages = self.sentinel.outages;
            if outvoted > 0 || self.sentinel.is_due() {
                self.control()?;
            }
            if self.sentinel.outages == outages {
                self.judge(batch.len() as u32, outvoted)?;
            } else if batch
                .iter()
                .any(|it| self.tallies.get(*it).is_some_and(|it| it.outvoted() > 0))
            {
                self.voting.get_or_insert_default();
            }
        }
        Ok(())
    }

    /// Counts an answer, and gives 1 if that makes one more that is outvoted.
    fn vote(&mut self, input: &str, verdict: Verdict) -> u32 {
        let tally = self.tallies.entry(input.into()).or_default();
        let before = tally.outvoted();
        *tally.votes(verdict) += 1;
        tally.outvoted() - before
    }

    /// Starts voting at the first contradiction, and fails if there are too many.
    fn judge(&mut self, answers: u32, outvoted: u32) -> Result<(), Stop> {
        match &mut self.voting {
            Some(voting) => {
                voting.answers += answers;
                voting.outvoted += outvoted;
            }
            // These inputs may have been picked for being suspect, so they say nothing of the rate.
            None if outvoted > 0 => self.voting = Some(Voting::default()),
            None => {}
        }
        self.erratic().map_or(Ok(()), |unfit| Err(Stop::Failed(unfit.to_string())))
    }

    /// Makes sure that the oracle is in order, and if it is not, takes back its last answers.
    fn control(&mut self) -> Result<(), Stop> {
        match self.sentinel.control(self.oracle)? {
            Health::Answering(answers) => {
                let outvoted = answers.iter().map(|(input, it)| self.vote(input, *it)).sum();
                self.judge(answers.len() as u32, outvoted)
            }
            Health::Down(doubtful) => {
                for (input, verdict) in doubtful {
                    let votes = self.tallies.entry(input.into()).or_default().votes(verdict);
                    *votes = votes.saturating_sub(1);
                }
                let recovery = self.sentinel.await_recovery(self.oracle);
                self.failure = recovery.clone().err().filter(|it| matches!(it, Stop::Failed(_)));
                recovery
            }
        }
    }

    fn failure(&self) -> Result<(), Stop> {
        self.failure.clone().map_or(Ok(()), Err)
    }
}

impl Oracle for Supervisor<'_> {
    fn ask(&mut self, inputs: &[&str]) -> Result<Vec<Verdict>, Stop> {
        if inputs.is_empty() {
            return self.oracle.ask(inputs);
        }
        let Some(prefixes) = &mut self.dead_prefixes else { return self.settle(inputs, 1) };
        let is_open =
            |input: &&str| self.tallies.contains_key(*input) || !prefixes.rules_out(input);
        let are_open = Vec::from_iter(inputs.iter().map(is_open));
        ask_allowed(inputs, &are_open, |open| self.settle(open, 1))
    }

    fn speculator(&mut self) -> Option<&mut dyn Speculator> {
        self.oracle.speculator()
    }

    fn peek(&self, input: &str) -> Option<Answer> {
        match self.tallies.get(input) {
            Some(tally) => Some(tally.verdict().into()),
            None if self.dead_prefixes.as_ref().is_some_and(|it| it.has_one(input)) => {
                Some(Verdict::Reject.into())
            }
            None => self.oracle.peek(input),
        }
    }
}
