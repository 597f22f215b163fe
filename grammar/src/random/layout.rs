//! Random grammars with line ends and indentation.

use fastrand::Rng;

use super::builder::{Builder, Shape, call, pick};
use super::{Features, has_sentence};
use crate::{Checked, Count, Expr, Grammar, Layout, Pattern, Role, Rule, RuleId, Token, TokenId};

/// Ways to skip white space, which between them take each of the scanner's paths.
const SPACES: &[&[&str]] =
    &[&[r"[ \t\r\n]+"], &[r"\s+"], &[r"[ \t]+", r"\r?\n"], &[" ", r"\n"], &[r"[ ~\n]+"]];

/// A valid grammar with at least one sentence, and with layout. Four seeds in a row have a global
/// line end with indentation, a needed one, a contextual one, and a global one alone.
pub fn with_layout(seed: u64) -> Checked {
    let mut rng = Rng::with_seed(seed);
    loop {
        let (rules, shape) = (rng.u32(1..=3), pick(&mut rng, &[Shape::Plain, Shape::Crowded]));
        let mut grammar = Builder::build(&mut rng, rules, Features::ALL, shape);
        add_layout(&mut grammar, seed % 4, &mut rng);
        let is_settled = grammar.settle_conflicts().is_ok();
        let checked = is_settled.then(|| Checked::new(grammar).ok()).flatten();
        if let Some(checked) = checked.filter(|it| has_sentence(it, seed)) {
            return checked;
        }
    }
}

/// Puts layout around some tokens, and makes the grammar one for lines of what it had.
fn add_layout(grammar: &mut Grammar, sort: u64, rng: &mut Rng) {
    let mut add = |name: Option<&str>, pattern, role| {
        grammar.tokens.push(Token { name: name.map(str::to_owned), ..Token::new(pattern, role) });
        Expr::Token(TokenId(grammar.tokens.len() - 1))
    };
    for &space in pick(rng, SPACES) {
        add(None, Pattern::Regex(space.into()), Role::Trivia);
    }
    let [open, close] = ["«", "»"].map(|text| {
        add(None, Pattern::Literal { text: text.into(), any_case: false }, Role::Global)
    });
    let except_in = Vec::from_iter((rng.u8(..4) > 0).then(|| ("«".into(), "»".into())));
    let has_stop = sort == 1 || sort == 2 && except_in.is_empty();
    let before = Vec::from_iter((has_stop && rng.bool()).then(|| "»".into()));
    let layout = if sort == 1 {
        Layout::NeededLineEnd { before }
    } else if sort == 2 && except_in.is_empty() && rng.bool() {
        Layout::LineBreak { before }
    } else {
        Layout::LineEnd { except_in, before }
    };
    let role = if sort == 2 { Role::Contextual } else { Role::Global };
    let end = add(Some("NEWLINE"), Pattern::Layout(layout), role);
    let blocks = (sort == 0).then(|| {
        [("INDENT", Layout::Indent), ("DEDENT", Layout::Dedent)]
            .map(|(name, layout)| add(Some(name), Pattern::Layout(layout), Role::Global))
    });

    grammar.renumber_rules(|rule| RuleId(rule.0 + 2));
    for rule in &mut grammar.rules {
        for_each_token(&mut rule.body, &mut |token| match rng.u8(..12) {
            0 => Expr::Sequence(vec![token, end.clone()]),
            1 => Expr::Choice(vec![token, end.clone()]),
            2 => Expr::Sequence(vec![token, repeat(end.clone(), Count::Optional)]),
            3 => Expr::Sequence(vec![open.clone(), token, close.clone()]),
            4 if has_stop => Expr::Sequence(vec![open.clone(), token, end.clone(), close.clone()]),
            _ => token,
        });
    }
    let block = blocks.map(|[indent, dedent]| {
        let lines = repeat(call(1), Count::AtLeastOne);
        repeat(Expr::Sequence(vec![indent, lines, dedent]), Count::Optional)
    });
    let line = Expr::Sequence([call(2), end].into_iter().chain(block).collect());
    let rules = [("lines", repeat(call(1), Count::Any)), ("line", line)];
    let rules = rules.map(|(name, body)| Rule { name: name.into(), comments: Vec::new(), body });
    grammar.rules.splice(..0, rules);
}

/// Replaces each token that has no label. An echo needs its label on one token.
fn for_each_token(expr: &mut Expr, change: &mut impl FnMut(Expr) -> Expr) {
    match expr {
        Expr::Token(_) => *expr = change(expr.clone()),
        Expr::Labelled(..) => {}
        _ => expr.children_mut().iter_mut().for_each(|child| for_each_token(child, change)),
    }
}

fn repeat(body: Expr, count: Count) -> Expr {
    Expr::Repeat { body: Box::new(body), count, greedy: false }
}
