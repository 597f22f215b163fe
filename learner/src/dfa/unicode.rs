//! Finds a class of characters beyond ASCII with few queries: a named class, and its exceptions.

use std::sync::LazyLock;

use regex_syntax::hir::{Class, ClassUnicode, HirKind};

use crate::present::class;
use crate::query::{Asked, Search, first_failure};
use crate::tuning;

/// Characters of many scripts and general categories. The first few differ the most.
pub(crate) const SAMPLES: &str = "é→名\u{A0}Жλ×÷ªµ¿«²·\u{85}\u{AD}ÿÀßđǅʰ\u{301}Ωяאب٣कि१กა한あカＡ１ⅷ‿“—€™∑─😀𝑥𠀀\
    \u{1680}\u{2003}\u{200B}\u{200D}\u{2028}\u{2029}\u{202F}\u{205F}\u{3000}、\u{E000}\u{FEFF}\u{FFFD}\u{FFFF}\u{10FFFF}";

/// Classes that parsers take from their libraries.
static NAMED: LazyLock<Vec<ClassUnicode>> = LazyLock::new(|| {
    let names = r"[^\s\S] [\s\S] \s \S \w \d \p{L} \p{Alphabetic} \p{XID_Start} \p{XID_Continue}
        [\p{L}\p{N}] [\p{L}\d] [\p{Alphabetic}\p{N}] \p{N} \p{Ll} \p{Lu} \p{Zs} \P{Cc} \p{Latin}";
    names.split_whitespace().map(named).collect()
});

/// The class that a regular expression names.
pub(crate) fn named(name: &str) -> ClassUnicode {
    match regex_syntax::parse(name).map(regex_syntax::hir::Hir::into_kind) {
        Ok(HirKind::Class(Class::Unicode(class))) => class,
        _ => ClassUnicode::empty(),
    }
}

/// The characters beyond ASCII.
pub(crate) fn wide() -> ClassUnicode {
    class::range('\u{80}', char::MAX)
}

/// The members of `within` that pass `test`, as far as `samples` and their neighbours show. The
/// search starts from the nearest of the `hints` and the named classes.
pub(crate) fn class_where(
    within: &ClassUnicode,
    samples: &[char],
    hints: &[ClassUnicode],
    test: &impl Fn(char) -> Asked<bool>,
) -> Asked<ClassUnicode> {
    let answers: Vec<(char, bool)> =
        samples.iter().map(|&c| Ok((c, test(c)?))).collect::<Asked<_>>()?;
    let errors = |named: &&ClassUnicode| {
        answers.iter().filter(|&&(c, passes)| class::contains(named, c) != passes).count()
    };
    // A class that is nearly right for the samples may be wrong for thousands of other characters.
    let mut rng = fastrand::Rng::with_seed(0);
    let mut is_confirmed = |named: &&ClassUnicode| {
        let ranges = Vec::from_iter(class::both(named, within).iter().copied());
        let mut refused = 0;
        (0..tuning::MEMBERS_CONFIRMING).all_ok(|_| {
            let Some(range) = rng.choice(&ranges) else { return Ok(true) };
            refused += usize::from(!test(rng.char(range.start()..=range.end()))?);
            Ok(refused <= 1)
        })
    };
    let mut nearest = Vec::from_iter(hints.iter().chain(NAMED.iter()));
    nearest.sort_by_key(errors);
    let named = nearest.into_iter().take(2).find_ok(|it| is_confirmed(it))?;
    let mut found =
        named.map_or(Ok(ClassUnicode::empty()), |it| as_of_its_version(it, within, test))?;
    for &(sample, passes) in &answers {
        if class::contains(&found, sample) == passes {
            continue;
        }
        // No range is grown past a sample with the other answer.
        let others = || answers.iter().filter(|it| it.1 != passes).map(|it| it.0 as u32);
        let code = sample as u32;
        let last = others().filter(|&it| it > code).min().map_or(char::MAX as u32, |it| it - 1);
        let first = others().filter(|&it| it < code).max().map_or(0x80, |it| it + 1);
        let is_alike = |code: u32| match char::from_u32(code) {
            Some(c) if class::contains(within, c) => Ok(test(c)? == passes),
            _ => Ok(false),
        };
        let start = code - reach(code - first, |step| is_alike(code - step))?;
        let end = code + reach(last - code, |step| is_alike(code + step))?;
        if passes && end - start < 2 && sample.is_alphabetic() {
            // The letters of one alphabet lie scattered among those of its neighbours.
            let block = (code & !31..=code | 31).filter_ok(|&it| is_alike(it))?;
            found.union(&class::of(block.into_iter().filter_map(char::from_u32)));
        }
        let [start, end] = [start, end].map(|it| char::from_u32(it).unwrap_or(sample));
        match passes {
            true => found.union(&class::range(start, end)),
            false => found.difference(&class::range(start, end)),
        }
    }
    Ok(class::both(&found, within))
}

/// A named class without the characters that are newer than the oracle's tables.
fn as_of_its_version(
    named: &ClassUnicode,
    within: &ClassUnicode,
    test: &impl Fn(char) -> Asked<bool>,
) -> Asked<ClassUnicode> {
    let mut known = named.clone();
    for (_, version) in
        class::VERSIONS.iter().filter(|_| named.ranges().len() > class::RANGES_OF_PROPERTY)
    {
        let newer = class::both(&class::without(&known, version), within);
        if class::chars(&newer).take(1).any_ok(|&it| test(it))? {
            break;
        }
        known.intersect(version);
    }
    // Another cause than their age keeps out the characters of all versions.
    let is_oldest =
        class::VERSIONS.last().is_some_and(|it| class::is_empty(&class::without(&known, &it.1)));
    Ok(if is_oldest { named.clone() } else { known })
}

/// The greatest distance up to `most` at which `holds` still does, by doubling and then halving.
/// A few places in between are tried too, as a script may have gaps.
fn reach(mut most: u32, holds: impl Fn(u32) -> Asked<bool>) -> Asked<u32> {
    loop {
        let mut good = 0;
        while good < most {
            let next = (2 * good + 1).min(most);
            if !holds(next)? {
                good +=
                    first_failure((next - good) as usize, |it| holds(good + it as u32))? as u32 - 1;
                break;
            }
            good = next;
        }
        let between = (1..tuning::PLACES_IN_RANGE).map(|it| it * good / tuning::PLACES_IN_RANGE);
        match between.find_ok(|&it| Ok(it > 0 && !holds(it)?))? {
            Some(gap) => most = gap - 1,
            None => return Ok(good),
        }
    }
}
