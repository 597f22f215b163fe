//! The stages in order.
//!
//! ```text
//! examples ─▶ lexer ─▶ structure ─▶ determinise ─▶ present ─▶ trial ─▶ grammar
//!               ▲          ▲───────────── differences ──────────┘
//! ```

mod audit;
mod conclude;
mod converge;
mod draft;
mod forecast;
mod limits;
mod programs;
mod questions;
mod retry;
mod study;
mod trial;
mod unseen;

use std::collections::{BTreeMap, BTreeSet};

pub(crate) use self::conclude::nothing;
use self::forecast::Milestone;
use self::limits::Limit;
use self::questions::Slip;
pub(crate) use self::retry::learn;
use self::trial::Candidate;
use crate::hypothesis::Hypothesis;
use crate::lexer::Lexer;
use crate::lexer::spacing::Spacing;
use crate::query::{Asked, Queries, Row};
use crate::structure::{Guess, Need, Structure, are_ample};
use crate::{LearnError, Learned, Options, tuning};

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
    cores: Need,
    rng: fastrand::Rng,
    /// For each example, whether something was learned from it.
    has_taught: Vec<bool>,
    /// The examples that gave the first witnesses, and so parsed when their turn came.
    sources: BTreeSet<usize>,
    /// The tests that any grammar has got wrong.
    failed: BTreeSet<String>,
    /// How the near misses so far have gone wrong.
    slips: BTreeSet<Slip>,
    /// The differences that have been learned from, as two may undo each other.
    studied: BTreeSet<String>,
    /// The size of the structure when shared parts were last looked for, or 0 if it is new since.
    size_when_shared: usize,
    /// Whether an audit has changed the structure since it was probed.
    is_unprobed: bool,
    /// Whether the grammar at hand is the last, and so worth the time to find its operators.
    is_finishing: bool,
    /// The queries that had been asked when the tokens of the examples were known.
    queries_for_tokens: usize,
    /// What trying words as names may still cost.
    queries_for_words: usize,
    /// The limits that tests have run into, each with texts that are refused only for it.
    limits: BTreeMap<Limit, BTreeSet<String>>,
    /// An untested grammar from before the first trial.
    draft: Option<Candidate>,
    /// The size at which that is made again.
    states_of_next_draft: usize,
    best: Option<Candidate>,
    /// The hypothesis when it had last read all examples, if it has cores.
    last_read: Option<(Lexer<'q, 'o>, Structure<'q, 'o>)>,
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
        cores: Need::Unproven,
        rng: fastrand::Rng::with_seed(options.seed),
        has_taught: vec![false; texts.len()],
        sources: BTreeSet::new(),
        failed: BTreeSet::new(),
        slips: BTreeSet::new(),
        studied: BTreeSet::new(),
        queries_for_tokens: 0,
        queries_for_words: tuning::QUERIES_FOR_WORDS,
        size_when_shared: 0,
        is_unprobed: false,
        is_finishing: false,
        limits: BTreeMap::new(),
        draft: None,
        states_of_next_draft: tuning::STATES_OF_FIRST_DRAFT,
        best: None,
        last_read: None,
        best_state: None,
    };
    queries.set_budget(options.max_queries.unwrap_or(tuning::QUERIES));
    let stopped = run.stages().err();
    log::debug!("hypothesis:\n{}", run.structure);
    run.conclude(stopped)
}

impl<'a> Run<'a, '_, '_> {
    fn stages(&mut self) -> Asked {
        self.pass(Milestone::Started);
        let few = self.texts.iter().filter(|it| !it.is_empty()).take(tuning::FEWEST_WITNESSES);
        self.queries.adopt_row(Row::of_lines(), &Vec::from_iter(few.copied()), &[])?;
        self.confirmed = self.lexer.survey(self.texts, self.dictionary())?;
        self.queries_for_tokens = self.queries.count();
        self.pass(Milestone::Surveyed);
        self.restart(Vec::new())?;
        self.sources = self.structure.sources(self.texts);
        self.try_without_cores()?;
        if self.structure.has_cores() {
            return self.learn_programs();
        }
        self.read_and_share()?;
        if are_ample(self.texts) { self.generalise_files() } else { self.generalise_examples() }
    }

    /// Where the examples give only faint signs of cores, starts again with cores if they are needed.
    fn try_without_cores(&mut self) -> Asked {
        let queries = self.queries;
        if self.structure.may_have_cores
            && !self.structure.has_cores()
            && queries.within(tuning::QUERIES_WITHOUT_CORES, || self.read_examples(true))?.is_none()
        {
            (self.cores, self.draft) = (Need::Proven, None);
            self.states_of_next_draft = tuning::STATES_OF_FIRST_DRAFT;
            self.restart(Vec::new())?;
        }
        Ok(())
    }

    /// Learns the examples, and gives the parts that several places have their own nonterminals.
    fn read_and_share(&mut self) -> Asked {
        self.read_examples(true)?;
        self.read_examples(false)?;
        self.pass(Milestone::Read);
        self.structure.find_row()?;
        if self.structure.has_cores() {
            // A part that is shared too early keeps the wrong calls that it has.
            self.audit()?;
        }
        self.share()?;
        self.audit()?;
        self.lexer.share_forms()?;
        self.follow_lexer()?;
        self.read_examples(false)?;
        self.pass(Milestone::Shared);
        Ok(())
    }

    /// Looks for what a few examples do not show, which may be most of the language.
    fn generalise_examples(&mut self) -> Asked {
        self.keep_if_better()?;
        let deadline = self.queries.count() + tuning::PROBING_QUERIES.max(self.queries.count() / 3);
        // Alternatives show which parts are shared, and sharing them saves most further guesses.
        self.probe(&[Guess::Wider, Guess::Exchange], deadline)?;
        self.share()?;
        self.probe(&Guess::LIKELY, deadline)?;
        self.share()?;
        self.probe_unseen_tokens(deadline)?;
        self.probe(&Guess::ALL, deadline)?;
        self.pass(Milestone::Probed);
        self.converge(Some(deadline))
    }

    /// Makes precise what ample examples have taught, so that probing can only add to it.
    fn generalise_files(&mut self) -> Asked {
        self.converge(None)?;
        let (queries, spent) = (self.queries, self.queries.count());
        let most = self.options.max_queries.unwrap_or(spent.max(tuning::QUERIES_AFTER_FILES));
        self.probe_unseen_tokens(spent + tuning::PROBING_AFTER_FILES)?;
        let generalised = queries.within(most, || {
            // One kind of guess alone could use up any budget in a large grammar.
            let turn = tuning::PROBING_AFTER_FILES.max(spent / 2) / 3;
            for guess in Guess::LIKELY {
                self.structure.probe(guess, queries.count() + turn)?;
            }
            self.pass(Milestone::Probed);
            self.audit()?;
            self.converge(Some(queries.count()))
        });
        generalised.map(drop)
    }

    fn share(&mut self) -> Asked {
        let count = self.queries.count();
        self.structure.share(count + count / tuning::QUERIES_PER_SHARING)?;
        self.size_when_shared = self.structure.size();
        Ok(())
    }

    fn hypothesis(&self) -> Hypothesis {
        self.structure.hypothesis(|used, stops| self.lexer.terminals(used, stops))
    }

    fn dictionary(&self) -> &'a [String] {
        &self.options.dictionary[..self.options.dictionary.len().min(tuning::DICTIONARY_WORDS)]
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
