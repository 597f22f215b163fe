//! The grammar of a context-free hypothesis has its language, and reads well.

use fastrand::Rng;
use ostend_grammar::interpret::Interpreter;
use ostend_grammar::{Checked, Expr, RuleId, TokenId};
use ostend_learner::hypothesis::{Hypothesis, Restriction};
use ostend_learner::network::{CharState, Shape, StateId};
use ostend_learner::present::{self, PresentError};

use crate::hypotheses;
use crate::simulation::class;

const NAMES: &str = "NAME = /[a-z]+/ ; skip = / +/ ;";

/// Whether a grammar has a mark, and so may prefer one way where its hypothesis has two.
fn is_marked(checked: &Checked) -> bool {
    let mut all = checked.grammar().rules.iter().flat_map(|rule| rule.body.preorder());
    all.any(|it| matches!(it, Expr::Repeat { greedy: true, .. } | Expr::Ahead(_)))
}

/// Sentences of a hypothesis, each also with a token dropped and with one moved.
fn inputs(hypothesis: &Hypothesis, count: usize) -> Vec<Vec<TokenId>> {
    let (mut inputs, mut rng) = (vec![Vec::new()], Rng::with_seed(1));
    for _ in 0..count {
        let Some(sentence) = hypotheses::sentence(hypothesis, &mut rng, 24) else { continue };
        let (mut shorter, mut longer) = (sentence.clone(), sentence.clone());
        let moved = shorter.remove(rng.usize(..sentence.len()));
        longer.insert(rng.usize(..=sentence.len()), moved);
        inputs.extend([sentence, shorter, longer]);
    }
    inputs
}

/// The grammar of a hypothesis over literals, and the inputs that it loses. It may gain none.
fn compared(hypothesis: &Hypothesis, count: usize) -> (Option<Checked>, Vec<String>) {
    let (hypothesis, texts) = hypotheses::over_literals(hypothesis);
    let checked = match present::of_hypothesis(&hypothesis) {
        Err(PresentError::Empty) => None,
        made => Some(made.unwrap()),
    };
    let parser = checked.as_ref().map(Interpreter::new);
    let lost = inputs(&hypothesis, count).into_iter().filter_map(|input| {
        let text: String = input.iter().map(|token| texts[token.0].as_str()).collect();
        let ours = parser.as_ref().is_some_and(|it| it.accepts(&text));
        let theirs = hypotheses::accepts(&hypothesis, &input);
        assert!(theirs || !ours, "gained {text:?}\n{}", checked.as_ref().unwrap().grammar());
        (ours != theirs).then_some(text)
    });
    let lost = lost.collect();
    (checked, lost)
}

/// The grammar of some written rules, once it has been seen to keep their language.
pub fn exact(rules: &str) -> Checked {
    let hypothesis = hypotheses::written(&format!("{rules} {NAMES}"));
    let (checked, lost) = compared(&hypothesis, 100);
    assert!(lost.is_empty(), "{lost:?}\n{}", checked.unwrap().grammar());
    present::of_hypothesis(&hypothesis).unwrap()
}

pub fn assert_has(checked: &Checked, part: &str) {
    let text = Vec::from_iter(checked.grammar().to_string().split_whitespace().map(str::to_owned));
    assert!(text.join(" ").contains(part), "no `{part}` in\n{}", checked.grammar());
}

pub fn assert_verdicts(checked: &Checked, accepted: &[&str], rejected: &[&str]) {
    let (parser, grammar) = (Interpreter::new(checked), checked.grammar());
    accepted.iter().for_each(|it| assert!(parser.accepts(it), "rejects {it:?}\n{grammar}"));
    rejected.iter().for_each(|it| assert!(!parser.accepts(it), "accepts {it:?}\n{grammar}"));
}

