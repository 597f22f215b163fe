//! The trees of `operators` rules.

use std::iter::Peekable;

use ostend_grammar::interpret::{Interpreter, Kind, Label, Node};
use ostend_grammar::random::{self, Features};
use ostend_grammar::{Checked, Expr, Fixity, Grammar, Operators};
use ostend_runtime::Event;

use crate::agreement::{Visit, inputs, shape};
use crate::generated::operators::{self, Parser, ast};
use crate::reference::assert_holds_its_source;

/// The text with parentheses around each operation, by the typed views.
fn grouped(expr: ast::Expr<'_>) -> String {
    match expr {
        ast::Expr::Binary(it) => {
            format!("({} {} {})", grouped(it.lhs()), it.op().text(), grouped(it.rhs()))
        }
        ast::Expr::Prefix(it) => format!("({} {})", it.op().text(), grouped(it.operand())),
        ast::Expr::Postfix(it) => format!("({} {})", grouped(it.operand()), it.op().text()),
        ast::Expr::Atom(it) => it.text().to_owned(),
    }
}

#[test]
fn operations_nest_by_level_and_fixity() {
    for (text, wanted) in [
        ("a", "a"),
        ("1 + 2 * 3 - 4", "((1 + (2 * 3)) - 4)"),
        ("a ^ b ^ c", "(a ^ (b ^ c))"),
        ("-a ^ -b * c", "((- (a ^ (- b))) * c)"),
        ("not a < b or c == d", "((not (a < b)) or (c == d))"),
        ("a * not b + c or d", "((a * (not (b + c))) or d)"),
        ("a + b * c ! * f(x)(y,)", "(a + (((b * c) !) * ((f (x)) (y,))))"),
        ("a ? b : c ? d : e", "(a ? b : (c ? d : e))"),
    ] {
        assert_eq!(grouped(Parser::<ast::Expr>::new().parse(text).unwrap().root()), wanted);
    }
    for text in ["a < b < c", "a < b + c == d", "a < not b < c"] {
        assert!(operators::validate(text).is_err(), "{text}");
    }
}

#[test]
fn a_chain_of_a_million_operands_takes_no_stack() {
    for (piece, count, nodes) in [("1-", 1_000_000, 4), ("1^", 100_000, 4), ("-", 100_000, 2)] {
        let text = piece.repeat(count) + "1";
        let tree = operators::parse(&text).unwrap();
        let depths = tree.root().walk().scan(0, |depth, event| {
            *depth += if matches!(event, Event::Enter(_)) { 1 } else { -1 };
            Some(*depth)
        });
        assert_eq!(depths.max(), Some(count as isize + 3));
        assert_eq!(tree.root().descendants().len(), nodes * count + 3);
    }
}

#[test]
fn short_rows_within_long_ones_nest_as_in_the_interpreter() {
    let checked = Checked::read(include_str!("../grammars/operators.ostend"), "grammar").unwrap();
    let long = "[a => b * -c + d | e] ^ ".repeat(40);
    let text = format!("1 + 2 * 3; f({long}g, x - y - z) * [{long}2] + 1; a => b - c - d");
    let (ours, wanted) =
        (operators::parse(&text).unwrap(), Interpreter::new(&checked).parse(&text));
    assert_eq!(shape(ours.untyped(), |it| it as usize), shape(&wanted.unwrap(), Label::index));
    // The views ask which alternative each `atom` took, by its position among the nodes.
    ours.root().visit(&mut Vec::new());
}

