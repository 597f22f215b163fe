//! How the languages of two grammars relate: proved where that is possible, tested where not.

use super::context_free::ContextFree;
use super::convert::simple_form;
use super::effort::{Effort, FIRST_STEPS};
use super::inclusion::{Inclusion, RightUnique};
use super::machine::{Machine, character_classes, common_tokens, representative};
use super::product::explore;
use super::search::Search;
use super::simple::{Letter, Simple};
use crate::lexeme::plain_text;
use crate::tail_lists::without_lookahead;
use crate::{Checked, Grammar, TokenId};

/// The steps that a rule of a simple grammar counts for when its prime form is worked out.
const PRIME_STEPS: usize = 32;

/// How the language of the left grammar relates to that of the right.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Relation {
    /// They accept the same texts.
    Equal,
    /// The right accepts all that the left does, and more.
    Narrower,
    /// The left accepts all that the right does, and more.
    Wider,
    /// Each accepts something that the other does not.
    Incomparable,
}

/// What one grammar accepts and the other does not.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Excess {
    /// Nothing.
    Nothing(Proof),
    /// This text, for one.
    Witness {
        /// The text.
        text: String,
        /// Whether it is known that none has fewer characters.
        shortest: bool,
    },
    /// Nothing was found, which proves nothing.
    Unknown,
}

/// How an inclusion was proved.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Proof {
    /// The grammars differ only in names and comments.
    SameRules,
    /// Both have simple grammars, and those are equivalent.
    SimpleEquivalence,
    /// The including one has a right-unique grammar, so Yoshinaka's algorithm applies.
    RightUniqueInclusion,
    /// Running both side by side covered every input.
    SideBySide,
}

/// The result of [`compare`].
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Comparison {
    /// What only the left grammar accepts, and what only the right.
    pub excess: [Excess; 2],
    /// Whether they are known to differ. A shortest witness can be too long to find.
    pub differ: bool,
    /// An unknown excess has no text of fewer characters than this.
    pub horizon: u64,
    /// How many sentences and near misses were tested.
    pub tested: usize,
}

impl Comparison {
    /// The relation, if it is proved.
    pub fn relation(&self) -> Option<Relation> {
        use Excess::{Nothing, Unknown, Witness};
        match &self.excess {
            [Nothing(_), Nothing(_)] => Some(Relation::Equal),
            [Witness { .. }, Witness { .. }] => Some(Relation::Incomparable),
            [Nothing(_), _] if self.differ => Some(Relation::Narrower),
            [_, Nothing(_)] if self.differ => Some(Relation::Wider),
            [Unknown, _] | [_, Unknown] | [Nothing(_), _] | [_, Nothing(_)] => None,
        }
    }

    fn open(&self) -> [bool; 2] {
        self.excess.each_ref().map(|excess| *excess == Excess::Unknown)
    }

    fn prove(&mut self, side: usize, proof: Proof) {
        if self.open()[side] {
            self.excess[side] = Excess::Nothing(proof);
        }
    }

    fn refute(&mut self, side: usize, text: String, shortest: bool) {
        self.excess[side] = Excess::Witness { text, shortest };
        self.differ = true;
    }
}

/// Compares the sets of texts that two grammars accept, at any depth of nesting.
pub fn compare(left: &Checked, right: &Checked, effort: &Effort) -> Comparison {
    let excess = [Excess::Unknown, Excess::Unknown];
    let mut result = Comparison { excess, differ: false, horizon: 0, tested: 0 };
    if same_rules(left.grammar(), right.grammar()) {
        return Comparison {
            excess: [(); 2].map(|()| Excess::Nothing(Proof::SameRules)),
            ..result
        };
    }
    let [left, right] = [left, right].map(without_lookahead);
    let (left, right) = (&*left, &*right);
    let suspects = over_tokens(left, right, effort, &mut result).unwrap_or_default();
    if result.open() == [false; 2] {
        return result;
    }
    let classes = character_classes(&[left, right]);
    let letters: Vec<char> = classes.iter().flatten().map(representative).collect();
    if classes.is_some() {
        over_characters([left, right], &letters, effort, &mut result);
    }
    if result.open() != [false; 2] {
        let mut search = Search::new([left, right], result.open(), effort);
        search.run(&suspects, &letters);
        result.tested = search.tested;
        for (side, text) in search.found.into_iter().enumerate() {
            text.into_iter().for_each(|text| result.refute(side, text, false));
        }
    }
    result
}

