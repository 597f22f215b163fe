//! `ostend man`.

use std::path::PathBuf;

use clap::CommandFactory;
use clap_mangen::Man;

use super::Cli;
use crate::files;
use crate::outcome::{Error, Outcome, Status};
use crate::output::{Force, Kind, Plan};

/// Print the manual page, or write one for each command
#[derive(Debug, clap::Args)]
#[command(after_help = "\
Examples:
  ostend man | man -l -
  ostend man -o ~/.local/share/man/man1")]
pub struct Args {
    /// Write ostend.1, ostend-learn.1 and the rest into this folder
    #[arg(short, long, value_name = "FOLDER")]
    output: Option<PathBuf>,
    #[command(flatten)]
    force: Force,
}

pub fn run(args: &Args) -> Outcome {
    let mut command = Cli::command().disable_help_subcommand(true);
    command.build();
    let mut plan = Plan::new(args.force);
    let Some(folder) = args.output.as_deref().filter(|it| !files::is_standard_stream(it)) else {
        plan.write(None, Kind::ManualPage, &render(&Man::new(command))?)?;
        return Ok(Status::Yes);
    };
    let pages: Vec<Man> =
        command.get_subcommands().chain([&command]).cloned().map(Man::new).collect();
    for page in &pages {
        plan.claim(&folder.join(page.get_filename()), Kind::ManualPage)?;
    }
    files::create_folder(folder)?;
    for page in &pages {
        plan.write(Some(&folder.join(page.get_filename())), Kind::ManualPage, &render(page)?)?;
    }
    Ok(Status::Yes)
}

fn render(page: &Man) -> Result<String, Error> {
    let mut text = Vec::new();
    page.render(&mut text).map_err(Error::message)?;
    Ok(String::from_utf8_lossy(&text).into_owned())
}
