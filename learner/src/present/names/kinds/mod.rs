//! The *kind* of each rule: a word or two for what it is, such as `if_stmt` or `expr_list`.
//!
//! Its shape gives one, which its role and then its category may correct.

mod choices;
mod describe;
mod operators;
mod programs;
mod roles;
mod sequences;
mod shapes;

use ostend_grammar::{Count, RuleId, Token};

pub use self::describe::is_vague;
use self::roles::Role;
use super::categories::Categories;
use crate::network::graph;
use crate::present::look::{Look, mark_name};
use crate::present::rules::Rules;
use crate::present::term::Term;
use crate::present::vocabulary::Vocabulary;

/// A kind depends on those of a rule's parts and of its user, so all are judged up to this many
/// times.
const PASSES: usize = 5;
/// Only so many rules are looked at to tell one kind from another.
const MOST_COMPARED: usize = 200;
/// A language with one of the first keywords, and none of the second, has definitions for
/// statements.
const DEFINING: &str = "type enum struct message interface schema service class record union";
const COMMANDING: &str = "if while for do return let";
/// A word that tells a rule from others is sought among so many of its first tokens and rules.
const LEAVES_READ: usize = 6;
/// The kind of a rule of which nothing is known.
const UNKNOWN: &str = "part";

/// The word that says what a name is: `stmt` of `if_stmt`.
pub fn noun(name: &str) -> &str {
    name.rsplit('_').find(|word| word.starts_with(char::is_alphabetic)).unwrap_or(name)
}

fn plural(name: &str) -> String {
    match noun(name) {
        noun if noun.ends_with(['s', 'x', 'y']) => format!("{noun}_list"),
        noun => format!("{noun}s"),
    }
}

/// A term without its `?`, `*` or `+`.
fn bare(term: &Term) -> &Term {
    if let Term::Repeat(body, _) = term { body } else { term }
}

fn is_loop(term: &Term) -> bool {
    matches!(term, Term::Repeat(_, Count::Any | Count::AtLeastOne))
}

/// `item (separator item)*`, in any of its spellings.
struct List<'t> {
    item: &'t Term,
    separators: &'t [Term],
}

/// The kind of each rule.
pub struct Kinds<'a> {
    rules: &'a Rules,
    tokens: &'a [Token],
    vocabulary: &'a Vocabulary,
    /// For each rule, the first one before it that uses it.
    users: Vec<Option<RuleId>>,
    /// Whether a rule is used more than once.
    shared: Vec<bool>,
    recursive: Vec<bool>,
    is_declarative: bool,
    roles: Vec<Option<Role>>,
    categories: Option<&'a Categories>,
    /// Whether a rule has its kind from its category.
    is_by_category: Vec<bool>,
    kinds: Vec<String>,
}

impl<'a> Kinds<'a> {
    /// Judges by shapes, and by `categories` where those say more.
    pub fn new(
        rules: &'a Rules,
        tokens: &'a [Token],
        vocabulary: &'a Vocabulary,
        categories: Option<&'a Categories>,
    ) -> Self {
        let graph = rules.graph();
        let first_user =
            |(id, users): (usize, Vec<usize>)| users.into_iter().find(|&it| it < id).map(RuleId);
        let users = graph::reversed(&graph);
        let shared = users.iter().map(|users| users.len() > 1).collect();
        let users = users.into_iter().enumerate().map(first_user).collect();
        let (recursive, kinds) = (graph::on_cycle(&graph), vec![UNKNOWN.to_owned(); graph.len()]);
        let has = |words: &str| {
            words.split(' ').any(|it| vocabulary.looks.contains(&Look::Keyword(it.into())))
        };
        let is_declarative = has(DEFINING) && !has(COMMANDING);
        let roles = roles::of(rules, vocabulary);
        let mut this = Self {
            rules,
            tokens,
            vocabulary,
            users,
            shared,
            recursive,
            is_declarative,
            roles,
            categories,
            is_by_category: vec![false; graph.len()],
            kinds,
        };
        for _ in 0..PASSES {
            let before = this.kinds.clone();
            for index in (0..graph.len()).rev().chain(0..graph.len()) {
                let rule = RuleId(index);
                let shape = this.in_role(rule, this.by_shape(rule));
                let better = this.by_category(rule, &shape);
                this.is_by_category[index] = better.is_some();
                this.kinds[index] = better.unwrap_or_else(|| this.unless_statement(rule, shape));
            }
            if this.kinds == before {
                break;
            }
        }
        this
    }

