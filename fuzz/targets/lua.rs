//! An example for users: a learned grammar feeds another project's parser.
//!
//! `SUBTREES` is the percentage of mutations that replace a subtree, by default 50. The others are
//! libFuzzer's own, on bytes, which alone reach a parser's error paths.

#![no_main]

use std::cell::RefCell;
use std::sync::LazyLock;

use libfuzzer_sys::{fuzz_mutator, fuzz_target, fuzzer_mutate};
use ostend_grammar::{Checked, Mutator};

fuzz_target!(|bytes: &[u8]| {
    // full_moon 3.0 panics at a stray backtick, which would end each run within a second.
    if let Ok(text) = str::from_utf8(bytes)
        && !text.contains('`')
    {
        drop(full_moon::parse(text));
    }
});

static LUA: LazyLock<Checked> = LazyLock::new(|| {
    Checked::read(include_str!("../../docs/grammars/lua.ostend"), "lua.ostend").unwrap()
});
static SUBTREES: LazyLock<u32> =
    LazyLock::new(|| std::env::var("SUBTREES").map_or(50, |it| it.parse().expect("a percentage")));

thread_local! {
    static MUTATOR: RefCell<Mutator<'static>> = RefCell::new(Mutator::new(&LUA, 0));
}

fuzz_mutator!(|data: &mut [u8], size: usize, max_size: usize, seed: u32| {
    let text = str::from_utf8(&data[..size]).ok().filter(|_| seed % 100 < *SUBTREES);
    let mutant = MUTATOR.with_borrow_mut(|mutator| {
        mutator.reseed(seed.into());
        mutator.mutate(text?, max_size)
    });
    match mutant {
        Some(mutant) => {
            data[..mutant.len()].copy_from_slice(mutant.as_bytes());
            mutant.len()
        }
        None => fuzzer_mutate(data, size, max_size),
    }
});
