//! Every threshold of the learner from files, with its reason.

use std::ops::Range;
use std::time::Duration;

// The examples

/// A language has blanks between its tokens if this share of the likely places takes one. XML has a third.
pub const LEAST_SPACING: f64 = 0.25;

// Automata

/// A new edge is tried after this many of the ways into its state; more rarely show a wrong merge.
pub const SOURCES_CHECKED: usize = 6;

// Spacing

/// Blanks are tested in this many of the shortest examples.
pub const TEXTS_SURVEYED: usize = 40;
/// And at this many places in them, each between other characters.
pub const PLACES_SURVEYED: usize = 60;
/// Trivia may be refused at one boundary in this many, as some only seem to be boundaries.
pub const BOUNDARIES_PER_REFUSAL: usize = 7;
/// A line break that this share of the boundaries takes is a blank that may stand for a mark.
pub const LEAST_BREAKING: f64 = 0.35;

// Tokens

/// The lexer is confirmed on this many examples at the start, and on others only if they fail.
pub const TEXTS_CONFIRMED: usize = 200;
/// A language has far fewer tokens than this, so more mends in one text mean that they go round in a circle.
pub const MENDS_PER_TEXT: usize = 1000;
/// What it may cost to shorten the context of a type.
pub const QUERIES_PER_CONTEXT: usize = 120;
/// Openers and closers of free text have at most this many characters, as `<![CDATA[` has.
pub const LONGEST_DELIMITER: usize = 10;
/// Not counting the middle of a run of one character, beyond so many from either end.
pub const LONGEST_RUN_IN_DELIMITER: usize = 3;
/// Free text is tested for having ended at this many of the places where it might.
pub const CLOSERS_TRIED: usize = 6;
/// Brackets nest this deeply in the code inside a string. Each level is a state of its automaton.
pub const DEPTH_OF_CODE: usize = 3;
/// An escape in a string has at most this many characters.
pub const LONGEST_ESCAPE: usize = 12;
/// Kinds of lexeme with a mark in them that are looked for in a language without blanks.
pub const COMPOUNDS: usize = 8;
/// What stands beside a mark is cut after each of this many words or marks, to find an operand.
pub const LONGEST_OPERAND: usize = 7;
/// And this many of the shortest such cuts are tried.
pub const OPERANDS_TRIED: usize = 30;
/// This many names after a mark are tested for having to recur.
pub const LINKS_TRIED: usize = 3;
/// Places that are remembered for each type, to try keywords at.
pub const SITES_PER_TYPE: usize = 16;
/// The strictest of them vote on whether a keyword may be a name.
pub const SITES_VOTING: usize = 5;
/// The other types that are tried at a place, to see how strict it is.
pub const OTHER_TYPES_TRIED: usize = 2;
/// Places that are tried to see whether a mark is a token by itself.
pub const MARKS_TRIED: usize = 12;
/// A change to the tokens must leave this many of the latest confirmed texts right.
pub const TEXTS_GUARDED: usize = 48;
/// Of those that it cuts differently, this many are asked about.
pub const TEXTS_RECONFIRMED: usize = 4;
/// An odd text is given up while this many are confirmed for each that is.
pub const SUCCESSES_PER_FAILURE: usize = 10;
/// Mends of one place, after which the text is given up.
pub const MENDS_PER_PLACE: usize = 6;
/// A number with a mark starts a type of its own if it cannot be cut down below this length: a date.
pub const RIGID_NUMBER: usize = 6;
/// And a name, as `v1.0` does.
pub const RIGID_NAME: usize = 4;
/// The places that a type may get besides its first, for members that the first refuses.
pub const WIDER_CONTEXTS: usize = 2;
/// The commonest names of the examples are tested for being reserved.
pub const WORDS_TRIED: usize = 300;
/// No new type is made for a narrower place once there are this many.
pub const TYPES: usize = 24;
/// What it may cost to try the examples' words at each place for a name.
pub const QUERIES_FOR_WORDS: usize = 1200;
/// Members of a type that are tried at each of its places.
pub const MEMBERS_AUDITED: usize = 4;