#[test]
fn recovery_leaves_whole_operations_whole() {
    let (tree, errors) = operators::recover("a * b + + c * d; e ^ f");
    let whole = tree.root().descendants().filter_map(|node| node.cast::<ast::Expr>());
    assert_eq!(Vec::from_iter(whole.map(grouped)), ["(a * b)", "(c * d)", "(e ^ f)"]);
    assert_eq!(errors.len(), 1);

    let mut rng = fastrand::Rng::with_seed(1);
    let pieces =
        ["a ", "1 ", "+", "-", "*", "^", "!", "not ", "?", ":", "(", ")", "[", "]", "<", "@"];
    for _ in 0..3000 {
        let text: String = (0..rng.u8(..9)).map(|_| pieces[rng.usize(..pieces.len())]).collect();
        let tree = operators::recover(&text).0;
        for expr in tree.root().descendants().filter_map(|node| node.cast::<ast::Expr>()) {
            expr.visit(&mut Vec::new());
            assert!(Parser::<ast::Expr>::new().validate(expr.text()).is_ok(), "{text}");
        }
    }
}

/// Shows flat trees as they should nest, by precedence climbing.
struct Climber<'g>(&'g Grammar);

impl Climber<'_> {
    fn show(&self, node: Node<'_>) -> String {
        let table = self.0.operators().find(|it| node.kind() == it.0.into());
        match table.filter(|_| node.children().count() > 1) {
            Some((_, table)) => self.climb(table, node.kind(), &mut node.children().peekable(), 0),
            None => shown(node, node.children().map(|child| self.show(child))),
        }
    }

    fn climb<'t>(
        &self,
        table: &Operators,
        rule: Kind,
        row: &mut Peekable<impl Iterator<Item = Node<'t>>>,
        least: usize,
    ) -> String {
        let find = |node: &Node<'_>, is_prefix: bool| {
            let has = |all: &[Expr]| all.iter().any(|it| Kind::of(it) == Some(node.kind()));
            let mut levels = table.levels().enumerate();
            levels.find(|(_, it)| has(it.1) && (it.0 == Fixity::Prefix) == is_prefix)
        };
        let first = row.next().unwrap();
        let mut lhs = self.show(first);
        if let Some((level, _)) = find(&first, true) {
            lhs = format!("{rule:?}[{lhs} {}]", self.climb(table, rule, row, level));
        }
        while let Some((level, (fixity, _))) = row.peek().and_then(|next| find(next, false))
            && level >= least
        {
            let op = self.show(row.next().unwrap());
            let least = level + usize::from(fixity != Fixity::Right);
            let rhs =
                fixity.is_infix().then(|| format!(" {}", self.climb(table, rule, row, least)));
            lhs = format!("{rule:?}[{lhs} {op}{}]", rhs.unwrap_or_default());
        }
        lhs
    }
}

fn shown(node: Node<'_>, children: impl Iterator<Item = String>) -> String {
    match node.kind().rule() {
        Some(_) => format!("{:?}[{}]", node.kind(), Vec::from_iter(children).join(" ")),
        None => format!("{:?}", node.span()),
    }
}

fn show(node: Node<'_>) -> String {
    shown(node, node.children().map(show))
}

#[test]
fn shorthand_matches_what_it_spells_and_nests_as_precedence_climbing_does() {
    let mut nested = 0;
    for seed in 100..160 {
        let checked = random::with_shorthand(seed, Features::ALL);
        let mut plain = checked.grammar().clone();
        plain.rules.iter_mut().for_each(|rule| rule.body = rule.body.spelled_out().unwrap());
        let plain = Checked::new(plain).unwrap();
        let [ours, flat] = [&checked, &plain].map(Interpreter::new);
        for text in inputs(&checked, 4).iter().filter(|text| text.len() < 400) {
            let context = format!("on {text:?} with\n{}", checked.grammar());
            let (got, flat) = (ours.parse(text).map(|it| show(it.root())), flat.parse(text));
            nested += usize::from(flat.as_ref().is_ok_and(|it| Ok(show(it.root())) != got));
            assert_eq!(got, flat.map(|it| Climber(checked.grammar()).show(it.root())), "{context}");
            assert_holds_its_source(&ours.recover(text).0, &context);
        }
    }
    assert!(nested > 50, "{nested}");
}
