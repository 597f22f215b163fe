//! Where a learned grammar goes, and what becomes of the one that is there.

use std::path::{Path, PathBuf};

use ostend_grammar::interpret::Interpreter;
use ostend_grammar::{Checked, Grammar, Sampler};
use ostend_learner::oracle::Stop;
use ostend_learner::refine;

use super::Args;
use super::changes::changes;
use crate::outcome::Error;
use crate::output::{self, Author, Kind, Plan};
use crate::{files, grammar_file, terminal};

/// The output of `learn`, and the plan of all its files.
pub struct Destination<'a> {
    args: &'a Args,
    /// Nothing, for standard output.
    path: Option<&'a Path>,
    earlier: Option<Earlier<'a>>,
    /// All the files of the run.
    pub plan: Plan,
}

/// The grammar that is being refined.
struct Earlier<'a> {
    path: &'a Path,
    checked: Checked,
    text: String,
}

impl<'a> Destination<'a> {
    /// Fails if any output of the run would cost the user a file.
    pub fn new(args: &'a Args) -> Result<Self, Error> {
        let path = args.output.as_deref().or(args.refine.as_deref());
        let path = path.filter(|path| !files::is_standard_stream(path));
        let read = |path: &'a Path| {
            let text = files::read_text(path)?;
            let checked = grammar_file::read(&Kind::Refinement.without_checksum(&text), path)?;
            Ok::<_, Error>(Earlier { path, checked, text })
        };
        let earlier = args.refine.as_deref().map(read).transpose()?;
        let mut destination = Destination { args, path, earlier, plan: Plan::new(args.force) };
        destination.plan = destination.make_plan()?;
        Ok(destination)
    }

    fn make_plan(&self) -> Result<Plan, Error> {
        let (args, mut plan) = (self.args, Plan::new(self.args.force));
        args.paths.iter().for_each(|path| plan.reads(path, "an example"));
        args.membership.protect(&mut plan);
        args.teacher.protect(&mut plan);
        if let Some(command) = args.oracle.command()? {
            plan.runs(&command, "a file of the oracle's");
        }
        if let Some(earlier) = self.earlier.as_ref().filter(|_| !self.refines_in_place()) {
            plan.reads(earlier.path, "the grammar to refine");
        }
        match (self.path, &self.earlier) {
            (None, _) => plan.prints("the grammar"),
            (Some(path), None) => plan.claim(path, Kind::Grammar)?,
            // Nothing is lost with a mere copy of the grammar to refine.
            (Some(path), Some(earlier)) if self.old()?.as_ref() == Some(&earlier.text) => {
                plan.take(path, "grammar", true)?;
            }
            (Some(path), Some(_)) => plan.claim(path, Kind::Refinement)?,
        }
        self.path.map_or(Ok(()), files::check_writable)?;
        args.membership.claim(&mut plan, self)?;
        args.teacher.claim(&mut plan, self)?;
        Ok(plan)
    }

    /// The grammar to refine, if there is one.
    pub fn earlier(&self) -> Option<&Checked> {
        self.earlier.as_ref().map(|earlier| &earlier.checked)
    }

    /// The output, if it is a file, and so has a place for others beside it.
    pub fn file(&self) -> Option<&Path> {
        self.path.filter(|path| !files::is_stream(path))
    }

    /// What learning writes, none of which is an example.
    pub fn files(&self) -> Vec<PathBuf> {
        let mut own: Vec<PathBuf> =
            self.path.into_iter().chain(self.args.refine.as_deref()).map(Path::to_owned).collect();
        for extension in ["journal", "crashes", "old", "partial"] {
            let names = self.file().map(|file| output::numbered(file, extension));
            own.extend(names.into_iter().flatten().take_while(|name| name.exists()));
        }
        own
    }

    /// What the output holds now.
    fn old(&self) -> Result<Option<String>, Error> {
        Ok(self.file().map(output::content).transpose()?.flatten())
    }

    /// Writes the grammar of a run that may have been `stopped`, and gives the file that it went to.
    pub fn write(
        &self,
        grammar: Grammar,
        stopped: Option<&Stop>,
    ) -> Result<Option<PathBuf>, Error> {
        let old_text = self.old()?.unwrap_or_default();
        let author = Kind::Grammar.author(&old_text);
        let old = Grammar::read(&old_text).ok();
        let old_stop = old.as_ref().filter(|_| author == Author::Ostend).and_then(recorded_stop);
        let got_less_far =
            author != Author::Unrelated && progress(stopped) < progress(old_stop.as_ref());
        if let Some(file) = self.file().filter(|_| got_less_far) {
            return self.write_partial(file, grammar).map(Some);
        }

        let drops_rejects = old.as_ref().is_some_and(|old| warn_of_dropped_rejects(old, &grammar));
        let is_inexact = grammar.inexact_reasons().next().is_some();
        let is_narrower =
            || author == Author::Ostend && old.is_some_and(|old| lacks_sentences_of(&grammar, old));
        let may_be_worse = old_stop.is_none() && (is_inexact || drops_rejects || is_narrower());
        let (kind, text) = match &self.earlier {
            Some(earlier) => self.refined(earlier, grammar),
            None => (Kind::Grammar, refine::sealed(grammar)),
        };
        // The plan itself keeps a copy of what a user has edited, unless it is told not to.
        let is_kept_anyway = kind.author(&old_text) != Author::Ostend && !self.args.force.force;
        let is_replaced = author != Author::Unrelated && old_text != kind.with_checksum(&text);
        if let Some(file) = self.file().filter(|_| may_be_worse && is_replaced && !is_kept_anyway) {
            self.plan.keep_copy(file, "The earlier grammar, which may be the better one,")?;
        }
        self.plan.write(self.path, kind, &text)?;
        self.note_assumed_precedence(&text);
        Ok(self.path.map(Path::to_owned))
    }

    fn note_assumed_precedence(&self, text: &str) {
        let grammar = Grammar::read(text).unwrap_or_default();
        for (rule, _) in grammar.operators().filter(|(_, table)| table.assumed) {
            self.args.say(format!(
                "note: The precedence in `{}` is assumed, since a yes or no cannot show it. Check \
                 its levels and delete the word `assumed`, or see --output-is-meaning.",
                grammar.rules[rule.0].name
            ));
        }
    }

    /// Half a grammar must not replace a whole one, so it goes beside `file`.
    fn write_partial(&self, file: &Path, grammar: Grammar) -> Result<PathBuf, Error> {
        let is_partial = |path: &Path| {
            let text = output::content(path).ok().flatten().filter(|it| refine::is_untouched(it));
            text.and_then(|it| Grammar::read(&it).ok())
                .is_some_and(|it| recorded_stop(&it).is_some())
        };
        let path = self.plan.beside(file, "partial", is_partial);
        files::write_output(Some(&path), &refine::sealed(grammar))?;
        self.args.say(format!("The run was cut short, so {} stays as it is.", file.display()));
        Ok(path)
    }

    fn refines_in_place(&self) -> bool {
        let paths = self.earlier.as_ref().zip(self.path);
        paths.is_some_and(|(earlier, path)| files::are_same(earlier.path, path))
    }

    /// The text of a refined grammar, and the kind of output that it is.
    fn refined(&self, earlier: &Earlier<'_>, mut grammar: Grammar) -> (Kind, String) {
        let mut old = earlier.checked.grammar().clone();
        let lost = Vec::from_iter(&refine::names(&old) - &refine::names(&grammar));
        if !lost.is_empty() {
            terminal::warn(format!("the new grammar has no place for {}", lost.join(", ")));
        }
        for version in [&mut old, &mut grammar] {
            version.comments.retain(|comment| !refine::is_seal(comment));
        }
        if old == grammar {
            self.args.say(format!("Nothing in {} has changed.", earlier.path.display()));
            return (Kind::Grammar, earlier.text.clone());
        }
        let source = Kind::Refinement.without_checksum(&earlier.text);
        let source: String =
            source.split_inclusive('\n').filter(|it| !refine::is_seal(it)).collect();
        let after = grammar.to_string_over(&source);
        let changes = changes(&source, &after);
        self.args.say(format!("Changes to {}:{changes}", earlier.path.display()));
        // What holds a user's words stays unsealed, so that plain `learn` does not overwrite it.
        match self.file() {
            _ if refine::is_untouched(&earlier.text) => (Kind::Grammar, refine::sealed(grammar)),
            Some(_) if !self.refines_in_place() => (Kind::Refinement, after),
            _ => (Kind::Grammar, after),
        }
    }
}