// Token types

/// What one type may spend on looking for members that no example shows.
pub const QUERIES_PER_TYPE: usize = 9000;
/// What it may spend for each new lexeme before its final context is known.
pub const QUERIES_PER_ROUGH_TYPE: usize = 300;
/// A type with more states is counting something, and is no longer explored.
pub const STATES_PER_TYPE: usize = 80;
/// One with this many is no longer corrected either: each palindrome would double its cost.
pub const STATES_OF_ABANDONED_TYPE: usize = 160;
/// Findings of one exploration, as two may undo each other at no query.
pub const FINDINGS_PER_TYPE: usize = 400;
/// Changes to a type for one lexeme.
pub const CORRECTIONS: usize = 80;
/// A refused text of this length has met a limit that is reported, and not learned.
pub const LONGEST_COUNTED_WORD: usize = 40;
/// So has one of this many different letters: the type refuses some word within its members.
pub const LETTERS_OF_BANNED_WORD: usize = 5;
/// A bound on a value is counted in states up to this many digits, like that on a port.
pub const LONGEST_COUNTED_NUMBER: usize = 6;
/// How often each loop is gone round to test it for a bound.
pub const REPEATS: [usize; 4] = [2, 9, 40, 300];
/// An escape is tried with up to this many characters of a known one left out.
pub const SKIPS: usize = 2;
/// A missing edge is tried with the endings of this many likely targets.
pub const ENDINGS_PER_EDGE: usize = 4;
/// Each member of a class is tried with this many endings where the class has no edge.
pub const ENDINGS_PER_MEMBER: usize = 2;
/// States of one type at which every character is tried.
pub const STATES_SCRUTINISED: usize = 14;
/// Up to this many letters that are split off together take their capitals with them.
pub const LETTERS_FOLDED: usize = 6;
/// Characters beyond ASCII that are tried outside loops.
pub const WIDE_MEMBERS_TRIED: usize = 5;

/// A range of characters is cut into this many parts, and tested at each cut.
pub const PLACES_IN_RANGE: u32 = 7;
/// Random members that confirm a named class of characters.
pub const MEMBERS_CONFIRMING: usize = 24;

// Nonterminals

/// The openers that one closer may have, as `end` has `function`, `if` and `do`.
pub const OPENERS: usize = 3;
/// Brackets may be unmatched in one sentence out of this many.
pub const SENTENCES_PER_ODD_ONE: usize = 30;
/// Brackets that never nest must be in this many examples, or equal counts may be chance.
pub const BRACKET_SUPPORT: usize = 3;
/// Those that are twice in this many are not tested.
pub const SURE_SUPPORT: usize = 20;
/// Phrases from the examples that show how wide the inside of a bracket is.
pub const SAMPLES_PER_BRACKET: usize = 20;
/// The commonest types are among those phrases, each alone.
pub const VALUES_SAMPLED: usize = 8;
/// A nonterminal may lack one in this many of them and still be as wide.
pub const SAMPLES_PER_MISS: usize = 5;
/// A bracket that takes fewer of them stays in its rule.
pub const FEWEST_WITNESSES: usize = 3;
/// The witnesses of a nonterminal. A new call costs a query for each.
pub const WITNESSES: usize = 12;
/// The longest of them, in tokens.
pub const LONGEST_WITNESS: usize = 10;
/// Those that are used in every query. More mean a check beyond syntax.
pub const DECISIVE_WITNESSES: usize = 6;
/// A part that no nonterminal derives yet is asked about up to this length.
pub const LONGEST_GUESSED_CALL: usize = 14;
/// Longer words are not searched for recursion, as that takes the fourth power of the length.
pub const LONGEST_PUMPED_FORM: usize = 20;
/// Ways to pump one word that are asked about.
pub const PUMPS_PER_FORM: usize = 10;
/// A hypothesis with more nonterminals is copying them.
pub const NONTERMINALS: usize = 120;
/// A nonterminal with more states is counting something.
pub const STATES_PER_NONTERMINAL: usize = 400;

// Cores

