//! A glob that is matched name by name: `*`, `?` and `[a-z]` within a name, and `**` for any number of folders.
//!
//! Each client has its own syntax around these, and hands over the [`Segment`]s that it has read. `globset` does not
//! serve here: it works on whole paths, and compiling a project's patterns takes it longer than the whole walk.

use super::clue::Clue;
use crate::text::fold_case;

/// More clues, or longer ones, would cost more than they rule out.
const MAX_CLUES: usize = 16;
const MAX_BYTES_OF_A_CLUE: usize = 300;
/// The other characters whose upper case has an ASCII letter in it, so that `[A-Z]` accepts them where case is ignored.
const WITH_ASCII_UPPER_CASE: &str = "ßıŉſǰẖẗẘẙẚﬀﬁﬂﬃﬄﬅﬆ";

/// What a glob takes for one character of a name.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Letters {
    /// A UTF-16 code unit of the case-folded name, so an emoji needs `??`.
    Folded,
    /// A byte of the name as it is.
    Bytes,
}

#[derive(Clone, Debug)]
pub struct Glob {
    segments: Vec<Segment>,
    letters: Letters,
    clues: Vec<Clue>,
    /// For `**/*.ts` and its like, which are tried on the most names: the text after the star.
    ending: Option<String>,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Segment {
    AnyFolders,
    Name(String),
    Wild(Vec<Piece>),
}

#[derive(Clone, Debug, PartialEq)]
pub enum Piece {
    AnyText,
    AnyChar,
    Char(char),
    Class(Box<[(char, char)]>),
}

impl Glob {
    /// With no segments, it matches nothing.
    pub fn new(segments: Vec<Segment>, letters: Letters) -> Self {
        let mut clues: Vec<Clue> = segments.iter().flat_map(|it| it.clues(letters)).take(MAX_CLUES).collect();
        // A short class is found in most names, and noting them all would cost more than it saves.
        let least = clues.iter().filter_map(chance_of_classes).min_by(f64::total_cmp);
        clues.retain(|clue| chance_of_classes(clue).is_none_or(|chance| Some(chance) == least));
        let ending = match &segments[..] {
            [Segment::AnyFolders, Segment::Wild(pieces)] if pieces[0] == Piece::AnyText => {
                pieces[1..].iter().map(|piece| piece.literal().filter(char::is_ascii)).collect()
            }
            _ => None,
        };
        Self { segments, letters, clues, ending }
    }

    pub fn segments(&self) -> &[Segment] {
        &self.segments
    }

    pub fn clues(&self) -> &[Clue] {
        &self.clues
    }

    /// Whether a path matches. Its names come last first, since the last rules out most paths.
    pub fn matches<'n>(&self, mut names: impl Iterator<Item = &'n [u8]> + Clone) -> bool {
        if let Some(ending) = &self.ending {
            return names
                .next()
                .is_some_and(|name| name.iter().rev().take(ending.len()).eq(ending.as_bytes().iter().rev()));
        }
        let is_star = |segment: &Segment| matches!(segment, Segment::AnyFolders);
        fits_from_the_end(&self.segments, names, is_star, |segment, name| segment.accepts(name, self.letters))
    }
}

impl Segment {
    /// Reads the text between two slashes. `None` if it has an open `[`, or ends in a backslash.
    pub fn parse(text: &str, letters: Letters) -> Option<Self> {
        if text == "**" {
            return Some(Self::AnyFolders);
        }
        if !text.contains(['*', '?', '[', '\\']) {
            return Some(Self::Name(if letters == Letters::Folded { fold_case(text).into() } else { text.into() }));
        }
        let mut pieces = Vec::new();
        let mut chars = text.chars();
        while let Some(c) = chars.next() {
            match c {
                '*' => pieces.push(Piece::AnyText),
                '?' => pieces.push(Piece::AnyChar),
                '\\' => pieces.push(Piece::Char(chars.next()?)),
                '[' => {
                    let (class, rest) = chars.as_str().split_once(']')?;
                    pieces.push(Piece::Class(parse_class(class).into()));
                    chars = rest.chars();
                }
                _ if letters == Letters::Folded => pieces.extend(c.to_lowercase().map(Piece::Char)),
                _ => pieces.extend(c.encode_utf8(&mut [0; 4]).bytes().map(|byte| Piece::Char(byte.into()))),
            }
        }
        let literal: Option<String> = pieces.iter().map(Piece::literal).collect();
        Some(literal.map_or(Self::Wild(pieces), Self::Name))
    }

