//! Measures parsers side by side, and prints tables in Markdown.
//!
//! | arguments | what it does |
//! | --- | --- |
//! | none | all parsers on documents of 1 MB, and the fast ones on 30 MB and on 200 bytes |
//! | `only WORD` | the parsers whose name holds the word, on 1 MB |
//! | `files DIR...` | the parsers of Lua, Protocol Buffers, Java, Python and JSON, on such files in the folders |
//! | `examples DIR` | writes examples of the script language into a folder |
//! | `oracle` | is a persistent oracle for the script language |

mod documents;
mod entrants;
mod lelwel_json;
mod race;

use std::error::Error;
use std::fs;
use std::io::{self, BufRead, Read};

use entrants::Entrant;
use race::{print, race};
use walkdir::WalkDir;

const MB: usize = 1_000_000;

type Entrants = fn() -> Vec<Entrant>;
type Document = (&'static str, fn(usize) -> String, Entrants);

const DOCUMENTS: [Document; 5] = [
    ("objects", documents::objects, entrants::json),
    ("numbers", documents::numbers, entrants::json),
    ("integers", documents::integers, entrants::json),
    ("indented", documents::indented, entrants::json),
    ("script", |bytes| documents::script(bytes, 1), entrants::script),
];

/// By the extension of their files.
const LANGUAGES: [(&str, Entrants); 5] = [
    ("lua", entrants::lua),
    ("proto", entrants::protobuf),
    ("java", entrants::java),
    ("py", entrants::python),
    ("json", entrants::json),
];

fn main() -> Result<(), Box<dyn Error>> {
    let arguments: Vec<String> = std::env::args().skip(1).collect();
    match arguments.iter().map(String::as_str).collect::<Vec<_>>()[..] {
        [] => {
            documents(MB, 15, &[""]);
            documents(30 * MB, 3, &["ostend `", "sonic-rs `Value`", "simd-json"]);
            let records = race("records", &documents::records(MB), entrants::json(), 15);
            print("MB/s on 200 bytes", &[records]);
        }
        ["only", word] => documents(MB, 15, &[word]),
        ["files", ref folders @ ..] if !folders.is_empty() => files(folders)?,
        ["examples", folder] => {
            for seed in 100..140 {
                fs::write(format!("{folder}/{seed}.script"), documents::script(1, seed))?;
            }
        }
        ["oracle"] => serve()?,
        _ => return Err("arguments: [only WORD | files DIR... | examples DIR | oracle]".into()),
    }
    Ok(())
}

fn serve() -> Result<(), Box<dyn Error>> {
    let (mut input, mut length) = (io::stdin().lock(), String::new());
    while input.read_line(&mut length)? > 0 {
        let mut text = vec![0; std::mem::take(&mut length).trim().parse()?];
        input.read_exact(&mut text)?;
        println!("{}", u8::from(entrants::pest_accepts_script(&String::from_utf8(text)?)));
    }
    Ok(())
}

/// Prints the speed on each document of the parsers whose name holds one of the `words`.
fn documents(bytes: usize, rounds: usize, words: &[&str]) {
    let columns = DOCUMENTS.map(|(title, write, entrants)| {
        let mut entrants = entrants();
        entrants.retain(|entrant| words.iter().any(|word| entrant.name.contains(word)));
        race(title, &[write(bytes)], entrants, rounds)
    });
    print(&format!("MB/s on {} MB", bytes / MB), &columns);
}

/// Prints the speeds on those files of each language that all its parsers accept.
fn files(folders: &[&str]) -> Result<(), Box<dyn Error>> {
    let entries = folders.iter().flat_map(|folder| WalkDir::new(folder).sort_by_file_name());
    let entries = entries.collect::<Result<Vec<_>, _>>()?;
    let mut columns = Vec::new();
    for (extension, entrants) in LANGUAGES {
        let paths = entries.iter().map(|entry| entry.path());
        let paths =
            Vec::from_iter(paths.filter(|it| it.extension().is_some_and(|it| it == extension)));
        let (mut texts, mut entrants) =
            (Vec::from_iter(paths.iter().flat_map(fs::read_to_string)), entrants());
        texts.retain(|text| entrants.iter_mut().all(|entrant| (entrant.accepts)(text)));
        if !texts.is_empty() {
            let size = texts.iter().map(String::len).sum::<usize>() as f64 / MB as f64;
            let title =
                format!("{extension}: {} of {} files, {size:.1} MB", texts.len(), paths.len());
            columns.push(race(&title, &texts, entrants, 10));
        }
    }
    if columns.is_empty() {
        return Err(
            "found no .lua, .proto, .java, .py or .json file that all parsers accept".into()
        );
    }
    print("MB/s", &columns);
    Ok(())
}
