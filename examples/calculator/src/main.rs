//! Evaluates the expression in its arguments: `cargo run -p calculator -- "2 * (3 + sqrt(16))"`.
//!
//! The grammar was learned once, in this folder, and then committed:
//!
//! ```text
//! ostend learn samples.txt --lines --oracle "python3 oracle.py" --oracle-mode persistent -o calculator.ostend
//! ```
//!
//! An oracle says which texts are expressions, not which operator binds more tightly. So an `expr`
//! is a flat list, and precedence is the evaluator's business.

use std::f64::consts;
use std::process::ExitCode;

use calculator::ast::{Call, Expr, ExprOperator, Operand, Primary};

/// The parser. Its types are in the module `calculator`.
#[derive(ostend_derive::Parser)]
#[ostend(grammar = "calculator.ostend")]
pub struct Calculator;

/// The evaluator is recursive, so it wants less nesting than the parser can take.
const PARSER: calculator::Parser<Expr> = calculator::Parser::new().with_max_depth(200);

fn main() -> ExitCode {
    match evaluate(&std::env::args().skip(1).collect::<Vec<_>>().join(" ")) {
        Ok(value) => println!("{value}"),
        Err(message) => {
            eprintln!("{message}");
            return ExitCode::FAILURE;
        }
    }
    ExitCode::SUCCESS
}

fn evaluate(text: &str) -> Result<f64, String> {
    expr(PARSER.parse(text).map_err(|error| error.to_string())?.root())
}

fn expr(expr: Expr<'_>) -> Result<f64, String> {
    let mut operands = expr.operands();
    let mut operators = expr.operators();
    let (mut sum, mut product, mut divides) = (0.0, 1.0, false);
    loop {
        // A tower of powers ends at the first operator that is not `^`.
        let mut tower = Vec::from_iter(operands.next());
        let mut operator = operators.next();
        while let Some(ExprOperator::Caret(_)) = operator {
            tower.extend(operands.next());
            operator = operators.next();
        }
        let factor = tower.into_iter().try_rfold(1.0, |exponent, base| power(base, exponent))?;
        product = if divides { product / factor } else { product * factor };
        divides = matches!(operator, Some(ExprOperator::Slash(_)));
        match operator {
            None => return Ok(sum + product),
            Some(ExprOperator::Plus(_)) => (sum, product) = (sum + product, 1.0),
            Some(ExprOperator::Minus(_)) => (sum, product) = (sum + product, -1.0),
            Some(_) => {}
        }
    }
}

/// A sign binds less tightly than a power: `-2^2` is -4.
fn power(base: Operand<'_>, exponent: f64) -> Result<f64, String> {
    let value = match base.primary() {
        Primary::Number(number) => number.text().parse().map_err(|error| format!("{error}"))?,
        Primary::ParenExpr(group) => expr(group.expr())?,
        Primary::Call(name) => call(name)?,
    };
    Ok(base.minuses().fold(f64::powf(value, exponent), |value, _| -value))
}

fn call(call: Call<'_>) -> Result<f64, String> {
    let arguments = call.exprs().map(expr).collect::<Result<Vec<f64>, String>>()?;
    Ok(match (call.name().text(), arguments.as_slice()) {
        ("pi", []) => consts::PI,
        ("e", []) => consts::E,
        ("abs", [x]) => x.abs(),
        ("sqrt", [x]) => x.sqrt(),
        ("min", [first, rest @ ..]) => rest.iter().copied().fold(*first, f64::min),
        ("max", [first, rest @ ..]) => rest.iter().copied().fold(*first, f64::max),
        _ => return Err(format!("1:{}: `{}` has no meaning", call.span().start + 1, call.text())),
    })
}

#[test]
fn operators_bind_as_in_mathematics() {
    for (text, value) in [
        ("2 * (3 + sqrt(16))", 14.0),
        ("10 - 4 - 3 * 2", 0.0),
        ("12 / 3 * 2", 8.0),
        ("2 ^ 3 ^ 2", 512.0),
        ("-2^2 + --2^-1", -3.5),
        ("max(1, min(7, 5.5), abs(-2))", 5.5),
    ] {
        assert_eq!(evaluate(text), Ok(value), "{text}");
    }
}

#[test]
fn errors_name_their_place() {
    assert_eq!(evaluate("1 + sqrt(1, 2)").unwrap_err(), "1:5: `sqrt(1, 2)` has no meaning");
    assert_eq!(Calculator::validate("(1 +").unwrap_err().span(), 4..4);
    assert!(evaluate(&"(".repeat(1000)).unwrap_err().contains("nested"));
}
