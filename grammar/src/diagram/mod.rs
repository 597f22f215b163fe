//! Railroad diagrams of a grammar, as one picture or as a page.

mod measured;
mod track;

use ostend_runtime::lookahead::Goal;
use railroad::svg::encode_minimal as escape;
use railroad::{Comment, Diagram, Node, VerticalGrid};

use self::track::{Drawing, draw, draw_restriction, draw_rules, pattern, track};
use crate::escape::escape_unprintable;
use crate::{
    Checked, Grammar, Layout, NodeId, NodeKind, Pattern, Role, RuleId, Sampler, Token, TokenId,
    TokenSet,
};

const TRACK_STYLE: &str = include_str!("track.css");
const PAGE_STYLE: &str = include_str!("page.css");
/// Longer samples are cut off after this many characters.
const LONGEST_SAMPLE: usize = 400;

/// One SVG picture of all the rules, with the restrictions and the token declarations below them.
pub fn svg(checked: &Checked) -> String {
    let grammar = checked.grammar();
    let rules = grammar.rules.iter().map(|it| (&*it.name, Some(&it.name), draw(grammar, &it.body)));
    let tokens =
        declared(grammar).map(|it| (heading(it), it.name.as_ref(), pattern(definition(it))));
    let conditions = conditions(grammar).map(|(heading, drawing)| (heading, None, drawing));
    let mut rows: Vec<Drawing> = Vec::new();
    for (heading, id, drawing) in rules.chain(conditions).chain(tokens) {
        let mut heading = Comment::new(heading.to_owned());
        heading.attr("data-kind".to_owned()).insert_entry("heading".to_owned());
        if let Some(id) = id {
            heading.attr("id".to_owned()).insert_entry(id.clone());
        }
        rows.extend([Box::new(heading), track(drawing)] as [Drawing; 2]);
    }
    let mut diagram = sized(VerticalGrid::new(rows));
    diagram.add_css(TRACK_STYLE);
    diagram.to_string()
}

/// One self-contained HTML page: each rule with its diagram, a sample and the rules that use it.
pub fn html(checked: &Checked, title: &str) -> String {
    let grammar = checked.grammar();
    let title = escape_unprintable(title);
    let title = escape(&title);
    let mut page = format!(
        "<!DOCTYPE html>\n<html lang=\"en\">\n<meta charset=\"utf-8\">\n\
         <meta name=\"viewport\" content=\"width=device-width, initial-scale=1\">\n\
         <title>{title}</title>\n<style>\n{PAGE_STYLE}{TRACK_STYLE}</style>\n<h1>{title}</h1>\n"
    );
    page += &paragraph("note", &grammar.comments.join("\n"));
    for caveat in &grammar.caveats {
        page += &paragraph("caveat", &caveat.to_string());
    }
    page += &format!("<nav>{}</nav>\n", links(grammar, (0..grammar.rules.len()).map(RuleId)));

    let mut callers = vec![Vec::new(); grammar.rules.len()];
    let mut lookahead = vec![1; grammar.rules.len()];
    let depths = depths(checked);
    for (id, node) in checked.nodes().iter().enumerate() {
        let tokens = checked.lookahead(NodeId(id)).map_or(1, |root| depths[root as usize]);
        lookahead[node.rule.0] = tokens.max(lookahead[node.rule.0]);
        if let NodeKind::Rule(callee) = node.kind {
            callers[callee.0].push(node.rule);
        }
    }
    let mut sampler = Sampler::new(checked, 0);
    for (id, (rule, mut callers)) in grammar.rules.iter().zip(callers).enumerate() {
        page += &format!("<section id=\"{0}\">\n<h2>{0}</h2>\n", rule.name);
        page += &paragraph("note", &rule.comments.join("\n"));
        page += &format!("<figure>{}</figure>\n<dl>\n", sized(track(draw(grammar, &rule.body))));
        page += &format!("<dt>rule</dt><dd>{}</dd>\n", code(&grammar.show_expr(&rule.body)));
        if lookahead[id] > 1 {
            page += &format!("<dt>lookahead</dt><dd>up to {} tokens</dd>\n", lookahead[id]);
        }
        if let Some(sample) = sampler.typical(RuleId(id)) {
            let mut shown: String = sample.chars().take(LONGEST_SAMPLE).collect();
            shown.push_str(if shown.len() < sample.len() { "…" } else { "" });
            let shown = if shown.is_empty() { "the empty text".to_owned() } else { code(&shown) };
            page += &format!("<dt>sample</dt><dd>{shown}</dd>\n");
        }
        callers.dedup();
        if !callers.is_empty() {
            page += &format!("<dt>used by</dt><dd>{}</dd>\n", links(grammar, callers));
        }
        page += "</dl>\n</section>\n";
    }
    page + &condition_section(grammar) + &token_section(grammar) + "</html>\n"
}

