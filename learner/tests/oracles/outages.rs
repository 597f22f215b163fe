use std::cell::Cell;
use std::fs;
use std::ops::Range;

use ostend_learner::Example;
use ostend_learner::oracle::{
    Identity, Journal, Journalled, Oracle, Start, Stop, Supervisor, Verdict,
};
use tempfile::TempDir;

/// Numbers, of which `period` decides how many are valid.
struct Service<'a> {
    period: u32,
    asked: &'a Cell<usize>,
    /// The queries that get the verdict `stuck`.
    outage: Range<usize>,
    stuck: Verdict,
}

fn truth(input: &str, period: u32) -> Verdict {
    let is_valid = input.parse::<u32>().is_ok_and(|number| number.is_multiple_of(period));
    if is_valid { Verdict::Accept } else { Verdict::Reject }
}

impl Oracle for Service<'_> {
    fn ask(&mut self, inputs: &[&str]) -> Result<Vec<Verdict>, Stop> {
        let answer = |input: &&str| {
            let is_down = self.outage.contains(&self.asked.replace(self.asked.get() + 1));
            if is_down { self.stuck } else { truth(input, self.period) }
        };
        Ok(inputs.iter().map(answer).collect())
    }
}

fn numbers(count: usize) -> Vec<String> {
    (1..=count).map(|number| number.to_string()).collect()
}

fn vetted(oracle: &mut dyn Oracle) -> Supervisor<'_> {
    let mut supervisor = Supervisor::new(oracle);
    assert_eq!(supervisor.vet(&[Example { name: "0".into(), text: "0".into() }]), Ok([].into()));
    supervisor
}

fn ask_all(supervisor: &mut Supervisor<'_>, inputs: &[String], batch: usize) -> Vec<Verdict> {
    let inputs: Vec<&str> = inputs.iter().map(String::as_str).collect();
    let batches = supervisor.until_sound(|supervisor| {
        inputs.chunks(batch).map(|batch| supervisor.ask(batch)).collect::<Result<Vec<_>, Stop>>()
    });
    batches.unwrap().concat()
}

#[test]
fn no_answer_of_an_outage_stands_wherever_it_falls() {
    let inputs = numbers(300);
    for stuck in [Verdict::Reject, Verdict::Accept, Verdict::NoAnswer] {
        for (period, batch, length) in [(2, 1, 60), (3, 300, 60), (30, 300, 60), (30, 7, 150)] {
            let right: Vec<Verdict> = inputs.iter().map(|input| truth(input, period)).collect();
            for start in (30..330).step_by(3) {
                let (asked, outage) = (&Cell::new(0), start..start + length);
                let mut service = Service { period, asked, outage, stuck };
                let verdicts = ask_all(&mut vetted(&mut service), &inputs, batch);
                let accepted =
                    |all: &[Verdict]| Vec::from_iter(all.iter().map(|it| *it == Verdict::Accept));
                assert_eq!(
                    accepted(&verdicts),
                    accepted(&right),
                    "{stuck:?} from {start}, {period}"
                );
            }
        }
    }
}

#[test]
fn watching_a_sound_oracle_costs_at_most_two_percent() {
    let inputs = numbers(5000);
    for (period, batch) in [(1, 1), (15, 10), (10_000, 1), (10_000, 5000)] {
        let asked = &Cell::new(0);
        let mut service = Service { period, asked, outage: 0..0, stuck: Verdict::Reject };
        let mut supervisor = vetted(&mut service);
        let before = asked.get();
        ask_all(&mut supervisor, &inputs, batch);
        assert!(asked.get() - before <= 5100, "{} queries", asked.get() - before);
        assert_eq!(supervisor.notice(), None);
    }
}

#[test]
fn a_journal_that_ends_in_an_outage_is_not_believed() {
    let dir = TempDir::new().unwrap();
    let (path, asked) = (dir.path().join("journal"), &Cell::new(0));
    let service = |outage| Service { period: 2, asked, outage, stuck: Verdict::Reject };
    let identify = || Identity { settings: 7, files: [].into() };
    let (journal, _) = Journal::open(&path, &identify, &mut service(0..0)).unwrap();
    let inputs = numbers(1000);
    let inputs: Vec<&str> = inputs.iter().map(String::as_str).collect();
    Journalled::new(service(995..1000), Some(journal)).ask(&inputs).unwrap();

    let written = fs::read(&path).unwrap();
    assert!(Journal::open(&path, &identify, &mut service(0..usize::MAX)).is_err());
    assert_eq!(fs::read(&path).unwrap(), written, "an oracle that is still down costs no answers");
    assert_eq!(Journal::open(&path, &identify, &mut service(0..0)).unwrap().1, Start::Outdated);
}
