//! The typed tree, as a user meets it.

use crate::generated::config::{self, Kind, Label, Parser, ast};
use crate::generated::{awkward, json, statements};

#[test]
fn accessors_follow_labels_and_counts() {
    let tree = config::parse("a = [1, from 2 to 3] \"why\"; # note\nb = 4;").unwrap();
    let [a, b] = tree.root().entries().collect::<Vec<_>>()[..] else { panic!("{tree:?}") };
    assert_eq!((a.key().text(), a.comment().map(|it| it.text())), ("a", Some("\"why\"")));
    assert_eq!((b.span(), b.comment(), b.leading_trivia()), (35..41, None, " # note\n"));
    assert!(matches!(b.value(), ast::Value::Number(number) if number.text() == "4"));
    let ast::Value::List(list) = a.value() else { panic!("{a:?}") };
    let Some(ast::Value::Range(range)) = list.items().last() else { panic!("{list:?}") };
    assert_eq!((range.low().text(), range.high().text()), ("2", "3"));
    assert_eq!((range.low().kind(), range.low().label()), (Kind::Number, Some(Label::Low)));
}

#[test]
fn a_choice_among_operators_is_an_enum() {
    use statements::ast::{Sum, SumOperator};
    let tree = statements::Parser::<Sum>::new().parse("1 - 2 * 3 + 4").unwrap();
    let operators: Vec<_> = tree.root().operators().collect();
    assert!(matches!(operators[..], [SumOperator::Minus(_), SumOperator::Plus(_)]));
    assert_eq!(tree.root().products().map(|it| it.text()).collect::<Vec<_>>(), ["1", "2 * 3", "4"]);
}

#[test]
fn an_else_belongs_to_the_nearest_if() {
    use statements::ast::Statement::If;
    let tree = statements::parse("if (a) if (b) ; else x = 1;").unwrap();
    let Some(If(outer)) = tree.root().statements().next() else { panic!("{tree:?}") };
    let If(inner) = outer.then() else { panic!("{tree:?}") };
    assert_eq!((outer.otherwise(), inner.otherwise().map(|it| it.text())), (None, Some("x = 1;")));
}

#[test]
fn any_rule_can_start() {
    let parser = Parser::<ast::List>::new();
    assert_eq!(parser.parse(" [1, 2]").unwrap().root().items().count(), 2);
    assert_eq!(parser.validate("a = 1;").unwrap_err().expected(), [Kind::LBracket]);
}

#[test]
fn keywords_and_clashes_get_usable_names() {
    use awkward::{Parser, ast};
    let tree = Parser::<ast::Type>::new().parse("type $a :b").unwrap();
    assert_eq!(
        (tree.root().r#fn().text(), tree.root().self_().map(|it| it.text())),
        ("$a", Some(":b"))
    );
    let tree = Parser::<ast::By>::new().parse("by $a $b").unwrap();
    assert_eq!(tree.root().names().map(|it| it.text()), ["$a", "$b"]);
    let tree = Parser::<ast::Iterator>::new().parse("iterator $a $b $c $d $e").unwrap();
    assert_eq!((tree.root().text().text(), (*tree.root()).text().len()), ("$a", 23));
}

#[test]
fn a_rule_that_matches_nothing_has_an_empty_span() {
    let tree = awkward::Parser::<awkward::ast::Next>::new().parse("next  .").unwrap();
    assert_eq!(tree.root().self_rule().span(), 4..4);
}

#[test]
fn a_node_takes_at_most_sixteen_bytes() {
    use ostend_runtime::Tree;
    let sizes = [Tree::<json::Kind>::NODE_SIZE, Tree::<Kind>::NODE_SIZE];
    assert_eq!((sizes, ostend_grammar::interpret::Tree::NODE_SIZE), ([12, 12], 16));
}