    fn accepts(&self, name: &[u8], letters: Letters) -> bool {
        let is_star = |piece: &Piece| matches!(piece, Piece::AnyText);
        let accepts = |piece: &Piece, c: char| piece.accepts(c, letters);
        match self {
            Self::AnyFolders => true,
            Self::Name(literal) => literal.as_bytes() == name,
            Self::Wild(pieces) if letters == Letters::Bytes || name.is_ascii() => {
                fits_from_the_end(pieces, name.iter().rev().map(|&byte| char::from(byte)), is_star, accepts)
            }
            Self::Wild(pieces) => {
                let units: Vec<u16> = String::from_utf8_lossy(name).encode_utf16().collect();
                let chars = units.iter().rev().map(|&unit| char::from_u32(unit.into()).unwrap_or_default());
                fits_from_the_end(pieces, chars, is_star, accepts)
            }
        }
    }

    fn clues(&self, letters: Letters) -> Vec<Clue> {
        let pieces = match self {
            Self::Name(name) if !name.is_empty() => return vec![Clue::Text(vec![fold_case(name).into()])],
            Self::Wild(pieces) => pieces,
            _ => return Vec::new(),
        };
        let texts = text_clues(pieces, letters);
        let least = pieces.iter().filter(|piece| **piece != Piece::AnyText).count();
        if !texts.is_empty() || least == 0 {
            return texts;
        }
        vec![Clue::Length(least..=if least == pieces.len() { least } else { usize::MAX })]
    }
}

/// For a clue with a choice of texts, the rough chance that one starts at any one place in a name.
fn chance_of_classes(clue: &Clue) -> Option<f64> {
    const LETTERS: f64 = 26.0;
    match clue {
        Clue::Text(texts) if texts.len() > 1 => Some(texts.len() as f64 / LETTERS.powi(texts[0].len() as i32)),
        _ => None,
    }
}

/// One for each run of characters and classes between the wildcards.
fn text_clues(pieces: &[Piece], letters: Letters) -> Vec<Clue> {
    let mut clues = Vec::new();
    let mut rest = pieces;
    while !rest.is_empty() && clues.len() < MAX_CLUES {
        let (mut texts, mut length) = (vec![String::new()], 0);
        for members in rest.iter().map(|piece| piece.members(letters)) {
            match members[..] {
                [] => break,
                _ if length > 0 && texts.len() * members.len() * (texts[0].len() + 1) > MAX_BYTES_OF_A_CLUE => break,
                [only] => texts.iter_mut().for_each(|text| text.push(only)),
                _ => texts = texts.iter().flat_map(|text| members.iter().map(move |c| format!("{text}{c}"))).collect(),
            }
            length += 1;
        }
        let run;
        (run, rest) = rest.split_at(length.max(1));
        if length > 0 {
            // Few names have one of these, so it is a clue by itself. Within the texts, it would multiply them.
            let is_accepted = |&c: &char| run.iter().any(|it| matches!(it, Piece::Class(_)) && it.accepts(c, letters));
            texts.extend(WITH_ASCII_UPPER_CASE.chars().filter(is_accepted).map(String::from));
            clues.push(Clue::Text(texts));
        }
    }
    clues
}

impl Piece {
    pub fn literal(&self) -> Option<char> {
        if let Self::Char(c) = self { Some(*c) } else { None }
    }

