//! Answering queries before they are asked.

use std::collections::HashMap;
use std::num::NonZeroUsize;
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering::Relaxed};
use std::thread::sleep;
use std::time::Duration;

use ostend_grammar::Checked;
use ostend_grammar::interpret::Interpreter;
use ostend_learner::oracle::{
    Answer, Budget, Capacity, Limits, Oracle, Speculative, Speculator, Stop, Verdict, learn_checked,
};
use ostend_learner::{Example, Options};

/// An oracle that counts the rounds that so many workers would need.
struct Workers<'a> {
    language: Interpreter<'a>,
    count: usize,
    ready: HashMap<String, Verdict>,
    asked: Vec<String>,
    rounds: usize,
}

impl Workers<'_> {
    fn verdict(&self, input: &str) -> Verdict {
        if self.language.accepts(input) { Verdict::Accept } else { Verdict::Reject }
    }
}

impl Oracle for Workers<'_> {
    fn ask(&mut self, inputs: &[&str]) -> Result<Vec<Verdict>, Stop> {
        let open = inputs.iter().filter(|it| self.ready.remove(**it).is_none());
        self.rounds += open.count().div_ceil(self.count);
        self.asked.extend(inputs.iter().map(|it| it.to_string()));
        Ok(inputs.iter().map(|it| self.verdict(it)).collect())
    }

    fn speculator(&mut self) -> Option<&mut dyn Speculator> {
        (self.count > 1).then_some(self)
    }

    fn peek(&self, input: &str) -> Option<Answer> {
        self.ready.get(input).copied().map(Answer::from)
    }
}

impl Speculator for Workers<'_> {
    fn capacity(&self) -> Capacity {
        Capacity { workers: self.count, latency: Duration::from_secs(3600) }
    }

    fn speculate(&mut self, inputs: &[&str]) -> Result<(), Stop> {
        self.rounds += inputs.len().div_ceil(self.count);
        for input in inputs {
            self.ready.insert(input.to_string(), self.verdict(input));
        }
        Ok(())
    }
}

#[test]
fn more_workers_need_fewer_rounds_for_the_same_queries_and_grammar() {
    let grammar = r#"ostend 1
        block = (NAME "=" value ";" | "if" value "{" block "}")* ;
        value = NAME | /[0-9]+/ | "[" (value ("," value)*)? "]" ;
        NAME = /[a-z]+/ ;
        skip BLANK = / +/ ;"#;
    let grammar = Checked::read(grammar, "test").unwrap();
    let examples = ["a = [1, b]; if a { c = []; }", "size = 20;"]
        .map(|text| Example { name: String::new(), text: text.to_owned() });
    let [one, two, sixteen] = [1, 2, 16].map(|count| {
        let (language, (ready, asked, rounds)) = (Interpreter::new(&grammar), Default::default());
        let mut workers = Workers { language, count, ready, asked, rounds };
        let learned = learn_checked(&examples, &mut workers, &Options::default(), &mut |_| {});
        ((learned.unwrap().grammar.to_string(), workers.asked), workers.rounds)
    });
    assert!(one.0 == two.0 && one.0 == sixteen.0);
    let rounds = [one.1, two.1, sixteen.1];
    assert!(17 * two.1 < 10 * one.1 && 4 * sixteen.1 < one.1, "{rounds:?}");
}

/// An oracle that has proved slow, and accepts what starts with `y` unless it `is_down`.
fn slow<'a>(runs: &'a AtomicUsize, is_down: &'a AtomicBool) -> Speculative<impl Oracle + use<'a>> {
    let oracle = |input: &str| {
        sleep(Duration::from_millis(2));
        runs.fetch_add(1, Relaxed);
        input.starts_with('y') && !is_down.load(Relaxed)
    };
    let mut oracle = Speculative::new(oracle, NonZeroUsize::new(2).unwrap());
    assert!(oracle.speculator().is_none());
    for _ in 0..20 {
        oracle.ask(&["yes", "no"]).unwrap();
    }
    oracle
}

#[test]
fn an_answer_that_is_ready_serves_one_query_and_none_is_wasted_under_a_limit() {
    let (runs, is_down) = Default::default();
    let mut oracle = slow(&runs, &is_down);
    oracle.speculator().unwrap().speculate(&["y1", "n1"]).unwrap();
    assert_eq!(oracle.peek("n1"), Some(Verdict::Reject.into()));
    runs.store(0, Relaxed);
    for expected in [1, 3] {
        assert_eq!(oracle.ask(&["n2", "y1"]), Ok(vec![Verdict::Reject, Verdict::Accept]));
        assert_eq!(runs.load(Relaxed), expected);
    }
    assert!(Budget::new(oracle, Limits::new(Some(1000), None)).speculator().is_none());
}

#[test]
fn what_was_answered_ahead_during_an_outage_is_dropped() {
    let (runs, is_down) = Default::default();
    let mut oracle = slow(&runs, &is_down);
    is_down.store(true, Relaxed);
    let inputs = Vec::from_iter((0..60).map(|it| format!("y{it}")));
    let inputs = Vec::from_iter(inputs.iter().map(String::as_str));
    oracle.speculator().unwrap().speculate(&inputs).unwrap();
    is_down.store(false, Relaxed);
    assert_eq!(oracle.ask(&inputs), Ok(vec![Verdict::Accept; 60]));
}
