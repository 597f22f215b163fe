//! Scores the learner on random languages: `cargo run --release --example languages -- 0..300`.

#[path = "../tests/languages/random/mod.rs"]
mod random;

use std::error::Error;
use std::io::{self, BufRead, Read, Write};
use std::ops::Range;
use std::path::Path;
use std::time::Duration;

use ostend_grammar::interpret::Interpreter;
use random::{Language, Score};

const USAGE: &str = "\
usage: languages SEEDS...            score each seed or range, such as 7 or 0..300
       languages SEED                also show the target, examples, result and mistakes
       languages show SEEDS...       show targets and examples without learning
       languages examples SEED DIR   write the examples as files
       languages serve SEED          be a persistent oracle";

const MOST_QUERIES: usize = 250_000;
const MOST_TIME: Duration = Duration::from_secs(30);
const MISTAKES_SHOWN: usize = 6;

type Outcome<T = ()> = Result<T, Box<dyn Error>>;

fn main() -> std::process::ExitCode {
    let arguments: Vec<String> = std::env::args().skip(1).collect();
    let Err(error) = run(&arguments.iter().map(String::as_str).collect::<Vec<_>>()) else {
        return 0.into();
    };
    eprintln!("{error}\n{USAGE}");
    2.into()
}

fn run(arguments: &[&str]) -> Outcome {
    let out = &mut io::stdout().lock();
    match arguments {
        [] => Err("no seed was given".into()),
        ["serve", seed] => serve(&Language::new(seed.parse()?), out),
        ["examples", seed, folder] => {
            std::fs::create_dir_all(folder)?;
            for (index, example) in Language::new(seed.parse()?).corpus.examples.iter().enumerate()
            {
                std::fs::write(Path::new(folder).join(format!("{index:02}.txt")), &example.text)?;
            }
            Ok(())
        }
        ["show", ranges @ ..] => {
            seeds(ranges)?.into_iter().try_for_each(|seed| show(seed, &Language::new(seed), out))
        }
        ranges => score(&seeds(ranges)?, out),
    }
}

fn seeds(ranges: &[&str]) -> Outcome<Vec<u64>> {
    let range = |text: &&str| -> Outcome<Range<u64>> {
        Ok(match text.split_once("..") {
            Some((start, end)) => start.parse()?..end.parse()?,
            None => text.parse()?..text.parse::<u64>()?.saturating_add(1),
        })
    };
    Ok(ranges.iter().map(range).collect::<Outcome<Vec<_>>>()?.into_iter().flatten().collect())
}

fn show(seed: u64, language: &Language, out: &mut impl Write) -> Outcome {
    writeln!(out, "# seed {seed}: {}\n{}", language.summary, language.grammar.grammar())?;
    for example in &language.corpus.examples {
        writeln!(out, "# {:?}", example.text)?;
    }
    Ok(writeln!(out)?)
}

fn score(seeds: &[u64], out: &mut impl Write) -> Outcome {
    let (mut sums, mut short) = ([0.0; 4], Vec::new());
    writeln!(out, "seed recall precision    F1 near-miss queries seconds lines claim   language")?;
    for &seed in seeds {
        let language = Language::new(seed);
        let score = match Score::new(&language, MOST_QUERIES, MOST_TIME) {
            Ok(score) => score,
            Err(error) => {
                short.push(seed.to_string());
                writeln!(out, "{seed:4} failed ({}): {error}", language.summary)?;
                continue;
            }
        };
        let figures =
            [score.f1(), score.near_miss.share(), score.queries as f64, score.time.as_secs_f64()];
        sums.iter_mut().zip(figures).for_each(|(sum, figure)| *sum += figure);
        short.extend((!score.is_good()).then(|| seed.to_string()));
        let [f1, near_miss, queries, seconds] = figures;
        let (recall, precision) = (score.recall.share(), score.precision.share());
        let lines = score.learned.grammar.to_string().lines().count();
        let claim = if score.learned.is_exact() { "exact" } else { "inexact" };
        write!(out, "{seed:4} {recall:6.3} {precision:9.3} {f1:5.3} {near_miss:9.3} {queries:7} ")?;
        writeln!(out, "{seconds:7.2} {lines:5} {claim:7} {}", language.summary)?;
        if seeds.len() == 1 {
            writeln!(out)?;
            show(seed, &language, out)?;
            return explain(&score, out);
        }
    }
    let [f1, near_miss, queries, seconds] = sums.map(|sum| sum / seeds.len().max(1) as f64);
    writeln!(out, "mean {f1:22.3} {near_miss:9.3} {queries:7.0} {seconds:7.2}")?;
    write!(out, "{} of {} reach 0.99 in F1 and near-miss", seeds.len() - short.len(), seeds.len())?;
    Ok(if short.is_empty() { writeln!(out) } else { writeln!(out, "; not {}", short.join(" ")) }?)
}

fn explain(score: &Score, out: &mut impl Write) -> Outcome {
    writeln!(out, "# learned\n{}", score.learned.grammar)?;
    let trials = [
        ("refused sentence", &score.recall),
        ("false sample", &score.precision),
        ("accepted near miss", &score.near_miss),
    ];
    for (kind, trial) in trials {
        for text in trial.mistakes.iter().take(MISTAKES_SHOWN) {
            writeln!(out, "{kind}: {text:?}")?;
        }
    }
    Ok(())
}

/// Answers queries, each a line with a length and then that many bytes.
fn serve(language: &Language, out: &mut impl Write) -> Outcome {
    let interpreter = Interpreter::new(&language.grammar);
    let mut input = io::stdin().lock();
    loop {
        let mut line = String::new();
        if input.read_line(&mut line)? == 0 {
            return Ok(());
        }
        let mut bytes = Vec::new();
        input.by_ref().take(line.trim().parse()?).read_to_end(&mut bytes)?;
        let accepted = str::from_utf8(&bytes).is_ok_and(|text| interpreter.accepts(text));
        writeln!(out, "{}", u8::from(accepted))?;
        out.flush()?;
    }
}
