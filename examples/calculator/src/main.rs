//! Evaluates the expression in its arguments: `cargo run -p calculator -- "2 * (3 + sqrt(16))"`.
//!
//! The grammar was learned once, in this folder, and then committed:
//!
//! ```text
//! ostend learn samples.txt --lines --oracle "python3 oracle.py" --oracle-mode persistent -o calculator.ostend
//! ```
//!
//! The grammar is as ostend wrote it. An oracle says which texts are expressions, not which operator
//! binds more tightly, so its levels are the usual ones and are marked as assumed.

use std::f64::consts;
use std::process::ExitCode;

use calculator::ast::{Call, Expr, ExprBinaryOp, Primary};

/// The parser. Its types are in the module `calculator`.
#[derive(ostend_derive::Parser)]
#[ostend(grammar = "calculator.ostend")]
pub struct Calculator;

/// The evaluator is recursive, so it bears less nesting than the parser does.
const MOST_DEPTH: u32 = 500;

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
    value(Calculator::parse(text).map_err(|error| error.to_string())?.root(), 0)
}

fn value(expr: Expr<'_>, depth: u32) -> Result<f64, String> {
    if depth == MOST_DEPTH {
        return Err(format!("1:{}: this is nested too deeply", expr.span().start + 1));
    }
    let inner = |part| value(part, depth + 1);
    match expr {
        Expr::Binary(binary) => {
            let (lhs, rhs) = (inner(binary.lhs())?, inner(binary.rhs())?);
            Ok(match binary.op() {
                ExprBinaryOp::Plus(_) => lhs + rhs,
                ExprBinaryOp::Minus(_) => lhs - rhs,
                ExprBinaryOp::Star(_) => lhs * rhs,
                ExprBinaryOp::Slash(_) => lhs / rhs,
                ExprBinaryOp::Caret(_) => lhs.powf(rhs),
            })
        }
        Expr::Prefix(negation) => Ok(-inner(negation.operand())?),
        Expr::Primary(Primary::Number(number)) => {
            number.text().parse().map_err(|error| format!("{error}"))
        }
        Expr::Primary(Primary::ParenExpr(group)) => inner(group.expr()),
        Expr::Primary(Primary::Call(call)) => {
            apply(call, call.exprs().map(inner).collect::<Result<_, _>>()?)
        }
    }
}

fn apply(call: Call<'_>, arguments: Vec<f64>) -> Result<f64, String> {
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
    assert_eq!(evaluate("1 + sqrt(1, 2)"), Err("1:5: `sqrt(1, 2)` has no meaning".into()));
    assert_eq!(Calculator::validate("(1 +").map_err(|error| error.span()), Err(4..4));
    assert_eq!(evaluate(&("1+".repeat(1000) + "1")), Err("1:1: this is nested too deeply".into()));
}