fn same_rules(left: &Grammar, right: &Grammar) -> bool {
    let bare = |grammar: &Grammar| {
        let (comments, caveats, fragments, unchecked) = Default::default();
        let mut bare = Grammar { comments, caveats, fragments, unchecked, ..grammar.clone() };
        bare.rules.iter_mut().for_each(|rule| (rule.name, rule.comments) = Default::default());
        bare.tokens.iter_mut().for_each(|token| (token.name, token.comments) = Default::default());
        bare
    };
    bare(left) == bare(right)
}

/// With one lexer, an inclusion of sequences of tokens is one of texts. A difference need not be,
/// since the lexer may never give such a sequence; so this returns texts that are worth testing.
fn over_tokens(
    left: &Checked,
    right: &Checked,
    effort: &Effort,
    result: &mut Comparison,
) -> Option<Vec<String>> {
    let counterparts = common_tokens(left, right)?;
    let own: Vec<TokenId> = (0..counterparts.len()).map(TokenId).collect();
    let mut machines =
        [Machine::over_tokens(left, &own).ok()?, Machine::over_tokens(right, &counterparts).ok()?];
    // With contextual tokens it is one lexer only while the parsers always expect the same.
    let independent = left.contextual().is_empty();
    let mut words = Vec::new();
    for steps in effort.budgets() {
        if independent {
            by_the_papers(&mut machines, steps, result);
        }
        let found = explore(&mut machines, result.open(), steps);
        for (side, only) in found.only.iter().enumerate() {
            if only.is_none() && found.horizon.is_none() && (independent || found.in_step) {
                result.prove(side, Proof::SideBySide);
            }
        }
        words = Vec::from_iter(found.only.into_iter().flatten());
        let open = result.open().into_iter().filter(|&open| open).count();
        if found.horizon.is_none() || words.len() == open {
            break;
        }
    }
    let tokens = |word: &Vec<Letter>| word.iter().map(|letter| own[letter.0]).collect::<Vec<_>>();
    Some(
        words
            .iter()
            .map(|word| plain_text(&left.grammar().tokens, left.automaton(), &tokens(word)))
            .collect(),
    )
}

fn over_characters(
    grammars: [&Checked; 2],
    letters: &[char],
    effort: &Effort,
    result: &mut Comparison,
) {
    let [Ok(left), Ok(right)] = grammars.map(|checked| Machine::over_characters(checked, letters))
    else {
        return;
    };
    let mut machines = [left, right];
    for steps in effort.budgets() {
        result.differ |= by_the_papers(&mut machines, steps, result);
        let found = explore(&mut machines, result.open(), steps);
        result.horizon = found.horizon.unwrap_or(0);
        for (side, only) in found.only.into_iter().enumerate() {
            match only {
                Some(word) => {
                    result.refute(side, word.iter().map(|at| letters[at.0]).collect(), true);
                }
                None if found.horizon.is_none() => result.prove(side, Proof::SideBySide),
                None => {}
            }
        }
        if result.open() == [false; 2] {
            break;
        }
    }
}

/// Proves what the procedures for simple grammars can. Says whether they show that the machines
/// accept different words.
fn by_the_papers(machines: &mut [Machine<'_>; 2], steps: usize, result: &mut Comparison) -> bool {
    // Running flat machines side by side is sure to end, and takes far less memory.
    if steps > FIRST_STEPS && machines.iter().all(Machine::is_flat) {
        return false;
    }
    // With a witness on one side, they can only prove the inclusion on the other.
    let steps = if result.differ { steps / 4 } else { steps };
    let simple = machines.each_mut().map(|machine| Some(simple_form(machine, steps).ok()?.0));
    if let [Some(left), Some(right)] = &simple
        && left.is_equivalent_to(right)
    {
        (0..2).for_each(|side| result.prove(side, Proof::SimpleEquivalence));
        return false;
    }
    let is_affordable = |grammar: &&Simple| {
        let rules = grammar.nonterminals().map(|head| grammar.rules(head).len());
        rules.sum::<usize>() <= steps / PRIME_STEPS
    };
    for (inner, outer) in [(0, 1), (1, 0)] {
        let outer = simple[outer].as_ref().filter(|it| result.open()[inner] && is_affordable(it));
        let Some(outer) = outer.cloned().and_then(right_unique_form) else { continue };
        let words =
            simple[inner].as_ref().map_or_else(|| machines[inner].outline(), ContextFree::from);
        if RightUnique::new(&outer).is_some_and(|it| it.includes(&words) == Inclusion::Included) {
            result.prove(inner, Proof::RightUniqueInclusion);
        }
    }
    simple.iter().all(Option::is_some)
}

fn right_unique_form(grammar: Simple) -> Option<Simple> {
    if grammar.is_right_unique() {
        return Some(grammar);
    }
    let primes = grammar.prime_form();
    [primes.regrouped(), primes].into_iter().find(Simple::is_right_unique)
}
