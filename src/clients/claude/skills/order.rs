//! The order in which the client lists names, which is that of a dictionary and not that of their bytes.

use unicode_normalization::UnicodeNormalization;
use unicode_normalization::char::is_combining_mark;

const PUNCTUATION: &str = " _-,;:!?.'\"()[]{}@*/\\&#%`^+<=>|~$";

/// Accents count only between names that are otherwise equal. After them letter case counts, with lower case first.
pub fn collation_key(name: &str) -> impl Ord + use<> {
    let lower: Vec<char> = name.to_lowercase().replace('ß', "ss").replace('ø', "o\u{338}").nfd().collect();
    let rank = |&c: &char| match PUNCTUATION.find(c) {
        Some(place) => (0, place),
        None => (1 + u8::from(c.is_alphanumeric()), c as usize),
    };
    let letters: Vec<_> = lower.iter().filter(|&&c| !is_combining_mark(c)).map(rank).collect();
    let cases: Vec<bool> = name.chars().map(char::is_uppercase).collect();
    (letters, lower, cases)
}