/// For each row of the lookahead table, the most tokens that are looked at from there on.
fn depths(checked: &Checked) -> Vec<usize> {
    let mut depths: Vec<usize> = Vec::new();
    for row in checked.lookahead_table() {
        // Rows lead only to earlier rows.
        let later = row.iter().map(|edge| match edge.1 {
            Goal::Row(next) => depths[next as usize],
            Goal::Way(_) => 0,
        });
        depths.push(1 + later.max().unwrap_or(0));
    }
    depths
}

/// The restrictions and the unchecked rules, each with a heading.
fn conditions(grammar: &Grammar) -> impl Iterator<Item = (&'static str, Drawing)> {
    let only = grammar.restrictions.iter().map(|it| ("restriction", draw_restriction(grammar, it)));
    let unchecked = Some(&grammar.unchecked).filter(|rules| !rules.is_empty());
    only.chain(unchecked.map(|rules| ("unchecked", draw_rules(grammar, rules))))
}

fn condition_section(grammar: &Grammar) -> String {
    let row = |(heading, drawing)| {
        format!("<dt>{heading}</dt><dd><figure>{}</figure></dd>\n", sized(track(drawing)))
    };
    section("Restrictions", conditions(grammar).map(row).collect())
}

fn section(heading: &str, rows: String) -> String {
    if rows.is_empty() {
        rows
    } else {
        format!("<section>\n<h2>{heading}</h2>\n<dl>\n{rows}</dl>\n</section>\n")
    }
}

fn token_section(grammar: &Grammar) -> String {
    let row = |token: &Token| {
        let id = token.name.as_ref().map(|name| format!(" id=\"{name}\"")).unwrap_or_default();
        let note = paragraph("note", &token.comments.join("\n"));
        format!("<dt{id}>{}</dt><dd>{}{note}</dd>\n", heading(token), code(&definition(token)))
    };
    section("Tokens", declared(grammar).map(row).collect())
}

/// The tokens of which the diagrams do not show the pattern, or the guard.
fn declared(grammar: &Grammar) -> impl Iterator<Item = &Token> {
    let used: TokenSet = grammar.used_tokens().into_iter().collect();
    let tokens = grammar.tokens.iter().enumerate();
    let hidden = tokens.filter(move |(id, token)| {
        token.name.is_some() || token.not_before.is_some() || !used.contains(TokenId(*id))
    });
    hidden.map(|(_, token)| token)
}

fn heading(token: &Token) -> &str {
    match (&token.name, token.role) {
        (Some(name), _) => name,
        (None, Role::Trivia) => "skip",
        (None, _) if token.not_before.is_some() => "guarded",
        (None, _) => "reserved",
    }
}

fn definition(token: &Token) -> String {
    let guard = token.not_before.as_ref().map(|it| format!(" !/{}/", escape_unprintable(it)));
    let role = match (&token.pattern, token.role) {
        (_, Role::Trivia) if token.name.is_some() => " (skipped)",
        (Pattern::Layout(Layout::LineEnd { .. } | Layout::LineBreak { .. }), Role::Contextual) => {
            " (contextual)"
        }
        _ => "",
    };
    format!("{}{}{role}", token.pattern, guard.unwrap_or_default())
}

/// A diagram that shows at its natural size, rather than stretched to fill what holds it.
fn sized<N: Node>(root: N) -> Diagram<N> {
    let mut diagram = Diagram::new(root);
    for (name, size) in [("width", diagram.width()), ("height", diagram.height())] {
        diagram.attr(name.to_owned()).or_insert(size.to_string());
    }
    diagram
}

fn links(grammar: &Grammar, rules: impl IntoIterator<Item = RuleId>) -> String {
    let link = |rule: RuleId| format!("<a href=\"#{0}\">{0}</a>", grammar.rules[rule.0].name);
    Vec::from_iter(rules.into_iter().map(link)).join(" ")
}

/// Text for the page, with its line breaks and with all else that is invisible escaped.
fn visible(text: &str) -> String {
    escape(&Vec::from_iter(text.split('\n').map(escape_unprintable)).join("\n")).into_owned()
}

fn code(text: &str) -> String {
    format!("<code>{}</code>", visible(text))
}

fn paragraph(class: &str, text: &str) -> String {
    if text.is_empty() {
        String::new()
    } else {
        format!("<p class=\"{class}\">{}</p>\n", visible(text))
    }
}