#[test]
fn random_hypotheses_keep_their_language_unless_a_mark_prefers_one_way() {
    let (mut marked, mut lossy) = (0, 0);
    for seed in 0..120 {
        let (checked, lost) = compared(&hypotheses::random(&mut Rng::with_seed(seed), true), 30);
        let is_marked = checked.as_ref().is_some_and(is_marked);
        assert!(lost.is_empty() || is_marked, "{seed}: {lost:?}");
        (marked, lossy) = (marked + usize::from(is_marked), lossy + usize::from(!lost.is_empty()));
    }
    assert!(marked <= 18 && lossy <= 5, "{marked} have marks, {lossy} lose inputs");
}

#[test]
fn any_recursion_ends_in_a_grammar_that_gains_nothing() {
    for seed in 0..25 {
        let (checked, lost) = compared(&hypotheses::random(&mut Rng::with_seed(seed), false), 20);
        assert!(lost.is_empty() || checked.as_ref().is_some_and(is_marked), "{seed}: {lost:?}");
    }
}

#[test]
fn a_hypothesis_without_a_sentence_has_no_grammar() {
    let endless = hypotheses::written(r#"a = "(" a ")" ;"#);
    for hypothesis in [endless, Hypothesis::default()] {
        assert_eq!(present::of_hypothesis(&hypothesis).err(), Some(PresentError::Empty));
    }
}

#[test]
fn languages_of_real_size_are_kept_and_fit_a_page() {
    for (text, lines) in [
        (include_str!("written/lua.ostend"), 55),
        (include_str!("written/protobuf.ostend"), 55),
        (include_str!("written/xml.ostend"), 25),
        (include_str!("written/css.ostend"), 40),
        (include_str!("written/json.ostend"), 8),
        (include_str!("written/toml.ostend"), 25),
        (include_str!("written/graphql.ostend"), 45),
        (include_str!("written/requirement.ostend"), 25),
    ] {
        let hypothesis = hypotheses::written(text);
        let made = present::of_hypothesis(&hypothesis).unwrap();
        assert!(made.grammar().to_string().lines().count() <= lines, "{}", made.grammar());
        let mut names = made.grammar().rules.iter().map(|rule| &rule.name);
        assert!(!names.any(|it| it.ends_with(|c: char| c.is_ascii_digit())), "{}", made.grammar());
        assert_eq!(compared(&hypothesis, 100).1, [""; 0], "{}", made.grammar());
    }
}

#[test]
fn lookahead_spares_a_copy_of_a_large_rule() {
    let lua = present::of_hypothesis(&hypotheses::written(include_str!("written/lua.ostend")));
    let lua = lua.unwrap();
    assert_has(&lua, r#"= ((NAME | bracket_expr) "=")? expr ;"#);
    assert_has(&lua, r#"table = "{" (field %% (";" | ","))? "}" ;"#);
    assert!(!lua.grammar().to_string().contains("&("), "{}", lua.grammar());
    assert_verdicts(&lua, &["t = {a, b = 1; [c] = d.e,} f(x).y = 1"], &["t = {a.b = 1}", "f().x"]);
}

#[test]
fn a_small_copy_spares_lookahead() {
    let checked = exact(r#"s = "(" pair_ ("," "...")? ")" ; pair_ = NAME ("," NAME)? ;"#);
    assert!(checked.is_ll1() && !is_marked(&checked), "{}", checked.grammar());
}

#[test]
fn what_a_call_covers_is_said_once() {
    let rules = r#"e = NAME ("(" (NAME | e | list_) ")")? ; list_ = e ("," e)* ;"#;
    assert_has(&exact(rules), r#"= NAME ("(" (call % ",") ")")? ;"#);
}

#[test]
fn a_list_of_lists_is_one_list() {
    let checked = exact(r#"items = (NAME | "{" items* "}")+ ;"#);
    assert!(checked.is_ll1() && !is_marked(&checked), "{}", checked.grammar());
}

#[test]
fn a_list_leaves_its_caller_the_separator() {
    let checked = exact(
        r#"t = "{" (NAME "=")? list_ ("," (NAME "=")? list_)* ","? "}" ;
           list_ = (NAME | t) ("," (NAME | t))* ;"#,
    );
    assert_verdicts(&checked, &["{a, b, c = {d},}"], &["{a, b =}"]);
}

#[test]
fn nested_rules_that_start_alike_are_united() {
    let checked = exact(
        r#"s = "(" (a_ | b_) ")" ; a_ = "x" | "y" | "[" s "]" | "<" a_ ">" ; b_ = "x" | "z" | "<" s ">" ;"#,
    );
    assert!(!is_marked(&checked), "{}", checked.grammar());
}

#[test]
fn left_recursion_becomes_a_loop() {
    let checked = exact(r#"e = e "+" t_ | t_ ; t_ = t_ "*" NAME | NAME | "(" e ")" ;"#);
    assert!(checked.is_ll1() && !is_marked(&checked), "{}", checked.grammar());
}

#[test]
fn a_dangling_else_is_greedy() {
    let checked = exact(r#"s = "if" NAME s ("else" s)? | "pass" ;"#);
    assert_has(&checked, r#"("else" otherwise:stmt)?!"#);
    assert!(checked.is_ll1());
}

#[test]
fn a_mark_spares_a_copy_that_no_number_of_tokens_would() {
    let css = present::of_hypothesis(&hypotheses::written(include_str!("written/css.ostend")));
    let css = css.unwrap();
    assert_has(&css, "&(");
    assert_verdicts(&css, &["a { b: c d e f; b:c d e f { g: h } }"], &["a { b: c d > e }"]);
}

#[test]
fn a_mark_looks_through_a_loop_that_lookahead_cannot_leave() {
    let checked = exact(
        r#"s = ("b" | "(" s ")")* pair_ ; pair_ = ("b" | "(" s ")") ("b" | "(" pair_ ")") ;"#,
    );
    assert_verdicts(&checked, &["b b", "b b b b (b b)"], &["b", "b (b b b)"]);
}

#[test]
fn a_statement_wins_a_bracket_from_the_next_beside_a_look_past_that_bracket() {
    // After a call, `(` never starts a statement; and `( )` is told from `args_` by two tokens.
    let text = include_str!("written/lua.ostend");
    let rules = r#"block = head ;
        head  = rest | "(" expr_ ")" "=" expr_ ";" head ;
        rest  = () | NAME call | "do" block? "end" head | "if" expr_ "then" block? "end" head
              | "local" NAME head | "goto" NAME head | "while" expr_ "do" block? "end" head ;
        call  = ("(" ")" | args_) (call | rest) ;
        args_ = "(" exprs_ ")" | "{" fields_? "}" ;
    "#;
    let rules = rules.to_owned() + &text[text.find("exprs_     =").unwrap()..];
    let rules = rules.replace("call       =", "unused =").replace("unnamed_", "block");
    let hypothesis = hypotheses::written(&rules);
    let checked = present::of_hypothesis(&hypothesis).unwrap();
    assert_has(&checked, "stmts = stmt* ;");
    assert_verdicts(&checked, &["f() g(a)() local b (c) = d;"], &["f() (c) = d;"]);
    assert_eq!(compared(&hypothesis, 100).1, [""; 0]);
}

#[test]
fn a_call_wins_the_bracket_that_it_starts_with_from_the_next_statement() {
    let checked = exact(
        r#"block = head ;
           head  = rest | "(" e_ ")" args_+ rest ;
           rest  = () | NAME args_+ rest | "do" block? "end" head | "local" NAME "=" NAME head
                 | "if" e_ "then" block? "end" head | "while" e_ "do" block? "end" head ;
           args_ = "(" (e_ ("," e_)*)? ")" | "{" (e_ ("," e_)*)? "}" ;
           e_    = "nil" | "[" e_ "]" ;"#,
    );
    assert_has(&checked, "stmts = stmt* ;");
    assert_verdicts(&checked, &["f() (nil) do end (nil){}"], &["do end (nil)", "f (nil) nil"]);
}

#[test]
fn a_list_is_a_loop_even_if_line_ends_follow_its_separator() {
    let checked =
        exact(r#"v = NAME | "[" "\n"* items_? "]" ; items_ = v "\n"* ("," "\n"* items_?)? ;"#);
    let tree = Interpreter::new(&checked).parse("[a,\n\n\n\nb,c,\n\n\n\n]").unwrap();
    let array = tree.root().children().next().unwrap();
    let items = array.children().filter(|it| it.kind().rule().is_some()).map(|it| it.text());
    assert_eq!(Vec::from_iter(items), ["a", "b", "c"], "{}", checked.grammar());
}

#[test]
fn a_list_with_a_special_last_item_is_a_loop() {
    let checked = exact(r#"s = "import" NAME ("." NAME)* ("." "*")? ";" ;"#);
    assert_has(&checked, r#"= "import" (NAME % ".") ("." "*")? ";" ;"#);
    let checked = exact(r#"s = "(" names_ ("," "...")? ")" ; names_ = NAME ("," NAME)* ;"#);
    assert_has(&checked, r#"= "(" (NAME % ",") ("," "...")? ")" ;"#);
}

#[test]
fn a_rule_is_named_for_where_it_stands_whatever_is_added_to_it() {
    for more in ["", r#""?"?"#] {
        let checked = exact(&format!(
            r#"s = "var" t_ NAME ";" | "fn" t_ NAME "(" t_ NAME ")" s | "{{" s* "}}" ;
               t_ = ("int" | "real" | "<" t_ ">") ("[" "]")* {more} ;"#
        ));
        assert_has(&checked, r#""var" type NAME ";""#);
    }
}

#[test]
fn an_echo_stays_with_its_label() {
    let xml = present::of_hypothesis(&hypotheses::written(include_str!("written/xml.ostend")));
    let xml = xml.unwrap();
    assert_has(&xml, "$name");
    assert_verdicts(&xml, &["<a b='c'><d/>e<f></f></a >"], &["<a b='c'></b>", "<a><f></a></f>"]);
}

#[test]
fn an_echo_is_kept_after_a_loop_with_two_ways_out() {
    let checked = exact(r#"e = "<" tag:NAME ("," "@")* ("," "/>" | ">" e* "</" $tag ">") ;"#);
    assert_verdicts(&checked, &["<a,@,@><b,@,/></a>"], &["<a,@,@><b,@,/></b>"]);
}

#[test]
fn a_keyword_that_may_be_any_name_becomes_contextual() {
    let rules = r#"s = ("let" n "=" n | "print" NAME)+ ; n = NAME | "let" | "print" ;"#;
    let partial = exact(rules);
    assert_verdicts(&partial, &["let let = print"], &["print let"]);

    let soft = exact(r#"s = ("let" n "=" n)+ ; n = NAME | "let" ;"#);
    assert_has(&soft, r#""let" NAME "=" NAME"#);
    assert_verdicts(&soft, &["let let = let let a = b"], &["a a = b"]);

    // Here `let` may be the keyword or a name, so the rules must go on telling them apart.
    let both = exact(r#"s = ("let" n_ ";" | n_ "=" n_ ";")+ ; n_ = (NAME | "let") ("." n_)? ;"#);
    assert_verdicts(&both, &["let let; let.a = b;"], &["a b;"]);
}

/// Statements, the bodies of loops and of functions, `break` and `goto`.
fn loops() -> Hypothesis {
    hypotheses::written(&format!(
        r#"block = (NAME | break_ | goto_ | "loop" loop_ "end" | "fn" function_ "end")+ ;
           loop_ = block ; function_ = block ; break_ = "break" ; goto_ = "goto" NAME ; {NAMES}"#
    ))
}

#[test]
fn restrictions_and_checks_are_kept() {
    let restriction =
        Restriction { subject: RuleId(3), inside: vec![RuleId(1)], not_across: vec![RuleId(2)] };
    let hypothesis =
        Hypothesis { restrictions: vec![restriction], unchecked: vec![RuleId(4)], ..loops() };
    let checked = present::of_hypothesis(&hypothesis).unwrap();
    assert_has(&checked, r#"only "break" in "#);
    let allowed = ["loop a break end", "fn loop break end end goto a"];
    assert_verdicts(&checked, &allowed, &["break", "loop fn break end end"]);
    let grammar = checked.grammar();
    let unchecked = Vec::from_iter(grammar.unchecked.iter().map(|it| &grammar.rules[it.0].name));
    assert_eq!(unchecked, ["goto_stmt"]);
    assert_eq!(Checked::read(&grammar.to_string(), "g").unwrap().grammar(), grammar);
}

#[test]
fn an_unchecked_rule_is_spelled_out_where_the_language_needs_that() {
    let rules = format!(
        r#"s = names_ NAME NAME NAME NAME NAME "=" | "(" names_ ")" ; names_ = NAME+ ; {NAMES}"#
    );
    let hypothesis = Hypothesis { unchecked: vec![RuleId(1)], ..hypotheses::written(&rules) };
    let checked = present::of_hypothesis(&hypothesis).unwrap();
    assert_verdicts(&checked, &["a b c d e f =", "a b c d e f g =", "(a b)"], &["a b c d e ="]);
    assert_eq!(checked.grammar().unchecked.len(), 1);
}

#[test]
fn what_is_allowed_nowhere_is_dropped() {
    let restriction = Restriction { subject: RuleId(3), inside: vec![], not_across: vec![] };
    let checked =
        present::of_hypothesis(&Hypothesis { restrictions: vec![restriction], ..loops() });
    assert_verdicts(&checked.unwrap(), &["loop a end"], &["loop break end"]);
}

#[test]
fn a_token_with_a_tangled_automaton_is_written_with_its_language() {
    // Each state leads to the next and to one other, as when a learner has merged states wrongly.
    let mut rng = Rng::with_seed(3);
    let edges = Vec::from_iter((0..20).map(|id| [(id + 1) % 20, rng.usize(..20)]));
    let state = |(id, [a, b]): (usize, &[usize; 2])| CharState {
        accepting: id % 5 == 4,
        edges: vec![(class("a"), StateId(*a)), (class("b"), StateId(*b))],
    };
    let mut hypothesis = hypotheses::written("s = /a/ ;");
    hypothesis.tokens[0].shape = Shape::Automaton(edges.iter().enumerate().map(state).collect());
    let checked = present::of_hypothesis(&hypothesis).unwrap();
    let parser = Interpreter::new(&checked);
    for _ in 0..300 {
        let steps = Vec::from_iter((0..rng.usize(..30)).map(|_| rng.usize(..2)));
        let end = steps.iter().fold(0, |state, &step| edges[state][step]);
        let text: String = steps.iter().map(|&step| ['a', 'b'][step]).collect();
        assert_eq!(parser.accepts(&text), end % 5 == 4, "{text}");
    }
}

#[test]
fn tokens_are_named_by_their_texts() {
    let names = |text| {
        let made = present::of_hypothesis(&hypotheses::written(text)).unwrap();
        Vec::from_iter(made.grammar().tokens.iter().filter_map(|it| it.name.clone())).join(" ")
    };
    assert_eq!(
        names(include_str!("written/css.ostend")),
        "NAME NUMBER HASH_NAME STRING URL BLOCK_COMMENT"
    );
    assert_eq!(
        names(include_str!("written/toml.ostend")),
        "NAME NUMBER DATE STRING NEWLINE COMMENT"
    );
}

#[test]
fn keywords_in_any_script_give_names() {
    let checked = exact(r#"s = "если" NAME s | "пока" NAME "{" s* "}" | "打印" NAME ";" ;"#);
    let names = Vec::from_iter(checked.grammar().rules.iter().map(|rule| rule.name.as_str()));
    assert_eq!(names, ["stmt", "esli_stmt", "poka_stmt", "dayin_stmt"]);
}
