use ostend_derive::Parser;

#[derive(Parser)]
#[ostend(examples = "data/words", oracle = "python3 data/oracle.py", oracle_mode = "persistent")]
struct Words;

#[derive(Parser)]
#[ostend(examples = "data/sums.txt", lines, tokens = "words", recheck = false)]
struct Sums;

#[derive(Parser)]
#[ostend(grammar = "data/inexact.ostend", allow_inexact)]
struct Inexact;

fn main() {
    let wanted = std::fs::read_to_string("data/wanted.txt").unwrap();
    for letter in ["a", "b", "c", "d"] {
        assert_eq!(Words::validate(&letter.repeat(9)).is_ok(), wanted.contains(letter));
    }
    assert!(Sums::validate("+ + x x + x x").is_ok() && Sums::validate("+ x").is_err());
    assert!(Inexact::validate("a").is_ok());
}
