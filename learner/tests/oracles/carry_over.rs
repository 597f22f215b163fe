use ostend_grammar::interpret::Interpreter;
use ostend_grammar::{Checked, Grammar, Sampler, random};
use ostend_learner::refine::carry_over;

/// Asserts what `new` becomes in the words of `earlier`, and which of those are `lost`.
#[track_caller]
fn assert_carried(earlier: &str, new: &str, expected: &str, lost: &[&str]) {
    let read = |rules: &str| Checked::read(&format!("ostend 1\n{rules}"), "test").unwrap();
    let refined = carry_over(&read(earlier), &read(new));
    let mut expected: Grammar = read(expected).into_grammar();
    expected.normalize();
    assert_eq!(refined.grammar.to_string(), expected.to_string());
    assert_eq!(refined.lost, lost);
}

#[test]
fn rules_and_tokens_are_known_by_what_they_match() {
    assert_carried(
        r#"# Top.

           thing = pair | many | COUNT ;
           # Two things.
           pair = "<" left:thing COMMA right:thing ">" ;
           many = "[" items:thing* "]" ;
           COMMA = "," ;
           # One digit.
           COUNT = /[0-9]/ ;"#,
        r#"a = D | many | c | "-" ; many = "<" a "," "!"? a ">" ; c = "[" a* "]" ; D = /[0-9a-f]/ ;"#,
        r#"# Top.

           thing = pair | many | COUNT | "-" ;
           # Two things.
           pair = "<" left:thing COMMA "!"? right:thing ">" ;
           many = "[" items:thing* "]" ;
           COMMA = "," ;
           # One digit.
           COUNT = /[0-9a-f]/ ;"#,
        &[],
    );
}

#[test]
fn rules_that_were_split_off_by_hand_come_back() {
    assert_carried(
        r#"file = body:map ; map = "{" entry* "}" ; entry = key ":" (flag | map) ";" ;
           key = W ; flag = "+" | "-" ; W = /[a-z]+/ ;"#,
        r#"m = "{" (W ":" ("+" | "-" | m | W) ";")* "}" ; W = /[a-z]+/ ;"#,
        r#"file = body:map ; map = "{" entry* "}" ; entry = key ":" (flag | map | W) ";" ;
           key = W ; flag = "+" | "-" ; W = /[a-z]+/ ;"#,
        &[],
    );
}

#[test]
fn a_label_takes_its_echo_along() {
    assert_carried(
        r#"e = "<" tag:W ">" e* "/" $tag ";" ; W = /[a-z]+/ ;"#,
        r#"e = "<" name:W ">" (e | "!")* "/" $name ";" ; W = /[a-z]+/ ;"#,
        r#"e = "<" tag:W ">" (e | "!")* "/" $tag ";" ; W = /[a-z]+/ ;"#,
        &[],
    );
}

#[test]
fn what_has_no_place_is_reported_and_its_comment_kept() {
    assert_carried(
        "list = \"(\" (list | extra)* \")\" ;\n# Why not.\nextra = \"?\" mark:\"!\" ;",
        r#"a = "(" a* ")" ;"#,
        "# About extra, which is gone:\n# Why not.\n\nlist = \"(\" list* \")\" ;",
        &["extra", "extra.mark"],
    );
}

#[test]
fn a_rule_that_only_the_learner_splits_off_is_written_out() {
    assert_carried(
        r#"entry = W what:(price | group) ; price = "=" ; group = "{" entry* "}" ; W = /[a-z]/ ;"#,
        r#"a = W b ; b = c | d ; c = "{" a* "}" ; d = "=" "!"? ; W = /[a-z]/ ;"#,
        r#"entry = W what:(price | group) ; price = "=" "!"? ; group = "{" entry* "}" ; W = /[a-z]/ ;"#,
        &[],
    );
}

#[test]
fn the_language_stays_that_of_the_new_grammar() {
    for seed in 0..30 {
        let new = random::grammar(seed);
        for earlier in [random::grammar(seed), random::grammar(seed + 1)] {
            let refined = Checked::new(carry_over(&earlier, &new).grammar).unwrap();
            let parsers = [&new, &refined].map(Interpreter::new);
            for source in [&new, &refined] {
                let mut sampler = Sampler::new(source, seed);
                for text in (0..20).map_while(|_| sampler.sample()) {
                    assert!(parsers.iter().all(|it| it.accepts(&text)), "seed {seed}: {text:?}");
                }
            }
        }
    }
}

#[test]
fn lookahead_marks_and_restrictions_keep_their_meaning() {
    let list = r#"list = "a" ("," "a")* ","? ;"#;
    assert_carried(list, &list.replace("list", "s"), list, &[]);
    let marked = r#"s = &("a" "b") "a" "b" | &("a") "a" "c"? ;"#;
    assert_carried(r#"s = "a" "c"? | "a" "b" ;"#, marked, marked, &[]);
    assert_carried(
        r#"s = (loop | jump)* ; jump = "b" ; loop = "[" s "]" ;"#,
        r#"s = (x | y)* ; x = "[" s "]" ; y = "b" ; only y in x ; unchecked y ;"#,
        r#"s = (loop | jump)* ; jump = "b" ; loop = "[" s "]" ; only jump in loop ; unchecked jump ;"#,
        &[],
    );
    let kept = r#"s = ("b" | x)* ; x = "[" s "]" ; only "b" in x ;"#;
    assert_carried(r#"s = ("b" | "[" s "]")* ;"#, kept, kept, &[]);
}

#[test]
fn operators_take_the_earlier_levels() {
    let table = |levels: &str| format!(r#"e = {levels} ; a = "x" | "(" e ")" ;"#);
    let mine = table(r#"operators a { right "*" ; prefix "!" ; left "+" }"#);
    let learned = table(r#"assumed operators a { left "+" ; left "*" ; prefix "!" }"#);
    assert_carried(&mine, &learned, &mine, &[]);
    assert_carried(
        &mine,
        &table(r#"assumed operators a { left "+" "-" ; left "*" ; prefix "!" ; right "^" }"#),
        &table(r#"assumed operators a { right "*" ; prefix "!" ; right "^" ; left "+" "-" }"#),
        &[],
    );
    // The earlier order would let `x+x*x+x` in.
    let shown = table(r#"assumed operators a { none "+" ; left "*" }"#);
    assert_carried(&mine, &shown, &shown, &[]);
}

#[test]
fn a_rule_for_each_level_and_a_recursive_list_stay_that() {
    let rest = r#"atom = "x" | "[" items "]" ; items = sum ("," items?)? ;"#;
    let layers = |more: &str| {
        format!(
            r#"sum = product (op:"+" product)* ; product = atom (op:("*" | "/"{more}) atom)* ; {rest}"#
        )
    };
    let learned = r#"e = assumed operators p { left "+" ; left "*" "/" "%" } ; p = "x" | "[" (e %% ",") "]" ;"#;
    assert_carried(&layers(""), learned, &layers(r#" | "%""#), &[]);
}

#[test]
fn the_learners_labels_rename_no_accessor_and_a_regex_keeps_its_fragments() {
    let tokens = "N = /{D}+/ ; fragment D = /[0-9]/ ;";
    assert_carried(
        &format!(r#"s = "if" v % "," ; v = N ; {tokens}"#),
        r#"s = "if" condition:v % "," | "!" ; v = NUMBER ; NUMBER = /[0-9]+/ ;"#,
        &format!(r#"s = "if" v % "," | "!" ; v = N ; {tokens}"#),
        &[],
    );
}
