//! One `.gitignore`-style pattern, as Claude Code reads it.
//!
//! The matchers of `ignore` and `globset` do not serve here. They work on bytes, so `?` misses 中 and É is not é; they
//! negate `[!a]`, which the client does not; and compiling a project's patterns takes them longer than the whole walk.

use super::expression::Expression;
use crate::tree::Clue;

/// No real path is as long, so a longer pattern is taken to match nothing rather than tried against every file.
const MAX_PATTERN_BYTES: usize = 4096;
/// More clues, or longer ones, would cost more than they rule out.
const MAX_CLUES: usize = 16;
const MAX_BYTES_OF_A_CLUE: usize = 300;

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Pattern {
    /// Empty for a pattern that is malformed, and so matches nothing, or that needs an expression.
    segments: Vec<Segment>,
    expression: Option<Expression>,
    is_negated: bool,
    only_folders: bool,
    clues: Vec<Clue>,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
enum Segment {
    AnyFolders,
    Name(String),
    Glob(Vec<Piece>),
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
enum Piece {
    AnyText,
    AnyChar,
    Char(char),
    Class(Vec<(char, char)>),
}

impl Pattern {
    /// `None` for a blank line or a comment.
    pub fn new(text: &str) -> Option<Self> {
        if text.trim().is_empty() || text.starts_with('#') {
            return None;
        }
        let body = text.strip_prefix('!').unwrap_or(text);
        let bare = body.strip_suffix('/').unwrap_or(body);
        let (is_negated, only_folders) = (body.len() < text.len(), bare.len() < body.len());
        let (segments, expression) = if text.len() > MAX_PATTERN_BYTES {
            (None, None)
        } else if Expression::is_needed_for(body) {
            (None, Expression::new(body))
        } else {
            (parse_path(bare, only_folders), None)
        };
        let segments = segments.unwrap_or_default();
        let clues = segments.iter().flat_map(Segment::clues).take(MAX_CLUES).collect();
        Some(Self { segments, expression, is_negated, only_folders, clues })
    }

    pub fn is_negated(&self) -> bool {
        self.is_negated
    }

    /// Whether any path at all could match.
    pub fn is_possible(&self) -> bool {
        let is_no_name =
            |segment: &Segment| matches!(segment, Segment::Name(name) if matches!(&**name, "" | "." | ".."));
        self.expression.is_some() || !(self.segments.is_empty() || self.segments.iter().any(is_no_name))
    }

    /// Whether the path made of these case-folded names matches.
    pub fn matches(&self, names: &[impl AsRef<str>], is_folder: bool) -> bool {
        if let Some(expression) = &self.expression {
            return expression.matches(names, is_folder);
        }
        let accepts = |segment: &Segment, name: &_| segment.accepts(AsRef::<str>::as_ref(name));
        // The last name rules out most paths, and needs no search.
        let may_match = self.segments.last().zip(names.last()).is_none_or(|(last, name)| accepts(last, name));
        may_match
            && (is_folder || !self.only_folders)
            && wildcard(&self.segments, names.iter(), &Segment::AnyFolders, accepts)
    }

    /// False if no path of `depth` names that ends in this case-folded one can match. Far quicker than [`Self::matches`].
    pub fn may_end_in(&self, name: &str, depth: usize) -> bool {
        let is_deep_enough = self.segments.len() == depth || self.segments.contains(&Segment::AnyFolders);
        self.expression.is_some() || (is_deep_enough && self.segments.last().is_some_and(|last| last.accepts(name)))
    }

    /// A path like those that match, in lower case, with `x` for each wildcard.
    pub fn example(&self) -> String {
        let names = self.segments.iter().filter_map(|segment| match segment {
            Segment::AnyFolders => None,
            Segment::Name(name) => Some(name.clone()),
            Segment::Glob(pieces) => Some(pieces.iter().map(|piece| piece.literal().unwrap_or('x')).collect()),
        });
        names.collect::<Vec<String>>().join("/")
    }

    /// The case-folded path before the first wildcard: `api/v1` for `api/v1/*.ts`, and `api` for `api`.
    pub fn spelled_out(&self) -> String {
        let segments = match &self.segments[..] {
            [Segment::AnyFolders, only @ ..] if only.len() == 1 => only,
            all => all,
        };
        let names = segments.iter().map_while(|segment| match segment {
            Segment::Name(name) => Some(name.as_str()),
            _ => None,
        });
        names.collect::<Vec<&str>>().join("/")
    }

    pub fn clues(&self) -> &[Clue] {
        &self.clues
    }
}

impl Segment {
    /// One for each run of characters and classes between the wildcards.
    fn clues(&self) -> Vec<Clue> {
        let pieces = match self {
            Self::Name(name) if !name.is_empty() => return vec![vec![name.clone()]],
            Self::Glob(pieces) => pieces,
            _ => return Vec::new(),
        };
        let (mut clues, mut run) = (Vec::new(), vec![String::new()]);
        for piece in pieces {
            let members = piece.members();
            if members.is_empty() || run.len() * members.len() * (run[0].len() + 1) > MAX_BYTES_OF_A_CLUE {
                let ended = std::mem::replace(&mut run, vec![String::new()]);
                clues.extend(Some(ended).filter(|texts| !texts[0].is_empty()));
            }
            match members[..] {
                _ if clues.len() == MAX_CLUES => return clues,
                [] => {}
                [only] => run.iter_mut().for_each(|text| text.push(only)),
                _ => run = run.iter().flat_map(|text| members.iter().map(move |c| format!("{text}{c}"))).collect(),
            }
        }
        clues.extend(Some(run).filter(|texts| !texts[0].is_empty()));
        clues
    }

    fn accepts(&self, name: &str) -> bool {
        match self {
            Self::AnyFolders => true,
            Self::Name(literal) => literal == name,
            Self::Glob(pieces) => {
                // Most globs end in an extension, which rules out most names.
                let ending = pieces.iter().rev().map_while(Piece::literal).zip(name.bytes().rev().map(char::from));
                if ending.take_while(|(_, written)| written.is_ascii()).any(|(wanted, written)| wanted != written) {
                    return false;
                }
                // The client counts UTF-16 code units, so an emoji needs `??`.
                let units = name.encode_utf16().map(|unit| char::from_u32(unit.into()).unwrap_or_default());
                wildcard(pieces, units, &Piece::AnyText, Piece::accepts)
            }
        }
    }
}

impl Piece {
    fn literal(&self) -> Option<char> {
        if let Self::Char(c) = self { Some(*c) } else { None }
    }

    /// The case-folded characters that it accepts. Empty if they are not quickly told: `[S]` also accepts `ſ`.
    fn members(&self) -> Vec<char> {
        let is_plain = |&(low, high): &(char, char)| high.is_ascii() && (high < 'A' || low > 'Z');
        match self {
            Self::Char(c) => vec![*c],
            Self::Class(ranges) if ranges.iter().all(is_plain) => {
                ('\0'..='\x7f').filter(|&c| self.accepts(c)).collect()
            }
            _ => Vec::new(),
        }
    }

    fn accepts(&self, c: char) -> bool {
        match self {
            Self::AnyText | Self::AnyChar => true,
            Self::Char(own) => *own == c,
            Self::Class(ranges) => {
                let either_case = || std::iter::once(c).chain(c.to_uppercase());
                ranges.iter().any(|&(low, high)| either_case().any(|c| (low..=high).contains(&c)))
            }
        }
    }
}

fn parse_path(text: &str, only_folders: bool) -> Option<Vec<Segment>> {
    // Without a slash, a pattern matches at any depth.
    let mut segments = if text.contains('/') { Vec::new() } else { vec![Segment::AnyFolders] };
    for name in text.strip_prefix('/').unwrap_or(text).split('/') {
        segments.push(if name == "**" { Segment::AnyFolders } else { parse_name(name)? });
    }
    // `a/**` is what lies in the folder, but `a/**/` takes the folder itself too.
    if segments.last() == Some(&Segment::AnyFolders) && !only_folders {
        segments.push(Segment::Glob(vec![Piece::AnyText]));
    }
    Some(segments)
}

fn parse_name(name: &str) -> Option<Segment> {
    let mut pieces = Vec::new();
    let mut chars = name.chars();
    while let Some(c) = chars.next() {
        match c {
            '*' => pieces.push(Piece::AnyText),
            '?' => pieces.push(Piece::AnyChar),
            '\\' => pieces.push(Piece::Char(chars.next()?)),
            '[' => {
                let (class, rest) = chars.as_str().split_once(']')?;
                pieces.push(Piece::Class(parse_class(class)));
                chars = rest.chars();
            }
            _ => pieces.extend(c.to_lowercase().map(Piece::Char)),
        }
    }
    let literal: Option<String> = pieces.iter().map(Piece::literal).collect();
    Some(literal.map_or(Segment::Glob(pieces), Segment::Name))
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

/// Whether `items` fit `pattern`, in which `star` stands for any run of them.
///
/// Only the latest star is ever retried, so no pattern makes this exponential.
fn wildcard<P: PartialEq, I: Iterator + Clone>(
    pattern: &[P],
    mut items: I,
    star: &P,
    accepts: impl Fn(&P, I::Item) -> bool,
) -> bool {
    let mut at = 0;
    let mut retry: Option<(usize, I)> = None;
    loop {
        if pattern.get(at) == Some(star) {
            at += 1;
            retry = Some((at, items.clone()));
            continue;
        }
        let Some(item) = items.next() else { return at == pattern.len() };
        if pattern.get(at).is_some_and(|part| accepts(part, item)) {
            at += 1;
            continue;
        }
        let Some((after_star, swallowed)) = &mut retry else { return false };
        swallowed.next();
        (at, items) = (*after_star, swallowed.clone());
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn classes_give_clues_too() {
        let clues = |text: &str| Pattern::new(text).unwrap().clues().to_vec();
        assert_eq!(clues("**/[zz][12]*"), [["z1", "z2"]]);
        assert_eq!(clues("src/[Tt]est?.rs"), [["src"], ["est"], [".rs"]]);
        assert!(clues("**/???").is_empty());
    }
}
