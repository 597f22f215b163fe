//! Makes up the text of one token by walking its automaton.

mod chars;

use std::collections::VecDeque;

use fastrand::Rng;
use regex_syntax::hir::{ClassUnicode, ClassUnicodeRange};

use self::chars::Chars;
use crate::chance::{below, weighted};
use crate::{Automaton, CharDfa, Layout, Pattern, Role, Token, TokenId};

struct Edge {
    chars: Chars,
    source: usize,
    target: usize,
}

struct State {
    /// Its edges, as positions in [`Speller::edges`].
    edges: std::ops::Range<usize>,
    /// Characters to the nearest match.
    distance: usize,
    /// The last edge of a shortest way from the start.
    entry: Option<usize>,
}

/// Makes up texts that one token matches. Whether it would win them is for the caller to see.
pub(crate) struct Speller<'g> {
    pattern: &'g Pattern,
    states: Vec<State>,
    edges: Vec<Edge>,
    /// Edges are aimed at in turn, so that rare ones are reached. This counts the turns.
    aimed: usize,
    /// For the inside of a delimited token.
    filler: Option<Chars>,
    /// A shortest and most ordinary text.
    pub plainest: String,
}

impl<'g> Speller<'g> {
    pub fn new(automaton: &'g Automaton, token: TokenId) -> Self {
        let (pattern, (states, edges)) =
            (automaton.pattern(token), with_distances(automaton.token(token)));
        let anything = ClassUnicode::new([ClassUnicodeRange::new('\0', char::MAX)]);
        let filler = pattern.is_delimited().then(|| Chars::new(&anything));
        let mut speller =
            Self { pattern, states, edges, aimed: 0, filler, plainest: String::new() };
        speller.plainest = match pattern {
            Pattern::Literal { text, .. } => text.clone(),
            Pattern::Nested { open, close } => format!("{open}{close}"),
            Pattern::Counted { open, close, .. } => {
                format!("{}{}{}{}", open.0, open.1, close.0, close.1)
            }
            Pattern::Regex(_) => speller.shortest_match(),
            Pattern::Layout(_) => String::new(),
        };
        speller
    }

    fn shortest_match(&self) -> String {
        let mut text = String::new();
        let mut state = &self.states[0];
        while let Some(edge) = self.edges[state.edges.clone()]
            .iter()
            .filter(|edge| self.states[edge.target].distance < state.distance)
            .max_by(|a, b| a.chars.weight().total_cmp(&b.chars.weight()))
        {
            text.push(edge.chars.plainest);
            state = &self.states[edge.target];
        }
        text
    }

    /// How often the token should be chosen over others: less if it starts with odd characters.
    pub fn weight(&self) -> f32 {
        let starts = &self.edges[self.states[0].edges.clone()];
        match starts.iter().filter(|edge| edge.chars.is_ordinary()).count() {
            _ if self.pattern.is_layout() => 1.0,
            0 => 0.2,
            _ if self.pattern.is_literal() => 1.0,
            _ => 2.0,
        }
    }

    /// Whether it has edges that no text has been aimed at.
    fn has_unseen_edges(&self) -> bool {
        matches!(self.pattern, Pattern::Regex(_)) && self.aimed < self.edges.len()
    }

    /// Appends a text of about `length` characters, where the token allows that.
    pub fn spell(&mut self, rng: &mut Rng, length: usize, out: &mut String) {
        match self.pattern {
            Pattern::Literal { text, any_case } if !any_case || rng.bool() => out.push_str(text),
            Pattern::Layout(_) => {}
            Pattern::Literal { .. } => self.walk(rng, 0, 0, true, out),
            Pattern::Regex(_) if rng.u8(..if self.has_unseen_edges() { 3 } else { 16 }) == 0 => {
                self.aim(rng, length, out);
            }
            Pattern::Regex(_) => self.walk(rng, 0, length, false, out),
            Pattern::Nested { open, close } => {
                let depth = 1 + usize::from(rng.u8(..4) == 0) + usize::from(rng.u8(..8) == 0);
                for delimiter in
                    std::iter::repeat_n(open, depth).chain(std::iter::repeat_n(close, depth - 1))
                {
                    out.push_str(delimiter);
                    self.fill(rng, length, out);
                }
                out.push_str(close);
            }
            Pattern::Counted { open, fill, close } => {
                let fills = fill.to_string().repeat(below(rng, 4).saturating_sub(below(rng, 2)));
                out.extend([&open.0, &fills, &open.1].map(String::as_str));
                self.fill(rng, length, out);
                if !fills.is_empty() && rng.bool() {
                    out.extend([&close.0, &close.1].map(String::as_str));
                    self.fill(rng, length, out);
                }
                out.extend([&close.0, &fills, &close.1].map(String::as_str));
            }
        }
    }

