//! The rare patterns that do not mean what they would in a `.gitignore`.
//!
//! The client turns a pattern into a JavaScript regular expression by replacing text, with no regard for backslashes or
//! classes. So `\d` is any digit, a class can match `/`, and a `?` or `*` inside a class closes it. This module makes
//! the same expression, and runs it on a whole path.

use std::iter::Peekable;
use std::ops::RangeInclusive;

const SLASH: u16 = b'/' as u16;
const NOT_SLASH: &str = r"[^\/]";
/// Stands in the expression for any number of folders. No path holds this character.
const FOLDERS: char = '\0';
const DIGITS: &str = "09";
const WORD: &str = "09AZ__az";
const SPACES: &str = "\t\r  \u{a0}\u{a0}\u{1680}\u{1680}\u{2000}\u{200a}\u{2028}\u{2029}\u{202f}\u{202f}\u{205f}\u{205f}\
    \u{3000}\u{3000}\u{feff}\u{feff}";

/// A set of UTF-16 code units.
type Set = Vec<RangeInclusive<u16>>;
type Units<'a> = Peekable<std::str::EncodeUtf16<'a>>;

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(super) struct Expression(Vec<Step>);

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
enum Step {
    One(Set),
    Many(Set),
    Folders,
    /// `\b` if true, and `\B` if false.
    WordEdge(bool),
}

impl Expression {
    /// Whether the pattern holds any of the forms for which matching name by name gives the wrong answer.
    pub fn is_needed_for(pattern: &str) -> bool {
        let has_odd_escape =
            pattern.split('\\').skip(1).any(|after| !after.starts_with(|c| " !#()[]{}+$,.@".contains(c)));
        let has_odd_class =
            pattern.match_indices('[').filter(|(at, _)| !pattern[..*at].ends_with('\\')).any(|(at, _)| {
                let class = pattern[at..].split(']').next().unwrap_or_default();
                let spans_slash = |range: &[u8]| range[1] == b'-' && !(b'0'..=b'z').contains(&range[0].min(range[2]));
                class.contains(['\\', '?', '*', '/']) || class.as_bytes()[1..].windows(3).any(spans_slash)
            });
        let has_pair = pattern.chars().any(|c| c.len_utf16() == 2) && pattern.contains(['*', '?', '[']);
        has_odd_escape || has_odd_class || has_pair
    }

    /// `None` if the client can make no expression of it, or one that matches nothing.
    pub fn new(pattern: &str) -> Option<Self> {
        let source = source(pattern)?;
        let (mut units, mut steps) = (source.encode_utf16().peekable(), Vec::new());
        while let Some(unit) = units.next() {
            let step = match u8::try_from(unit) {
                Ok(0) => Step::Folders,
                Ok(b'^') => return None,
                Ok(b'[') => Step::One(class(&mut units)?),
                Ok(b'*') => match steps.pop()? {
                    Step::One(set) => Step::Many(set),
                    _ => return None,
                },
                Ok(b'\\') if skip(&mut units, b'b') => Step::WordEdge(true),
                Ok(b'\\') if skip(&mut units, b'B') => Step::WordEdge(false),
                Ok(b'\\') => Step::One(escape(&mut units)?),
                _ => Step::One(vec![unit..=unit]),
            };
            steps.push(step);
        }
        Some(Self(steps))
    }

    /// Whether the path made of these case-folded names matches.
    pub fn matches(&self, names: &[impl AsRef<str>], is_folder: bool) -> bool {
        let units = names.iter().flat_map(|name| name.as_ref().encode_utf16().chain([SLASH]));
        let mut path: Vec<u16> = units.collect();
        let name_end = path.len() - 1;
        path.truncate(name_end + usize::from(is_folder));
        let word = ranges(WORD);
        let is_word = |at: Option<usize>| at.and_then(|at| path.get(at)).is_some_and(|&unit| holds(&word, unit));
        // The places in the path at which the steps so far can end.
        let mut ends = vec![false; path.len() + 1];
        ends[0] = true;
        for step in &self.0 {
            let (mut ended_before, mut has_ended, mut goes_on) = (false, false, false);
            for (at, end) in ends.iter_mut().enumerate() {
                let follows = |set: &Set| at > 0 && holds(set, path[at - 1]);
                let ends_here = *end;
                *end = match step {
                    Step::One(set) => ended_before && follows(set),
                    Step::Many(set) => ends_here || (goes_on && follows(set)),
                    Step::Folders => ends_here || (has_ended && path[at - 1] == SLASH),
                    Step::WordEdge(is_edge) => {
                        ends_here && (is_word(at.checked_sub(1)) != is_word(Some(at))) == *is_edge
                    }
                };
                (ended_before, has_ended, goes_on) = (ends_here, has_ended || ends_here, *end);
            }
            if !ends.contains(&true) {
                return false;
            }
        }
        ends[name_end..].contains(&true)
    }
}

