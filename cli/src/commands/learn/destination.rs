//! Where a learned grammar goes, and what becomes of the one that is there.

use std::fs;
use std::path::{Path, PathBuf};

use ostend_grammar::{Checked, Grammar};
use ostend_learner::{examples, refine};

use super::Args;
use crate::outcome::Error;
use crate::{files, grammar_file, terminal};

pub struct Destination<'a> {
    args: &'a Args,
    /// Nothing, for standard output.
    path: Option<&'a Path>,
    earlier: Option<Earlier<'a>>,
}

/// The grammar that is being refined.
struct Earlier<'a> {
    path: &'a Path,
    checked: Checked,
    text: String,
}

impl<'a> Destination<'a> {
    pub fn new(args: &'a Args) -> Result<Self, Error> {
        let path = args.output.as_deref().or(args.refine.as_deref());
        let path = path.filter(|path| !files::is_standard_stream(path));
        if let Some(path) = path {
            files::check_writable(path)?;
            let is_grammar = path.extension().is_some_and(|extension| extension == "ostend");
            let holds = |given: &PathBuf| {
                let folder = fs::canonicalize(given).ok().filter(|_| !is_grammar);
                let file = fs::canonicalize(path).ok();
                folder.zip(file).is_some_and(|(folder, file)| file.starts_with(folder))
            };
            if args.paths.iter().any(|given| files::are_same(given, path) || holds(given)) {
                return Err(Error::file(path, "the output would overwrite this example"));
            }
        }
        let read = |path: &'a Path| {
            let text = files::read_text(path)?;
            Ok::<_, Error>(Earlier { path, checked: grammar_file::read(&text, path)?, text })
        };
        Ok(Destination { args, path, earlier: args.refine.as_deref().map(read).transpose()? })
    }

    pub fn earlier(&self) -> Option<&Checked> {
        self.earlier.as_ref().map(|earlier| &earlier.checked)
    }

    /// The output's path with another extension added, if the output is a file.
    pub fn beside(&self, extension: &str) -> Option<PathBuf> {
        // Paths such as /dev/stdout may lead to a file, but are no place to put others.
        let is_file =
            |path: &&Path| !path.starts_with("/dev") && (path.is_file() || !path.exists());
        self.path.filter(is_file).map(|path| path.with_added_extension(extension))
    }

    /// What learning writes, none of which is an example.
    pub fn files(&self) -> impl Iterator<Item = PathBuf> {
        let own = self.path.into_iter().chain(self.args.refine.as_deref()).map(Path::to_owned);
        own.chain(
            ["journal", "crashes", "old", "partial"].into_iter().filter_map(|it| self.beside(it)),
        )
    }

    /// Fails if writing would throw away work done by hand.
    pub fn check(&self) -> Result<(), Error> {
        let Some((path, _)) = self.edited() else { return Ok(()) };
        if self.refines_in_place() {
            return Ok(());
        }
        Err(Error::file(
            path,
            "this grammar was written or edited by hand, so it is not overwritten\n\
             hint: --refine learns it again and keeps your names and comments; --force overwrites it",
        ))
    }

    /// The output's path and content, if it holds a grammar that ostend could not write again.
    fn edited(&self) -> Option<(&Path, String)> {
        let path = self.path.filter(|path| path.is_file() && !self.args.force)?;
        let text = String::from_utf8_lossy(&fs::read(path).ok()?).into_owned();
        let is_statement = |line: &str| line.contains('=') && line.contains(';');
        let is_grammar = examples::lines(&text)
            .any(|(_, line)| line.trim_start().starts_with("ostend ") || is_statement(line));
        (is_grammar && !refine::is_untouched(&text)).then_some((path, text))
    }

    /// Writes the grammar, and gives the file that it went to.
    pub fn write(&self, grammar: Grammar, is_finished: bool) -> Result<Option<PathBuf>, Error> {
        if let Some(path) =
            self.beside("partial").filter(|_| self.refines_in_place() && !is_finished)
        {
            // Half a grammar must not replace the whole one that the next run starts from.
            files::write_output(Some(&path), &refine::sealed(grammar))?;
            return Ok(Some(path));
        }
        self.warn_of_dropped_rejects(&grammar);
        let text = match &self.earlier {
            Some(earlier) => self.refined(earlier, grammar)?,
            None => refine::sealed(grammar),
        };
        // Changes to the language are not carried over, and the file may have been edited since
        // the check.
        if let Some((path, old)) = self.edited().filter(|(_, old)| *old != text) {
            let extension = |number| if number > 1 { format!("old{number}") } else { "old".into() };
            let copy =
                files::write_new(|number| path.with_added_extension(extension(number)), &old)?;
            terminal::note(format!("The grammar as you left it is kept in {}.", copy.display()));
        }
        files::write_output(self.path, &text)?;
        Ok(self.path.map(Path::to_owned))
    }

    fn refines_in_place(&self) -> bool {
        let paths = self.earlier.as_ref().zip(self.path);
        paths.is_some_and(|(earlier, path)| files::are_same(earlier.path, path))
    }

    fn warn_of_dropped_rejects(&self, grammar: &Grammar) {
        let text =
            self.path.filter(|path| path.is_file()).and_then(|it| fs::read_to_string(it).ok());
        let Some(old) = text.and_then(|text| Grammar::read(&text).ok()) else { return };
        let is_dropped = |input: &&str| refine::rejects(grammar).all(|kept| kept != *input);
        for input in refine::rejects(&old).filter(is_dropped) {
            terminal::warn(format!(
                "the grammar that is replaced rejected {} on purpose; --reject-text restores that",
                terminal::quoted(input)
            ));
        }
    }

    fn refined(&self, earlier: &Earlier<'_>, grammar: Grammar) -> Result<String, Error> {
        let new = Checked::new(grammar).map_err(Error::message)?;
        let refine::Refined { mut grammar, lost } = refine::carry_over(&earlier.checked, &new);
        if !lost.is_empty() {
            terminal::warn(format!("the new grammar has no place for {}", lost.join(", ")));
        }
        let mut old = earlier.checked.grammar().clone();
        old.comments.retain(|comment| !refine::is_seal(comment));
        let is_untouched = refine::is_untouched(&earlier.text);
        if is_untouched {
            grammar.comments.clone_from(&new.grammar().comments);
        }
        let (before, after) = (old.to_string(), grammar.to_string());
        if before == after {
            self.args.say(format!("Nothing in {} has changed.", earlier.path.display()));
            return Ok(earlier.text.clone());
        }
        self.args.say(format!(
            "Changes to {}:{}",
            earlier.path.display(),
            changes(&before, &after)
        ));
        // What holds a user's words stays unsealed, so that plain `learn` does not overwrite it.
        Ok(if is_untouched { refine::sealed(grammar) } else { after })
    }
}

/// The lines that differ in more than their alignment, each after a newline and a `-` or `+`.
fn changes(before: &str, after: &str) -> String {
    let [before, after] = [before, after].map(|text| -> Vec<String> {
        let unaligned = |line: &str| match line.split_once(" = ") {
            Some((head, body)) => format!("{} = {body}", head.trim()),
            None => line.trim().to_owned(),
        };
        text.lines().map(unaligned).collect()
    });
    let steps = similar::capture_diff_slices(similar::Algorithm::Myers, &before, &after);
    let lines = steps.iter().flat_map(|step| step.iter_changes(&before, &after));
    let changed = lines.filter(|line| line.tag() != similar::ChangeTag::Equal);
    changed.map(|line| format!("\n{} {}", line.tag(), line.value_ref())).collect()
}
