//! Making cargo expand the macro again when a file or a folder changes, and only then.
//!
//! On stable Rust a macro has only `include_bytes!` for that, which takes no folder and would put
//! the examples into the crate's metadata. But the compiler lists what it includes, and cargo splits
//! that list at white space. So the macro includes an empty file with tabs in its path, such as
//! `target/ostend/watch\t/crate/samples\t`, and cargo watches `target/ostend/watch`, which never
//! changes, and `/crate/samples`, whose time changes when an example comes or goes.
//!
//! The empty file is dated in the future. A cargo that read its path as one would therefore compile
//! in every build, and never too seldom.

use std::collections::BTreeSet;
use std::fs::{self, File};
use std::io;
use std::path::{Path, PathBuf};
use std::time::{Duration, SystemTime};

/// Some file systems keep times to two seconds.
const SOON: Duration = Duration::from_secs(2);
/// Each watched path is a file to create and an item to compile.
const MAX_WATCHED: usize = 10_000;

/// The files in `cache` to include, so that cargo watches `paths`. If it cannot watch them all, it
/// compiles in every build, unless the user would rather not `recheck`.
pub(crate) fn stand_ins(
    cache: &Path,
    paths: &BTreeSet<PathBuf>,
    recheck: bool,
) -> io::Result<Vec<PathBuf>> {
    let anchor = cache.join("watch");
    if !anchor.metadata().and_then(|it| it.modified()).is_ok_and(|it| it == long_ago()) {
        File::create(&anchor)?.set_modified(long_ago())?;
    }
    let stand_in = |path: &PathBuf| {
        let path = path.to_str().filter(|path| cargo_reads_back(path))?;
        create_ahead(PathBuf::from(format!("{}\t{path}\t", anchor.to_str()?))).ok()
    };
    let mut files: Vec<PathBuf> = paths.iter().take(MAX_WATCHED).filter_map(stand_in).collect();
    if recheck && files.len() < paths.len() {
        files.push(create_ahead(cache.join("always-changed"))?);
    }
    Ok(files)
}

/// Whether `path` comes out of the compiler's list whole. Only a space within it is escaped there.
fn cargo_reads_back(path: &str) -> bool {
    let is_misread = |c: char| c == '\\' || (c.is_whitespace() && c != ' ');
    path.starts_with('/') && !path.ends_with(' ') && !path.contains(is_misread)
}

fn long_ago() -> SystemTime {
    const YEAR_2000: Duration = Duration::from_secs(946_684_800);
    SystemTime::UNIX_EPOCH + YEAR_2000
}

/// Makes an empty file that is newer than this build.
fn create_ahead(path: PathBuf) -> io::Result<PathBuf> {
    path.parent().map_or(Ok(()), fs::create_dir_all)?;
    File::create(&path)?.set_modified(SystemTime::now() + SOON)?;
    Ok(path)
}