/// The places of this many types, the commonest but for names, show where a value may stand.
pub const VALUES_PLACED: usize = 3;
/// So many of those places are tried, each between other tokens.
pub const PLACES_OF_VALUES: usize = 16;
/// Where they agree on few phrases with brackets, the examples are read without cores unless that
/// takes more queries than this. Lua takes a third of them, and is learned exactly.
pub const QUERIES_WITHOUT_CORES: usize = 20_000;
/// The strictest of them become contexts. Each costs a query for each phrase that fits.
pub const CONTEXTS_OF_CORE: usize = 2;
/// A state is offered the edges of a relative until so many more have failed than have fitted.
pub const MISSES_OF_COMPLETION: usize = 3;
/// New edges make further relatives, so that is done this often.
pub const ROUNDS_OF_COMPLETION: usize = 2;
/// A hypothesis with cores is completed and audited in turn, at most so often before it is trimmed.
pub const AUDITS_OF_PROGRAMS: usize = 2;
/// After it is trimmed, it has at most so many trials.
pub const TRIALS_OF_PROGRAMS: usize = 4;
/// An audit then also takes so many random walks through each automaton, for each of its states.
pub const WALKS_PER_STATE: usize = 4;
/// A separator is tried as a way back to so many earlier states.
pub const STARTS_OF_ITEM: usize = 4;

// Trimming

/// One in so many of the queries that are allowed is kept for narrowing the hypothesis.
pub const QUERIES_PER_NARROWING: usize = 7;
/// And one part in so many of the time, since to write a large grammar takes seconds.
pub const TIME_PER_NARROWING: u32 = 4;
/// Random derivations of a trimmed hypothesis are tested in at most so many rounds,
pub const ROUNDS_OF_NARROWING: usize = 10;
/// until one leads to fewer cuts than this.
pub const CUTS_OF_LAST_ROUND: usize = 2;
/// One sentence may have several faults, or several derivations.
pub const CUTS_PER_SENTENCE: usize = 4;
/// A statement calls the core of values where all but one in so many of its witnesses fit.
pub const WITNESSES_PER_TRIMMED: usize = 4;
/// A callee is parted in two for one call if that adds at most this many states and edges.
pub const GROWTH_PER_CUT: usize = 30;
/// A fault of more steps is too rare to be worth a copy of each state.
pub const LONGEST_FAULT: usize = 6;
/// A nonterminal with more states is not copied for a call, as each later fault would be in both.
pub const LARGEST_COPY: usize = 40;
/// A nonterminal is copied for a call that has spoilt one sample for each so many of its states.
pub const STATES_PER_MISFIT: usize = 5;

// Sharing

/// Paths that are compared for each edge that they start with.
pub const PATHS_PER_EDGE: usize = 60;
/// A shared nonterminal is tried if it seems to save this many edges.
pub const LEAST_PROMISE: usize = 10;
/// It must then save this many states and edges.
pub const LEAST_GAIN: usize = 4;
/// The tokens that a parser looks ahead by without a mark.
pub const LOOKAHEAD: usize = 4;
/// Sharing may cost one query for this many before it.
pub const QUERIES_PER_SHARING: usize = 6;
/// It is tried again when the automata have grown to this many percent.
pub const GROWTH_BEFORE_SHARING: usize = 125;
/// Sharing ends after this many nonterminals that have not.
pub const FAILED_PROPOSALS: usize = 4;

// Restrictions

/// A restricted phrase is a keyword, perhaps with a name and an end: `goto x ;`.
pub const LONGEST_RESTRICTED: usize = 3;
/// Ways to nest it more deeply that are tried.
pub const WRAPPERS_TRIED: usize = 4;

// Counterexamples

/// Up to this many tokens, every balanced part of a sentence is tried for cutting.
pub const SHORT_SENTENCE: usize = 40;
/// Ends that are tried for an excerpt from one start.
pub const ENDS_PER_EXCERPT: usize = 4;
/// Cuts that are tried close to the error in a long sentence, on each side.
pub const CUTS_PER_SIDE: usize = 12;
/// Beyond this many tokens, only those cuts are tried that lead towards the error.
pub const LONG_SENTENCE: usize = 200;
/// Counterexamples from one text, beyond which it is taken to be unlearnable.
pub const COUNTEREXAMPLES_PER_TEXT: usize = 400;

