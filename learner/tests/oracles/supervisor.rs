use ostend_learner::Example;
use ostend_learner::oracle::{Oracle, Supervisor, Unfit, Verdict};

fn is_number(input: &str) -> bool {
    input.parse::<u32>().is_ok()
}

fn examples() -> Vec<Example> {
    (0..20).map(|number| Example { name: number.to_string(), text: number.to_string() }).collect()
}

#[test]
fn a_sound_oracle_is_asked_once_about_each_input() {
    let mut asked = 0;
    let mut oracle = |input: &str| {
        asked += 1;
        is_number(input)
    };
    let mut supervisor = Supervisor::new(&mut oracle);
    let verdicts = supervisor.ask(&["1", "x", "1"]).unwrap();
    assert_eq!(verdicts, [Verdict::Accept, Verdict::Reject, Verdict::Accept]);
    supervisor.ask(&["x", "2"]).unwrap();
    assert_eq!(supervisor.notice(), None);
    assert_eq!(asked, 3);
}

#[test]
fn after_one_contradiction_every_verdict_is_right() {
    let mut rng = fastrand::Rng::with_seed(1);
    let mut oracle = |input: &str| is_number(input) != (rng.u32(..50) == 0);
    let mut supervisor = Supervisor::new(&mut oracle);
    let inputs: Vec<String> = (-2000..2000).map(|number: i32| number.to_string()).collect();
    let inputs: Vec<&str> = inputs.iter().map(String::as_str).collect();
    let wrong = |verdicts: Vec<Verdict>| {
        let pairs = inputs.iter().zip(verdicts);
        pairs.filter(|(input, verdict)| is_number(input) != (*verdict == Verdict::Accept)).count()
    };
    assert!(wrong(supervisor.ask(&inputs).unwrap()) > 0);
    supervisor.confirm(&inputs[..200]).unwrap();
    assert_eq!(wrong(supervisor.ask(&inputs).unwrap()), 0);
    assert!(supervisor.notice().is_some());
}

#[test]
fn the_check_tells_chance_from_a_rare_slip() {
    for seed in 0..300 {
        let mut rng = fastrand::Rng::with_seed(seed);
        let mut coin = |_: &str| rng.bool();
        let unfit = Supervisor::new(&mut coin).vet(&examples());
        assert!(matches!(unfit, Err(Unfit::Erratic(_))), "seed {seed}: {unfit:?}");

        let mut flaky = |input: &str| is_number(input) != (rng.u32(..1000) == 0);
        assert_eq!(Supervisor::new(&mut flaky).vet(&examples()), Ok([].into()), "seed {seed}");
    }
}
