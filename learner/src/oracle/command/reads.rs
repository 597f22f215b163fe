//! Seeing which files a program reads, whatever its language, through Linux's inotify.

use std::collections::{BTreeMap, BTreeSet};
use std::ffi::OsStr;
use std::mem::MaybeUninit;
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};
use std::{env, fs};

use rustix::fs::inotify::{self, CreateFlags, WatchFlags};
use walkdir::{DirEntry, WalkDir};

use super::Command;
use super::folder::PREFIX;

/// Each folder takes a watch, of which a user may have as few as 8,192.
const MAX_FOLDERS: usize = 2000;
const MAX_DEPTH: usize = 8;
/// So many entries of each level are looked at, as a folder of examples may have a million.
const MAX_ENTRIES: usize = 20_000;

/// The result of `work`, and the files near `command` that any process read in the meantime.
pub fn during<T>(command: &Command, work: impl FnOnce() -> T) -> (T, BTreeSet<PathBuf>) {
    let folders = folders_near(command);
    let Ok(watcher) = inotify::init(CreateFlags::NONBLOCK | CreateFlags::CLOEXEC) else {
        return (work(), BTreeSet::new());
    };
    let watch = |folder| inotify::add_watch(&watcher, folder, WatchFlags::CLOSE_NOWRITE).ok();
    let watched: BTreeMap<i32, &PathBuf> =
        folders.iter().filter_map(|folder| Some((watch(folder)?, folder))).collect();
    let result = work();

    let mut buffer = [MaybeUninit::uninit(); 4096];
    let mut events = inotify::Reader::new(&watcher, &mut buffer);
    let mut read = BTreeSet::new();
    while let Ok(event) = events.next() {
        if let Some((folder, name)) = watched.get(&event.wd()).zip(event.file_name()) {
            read.insert(folder.join(OsStr::from_bytes(name.to_bytes())));
        }
    }
    read.retain(|path| path.is_file());
    (result, read)
}

/// The working directory, the folders that the command names or that hold its scripts, and those
/// below them, shallowest first.
fn folders_near(command: &Command) -> Vec<PathBuf> {
    let search_path = env::var_os("PATH").unwrap_or_default();
    let shared: Vec<PathBuf> = env::split_paths(&search_path).flat_map(fs::canonicalize).collect();
    let scripts = command.own_files();
    let homes = scripts
        .iter()
        .filter_map(|it| it.parent())
        .filter(|it| !shared.iter().any(|dir| dir == it));
    // As in `-Ilib` and `--rules=../rules`.
    let words = command.arguments.iter().flat_map(|word| word.split(['=', ':']));
    let named = words.map(|word| command.directory.join(word.strip_prefix("-I").unwrap_or(word)));
    let roots =
        [command.directory.clone()].into_iter().chain(homes.map(Path::to_owned)).chain(named);

    let temporary = fs::canonicalize(env::temp_dir()).ok();
    let is_wanted = |entry: &DirEntry| {
        let (path, name) = (entry.path(), entry.file_name().to_string_lossy());
        let holds_queries = name.starts_with(PREFIX) && path.parent() == temporary.as_deref();
        let is_cache =
            || [".git", "__pycache__"].contains(&&*name) || path.join("CACHEDIR.TAG").exists();
        !entry.file_type().is_file() && !holds_queries && !is_cache()
    };
    let mut level: BTreeSet<PathBuf> = roots.flat_map(fs::canonicalize).collect();
    let (mut folders, mut seen) = (Vec::new(), BTreeSet::new());
    for _ in 0..MAX_DEPTH {
        level.retain(|folder| folder.is_dir() && seen.insert(folder.clone()));
        let start = folders.len();
        folders.extend(level.into_iter().take(MAX_FOLDERS - start));
        let entries =
            folders[start..].iter().flat_map(|it| WalkDir::new(it).min_depth(1).max_depth(1));
        level = entries
            .flatten()
            .take(MAX_ENTRIES)
            .filter(is_wanted)
            .flat_map(|it| fs::canonicalize(it.path()))
            .collect();
    }
    folders
}