// Probing and testing

/// A search is rehearsed for so many items at a time, since a wrong guess means starting again.
pub const ITEMS_REHEARSED: usize = 96;
/// Queries that are sent together when none depends on another.
pub const BATCH: usize = 32;
/// Sentences that are likely to be accepted are asked about in rows of this many.
pub const POOL: usize = 16;
/// A row that is refused is cut into this many.
pub const PARTS_OF_POOL: usize = 4;
/// Ways to make a row that are shown to the oracle.
pub const ROWS_TRIED: usize = 3;
/// Rows may cost this many more queries than they save.
pub const POOLING_CREDIT: usize = 30;
/// Parts up to this length are tried in each other's places.
pub const LONGEST_EXCHANGE: usize = 6;
/// A new symbol is tried in the place of this many edges of a state.
pub const ENDINGS_PER_EDIT: usize = 3;
/// Of the symbols that lead from one state to another, this many are tried with further endings.
pub const SYMBOLS_PER_EDGE: usize = 4;
/// The parts that start at one state are tried in pairs if there are no more than this.
pub const PARTS_COMBINED: usize = 40;
/// A callee's phrases are tried before this many ways on.
pub const ENDINGS_AUDITED: usize = 12;
/// Random derivations in an audit.
pub const DERIVATIONS_AUDITED: usize = 200;
/// Their depth.
pub const DEPTH_AUDITED: usize = 4;
/// The edges that their top rule takes at random.
pub const STEPS_AUDITED: usize = 16;
/// Probing may cost this many queries, or a third of those before it if that is more.
pub const PROBING_QUERIES: usize = 14_000;
/// The same after ample examples, which have shown most of what it would find.
pub const PROBING_AFTER_FILES: usize = 9_000;
/// With all that it leads to, it may double the queries, or take this many.
pub const QUERIES_AFTER_FILES: usize = 22_000;
/// A made-up text that takes more queries to learn from is a quirk.
pub const QUERIES_PER_GUESS: usize = 10_000;
/// Unseen tokens that a place takes and that cannot be learned, after which it is left alone.
pub const FAILURES_PER_SITE: usize = 3;
/// Examples with this many bytes have shown all large constructs that are in use.
pub const BYTES_OF_AMPLE_CORPUS: usize = 50_000;
/// A soft keyword becomes reserved once this many texts of one trial are refused for it.
pub const DOUBTS_PER_SOFT_KEYWORD: usize = 3;
/// After such examples, a type is narrowed once this many samples have been refused for the same reason.
pub const DOUBTS_PER_QUIRK: usize = 5;
/// After such examples, a made-up sentence may add this many states. More would mean a quirk.
pub const STATES_PER_GUESS: usize = 3;
/// Where this many keywords can replace each other, the words of the examples are tried too.
pub const KEYWORDS_OF_OPEN_SET: usize = 4;
/// Programs have so many times the words.
pub const WORDS_OF_PROGRAMS: usize = 4;
/// That is done for so many sets of keywords, the largest first.
pub const OPEN_SETS: usize = 3;
/// Words of the dictionary that are tried as keywords.
pub const DICTIONARY_WORDS: usize = 200;
/// Samples of the grammar in one trial.
pub const SAMPLES_PER_TRIAL: usize = 200;
/// A grammar is close if such a share of its samples is refused.
pub const CLOSE: Range<f64> = 0.02..0.15;
/// It then gets so many times the samples.
pub const ROUNDS_OF_CLOSE_TRIAL: usize = 4;
/// Trials are short until this many tests have failed,
pub const FAILURES_OF_SHORT_TRIALS: usize = 5;
/// or the run has taken this many queries, beside which a full trial costs little.
pub const QUERIES_OF_SMALL_LANGUAGE: usize = 8_000;
/// A short trial has a near miss for each state and edge of the hypothesis, and at least this many.
pub const FEWEST_TESTS: usize = 40;
/// Near misses of each sample.
pub const NEAR_MISSES_PER_SAMPLE: usize = 2;
/// They are left out if this many samples are refused.
pub const SAMPLES_REFUSED_BY_ROUGH_GRAMMAR: usize = 16;
/// Differences of a trial that are learned from.
pub const DIFFERENCES_STUDIED: usize = 30;
/// Trials in a row that must show nothing to learn from.
pub const CLEAN_TRIALS: usize = 2;
/// Trials that may pass without a better grammar.
pub const IDLE_TRIALS: usize = 3;
/// Twice as many may while this share of the samples is refused.
pub const ROUGH: f64 = 0.03;
/// Users meet a wrong verdict on a near miss less often than one on a file or a sample.
pub const WEIGHT_OF_NEAR_MISSES: f64 = 0.4;
/// What loses one example that was learned from is likely to lose more files that were not.
pub const WEIGHT_OF_EXAMPLES: f64 = 2.0;
/// Most counterexamples are made-up sentences, which real files seldom have.
pub const WEIGHT_OF_COUNTEREXAMPLES: f64 = 0.2;
/// A grammar whose marks lose no more than this is not tried without them.
pub const LOSSES_OF_MARKS: f64 = 0.002;
/// A hundred more rules must make a grammar right on two more tests in a hundred.
pub const WEIGHT_OF_RULE: f64 = 0.0002;
/// After ample examples, twice the rules must also win three tests in a hundred.
pub const WEIGHT_OF_DOUBLING: f64 = 0.03;
/// Of two grammars that differ in a form that is right half the time, the one without it is safer.
pub const WEIGHT_OF_COMPETING_SAMPLES: f64 = 0.5;
/// A grammar counts as better if its errors are so many times as high, less this much. Chance rarely gives that.
pub const PROGRESS: (f64, f64) = (0.9, 0.005);
/// A hypothesis is given up for the best one if its errors are so many times as high, and this much.
pub const SETBACK: (f64, f64) = (1.5, 0.03);
/// It is kept for as long as each trial refuses at most this share of what the one before did.
pub const RECOVERY: f64 = 0.7;
/// A smaller hypothesis gives its grammar within the time of grace.
pub const STATES_OF_FIRST_DRAFT: usize = 220;
/// How long a stopped run waits for the grammar of its hypothesis.
pub const GRACE: Duration = Duration::from_millis(1200);
/// Differences that are shrunk and reported.
pub const DIFFERENCES_REPORTED: usize = 5;
/// The budget of a run, unless the user gives another.
pub const QUERIES: usize = 230_000;
/// Operators that no example shows are tried up to this many characters.
pub const LONGEST_GUESSED_MARK: usize = 3;

