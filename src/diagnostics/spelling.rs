//! Finding the word that was meant.

/// No longer word is taken for a misspelling.
const LONGEST_WORD: usize = 64;

/// The one of `known` that `word` is probably a misspelling of.
pub fn closest<'a>(word: &str, known: impl IntoIterator<Item = &'a str>) -> Option<&'a str> {
    let word = Some(word).filter(|word| word.len() <= LONGEST_WORD)?.to_lowercase();
    let known: Vec<_> = known.into_iter().filter(|name| name.len().abs_diff(word.len()) <= 8).collect();
    // Of two that are equally far, a dropped letter is the likelier slip.
    let distances =
        known.iter().map(|name| (strsim::osa_distance(&word, &name.to_lowercase()), Reverse(name.len()), *name));
    let misspelt = distances.min().filter(|(distance, _, name)| *distance <= word.len().max(name.len()).div_ceil(3));
    // As in `additive` or `easeOutQuad`.
    let within = known
        .iter()
        .filter(|name| name.len() >= 3 && word.replace(['-', '_'], "").contains(&name.replace(['-', '_'], "")));
    misspelt.map(|(.., name)| name).or(within.copied().max_by_key(|name| name.len()))
}

use std::cmp::Reverse;