    /// The characters that it accepts, case-folded, but for [`WITH_ASCII_UPPER_CASE`]. Empty if they are not quickly told.
    fn members(&self, letters: Letters) -> Vec<char> {
        match self {
            Self::Char(c) if letters == Letters::Folded => vec![*c],
            Self::Char(c) if c.is_ascii() => vec![c.to_ascii_lowercase()],
            Self::Class(ranges) if ranges.iter().all(|(_, high)| high.is_ascii()) => {
                let accepted = ('\0'..='\x7f').filter(|&c| self.accepts(c, letters));
                let mut members: Vec<char> = accepted.map(|c| c.to_ascii_lowercase()).collect();
                members.sort_unstable();
                members.dedup();
                members
            }
            _ => Vec::new(),
        }
    }

    fn accepts(&self, c: char, letters: Letters) -> bool {
        match self {
            Self::AnyText | Self::AnyChar => true,
            Self::Char(own) => *own == c,
            Self::Class(ranges) => {
                let is_member = |c: char| ranges.iter().any(|&(low, high)| (low..=high).contains(&c));
                is_member(c) || (letters == Letters::Folded && c.to_uppercase().any(is_member))
            }
        }
    }
}

fn parse_class(class: &str) -> Vec<(char, char)> {
    let chars: Vec<char> = class.chars().collect();
    let (mut rest, mut ranges) = (chars.as_slice(), Vec::new());
    loop {
        let (range, after) = match rest {
            [] => return ranges,
            [low, '-', high, after @ ..] => ((*low, *high), after),
            [only, after @ ..] => ((*only, *only), after),
        };
        ranges.push(range);
        rest = after;
    }
}

/// Whether `items`, which come last first, fit `pattern`. A star in it stands for any run of them.
///
/// Only the latest star is ever retried, so no pattern makes this exponential.
fn fits_from_the_end<P, I: Iterator + Clone>(
    mut pattern: &[P],
    mut items: I,
    is_star: impl Fn(&P) -> bool,
    accepts: impl Fn(&P, I::Item) -> bool,
) -> bool {
    let mut retry: Option<(&[P], I)> = None;
    loop {
        let last = pattern.split_last();
        if let Some((part, rest)) = last
            && is_star(part)
        {
            if rest.is_empty() {
                return true;
            }
            (pattern, retry) = (rest, Some((rest, items.clone())));
            continue;
        }
        let Some(item) = items.next() else { return pattern.is_empty() };
        if let Some((part, rest)) = last
            && accepts(part, item)
        {
            pattern = rest;
            continue;
        }
        let Some((before_star, swallowed)) = &mut retry else { return false };
        swallowed.next();
        (pattern, items) = (*before_star, swallowed.clone());
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_wildcard_but_a_star_gives_a_clue() {
        let clues = |text: &str| Segment::parse(text, Letters::Folded).unwrap().clues(Letters::Folded);
        let text = |texts: &[&str]| Clue::Text(texts.iter().map(|text| text.to_string()).collect());
        assert_eq!(clues("[zz][12]*"), [text(&["z1", "z2"])]);
        assert_eq!(clues("[Bb]ox?.rs"), [text(&["box"]), text(&[".rs"])]);
        assert_eq!(clues("[I]1"), [text(&["i1", "ı", "ﬁ", "ﬃ"])]);
        assert_eq!(clues("???"), [Clue::Length(3..=3)]);
        assert_eq!(clues("?*?"), [Clue::Length(2..=usize::MAX)]);
        assert_eq!(clues("*"), []);
    }

    #[test]
    fn the_characters_with_an_ascii_upper_case_are_all_known() {
        let found = ('\u{80}'..='\u{ffff}').filter(|c| c.to_uppercase().any(|upper| upper.is_ascii()));
        assert_eq!(found.collect::<String>(), WITH_ASCII_UPPER_CASE);
    }
}
