//! The order in which the client lists names, which is that of a dictionary and not that of their bytes.

const PUNCTUATION: &str = " _-,;:!?.'\"()[]{}@*/\\&#%`^+<=>|~$";

/// Letter case counts only between names that are otherwise equal, and then lower case comes first.
pub fn collation_key(name: &str) -> impl Ord + use<> {
    let rank = |c: char| PUNCTUATION.find(c).unwrap_or(PUNCTUATION.len() + c as usize);
    let letters: Vec<usize> = name.chars().flat_map(char::to_lowercase).map(rank).collect();
    let cases: Vec<bool> = name.chars().map(char::is_uppercase).collect();
    (letters, cases)
}