/// So many endings of the seeds of a type are tried after each of its members.
pub const TAILS_GRAFTED: usize = 12;

/// The items of a file get a nonterminal if it may end in this many states.
pub const ENDS_PER_LIST: usize = 6;

/// A phrase is nested in itself this often, to see whether the oracle limits depth.
pub const LEVELS_TRIED: usize = 16;

/// A language that nests less deeply than this does so by its syntax.
pub const LEAST_DEPTH_LIMIT: usize = 4;

/// A limit on numbers of fewer digits than this is counted in states, like that on a month.
pub const DIGITS_OF_LARGE_NUMBER: usize = 7;

/// If this share of a few short examples is not learned, they have probably been cut wrongly.
pub const FAULTS_OF_POOR_GRAMMAR: f64 = 0.25;
/// So have they if a fifth of the samples is refused,
pub const WEIGHT_OF_IMPRECISION: f64 = 1.25;
/// or if an inexact grammar is eight times as long as its examples.
pub const WEIGHT_OF_BULK: f64 = 0.25 / 8.0;
/// The same goes for an exact one with this many rules.
pub const RULES_OF_SMALL_GRAMMAR: usize = 20;
/// Examples of up to this many bytes may each be one token.
pub const LONGEST_WHOLE_TEXT: usize = 64;

/// Two cores of items count as one if they differ in at most one of this many witnesses.
pub const WITNESSES_PER_MISFIT: usize = 12;
