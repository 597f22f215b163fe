//! In a programming language, a rule is named for what it is, and not for what it looks like.

use ostend_grammar::Checked;

use crate::context_free::{assert_has, exact};

/// As in learned grammars, assignments keep the expression from being an `operators` rule.
const EXPRESSIONS: &str = r#"
    e_ = u_ (op_ u_)* ;
    op_ = "+" | "-" | "*" | "/" | "==" | "is" NAME op_ | "?" e_ ":" ;
    u_ = ("-" | "!")* p_ ;
    p_ = NUMBER | NAME (more_ | ("=" | "+=" | "-=") u_)? | "(" e_ ")" more_?
       | "new" NAME args_ more_? ;
    more_ = "." NAME (more_ | "=" u_)? | "[" e_ "]" (more_ | "=" u_)? | args_ more_? ;
    args_ = "(" (e_ ("," e_)*)? ")" ;
    NUMBER = /[0-9]+/ ;"#;

fn program(statements: &str) -> Checked {
    exact(&format!(
        r#"file = s_+ ;
           s_ = e_ ";" | "return" e_? ";" | "while" "(" e_ ")" s_ | "{{" s_* "}}" {statements} ;
           {EXPRESSIONS}"#
    ))
}

#[test]
fn the_parts_of_an_expression_are_no_statements() {
    let checked = program("");
    for rule in [
        r#"return_stmt = "return" expr? ";" ;"#,
        "expr = unary_expr (binary_operator unary_expr)* ;",
        r#"is_operator = "is" NAME binary_operator ;"#,
        r#"paren_expr = "(" expr ")" ;"#,
        r#"arguments = "(" (expr % ",")? ")" ;"#,
        "| arguments suffix? ;",
    ] {
        assert_has(&checked, rule);
    }
    let names = checked.grammar().rules.iter().map(|rule| rule.name.as_str());
    let statements = Vec::from_iter(names.filter(|name| name.ends_with("_stmt")));
    assert_eq!(statements, ["return_stmt", "while_stmt"]);
}

#[test]
fn a_type_is_what_nests_beside_a_name() {
    let checked = program(
        r#"| "var" NAME t_ ";" | "func" NAME "(" NAME t_ ("," NAME t_)* ")" s_ ;
           t_ = NAME | "map" "[" t_ "]" t_ | "chan" t_ | "[" "]" t_
              | "struct" "{" (NAME t_ ";")* "}""#,
    );
    assert_has(&checked, "type = NAME | map_type | bracket_type | chan_type | struct_type ;");
}

#[test]
fn a_statement_may_have_a_label() {
    assert_has(&program(r#"| NAME ":" s_"#), r#"labelled_stmt = NAME ":" stmt ;"#);
}
