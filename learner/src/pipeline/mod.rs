//! The stages in order.
//!
//! ```text
//! examples ─▶ lexer ─▶ structure ─▶ determinise ─▶ present ─▶ trial ─▶ grammar
//!               ▲          ▲───────────── differences ──────────┘
//! ```

mod audit;
mod conclude;
mod draft;
mod limits;
mod retry;
mod trial;
mod unseen;

use std::collections::{BTreeMap, BTreeSet};
use std::rc::Rc;

pub(crate) use self::conclude::{Remembering, nothing};
use self::limits::Limit;
pub(crate) use self::retry::learn;
use self::trial::{Candidate, Rank, Trial};
use crate::hypothesis::Hypothesis;
use crate::lexer::Lexer;
use crate::lexer::refute::Blame;
use crate::lexer::spacing::Spacing;
use crate::query::{Asked, Queries};
use crate::structure::{Guess, Outcome, Structure, are_ample};
use crate::{LearnError, Learned, Options, Purpose, tuning};

/// One run of the learner.
struct Run<'a, 'q, 'o> {
    queries: &'q Queries<'o>,
    options: &'a Options,
    /// The distinct examples, shortest first.
    texts: &'a [&'a str],
    /// Those from which brackets and frequent phrases are taken.
    confirmed: Vec<&'a str>,
    lexer: Lexer<'q, 'o>,
    structure: Structure<'q, 'o>,
    rng: fastrand::Rng,
    /// For each example, whether something was learned from it.
    has_taught: Vec<bool>,
    /// The tests that any grammar has got wrong.
    failed: BTreeSet<String>,
    /// The differences that have been learned from, as two may undo each other.
    studied: BTreeSet<String>,
    /// The size of the structure when shared parts were last looked for, or 0 if it is new since.
    size_when_shared: usize,
    /// Whether an audit has changed the structure since it was probed.
    is_unprobed: bool,
    /// What trying words as names may still cost.
    queries_for_words: usize,
    /// The limits that tests have run into, each with texts that are refused only for it.
    limits: BTreeMap<Limit, BTreeSet<String>>,
    /// An untested grammar from before the first trial.
    draft: Option<Candidate>,
    /// The size at which that is made again.
    states_of_next_draft: usize,
    best: Option<Candidate>,
    /// What the best grammar was made from.
    best_state: Option<(Lexer<'q, 'o>, Structure<'q, 'o>)>,
}

/// Takes the examples through all stages.
fn run(
    queries: &Queries,
    spacing: Spacing,
    texts: &[&str],
    options: &Options,
) -> Result<Learned, LearnError> {
    let lexer = Lexer::new(queries, spacing, are_ample(texts));
    let mut run = Run {
        queries,
        options,
        texts,
        confirmed: Vec::new(),
        structure: Structure::new(queries, lexer.lexicon(), &[]),
        lexer,
        rng: fastrand::Rng::with_seed(options.seed),
        has_taught: vec![false; texts.len()],
        failed: BTreeSet::new(),
        studied: BTreeSet::new(),
        queries_for_words: tuning::QUERIES_FOR_WORDS,
        size_when_shared: 0,
        is_unprobed: false,
        limits: BTreeMap::new(),
        draft: None,
        states_of_next_draft: tuning::STATES_OF_FIRST_DRAFT,
        best: None,
        best_state: None,
    };
    queries.set_budget(options.max_queries.unwrap_or(tuning::QUERIES));
    let stopped = run.stages().err();
    log::debug!("hypothesis:\n{}", run.structure);
    run.conclude(stopped)
}

impl<'a> Run<'a, '_, '_> {
    fn stages(&mut self) -> Asked {
        self.confirmed = self.lexer.survey(self.texts, self.dictionary())?;
        self.restart(Vec::new())?;
        self.read_examples(true)?;
        self.read_examples(false)?;
        self.share()?;
        self.audit()?;
        self.lexer.share_forms()?;
        self.follow_lexer()?;
        self.read_examples(false)?;
        if are_ample(self.texts) { self.generalise_files() } else { self.generalise_examples() }
    }

    /// Looks for what a few examples do not show, which may be most of the language.
    fn generalise_examples(&mut self) -> Asked {
        self.keep_if_better()?;
        let deadline = self.queries.count() + tuning::PROBING_QUERIES.max(self.queries.count() / 3);
        // Alternatives show which parts are shared, and sharing them saves most further guesses.
        self.probe(&[Guess::Wider, Guess::Exchange], deadline)?;
        self.share()?;
        self.probe(&Guess::ALL[..5], deadline)?;
        self.share()?;
        self.probe_unseen_tokens(deadline)?;
        self.probe(&Guess::ALL, deadline)?;
        self.converge(Some(deadline))
    }