    fn fill(&self, rng: &mut Rng, length: usize, out: &mut String) {
        if let Some(filler) = &self.filler {
            out.extend((0..below(rng, 2 * length)).map(|_| filler.pick(rng)));
        }
    }

    /// Goes through the edge whose turn it is, on any of its characters.
    fn aim(&mut self, rng: &mut Rng, length: usize, out: &mut String) {
        let goal = &self.edges[self.aimed % self.edges.len()];
        self.aimed += 1;
        let before = |edge: &&Edge| self.states[edge.source].entry.map(|entry| &self.edges[entry]);
        let way: Vec<&Edge> = std::iter::successors(before(&goal), before).collect();
        out.extend(way.iter().rev().map(|edge| edge.chars.pick(rng)));
        out.push(goal.chars.pick_evenly(rng));
        self.walk(rng, goal.target, length.saturating_sub(way.len() + 1), false, out);
    }

    /// Wanders for `length` characters, and then heads for the nearest match.
    fn walk(&self, rng: &mut Rng, mut at: usize, length: usize, evenly: bool, out: &mut String) {
        for step in 0.. {
            let state = &self.states[at];
            let edges = &self.edges[state.edges.clone()];
            if state.distance == 0 && (step >= length || edges.is_empty()) {
                break;
            }
            let weights = edges.iter().map(|edge| {
                let allowed = step < length || self.states[edge.target].distance < state.distance;
                if allowed { edge.chars.weight() } else { 0.0 }
            });
            let edge = &edges[weighted(rng, weights)];
            out.push(if evenly { edge.chars.pick_evenly(rng) } else { edge.chars.pick(rng) });
            at = edge.target;
        }
    }
}

/// The states and edges of an automaton, with what a walk needs to reach an edge or a match.
fn with_distances(dfa: &CharDfa) -> (Vec<State>, Vec<Edge>) {
    let (mut states, mut edges) = (Vec::new(), Vec::new());
    for (source, state) in dfa.states.iter().enumerate() {
        let first = edges.len();
        let own = state.edges.iter();
        edges.extend(own.map(|(class, target)| Edge {
            chars: Chars::new(class),
            source,
            target: *target,
        }));
        let distance = if state.accepting { 0 } else { usize::MAX };
        states.push(State { edges: first..edges.len(), distance, entry: None });
    }
    let mut sources = vec![Vec::new(); states.len()];
    for (index, edge) in edges.iter().enumerate() {
        sources[edge.target].push(edge.source);
        // States are in breadth-first order, so the first edge to each lies on a shortest way.
        if edge.target > 0 {
            states[edge.target].entry.get_or_insert(index);
        }
    }
    let mut pending: VecDeque<usize> =
        (0..states.len()).filter(|&it| states[it].distance == 0).collect();
    while let Some(target) = pending.pop_front() {
        for &source in &sources[target] {
            if states[source].distance == usize::MAX {
                states[source].distance = states[target].distance + 1;
                pending.push_back(source);
            }
        }
    }
    (states, edges)
}

/// The plainest texts of `tokens`, with the plainest trivia between them if there is any, and
/// line breaks and indentation for layout tokens.
pub(crate) fn plain_text(declared: &[Token], automaton: &Automaton, tokens: &[TokenId]) -> String {
    let texts: Vec<String> =
        (0..declared.len()).map(|id| Speller::new(automaton, TokenId(id)).plainest).collect();
    let trivia = texts.iter().zip(declared).filter(|(_, token)| token.role == Role::Trivia);
    let gap = trivia.map(|(text, _)| text.as_str()).min_by_key(|text| (text.len(), *text != " "));
    let (mut text, mut depth, mut starts_line) = (String::new(), 0_usize, false);
    for token in tokens {
        match &declared[token.0].pattern {
            Pattern::Layout(Layout::Indent) => depth += 1,
            Pattern::Layout(Layout::Dedent) => depth = depth.saturating_sub(1),
            Pattern::Layout(_) => {
                text.push('\n');
                starts_line = true;
            }
            _ => {
                if std::mem::take(&mut starts_line) {
                    text += &" ".repeat(depth);
                } else if !text.is_empty() {
                    text += gap.unwrap_or("");
                }
                text += &texts[token.0];
            }
        }
    }
    text
}