/// The stops that a run can go on from, by how much of a grammar they tend to leave.
const STOPS: [Stop; 3] = [Stop::Interrupted, Stop::Time, Stop::Queries];

/// How far a run got, as a rank. One that was not stopped has the highest.
fn progress(stopped: Option<&Stop>) -> usize {
    STOPS.iter().position(|stop| Some(stop) == stopped).unwrap_or(STOPS.len())
}

/// What stopped the run that wrote `grammar`, as its caveats tell.
fn recorded_stop(grammar: &Grammar) -> Option<Stop> {
    let is_named = |stop: &Stop| grammar.inexact_reasons().any(|it| it.contains(&stop.to_string()));
    STOPS.into_iter().find(is_named)
}

/// Whether `new` rejects any of a sample of the sentences of `old`.
fn lacks_sentences_of(new: &Grammar, old: Grammar) -> bool {
    const SAMPLES: usize = 200;
    let (Ok(new), Ok(old)) = (Checked::new(new.clone()), Checked::new(old)) else { return true };
    let (parser, mut sampler) = (Interpreter::new(&new), Sampler::new(&old, 0));
    let cover = sampler.cover();
    let mut sentences = cover.into_iter().chain((0..SAMPLES).map_while(|_| sampler.sample()));
    sentences.any(|sentence| !parser.accepts(&sentence))
}

/// Warns of each input that only `old` rejects on purpose, and says whether there was any.
fn warn_of_dropped_rejects(old: &Grammar, new: &Grammar) -> bool {
    let is_dropped = |input: &&str| refine::rejects(new).all(|kept| kept != *input);
    let dropped: Vec<&str> = refine::rejects(old).filter(is_dropped).collect();
    for input in &dropped {
        terminal::warn(format!(
            "the grammar that is replaced rejected {} on purpose; --reject-text restores that",
            terminal::quoted(input)
        ));
    }
    !dropped.is_empty()
}
