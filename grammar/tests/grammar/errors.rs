use ostend_grammar::{
    Checked, ErrorKind, Expr, Grammar, GrammarError, RuleId, Sampler, TokenId, limits,
};

use crate::{JSON, grammar, read};

fn error(items: &str) -> GrammarError {
    Checked::read(&format!("ostend 1\n{items}"), "g.ostend").map(|_| items.to_owned()).unwrap_err()
}

#[test]
fn each_fault_has_its_kind_place_and_cause() {
    use ErrorKind::*;
    let cases = [
        ("a = \"x\"", Syntax, 8, "expected `;`, found the end"),
        ("a = \"x\" b = \"y\" ;", Syntax, 11, "may lack its `;`"),
        ("a = 'x' ;", Syntax, 5, "double quotes"),
        ("a = \"x ;", Syntax, 5, "no closing"),
        ("a = /x ;", Syntax, 5, "no closing"),
        ("a = \"é\\q\" ;", Syntax, 7, "unknown escape"),
        ("a = \"\\u{D800}\" ;", Syntax, 6, "unknown escape"),
        ("a = \"x\" | ;", Syntax, 11, "found `;`"),
        ("// note", Syntax, 1, "comments start with `#`"),
        ("a = \u{1b} ;", Syntax, 5, "`\\x1B`"),
        ("A = counted \"[\" \"=\"* \"[\" to \"]\" \"-\"* \"]\" ;", Syntax, 33, "same single"),
        ("a = b ;", Name, 5, "`b` is not defined"),
        ("a = () ; a = () ;", Name, 10, "defined twice"),
        ("a = () ; global \"x\" \"x\" ;", Name, 21, "declared twice"),
        ("Value = () ;", Name, 1, "lower case"),
        ("a = X:\"x\" ;", Name, 5, "lower case"),
        ("a = /(/ ;", Pattern, 5, "unclosed group"),
        ("a = /x*/ ;", Pattern, 5, "empty text"),
        ("a = \"\" ;", Pattern, 5, "empty text"),
        ("a = /[a&&b]/ ;", Pattern, 5, "some text"),
        ("a = /^x/ ;", Pattern, 5, "anchors"),
        ("a = /x.*?y/ ;", Pattern, 5, "lazy"),
        ("a = /(?-u:\\xFF)/ ;", Pattern, 5, "UTF-8"),
        ("a = X ; X = \"x\" !/ab/ ;", Pattern, 13, "one character class"),
        ("a = X ; X = nested \"|\" to \"|\" ;", Pattern, 13, "cannot nest"),
        ("a = X ; skip X = \" \" ;", Rule, 5, "is skipped"),
        ("a = (x:\"x\")? $x ;", Rule, 14, "must first pass"),
        ("a = (x:\"x\" | \"y\") $x ;", Rule, 19, "must first pass"),
        ("a = x:(\"x\" \"y\") $x ;", Rule, 5, "same one token"),
        ("a = b \"x\" ; b = \"y\"? a | \"z\" ;", LeftRecursion, 5, "(a -> b -> a)"),
        ("a = \"x\" b ; b = \"y\" b ;", Unproductive, 13, "`b` matches nothing"),
        ("a = (\"x\"?)* ;", Conflict, 5, "must not match the empty text"),
        ("a = \"x\"? | () ;", Conflict, 5, "two alternatives can match the empty"),
        ("a = (\"x\" | ()) \"x\"+ ;", Conflict, 6, "with `?!`"),
        ("a = \"x\"+ \"y\" | \"x\"+ ;", Conflict, 5, "can go on with \"x\" \"x\" \"x\" \"x\";"),
        ("a = &\"x\" \"x\" | () ;", Syntax, 6, "expected `(`"),
        ("a = \"x\" &(\"y\") \"y\" | () ;", Rule, 9, "must start an alternative"),
        ("a = &(x:\"x\") \"x\" | () ;", Rule, 7, "no label or echo"),
        ("a = &(a) \"x\" | \"y\" ;", LeftRecursion, 7, "(a -> a)"),
        ("a = \"x\" ; only \"y\" in a ;", Name, 16, "no such token or rule"),
        ("a = \"x\" ; only \"x\" in b ;", Name, 23, "`b` is not a rule"),
        ("a = \"x\" ; only \"x\" in a not across ;", Syntax, 36, "expected a rule"),
        ("a = \"x\" ; only \"x\" in a not across a ;", Rule, 16, "both after `in`"),
        ("a = \"x\" ; only S in a ; skip S = \" \" ;", Rule, 16, "cannot be restricted"),
        ("a = \"x\" ; unchecked X ; X = \"y\" ;", Name, 21, "`X` is not a rule"),
        ("a = /[ab]*a[ab]{20}/ ;", Limit, 5, "states"),
    ];
    for (items, kind, column, cause) in cases {
        let error = error(items);
        assert_eq!(
            (error.kind, error.places[0].line, error.places[0].column),
            (kind, 2, column),
            "{error}"
        );
        assert!(error.message.contains(cause), "{error}");
    }
}

