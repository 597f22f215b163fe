//! Precedence from the oracle's output, and from the parentheses in the examples.

use ostend_grammar::interpret::{Interpreter, Node};
use ostend_grammar::{Checked, Expr};
use ostend_learner::{Example, Learned, Options, precedence};

fn language(levels: &str) -> Checked {
    let rules = r#"atom = N | "(" e ")" ; N = /[0-9]+/ ; skip = / +/ ;"#;
    Checked::read(&format!("ostend 2\ne = operators atom {{ {levels} }} ; {rules}"), "g").unwrap()
}

fn examples(texts: &[&str]) -> Vec<Example> {
    texts.iter().map(|&text| Example { name: text.into(), text: text.into() }).collect()
}

fn learn(target: &Checked, examples: &[Example]) -> Learned {
    let parser = Interpreter::new(target);
    let mut oracle = |text: &str| parser.accepts(text);
    ostend_learner::learn(examples, &mut oracle, &Options::default(), &mut |_| {}).unwrap()
}

/// The levels of the first rule, each with its operators in order, and whether they are assumed.
fn levels(learned: &Learned) -> (String, bool) {
    let (grammar, table) = (&learned.grammar, learned.grammar.operators().next().unwrap().1);
    let level = |(fixity, all): (_, &[Expr])| {
        let mut all = Vec::from_iter(all.iter().map(|it| grammar.show_expr(it).replace('"', "")));
        all.sort();
        format!("{fixity:?} {}", all.join(" "))
    };
    (Vec::from_iter(table.levels().map(level)).join(", "), table.assumed)
}

/// Folds a tree, in which parentheses leave no trace.
fn fold<T>(node: Node, leaf: &impl Fn(&str) -> T, apply: &impl Fn(Option<T>, &str, T) -> T) -> T {
    match Vec::from_iter(node.children())[..] {
        [only] => fold(only, leaf, apply),
        [open, inside, _] if open.text() == "(" => fold(inside, leaf, apply),
        [lhs, op, rhs] => apply(Some(fold(lhs, leaf, apply)), op.text(), fold(rhs, leaf, apply)),
        [op, operand] => apply(None, op.text(), fold(operand, leaf, apply)),
        _ => leaf(node.text()),
    }
}

#[test]
fn a_printed_tree_or_value_overrules_convention() {
    let target = language(r#"right "*" ; left "+" "-" ; left "<" ; prefix "-""#);
    let examples = examples(&["1 + 2 * 3", "(4 - 1) < -20", "7"]);
    let (assumed, parser) = (learn(&target, &examples), Interpreter::new(&target));
    let measured = |print: &dyn Fn(Node) -> String| {
        let mut learned = assumed.clone();
        let mut oracle = |text: &str| Ok(parser.parse(text).ok().map(|it| print(it.root())));
        precedence::measure(&mut learned, &examples, &mut oracle);
        levels(&learned)
    };
    let tree =
        |lhs: Option<String>, op: &str, rhs| format!("[{} {op} {rhs}]", lhs.unwrap_or_default());
    let value = |lhs: Option<i64>, op: &str, rhs: i64| match (lhs.unwrap_or(0), op) {
        (lhs, "+") => lhs + rhs,
        (lhs, "-") => lhs - rhs,
        (lhs, "*") => 2 * lhs * rhs + lhs,
        (lhs, _) => i64::from(lhs < rhs),
    };
    let wanted = ("Right *, Left + -, Left <, Prefix -".to_owned(), false);
    assert_eq!(measured(&|it| fold(it, &str::to_owned, &tree)), wanted);
    assert_eq!(measured(&|it| fold(it, &|it| it.parse().unwrap(), &value).to_string()), wanted);
    // Neither a constant nor an echo of the input says anything.
    assert_eq!(measured(&|_| "ok".to_owned()), levels(&assumed));
    assert_eq!(measured(&|it| it.text().to_owned()), levels(&assumed));
}

#[test]
fn parentheses_place_an_unusual_operator_and_cast_doubt_on_a_usual_one() {
    let target = language(r#"left "+" "*" "@""#);
    let texts = ["(1 * 2) @ 3", "4 + 50", "(1 * 2) + (3 * 4)", "5 + (6 * 7)", "8"];
    let learned = learn(&target, &examples(&texts));
    assert_eq!(levels(&learned), ("Left +, Left *, Left @".to_owned(), true));
    assert!(learned.notices.iter().any(|it| it.contains(r#"around "*" within "+""#)));
}
