//! What `check` and `parse` share.

use std::io::Write;
use std::num::NonZeroUsize;
use std::path::{Path, PathBuf};

use ostend_grammar::interpret::{DEFAULT_MAX_DEPTH, Interpreter};
use ostend_grammar::{Checked, RuleId};

use crate::in_order::{in_order, jobs_or_cores};
use crate::outcome::{Error, Outcome};
use crate::{files, terminal};

#[derive(Debug, clap::Args)]
pub struct ParserOptions {
    /// The grammar file
    pub grammar: PathBuf,
    /// Start at this rule instead of the first
    #[arg(long, value_name = "NAME")]
    rule: Option<String>,
    /// Reject input that is nested more than this many rules deep
    #[arg(long, value_name = "N", default_value_t = DEFAULT_MAX_DEPTH)]
    max_depth: usize,
    /// How many inputs to read at once; the output is the same [default: the number of cores]
    #[arg(short, long, value_name = "N")]
    #[arg(value_parser = clap::value_parser!(u16).range(1..=1024))]
    jobs: Option<u16>,
}

impl ParserOptions {
    /// A parser for `checked`, which is what the grammar file holds.
    pub fn interpreter<'g>(&self, checked: &'g Checked) -> Result<Interpreter<'g>, Error> {
        let start = self.rule.as_ref().map_or(Ok(0), |name| {
            let position = checked.grammar().rules.iter().position(|rule| rule.name == *name);
            position
                .ok_or_else(|| Error::file(&self.grammar, format!("no rule is called `{name}`")))
        })?;
        Ok(Interpreter::new(checked).starting_at(RuleId(start)).with_max_depth(self.max_depth))
    }

    pub fn jobs(&self) -> NonZeroUsize {
        jobs_or_cores(self.jobs)
    }

    /// Has `read` write its results for the text of each file and give the messages about its
    /// errors. Both are shown in the order of the files.
    pub fn for_each_file(
        &self,
        interpreter: &Interpreter<'_>,
        paths: &[PathBuf],
        read: impl Fn(&Path, &str, &mut dyn Write) -> Result<Vec<String>, Error> + Sync,
    ) -> Outcome {
        let read = |path: &Path, out: &mut dyn Write| {
            read(path, &files::read_input(path, |text| interpreter.accepts(text))?, out)
        };
        let mut out = terminal::stdout();
        if let [path] = paths {
            // The tree of one large file is not held as text as well.
            let messages = read(path, &mut out)?;
            out.flush()?;
            messages.iter().for_each(|message| terminal::rendered(message));
            return Ok(messages.is_empty().into());
        }
        // Threads would split standard input between them.
        let shares_input = paths.iter().filter(|path| files::is_standard_stream(path)).count() > 1;
        let jobs = if shares_input { NonZeroUsize::MIN } else { self.jobs() };
        let (mut all_accepted, mut unreadable) = (true, None);
        let work = |path: &PathBuf| {
            let mut results = Vec::new();
            read(path, &mut results).map(|messages| (results, messages))
        };
        in_order(paths, jobs, work, |done| -> Result<(), Error> {
            match done {
                Ok((results, messages)) => {
                    out.write_all(&results)?;
                    for message in messages {
                        out.flush()?;
                        terminal::rendered(&message);
                        all_accepted = false;
                    }
                }
                // The other files still get their results, and the last error ends the command.
                Err(error) => _ = unreadable.replace(error).inspect(terminal::error),
            }
            Ok(())
        })?;
        out.flush()?;
        unreadable.map_or(Ok(all_accepted.into()), Err)
    }
}