    /// One or two words.
    pub fn of(&self, rule: RuleId) -> String {
        self.kinds[rule.0].clone()
    }

    /// Whether a rule has its kind from its category, so that the kind is a fit name.
    pub fn is_by_category(&self, rule: RuleId) -> bool {
        self.is_by_category[rule.0]
    }

    fn user(&self, rule: RuleId) -> Option<RuleId> {
        self.users[rule.0]
    }

    /// The keyword that a rule starts with, optional parts aside.
    pub fn lead(&self, rule: RuleId) -> Option<&str> {
        self.vocabulary
            .keyword(self.rules.bodies[rule.0].parts().iter().find(|it| !it.is_nullable())?)
    }

    /// The keyword that starts the one rule which uses this one.
    fn stem(&self, rule: RuleId) -> Option<&str> {
        self.lead(self.user(rule).filter(|_| !self.shared[rule.0])?)
    }

    /// Whether the first rule has all the tokens that the second has itself.
    pub fn are_alike(&self, first: RuleId, second: RuleId) -> bool {
        let tokens = |rule: RuleId| {
            self.rules.bodies[rule.0].preorder().filter(|it| matches!(it, Term::Token(_)))
        };
        let is_choice = |rule: RuleId| matches!(self.rules.bodies[rule.0], Term::Choice(_));
        is_choice(first) == is_choice(second)
            && tokens(second).all(|own| tokens(first).any(|it| it == own))
    }

    /// The rules around this one but the start rule, the nearest first.
    pub fn ancestors(&self, rule: RuleId) -> impl Iterator<Item = RuleId> {
        std::iter::successors(self.user(rule), |&it| self.user(it)).filter(|it| it.0 > 0)
    }