#[test]
fn the_first_line_gives_the_format() {
    let message = |text: &str| Checked::read(text, "g").unwrap_err().to_string();
    assert_eq!(message(""), "g:1:1: a grammar starts with the line `ostend 1`");
    assert_eq!(
        message("\u{feff}ostend 3\n"),
        "g:1:1: this release reads formats 1 and 2, not format 3"
    );
    assert_eq!(message("ostend 1"), "g: the grammar has no rule");
}

#[test]
fn any_line_end_counts_as_one_line() {
    for end in ["\n", "\r\n", "\r"] {
        let text = ["ostend 1", "# a note", "a = b ;", ""].join(end);
        let place = Checked::read(&text, "g").unwrap_err().places.remove(0);
        assert_eq!((place.line, place.column, &text[place.span]), (3, 5, "b"));
    }
}

#[test]
fn a_conflict_shows_both_places_and_an_input() {
    let cases = [
        ("a = \"(\" N b ;\nb = N     | c ;\nc = N ;\nN = /[0-9]+/ ;", [(3, 5), (3, 13)], "(11"),
        (
            "s = \"if\" s (\"else\" s)? | \"x\" ;\nskip = \" \" ;",
            [(2, 12), (2, 13)],
            "if if x else",
        ),
        ("a = b \"!\" \"<\" b c ;\nb = \"x\"+ ;\nc = \"x\"+ ;", [(3, 5), (4, 5)], "x!<xx"),
    ];
    for (items, places, input) in cases {
        let error = error(items);
        let found = Vec::from_iter(error.places.iter().map(|place| (place.line, place.column)));
        assert_eq!(
            (error.kind, &found[..], error.input.as_deref()),
            (ErrorKind::Conflict, &places[..], Some(input))
        );
    }
}

#[test]
fn sets_are_those_of_the_textbook() {
    let checked =
        grammar(r#"e = t ("+" t)* ; t = f ("*" f)* ; f = sign ("(" e ")" | "n") ; sign = "-"? ;"#);
    let sets = |rule| {
        let node = checked.node(checked.body(RuleId(rule)));
        let show = |set: &ostend_grammar::TokenSet| {
            set.iter()
                .map(|it| checked.grammar().token_label(it).replace('"', ""))
                .collect::<String>()
        };
        format!("{} {} {}", node.nullable, show(&node.first), show(&node.follow))
    };
    assert_eq!(
        [0, 1, 2, 3].map(sets),
        ["false (n- )", "false (n- +)", "false (n- +*)", "true - (n"]
    );
}

#[test]
fn a_built_grammar_with_dangling_parts_is_refused() {
    for body in [Expr::Token(TokenId(99)), Expr::Rule(RuleId(99)), Expr::Choice(Vec::new())] {
        let mut grammar = read(JSON).into_grammar();
        grammar.rules[1].body = body;
        grammar.normalize();
        grammar.mark_greedy();
        assert!(Grammar::read(&grammar.to_string()).is_err());
        assert_eq!(Checked::new(grammar).unwrap_err().kind, ErrorKind::Rule);
    }
}

#[test]
fn grammars_past_a_limit_are_refused() {
    let literals: String = (0..=limits::TOKENS).map(|n| format!("\"{n}\" ")).collect();
    let cases = [
        format!("a = {}", "(".repeat(1_000_000)),
        format!("a = {}\"x\"{} ;", "(\"x\" ".repeat(150), ")?".repeat(150)),
        format!("a = {} ;", "\"x\" ".repeat(limits::NODES + 1)),
        format!("a = {literals} ;"),
        format!("a = () ; #{}", "x".repeat(limits::FILE_BYTES)),
        "a = /((x{1000}){1000}){1000}/ ;".to_owned(),
    ];
    for items in cases {
        assert_eq!(error(&items).kind, ErrorKind::Limit, "{}", &items[..20]);
    }
}

#[test]
fn long_chains_and_deep_rules_fit_a_small_stack() {
    let chain: String = (0..20_000).map(|n| format!("r{n} = r{} ;\n", n + 1)).collect();
    let checked = grammar(&format!("{chain}r20000 = \"x\" ;"));
    assert_eq!(Sampler::new(&checked, 0).sample().as_deref(), Some("x"));
    assert_eq!(error(&format!("{chain}r20000 = r0 ;")).kind, ErrorKind::LeftRecursion);

    let levels = limits::NESTING / 2;
    let deep = grammar(&format!("a = {}\"y\"{} ;", "(\"x\" ".repeat(levels), ")?".repeat(levels)));
    assert_eq!(read(&deep.grammar().to_string()).grammar(), deep.grammar());
}

#[test]
fn a_grammar_whose_shortest_sentence_is_huge_has_no_sample() {
    let doubling: String = (0..100).map(|n| format!("r{n} = r{0} r{0} ;\n", n + 1)).collect();
    assert_eq!(Sampler::new(&grammar(&format!("{doubling}r100 = \"x\" ;")), 0).sample(), None);
    assert_eq!(error(&format!("a = r0 (\"x\" | \"x\") ; {doubling}r100 = \"x\" ;")).input, None);
}
