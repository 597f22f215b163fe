//! Measures parsers side by side, and prints tables in Markdown.
//!
//! | arguments | what it does |
//! | --- | --- |
//! | none | all parsers on 3 MB, and ostend's on ten times as much |
//! | `only WORD` | the parsers whose name holds the word, on 3 MB |
//! | `examples DIR` | writes examples of the script language into a folder |
//! | `oracle` | is a persistent oracle for the script language |

mod documents;
mod entrants;
mod lelwel_json;

use std::error::Error;
use std::fs;
use std::hint::black_box;
use std::io::{self, BufRead, Read};
use std::time::Duration;

use cpu_time::ThreadTime;
use entrants::{Entrant, JSON, SCRIPT};

const BYTES: usize = 3_000_000;

type Document = (&'static str, fn(usize) -> String, &'static [Entrant]);

const DOCUMENTS: [Document; 4] = [
    ("objects", documents::objects, JSON),
    ("numbers", documents::numbers, JSON),
    ("indented", documents::indented, JSON),
    ("script", |bytes| documents::script(bytes, 1), SCRIPT),
];

fn main() -> Result<(), Box<dyn Error>> {
    let arguments: Vec<String> = std::env::args().skip(1).collect();
    match arguments.iter().map(String::as_str).collect::<Vec<_>>()[..] {
        [] => {
            table(BYTES, 15, "");
            table(10 * BYTES, 4, "ostend");
        }
        ["only", word] => table(BYTES, 15, word),
        ["examples", folder] => {
            for seed in 100..140 {
                fs::write(format!("{folder}/{seed}.script"), documents::script(1, seed))?;
            }
        }
        ["oracle"] => serve()?,
        _ => return Err("usage: ostend-benchmarks [only WORD | examples DIR | oracle]".into()),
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

/// Prints the speed of each parser whose name holds `word`, on each document.
fn table(bytes: usize, rounds: usize, word: &str) {
    let columns = DOCUMENTS.map(|(_, write, entrants)| {
        let chosen: Vec<Entrant> =
            entrants.iter().copied().filter(|it| it.0.contains(word)).collect();
        speeds(&write(bytes), &chosen, rounds)
    });
    println!("| MB/s on {} MB | {} |", bytes / 1_000_000, DOCUMENTS.map(|it| it.0).join(" | "));
    println!("| --- |{}", " ---: |".repeat(DOCUMENTS.len()));
    for (name, _) in &columns[0] {
        let cells = columns.each_ref().map(|column| {
            column
                .iter()
                .find(|it| it.0 == *name)
                .map(|it| format!("{:.0}", it.1))
                .unwrap_or_default()
        });
        println!("| {name} | {} |", cells.join(" | "));
    }
    println!();
}

/// Each parser's best speed in MB/s. They take turns, and only this thread's time counts, so other
/// work on the machine weighs little and on all alike.
fn speeds(text: &str, entrants: &[Entrant], rounds: usize) -> Vec<(&'static str, f64)> {
    let mut best = vec![Duration::MAX; entrants.len()];
    for _ in 0..rounds {
        for ((name, parse), best) in entrants.iter().zip(&mut best) {
            // The first run pays for tidying up what the parser before it has freed.
            assert!(parse(text), "{name} rejects the document");
            let start = ThreadTime::now();
            black_box(parse(black_box(text)));
            *best = start.elapsed().min(*best);
        }
    }
    let speed = |time: Duration| text.len() as f64 / time.as_secs_f64() / 1e6;
    entrants.iter().zip(best).map(|((name, _), time)| (*name, speed(time))).collect()
}
