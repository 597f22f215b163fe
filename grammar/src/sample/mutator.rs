//! Mutation that stays in the language: one subtree gives way to another of its kind, as in Aschermann
//! et al., "NAUTILUS: Fishing for Deep Bugs with Grammars".

use std::collections::HashMap;
use std::ops::Range;

use super::Sampler;
use super::derive::{Derivation, Request, Style};
use super::indentation::{indentation_at, reindented};
use crate::Checked;
use crate::chance::below;
use crate::interpret::{Error, Interpreter, Kind, Node};

/// Replacements that are tried for one mutant.
const TRIES: usize = 64;

/// Changes sentences into other sentences, for a fuzzer.
///
/// The new subtree is made up, or comes from the same text or from one that was [added](Self::add).
/// The rest of the text stays byte for byte, comments included.
///
/// ```
/// use ostend_grammar::{Checked, Mutator, interpret::Interpreter};
///
/// let checked = Checked::read("ostend 1\nlist = \"(\" (/[a-z]/ | list)* \")\" ;", "list.ostend")?;
/// let mutant = Mutator::new(&checked, 1).mutate("(a(bc))", 100).unwrap();
/// assert!(mutant != "(a(bc))" && Interpreter::new(&checked).accepts(&mutant));
/// # Ok::<(), ostend_grammar::GrammarError>(())
/// ```
pub struct Mutator<'g> {
    sampler: Sampler<'g>,
    parser: Interpreter<'g>,
    texts: Vec<String>,
    /// The subtrees of each kind, each as a position in `texts` and its bytes there.
    donors: HashMap<Kind, Vec<(usize, Range<usize>)>>,
}

impl<'g> Mutator<'g> {
    /// The same grammar, seed and calls give the same mutants.
    pub fn new(checked: &'g Checked, seed: u64) -> Self {
        let (sampler, parser) = (Sampler::new(checked, seed), Interpreter::new(checked));
        Mutator { sampler, parser, texts: Vec::new(), donors: HashMap::new() }
    }

    /// Goes on with the random choices of another seed, such as one that a fuzzer gives.
    pub fn reseed(&mut self, seed: u64) {
        self.sampler.rng.seed(seed);
    }

    /// Lets later mutants take subtrees from this text.
    ///
    /// # Errors
    ///
    /// The grammar rejects the text.
    pub fn add(&mut self, text: &str) -> Result<(), Error> {
        for node in self.subtrees(self.parser.parse(text)?.root()) {
            self.donors.entry(node.kind()).or_default().push((self.texts.len(), node.span()));
        }
        self.texts.push(text.to_owned());
        Ok(())
    }

    /// Another sentence, of at most `max_bytes`. There is none if the grammar rejects the text, or if
    /// no replacement that was tried fits.
    pub fn mutate(&mut self, text: &str, max_bytes: usize) -> Option<String> {
        let tree = self.parser.parse(text).ok()?;
        let nodes = self.subtrees(tree.root());
        let gap =
            self.sampler.trivia.first().map(|id| self.sampler.spellers[id.0].plainest.clone());
        (0..TRIES).find_map(|_| {
            let node = nodes[below(&mut self.sampler.rng, nodes.len())];
            let new = self.replacement(node, text, &nodes).filter(|new| new != node.text())?;
            let (before, after) = (&text[..node.span().start], &text[node.span().end..]);
            // Tokens can run into each other. A restriction, an echo or a mark can also fail.
            let mut mutants = ["", gap.as_deref().unwrap_or("")]
                .into_iter()
                .map(|gap| [before, gap, &new, gap, after].concat());
            mutants.find(|mutant| mutant.len() <= max_bytes && self.parser.accepts(mutant))
        })
    }

    /// The nodes that could have another text.
    fn subtrees<'t>(&self, root: Node<'t>) -> Vec<Node<'t>> {
        let tokens = &self.sampler.checked.grammar().tokens;
        let varies = |node: &Node<'_>| {
            let pattern = node.kind().token().map(|id| &tokens[id.0].pattern);
            pattern.is_none_or(|it| !it.is_literal() && !it.is_layout())
        };
        root.descendants().filter(varies).collect()
    }

    /// Another text for `node`, which is one of the `own` nodes of `text`.
    fn replacement(&mut self, node: Node<'_>, text: &str, own: &[Node<'_>]) -> Option<String> {
        let (kind, rng, made_up) = (node.kind(), &mut self.sampler.rng, &mut String::new());
        let (source, span) = match (rng.u8(..4), self.donors.get(&kind)) {
            (0, _) => {
                let alike = Vec::from_iter(own.iter().filter(|node| node.kind() == kind));
                (text, alike[below(rng, alike.len())].span())
            }
            (1, Some(donors)) => {
                let (text, span) = donors[below(rng, donors.len())].clone();
                (self.texts[text].as_str(), span)
            }
            _ => {
                *made_up = self.sampler.phrase(kind)?;
                (made_up.as_str(), 0..made_up.len())
            }
        };
        if self.sampler.checked.layout().is_none_or(|layout| layout.blocks.is_none()) {
            return Some(source[span].to_owned());
        }
        let from = indentation_at(source, span.start);
        Some(reindented(&source[span], from, indentation_at(text, node.span().start)))
    }
}

impl Sampler<'_> {
    /// A text for a token or a rule, mostly a short one.
    fn phrase(&mut self, kind: Kind) -> Option<String> {
        let magnitude = 4 << self.rng.u32(..6);
        let spare = below(&mut self.rng, magnitude);
        let Some(rule) = kind.rule() else {
            let mut text = String::new();
            self.spellers[kind.token()?.0].spell(&mut self.rng, spare / 4, &mut text);
            return Some(text);
        };
        let (start, route) = (self.checked.body(rule), Vec::new());
        let request =
            Request { start, spare: spare as u64, route, style: Style::Spaced, is_strict: false };
        self.persist(1, |this, _| Derivation::run(this, &request)).map(|(sample, _)| sample.text)
    }
}
