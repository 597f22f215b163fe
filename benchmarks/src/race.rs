//! Times parsers side by side, and prints their speeds as a table in Markdown.

use std::hint::black_box;
use std::time::Duration;

use cpu_time::ThreadTime;

use crate::entrants::Entrant;

/// Each parser's speed on one set of texts, in MB/s.
pub struct Column {
    title: String,
    speeds: Vec<(&'static str, f64)>,
}

/// The best of so many rounds. The parsers take turns, and only this thread's time counts, so other
/// work on the machine weighs little and on all alike.
pub fn race(title: &str, texts: &[String], mut entrants: Vec<Entrant>, rounds: usize) -> Column {
    let mut best = vec![Duration::MAX; entrants.len()];
    for _ in 0..rounds {
        for (Entrant { name, accepts }, best) in entrants.iter_mut().zip(&mut best) {
            let mut run = || texts.iter().all(|text| accepts(black_box(text)));
            // The first run pays for tidying up what the parser before it has freed.
            assert!(run(), "{name} rejects a text of {title}");
            let start = ThreadTime::now();
            black_box(run());
            *best = start.elapsed().min(*best);
        }
    }
    let bytes: usize = texts.iter().map(String::len).sum();
    let speeds = best.into_iter().map(|time| bytes as f64 / time.as_secs_f64() / 1e6);
    Column {
        title: title.to_owned(),
        speeds: entrants.iter().map(|it| it.name).zip(speeds).collect(),
    }
}

pub fn print(heading: &str, columns: &[Column]) {
    let row = |first: &str, cell: &dyn Fn(&Column) -> String| {
        println!("| {first} | {} |", Vec::from_iter(columns.iter().map(cell)).join(" | "));
    };
    row(heading, &|column| column.title.clone());
    row("---", &|_| "---:".to_owned());
    let mut shown = Vec::new();
    for &(name, _) in columns.iter().flat_map(|column| &column.speeds) {
        if !shown.contains(&name) {
            shown.push(name);
            row(name, &|column| {
                let speed = column.speeds.iter().find(|it| it.0 == name).map(|it| it.1);
                speed.map_or(String::new(), |it| format!("{it:.0$}", usize::from(it < 30.0)))
            });
        }
    }
    println!();
}