    /// Makes precise what ample examples have taught, so that probing can only add to it.
    fn generalise_files(&mut self) -> Asked {
        self.converge(None)?;
        let (queries, spent) = (self.queries, self.queries.count());
        let most = self.options.max_queries.unwrap_or(spent.max(tuning::QUERIES_AFTER_FILES));
        let generalised = queries.within(most, || {
            self.probe_unseen_tokens(spent + tuning::PROBING_AFTER_FILES)?;
            // One kind of guess alone could use up any budget in a large grammar.
            let turn = tuning::PROBING_AFTER_FILES.max(spent / 2) / 3;
            for &guess in &Guess::ALL[..5] {
                self.structure.probe(guess, queries.count() + turn)?;
            }
            self.audit()?;
            self.converge(Some(queries.count()))
        });
        generalised.map(drop)
    }

    /// Tests the grammar and learns from its differences, until that changes nothing or gains nothing.
    /// What has changed is probed, if there is a `deadline` for that.
    fn converge(&mut self, deadline: Option<usize>) -> Asked {
        let (mut settled, mut idle, mut setbacks) = (0, 0, 0);
        let mut earlier = 0.0;
        let clean_trials = if deadline.is_some() { tuning::CLEAN_TRIALS } else { 1 };
        let last = self.queries.count() + self.queries.count().max(tuning::PROBING_QUERIES) / 2;
        while settled < clean_trials && idle < self.patience() {
            if self.structure.size() * 100 > self.size_when_shared * tuning::GROWTH_BEFORE_SHARING {
                self.read_examples(false)?;
                self.share()?;
                self.audit()?;
            }
            self.probe(&[Guess::Wider], usize::MAX)?;
            self.read_examples(false)?;
            let Trial { rank, imprecision, refused, others } = self.keep_if_better()?;
            // Probing may have lost precision, and gets as many rounds as it is winning that back.
            let is_recovering =
                imprecision < earlier * tuning::RECOVERY && imprecision > tuning::CLOSE.start;
            earlier = imprecision;
            idle = if rank == Rank::Better { 0 } else { idle + usize::from(!is_recovering) };
            if self.queries.count() > last && rank != Rank::MuchWorse
                || self.queries.count() > last + tuning::PROBING_QUERIES / 2
            {
                break;
            }
            setbacks = if rank == Rank::MuchWorse && !is_recovering { setbacks + 1 } else { 0 };
            if let Some(state) =
                self.best_state.as_ref().filter(|_| setbacks > usize::from(deadline.is_some()))
            {
                log::debug!("back to the best hypothesis");
                (self.lexer, self.structure) = state.clone();
                setbacks = 0;
                continue;
            }
            let (before, size) = (self.hypothesis(), self.structure.size());
            self.lexer.forget_doubts();
            for text in self.fresh(refused, 2 * tuning::DIFFERENCES_STUDIED) {
                self.reconcile(&text)?;
            }
            for text in
                self.fresh(others, if deadline.is_some() { tuning::DIFFERENCES_STUDIED } else { 0 })
            {
                // Near misses of one sample are refused for the same reason, however rare it is.
                self.lexer.forget_doubts();
                self.reconcile(&text)?;
            }
            let is_changed = std::mem::take(&mut self.is_unprobed) || self.structure.size() != size;
            if let Some(deadline) = deadline.filter(|_| is_changed) {
                let least = self.queries.count() + tuning::PROBING_QUERIES / 16;
                self.probe(&Guess::ALL, deadline.max(least))?;
            }
            settled = if self.hypothesis() == before { settled + 1 } else { 0 };
        }
        Ok(())
    }

    /// How many trials may pass without a better grammar. A rough one has many causes to mend.
    fn patience(&self) -> usize {
        let is_rough = self.best.as_ref().is_some_and(|it| it.imprecision > tuning::ROUGH);
        tuning::IDLE_TRIALS * (1 + usize::from(is_rough))
    }

    fn share(&mut self) -> Asked {
        let count = self.queries.count();
        self.structure.share(count + count / tuning::QUERIES_PER_SHARING)?;
        self.size_when_shared = self.structure.size();
        Ok(())
    }

    fn hypothesis(&self) -> Hypothesis {
        self.structure.hypothesis(|used| self.lexer.terminals(used))
    }