/// The regular expression for a pattern.
fn source(pattern: &str) -> Option<String> {
    let is_anchored = pattern.strip_suffix('/').unwrap_or(pattern).contains('/');
    let mut source = if is_anchored { String::new() } else { FOLDERS.into() };
    let mut rest = pattern.strip_prefix('/').unwrap_or(pattern);
    let mut opens_name = true;
    while let Some(c) = rest.chars().next() {
        let (text, length) = match c {
            '*' if opens_name && rest.starts_with("**/") => (FOLDERS.into(), 3),
            '*' if opens_name && is_anchored && matches!(rest, "*" | "**") => (NOT_SLASH.repeat(2) + "*", rest.len()),
            '*' => (format!("{NOT_SLASH}*"), 1),
            '?' => (NOT_SLASH.into(), 1),
            '\\' => match rest[1..].chars().next()? {
                '*' if rest.len() == 2 => (format!("{NOT_SLASH}*"), 2),
                '?' => (format!(r"\{NOT_SLASH}"), 2),
                // The star then repeats the backslash.
                '\\' if rest[2..].starts_with('*') && rest.len() > 3 => (r"\\*".into(), 3),
                '/' => (r"\\".into(), 1),
                escaped => (format!(r"\{escaped}"), 1 + escaped.len_utf8()),
            },
            '[' if is_spoiled_class(rest) => return None,
            '^' | '/' => (format!(r"\{c}"), 1),
            _ => (c.into(), c.len_utf8()),
        };
        source += &text;
        opens_name = rest[..length].ends_with('/');
        rest = &rest[length..];
    }
    Some(source)
}

/// A class matches nothing if it is not closed, or closed by `\]`. A slash or a wildcard in it hides that from the client.
fn is_spoiled_class(text: &str) -> bool {
    let (class, is_open) = match text.split_once(']') {
        Some((class, _)) => (class, (class.len() - class.trim_end_matches('\\').len()) % 2 == 1),
        None => (text.strip_suffix('*').unwrap_or(text), true),
    };
    is_open && !class.replace("\\*", "").contains(['/', '?', '*'])
}

fn skip(units: &mut Units, byte: u8) -> bool {
    units.next_if_eq(&u16::from(byte)).is_some()
}

/// Reads on from a `[`.
fn class(units: &mut Units) -> Option<Set> {
    let is_negated = skip(units, b'^');
    let member =
        |units: &mut Units| if skip(units, b'\\') { escape(units) } else { units.next().map(|it| vec![it..=it]) };
    let mut set = Set::new();
    while !skip(units, b']') {
        let first = member(units)?;
        let mut ahead = units.clone();
        if !skip(&mut ahead, b'-') || skip(&mut ahead, b']') {
            set.extend(first);
            continue;
        }
        units.next();
        let last = member(units)?;
        match (only_unit(&first), only_unit(&last)) {
            // The client drops a backward range of letters or digits. Any other spoils the whole expression.
            (Some(low), Some(high)) if low > high && (high < u16::from(b'0') || low > u16::from(b'z')) => return None,
            (Some(low), Some(high)) => set.push(low..=high),
            _ => set.extend([first, ranges("--"), last].concat()),
        }
    }
    Some(if is_negated { all_but(set) } else { set })
}

/// Reads on from a backslash.
fn escape(units: &mut Units) -> Option<Set> {
    let unit = units.next()?;
    let mut code = |digits: usize, radix: u32| {
        let text = String::from_utf16(&units.clone().take(digits).collect::<Vec<u16>>()).ok()?;
        let code = u16::from_str_radix(&text, radix).ok().filter(|_| text.len() == digits && !text.contains('+'))?;
        units.nth(digits - 1);
        Some(code)
    };
    let unit = match u8::try_from(unit) {
        Ok(b'd') => return Some(ranges(DIGITS)),
        Ok(b'w') => return Some(ranges(WORD)),
        Ok(b's') => return Some(ranges(SPACES)),
        Ok(b'D') => return Some(all_but(ranges(DIGITS))),
        Ok(b'W') => return Some(all_but(ranges(WORD))),
        Ok(b'S') => return Some(all_but(ranges(SPACES))),
        Ok(b'x') => code(2, 16).unwrap_or(unit),
        Ok(b'u') => code(4, 16).unwrap_or(unit),
        Ok(digit @ b'0'..=b'7') => {
            let high = u16::from(digit - b'0');
            let long = if high < 4 { code(2, 8).map(|low| high * 64 + low) } else { None };
            long.or_else(|| code(1, 8).map(|low| high * 8 + low)).unwrap_or(high)
        }
        // These stand for control characters, which are not found in names.
        Ok(b'b' | b'c' | b'f' | b'n' | b'r' | b't' | b'v') => 0,
        _ => unit,
    };
    Some(vec![unit..=unit])
}

/// `bounds` gives the first and the last member of each range.
fn ranges(bounds: &str) -> Set {
    bounds.encode_utf16().collect::<Vec<u16>>().chunks(2).map(|pair| pair[0]..=pair[1]).collect()
}

fn only_unit(set: &Set) -> Option<u16> {
    match &set[..] {
        [only] if only.start() == only.end() => Some(*only.start()),
        _ => None,
    }
}

fn all_but(mut set: Set) -> Set {
    set.sort_by_key(|range| *range.start());
    let (mut others, mut next) = (Set::new(), 0);
    for range in set {
        if *range.start() > next {
            others.push(next..=range.start() - 1);
        }
        next = next.max(range.end().saturating_add(1));
    }
    others.push(next..=u16::MAX);
    others
}

/// `unit` is in lower case, and counts in upper case too.
fn holds(set: &Set, unit: u16) -> bool {
    let upper = char::from_u32(unit.into()).and_then(|c| u16::try_from(u32::from(c.to_uppercase().next()?)).ok());
    set.iter().any(|range| range.contains(&unit) || upper.is_some_and(|upper| range.contains(&upper)))
}