    /// The keyword of the construct whose braces hold any number of a rule's phrases, and nothing
    /// else.
    fn container(&self, rule: RuleId) -> Option<&str> {
        let user = self.user(rule)?;
        let parts = self.rules.bodies[user.0].parts();
        let holds = |run: &'a [Term]| {
            self.is_mark(&run[0], "{") && is_loop(&run[1]) && *bare(&run[1]) == Term::Rule(rule)
        };
        let outer = self.stem(user).filter(|_| self.is_declarative && !self.shared[rule.0]);
        self.stem(rule).or(outer).filter(|_| parts.windows(2).any(holds))
    }

    /// Words that can tell a rule from others of its kind: those for its parts, and for its marks.
    pub fn features(&self, rule: RuleId) -> (Vec<String>, Vec<String>) {
        let (mut words, mut marks, mut symbols) = (Vec::new(), Vec::new(), Vec::new());
        if let [first @ Term::Repeat(_, Count::Optional), _, ..] = self.rules.bodies[rule.0].parts()
            && self.is_declarative
            && self.word(first) == "string"
        {
            words.push("described".to_owned());
        }
        for leaf in self.rules.bodies[rule.0].preorder().filter(|it| it.is_leaf()).take(LEAVES_READ)
        {
            match self.vocabulary.look(leaf) {
                Some(Look::Keyword(word)) => words.extend(words.is_empty().then(|| word.clone())),
                Some(Look::Mark(text)) => {
                    let name = text.chars().next().and_then(mark_name);
                    symbols.extend(
                        name.filter(|_| self.vocabulary.nesting(leaf) >= 0).map(str::to_owned),
                    )
                }
                _ if self.is_blank(leaf) => {}
                _ => marks.push(noun(&self.word(leaf)).to_owned()),
            }
        }
        marks.retain(|word| word != UNKNOWN && word != "operand");
        marks.dedup();
        let pair = marks.first_chunk().map(|[first, second]| format!("{first}_{second}"));
        marks.extend(symbols.into_iter().chain(pair));
        (words, marks)
    }

    /// The body of a rule, or any other term as it is.
    fn resolved(&self, term: &'a Term) -> &'a Term {
        if let Term::Rule(rule) = term { &self.rules.bodies[rule.0] } else { term }
    }

    fn is_blank(&self, term: &'a Term) -> bool {
        self.vocabulary.is_blank(self.resolved(term))
    }

    /// The parts of a sequence that are not white space.
    fn parts(&self, term: &'a Term) -> Vec<&'a Term> {
        term.parts().iter().filter(|it| !self.is_blank(it)).collect()
    }

    /// What to call a term that is an item of something.
    fn word(&self, term: &Term) -> String {
        match bare(term) {
            Term::Rule(rule) => self.of(*rule),
            token @ Term::Token(id) => {
                let class = self.vocabulary.class(token).map(|it| format!("{it:?}"));
                let name = class.as_ref().and(self.tokens.get(id.0)).and_then(|it| it.name.clone());
                name.or(class).map_or("item".into(), |it| it.to_lowercase())
            }
            _ => "item".into(),
        }
    }

    fn is_mark(&self, term: &'a Term, marks: &str) -> bool {
        self.vocabulary
            .mark(self.resolved(term))
            .is_some_and(|mark| marks.split(' ').any(|it| it == mark))
    }

    fn list(&self, parts: &[&'a Term]) -> Option<List<'a>> {
        let [item, Term::Repeat(more, _)] = parts else { return None };
        let (separator, next) = match self.parts(more)[..] {
            [next] => (&more.parts()[0], next),
            [separator, next] => (separator, next),
            _ => return None,
        };
        let recurs =
            matches!(bare(next), Term::Rule(_)) && self.parts(self.resolved(bare(next))) == parts;
        let separators = self.resolved(bare(separator)).alternatives();
        (more.parts().len() > 1 && (next == *item || recurs))
            .then_some(List { item: bare(item), separators })
    }

    /// The operands of `x (op y)* (op z)?`, if that is what a body is.
    fn operands(&self, body: &'a Term) -> Option<Vec<&'a Term>> {
        let parts = self.parts(body);
        let (&first, tails) =
            parts.split_first().filter(|it| !it.1.is_empty() && !it.0.is_nullable())?;
        let operand = |&tail: &&'a Term| {
            let inside = self.parts(self.resolved(bare(tail)));
            let operators = self.resolved(inside.first()?).alternatives();
            let alone =
                self.vocabulary.keyword(inside[0]).is_some() || self.is_mark(inside[0], "= :=");
            let infix =
                self.vocabulary.are_operators(operators) && self.vocabulary.nesting(inside[0]) == 0;
            inside
                .get(1)
                .copied()
                .filter(|_| tail.is_nullable() && infix && (is_loop(tail) || !alone))
        };
        let mut operands = tails.iter().map(operand).collect::<Option<Vec<_>>>()?;
        operands.push(first);
        operands.iter().any(|it| matches!(it, Term::Rule(_))).then_some(operands)
    }

    fn is_assignment(&self, parts: &[&'a Term]) -> bool {
        let assigns = |part: &&'a Term| {
            let has = |marks| part.alternatives().iter().any(|it| self.is_mark(it, marks));
            has("= := <-") && !has("< > != <>")
        };
        parts.len() > 2 && parts.iter().skip(1).take(2).any(assigns)
    }
}
