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

#[derive(Parser)]
#[ostend(examples = "data/products.txt", lines, output_is_meaning)]
#[ostend(oracle = "python3 data/products.py", oracle_mode = "persistent")]
struct Products;

fn main() {
    let wanted = std::fs::read_to_string("data/wanted.txt").unwrap();
    for letter in ["a", "b", "c", "d"] {
        assert_eq!(Words::validate(&letter.repeat(9)).is_ok(), wanted.contains(letter));
    }
    assert!(Sums::validate("+ + x x + x x").is_ok() && Sums::validate("+ x").is_err());
    // The usual precedence would give `1`, `+` and `2*3`.
    let tree = Products::parse("1+2*3").unwrap();
    let parts = Vec::from_iter(tree.root().node().children().map(|it| it.text()));
    assert_eq!(parts, ["1+2", "*", "3"]);
    assert!(Inexact::validate("a").is_ok());
}
