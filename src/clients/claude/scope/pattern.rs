//! One `.gitignore`-style pattern, as Claude Code reads it.
//!
//! The matcher of `ignore` does not serve here. It works on bytes, so `?` misses 中 and É is not é, and it negates `[!a]`,
//! which the client does not.

use super::expression::Expression;
use crate::tree::{Clue, Glob, Index, Kind, Letters, PathPattern, Segment};

/// No real path is as long, so a longer pattern is taken to match nothing rather than tried against every file.
const MAX_PATTERN_BYTES: usize = 4096;

#[derive(Clone, Debug)]
pub struct Pattern {
    text: String,
    /// Empty for a pattern that is malformed, and so matches nothing, or that needs an expression.
    glob: Glob,
    expression: Option<Expression>,
    only_folders: bool,
}

impl Pattern {
    /// `None` for a blank line or a comment.
    pub fn new(text: &str) -> Option<Self> {
        if text.trim().is_empty() || text.starts_with('#') {
            return None;
        }
        let body = text.strip_prefix('!').unwrap_or(text);
        let bare = body.strip_suffix('/').unwrap_or(body);
        let only_folders = bare.len() < body.len();
        let (segments, expression) = if text.len() > MAX_PATTERN_BYTES {
            (None, None)
        } else if Expression::is_needed_for(body) {
            (None, Expression::new(body))
        } else {
            (parse_path(bare, only_folders), None)
        };
        let glob = Glob::new(segments.unwrap_or_default(), Letters::Folded);
        Some(Self { text: text.into(), glob, expression, only_folders })
    }

    pub fn is_negated(&self) -> bool {
        self.text.starts_with('!')
    }

    pub fn clues(&self) -> &[Clue] {
        self.glob.clues()
    }

    /// Whether any path at all could match.
    pub fn is_possible(&self) -> bool {
        let is_no_name =
            |segment: &Segment| matches!(segment, Segment::Name(name) if matches!(&**name, "" | "." | ".."));
        let segments = self.glob.segments();
        self.expression.is_some() || !(segments.is_empty() || segments.iter().any(is_no_name))
    }

    /// Whether the path made of these case-folded names matches.
    pub fn matches(&self, names: &[impl AsRef<str>], is_folder: bool) -> bool {
        self.matches_upward(names.iter().rev().map(|name| name.as_ref().as_bytes()), is_folder)
    }

    /// The same, with the last name first.
    fn matches_upward<'n>(&self, names: impl Iterator<Item = &'n [u8]> + Clone, is_folder: bool) -> bool {
        let Some(expression) = &self.expression else {
            return (is_folder || !self.only_folders) && self.glob.matches(names);
        };
        let mut names: Vec<_> = names.map(String::from_utf8_lossy).collect();
        names.reverse();
        expression.matches(&names, is_folder)
    }

    /// A path like those that match, in lower case, with `x` for each wildcard.
    pub fn example(&self) -> String {
        let names = self.glob.segments().iter().filter_map(|segment| match segment {
            Segment::AnyFolders => None,
            Segment::Name(name) => Some(name.clone()),
            Segment::Wild(pieces) => Some(pieces.iter().map(|piece| piece.literal().unwrap_or('x')).collect()),
        });
        names.collect::<Vec<String>>().join("/")
    }

    /// `base`, and then the case-folded names before the first wildcard: `api/v1` for `api/v1/*.ts`, and `api` for `api`.
    pub fn spelled_out(&self, base: &str) -> String {
        let segments = match self.glob.segments() {
            [Segment::AnyFolders, only @ ..] if only.len() == 1 => only,
            all => all,
        };
        let mut path = base.trim_end_matches('/').to_owned();
        for segment in segments {
            match segment {
                Segment::Name(name) if matches!(&**name, "" | ".") => {}
                Segment::Name(name) => path.extend(["/", name]),
                _ => break,
            }
        }
        path
    }
}

impl PathPattern for Pattern {
    fn text(&self) -> &str {
        &self.text
    }

    fn clues(&self) -> &[Clue] {
        self.clues()
    }

    fn is_negated(&self) -> bool {
        self.is_negated()
    }

    fn matches_entry(&self, index: &Index, base: usize, at: usize) -> bool {
        let names = index.way_up(base, at).map(|step| index.folded_name(step));
        self.matches_upward(names, index.kind(at) == Kind::Folder)
    }
}

fn parse_path(text: &str, only_folders: bool) -> Option<Vec<Segment>> {
    // Without a slash, a pattern matches at any depth.
    let mut segments = if text.contains('/') { Vec::new() } else { vec![Segment::AnyFolders] };
    for name in text.strip_prefix('/').unwrap_or(text).split('/') {
        segments.push(Segment::parse(name, Letters::Folded)?);
    }
    // `a/**` is what lies in the folder, but `a/**/` takes the folder itself too.
    if segments.last() == Some(&Segment::AnyFolders) && !only_folders {
        segments.push(Segment::parse("*", Letters::Folded)?);
    }
    Some(segments)
}
