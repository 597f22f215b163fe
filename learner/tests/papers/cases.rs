//! Reads `cases.json`. Words are letters with spaces between them, and a rule is `A -> a B C`.

use std::collections::HashMap;
use std::sync::LazyLock;

use ostend_grammar::Checked;
use ostend_grammar::decide::{ContextFree, Letter, Nonterminal, Production, Rules, Simple, Symbol};
use serde_json::Value;

pub static CASES: LazyLock<Value> =
    LazyLock::new(|| serde_json::from_str(include_str!("cases.json")).unwrap());

/// The cases of a section, of which there must be `count`.
pub fn section(name: &str, count: usize) -> &'static [Value] {
    let cases = list(&CASES[name]);
    assert_eq!(cases.len(), count, "{name}");
    cases
}

pub fn list(value: &Value) -> &[Value] {
    value.as_array().unwrap()
}

pub fn text(value: &Value) -> &str {
    value.as_str().unwrap()
}

/// The grammar that a case names, or gives inline.
pub fn grammar(value: &Value) -> &Value {
    value.as_str().map_or(value, |name| &CASES["grammars"][name])
}

/// A head, its letter and its body.
type Rule = (Nonterminal, Letter, Vec<Nonterminal>);

/// Numbers letters as they are met.
#[derive(Default)]
pub struct Alphabet(pub Vec<String>);

impl Alphabet {
    pub fn of(name: &Value) -> Self {
        Self(list(&grammar(name)["alphabet"]).iter().map(|it| text(it).to_owned()).collect())
    }

    pub fn letter(&mut self, name: &str) -> Letter {
        if !self.0.iter().any(|known| known == name) {
            self.0.push(name.to_owned());
        }
        Letter(self.0.iter().position(|known| known == name).unwrap())
    }

    pub fn word(&mut self, word: &Value) -> Vec<Letter> {
        text(word).split_whitespace().map(|name| self.letter(name)).collect()
    }

    pub fn simple(&mut self, name: &Value) -> Simple {
        let (start, rules) = self.rules(name);
        let count = rules.iter().map(|rule| rule.0.0 + 1).max().unwrap();
        let mut table = vec![Rules::new(); count];
        for (head, letter, body) in rules {
            assert!(table[head.0].insert(letter, body).is_none());
        }
        Simple::new(&start, &table).unwrap()
    }

    pub fn context_free(&mut self, name: &Value) -> ContextFree {
        let (start, rules) = self.rules(name);
        let production = |(head, letter, body): (_, _, Vec<_>)| {
            let body = body.into_iter().map(Symbol::Nonterminal);
            Production { head, body: [Symbol::Letter(letter)].into_iter().chain(body).collect() }
        };
        ContextFree::new(start[0], &rules.into_iter().map(production).collect::<Vec<_>>())
    }

    fn rules(&mut self, name: &Value) -> (Vec<Nonterminal>, Vec<Rule>) {
        let mut numbers = HashMap::new();
        let mut number = |name| {
            let next = Nonterminal(numbers.len());
            *numbers.entry(name).or_insert(next)
        };
        let grammar = grammar(name);
        let start = grammar["start"].as_str().unwrap_or("S").split(' ').map(&mut number).collect();
        let rule = |rule| {
            let parts: Vec<&str> = text(rule).split(' ').collect();
            (
                number(parts[0]),
                self.letter(parts[2]),
                parts[3..].iter().map(|&it| number(it)).collect(),
            )
        };
        (start, list(&grammar["rules"]).iter().map(rule).collect())
    }
}

/// The character that stands for a letter in [`checked`].
fn character(letter: Letter) -> char {
    char::from(b'a' + u8::try_from(letter.0).unwrap())
}

/// A simple grammar as a grammar file, rule for rule.
pub fn checked(grammar: &Simple) -> Checked {
    let names =
        |body: &[Nonterminal]| body.iter().map(|it| format!(" n{}", it.0)).collect::<String>();
    let mut file = format!("ostend 1\nstart ={} ;\n", names(grammar.start()));
    for head in grammar.nonterminals() {
        let bodies = grammar
            .rules(head)
            .iter()
            .map(|(&a, body)| format!("\"{}\"{}", character(a), names(body)));
        file += &format!("n{} = {} ;\n", head.0, bodies.collect::<Vec<_>>().join(" | "));
    }
    Checked::read(&file, "case").unwrap()
}