    fn dictionary(&self) -> &'a [String] {
        &self.options.dictionary[..self.options.dictionary.len().min(tuning::DICTIONARY_WORDS)]
    }

    /// Starts the structure anew, from the texts of its earlier lessons.
    fn restart(&mut self, lessons: Vec<String>) -> Asked {
        log::debug!("RESTART with {} lessons", lessons.len());
        self.structure = Structure::new(self.queries, self.lexer.lexicon(), &self.confirmed);
        self.size_when_shared = 0;
        self.structure.begin()?;
        for is_patient in [true, false] {
            for text in &lessons {
                self.study(text, is_patient)?;
            }
        }
        Ok(())
    }

    /// Brings the structure up to date with the tokens.
    fn follow_lexer(&mut self) -> Asked {
        match self.structure.adopt(self.lexer.lexicon()) {
            Some(lessons) => self.restart(lessons),
            None => Ok(()),
        }
    }

    /// Learns from an accepted text until it parses, or nothing more can be learned from it.
    /// Returns whether something was.
    fn study(&mut self, text: &str, is_patient: bool) -> Asked<bool> {
        let (mut confirmed, mut has_learned) = (Vec::new(), false);
        for _ in 0..tuning::LESSONS_PER_TEXT {
            match self.structure.study(text, &confirmed, is_patient)? {
                Outcome::Learned if !self.structure.is_outgrown() => has_learned = true,
                Outcome::Unconfirmed(doubtful) => {
                    let before = Rc::clone(self.lexer.lexicon());
                    self.lexer.tokenise(&doubtful)?;
                    has_learned |= before != *self.lexer.lexicon();
                    self.follow_lexer()?;
                    confirmed.push(doubtful);
                }
                Outcome::Stuck => {
                    log::debug!("STUCK {:?}", text.chars().take(100).collect::<String>());
                    break;
                }
                Outcome::Parsed | Outcome::Learned => break,
            }
        }
        Ok(has_learned)
    }

    /// As [`Run::study`], for a text that may be accepted by some accident. Nothing is kept of it
    /// unless it parses in the end, and the examples still do.
    fn study_made_up(&mut self, text: &str) -> Asked<bool> {
        // Around a token of any characters, chance texts are accepted for reasons that no token has.
        if self.structure.tokens(text).is_some()
            || self.lexer.has_gated(text) && !self.lexer.cuts_rightly(text)?
        {
            return Ok(false);
        }
        let (lexer, structure) = (self.lexer.clone(), self.structure.clone());
        let most = if are_ample(self.texts) { tuning::QUERIES_PER_GUESS } else { usize::MAX };
        self.lexer.is_guessing = true;
        let is_studied = self.queries.within(most, || {
            Ok(self.lexer.tokenise(text)? && {
                self.follow_lexer()?;
                self.study(text, false)?;
                self.structure.tokens(text).is_some()
            })
        })?;
        self.lexer.is_guessing = false;
        let stride = self.confirmed.len().div_ceil(tuning::TEXTS_SURVEYED).max(1);
        let is_spared =
            |it: &&str| self.structure.tokens(it).is_some() || structure.tokens(it).is_none();
        let is_kept = is_studied == Some(true)
            && self.structure.is_modest_beside(&structure)
            && (lexer.lexicon() == self.lexer.lexicon()
                || self.confirmed.iter().step_by(stride).all(is_spared));
        if !is_kept {
            (self.lexer, self.structure) = (lexer, structure);
        }
        Ok(is_kept)
    }

    fn read_examples(&mut self, is_patient: bool) -> Asked {
        self.structure.review()?;
        for (index, text) in self.texts.iter().enumerate() {
            self.queries.poll()?;
            self.has_taught[index] |=
                !self.structure.is_outgrown() && self.study(text, is_patient)?;
            self.keep_draft()?;
        }
        for text in std::mem::take(&mut self.lexer.suggestions) {
            self.study(&text, false)?;
        }
        log::debug!("READ: {} states", self.structure.states());
        Ok(())
    }

    /// Up to `count` of the differences that have not been learned from.
    fn fresh(&mut self, differences: Vec<String>, count: usize) -> Vec<String> {
        differences.into_iter().filter(|it| self.studied.insert(it.clone())).take(count).collect()
    }

    /// Learns from a text on which the hypothesis may be wrong either way.
    fn reconcile(&mut self, text: &str) -> Asked {
        if self.queries.accepts(text)? {
            // Among ample examples, a token that only a chance edit shows is a quirk.
            let is_odd = are_ample(self.texts) && !self.lexer.cuts_rightly(text)?;
            return if is_odd { Ok(()) } else { self.study_made_up(text).map(drop) };
        }
        let Some(tokens) = self.structure.tokens(text) else { return Ok(()) };
        if !self.structure.refute(&tokens)? {
            let _charge = self.queries.charge(Purpose::Auditing);
            if self.lexer.refute(text, &tokens)? == Blame::NameUsedTwice {
                self.note_limit(Limit::NameUsedTwice, text);
            }
            self.follow_lexer()?;
        }
        Ok(())
    }

    /// Tries guesses, going back to the likeliest after each kind that has found something.
    fn probe(&mut self, guesses: &[Guess], deadline: usize) -> Asked {
        let size = self.structure.size();
        let mut next = 0;
        while next < guesses.len() && self.queries.count() < deadline {
            next = if self.structure.probe(guesses[next], deadline)? { 0 } else { next + 1 };
        }
        let probed = self.structure.size();
        if probed != size {
            self.audit()?;
        }
        // An audit may split states, and so lose right guesses.
        self.is_unprobed |= self.structure.size() != probed;
        Ok(())
    }
}
