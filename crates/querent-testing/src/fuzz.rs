//! A seeded mutation fuzzer. It has no coverage feedback, so it needs a corpus of real inputs.
//!
//! `make fuzz` sets `FUZZ_SEED` and `FUZZ_SCALE`, which multiplies each test's rounds.

use std::collections::BTreeMap;
use std::panic::{AssertUnwindSafe, catch_unwind};

pub use fastrand::Rng;

#[rustfmt::skip]
const AWKWARD: &[&str] = &[
    "", " ", "\n", "\r", "\t", "\0", "\u{a0}", "\u{feff}", "\u{2028}", "é", "İ", "ß", "客", "🙂", "٣",
    "'", "''", "\"", "`", "\\", "(", ")", "[", "]", "{", "}", ",", ";", ":", ".", "-", "--", "#", "*",
    "/*", "*/", "$$", "%", "&", "<", "null", "0", "-1", "13", "9999", "1e999", "NaN", "4294967296",
    "9223372036854775807", "18446744073709551615", "0000-00-00", "9999-12-31",
];

fn setting(name: &str) -> u64 {
    std::env::var(name).map_or(1, |it| it.parse().expect("a whole number"))
}

pub fn rng() -> Rng {
    Rng::with_seed(setting("FUZZ_SEED"))
}

pub fn scaled(rounds: usize) -> usize {
    rounds * setting("FUZZ_SCALE") as usize
}

/// Tries every mutant, and then fails with the shortest input for each kind of panic.
pub fn bytes(corpus: &[impl AsRef<[u8]>], rounds: usize, mut target: impl FnMut(&[u8])) {
    let corpus = Vec::from_iter(corpus.iter().map(|it| tokens(it.as_ref())));
    let (mut rng, mut finds) = (rng(), BTreeMap::<String, (Vec<u8>, String)>::new());
    for _ in 0..scaled(rounds) {
        let input = mutant(&corpus, &mut rng);
        let Err(panic) = catch_unwind(AssertUnwindSafe(|| target(&input))) else { continue };
        let fixed = panic.downcast_ref::<&str>().map(|it| it.to_string());
        let message = fixed.or(panic.downcast_ref::<String>().cloned()).unwrap_or_default();
        let kind = message.chars().filter(|it| it.is_alphabetic()).take(24).collect();
        if finds.get(&kind).is_none_or(|(known, _)| input.len() < known.len()) {
            finds.insert(kind, (input, message));
        }
    }
    let report = |(input, message): &(Vec<u8>, String)| {
        format!("\n{message}\n  on {:?}\n", String::from_utf8_lossy(input))
    };
    assert!(finds.is_empty(), "{}", finds.values().map(report).collect::<String>());
}

pub fn text(corpus: &[impl AsRef<[u8]>], rounds: usize, mut target: impl FnMut(&str)) {
    bytes(corpus, rounds, |input| target(&String::from_utf8_lossy(input)));
}

/// Words and numbers stay whole, so that most mutants get past a parser's first step.
fn tokens(input: &[u8]) -> Vec<&[u8]> {
    input.chunk_by(|a, b| is_in_word(*a) && is_in_word(*b)).collect()
}

fn is_in_word(byte: u8) -> bool {
    byte.is_ascii_alphanumeric() || byte == b'_' || !byte.is_ascii()
}

fn mutant(corpus: &[Vec<&[u8]>], rng: &mut Rng) -> Vec<u8> {
    let mut tokens = corpus[rng.usize(..corpus.len())].clone();
    for _ in 0..[1, 1, 2, 4][rng.usize(..4)] {
        let donor = &corpus[rng.usize(..corpus.len())];
        let (place, gift) = (stretch(&tokens, rng), &donor[stretch(donor, rng)]);
        let (start, awkward) = (place.start, AWKWARD[rng.usize(..AWKWARD.len())].as_bytes());
        let (replaced, with) = match rng.u8(..9) {
            0 => (place, Vec::new()),
            1 => (start..start, tokens[place].repeat(rng.usize(1..4))),
            2 => (place, gift.to_vec()),
            3 => (start..start, gift.to_vec()),
            4 => (start..start, vec![awkward]),
            5 => (start..tokens.len(), donor[rng.usize(..=donor.len())..].to_vec()),
            6 => (start..tokens.len().min(start + 1), vec![awkward]),
            _ => {
                swap_like_for_like(&mut tokens[start..], donor, rng);
                continue;
            }
        };
        tokens.splice(replaced, with);
    }
    let mut input = tokens.concat();
    if !input.is_empty() && rng.u8(..16) == 0 {
        let at = rng.usize(..input.len());
        input[at] = rng.u8(..);
    }
    input
}

/// Up to twelve tokens, which start and end beside a space where there is one near.
fn stretch(tokens: &[&[u8]], rng: &mut Rng) -> std::ops::Range<usize> {
    let settle = |at: usize| (at..tokens.len().min(at + 3)).find(|it| tokens[*it] == b" ");
    let start = rng.usize(..=tokens.len());
    let start = settle(start).filter(|_| rng.bool()).unwrap_or(start);
    let end = tokens.len().min(start + rng.usize(1..=12));
    start..settle(end).unwrap_or(end)
}

/// A name for a name, a keyword for a keyword, or a number for a number.
fn swap_like_for_like<'a>(tokens: &mut [&'a [u8]], donor: &[&'a [u8]], rng: &mut Rng) {
    let class = |token: &[u8]| {
        let first = token.first().filter(|it| is_in_word(**it))?;
        Some((first.is_ascii_digit(), first.is_ascii_uppercase()))
    };
    let Some(word) = tokens.iter_mut().find(|it| class(it).is_some()) else { return };
    let large = AWKWARD.iter().map(|it| it.as_bytes());
    let alike =
        Vec::from_iter(donor.iter().copied().chain(large).filter(|it| class(it) == class(word)));
    *word = rng.choice(alike).unwrap_or(word);
}
