//! One pattern of a rule's scope, as Copilot CLI reads it. It is tried on a file's path from the root and on its name
//! alone, and one success is enough. A pattern that starts with `!` succeeds where the rest of it does not match.
//!
//! `globset` gives the client's answers, but is slow to compile. So the usual forms go to our own [`Glob`].

use std::sync::OnceLock;

use globset::{GlobBuilder, GlobSet};

use crate::model::MAX_GLOB_BYTES;
use crate::text::fold_case;
use crate::tree::{Clue, Glob, Index, Kind, Letters, PathPattern, Segment};

const MAX_BRACES: usize = 50;
/// Braces that stand for more globs than this are left to `globset`.
const MAX_CHOICES: usize = 64;

pub(super) struct Pattern {
    /// With one choice made in each pair of braces, if it is plain.
    text: String,
    form: Form,
}

enum Form {
    Plain(Glob),
    /// The matcher is made at the first need. A malformed pattern has none, and matches nothing.
    Other(Vec<Clue>, OnceLock<Option<GlobSet>>),
}

impl Pattern {
    /// The patterns that `written` stands for. It takes in a file if any of them does.
    pub fn all_in(written: &str) -> Vec<Self> {
        let plain = |text: String| Some(Self { form: Form::Plain(plain_glob(&text)?), text });
        let choices = if written.starts_with('!') { None } else { choices(glob_of(written)) };
        choices.and_then(|all| all.into_iter().map(plain).collect()).unwrap_or_else(|| vec![Self::other(written)])
    }

    fn other(written: &str) -> Self {
        let literal = glob_of(written).split(['*', '?', '[', '{', '\\']).next().unwrap_or_default();
        let names = literal.split('/').filter(|name| !name.is_empty() && !written.starts_with('!'));
        let clues = names.map(|name| Clue::Text(vec![fold_case(name).into()])).collect();
        Self { text: written.into(), form: Form::Other(clues, OnceLock::new()) }
    }

    /// The names of the file's path from the root come last first.
    pub fn takes_in<'n>(&self, names: impl Iterator<Item = &'n [u8]> + Clone) -> bool {
        match &self.form {
            Form::Plain(glob) if glob.segments().len() == 1 => glob.matches(names.take(1)),
            // With more segments, what matches the name alone matches the path too.
            Form::Plain(glob) => glob.matches(names),
            Form::Other(_, matcher) => {
                let matcher = matcher.get_or_init(|| compile(glob_of(&self.text)));
                let succeeds = |path: &[u8]| {
                    let is_match = |glob: &GlobSet| glob.is_match_candidate(&globset::Candidate::from_bytes(path));
                    matcher.as_ref().is_some_and(is_match) != self.text.starts_with('!')
                };
                let path = || {
                    let mut names: Vec<&[u8]> = names.clone().collect();
                    names.reverse();
                    names.join(&b'/')
                };
                names.clone().next().is_some_and(succeeds) || succeeds(&path())
            }
        }
    }
}

impl PathPattern for Pattern {
    fn text(&self) -> &str {
        &self.text
    }

    fn clues(&self) -> &[Clue] {
        match &self.form {
            Form::Plain(glob) => glob.clues(),
            Form::Other(clues, _) => clues,
        }
    }

    fn matches_entry(&self, index: &Index, base: usize, at: usize) -> bool {
        index.kind(at) != Kind::Folder && self.takes_in(index.way_up(base, at).map(|step| index.name(step)))
    }
}

/// Without its `!` and `./`.
fn glob_of(pattern: &str) -> &str {
    let glob = pattern.strip_prefix('!').unwrap_or(pattern);
    if glob.len() > MAX_GLOB_BYTES || glob.matches('{').count() > MAX_BRACES {
        ""
    } else {
        glob.strip_prefix("./").unwrap_or(glob)
    }
}

fn compile(glob: &str) -> Option<GlobSet> {
    let built = GlobBuilder::new(glob).literal_separator(true).backslash_escape(true).empty_alternates(true).build();
    // A lone glob's own matcher panics past the size limit of a regular expression.
    GlobSet::new([built.ok()?]).ok()
}

/// The globs that the braces stand for. `None` unless each choice is literal text, and `**` is always a whole name.
fn choices(glob: &str) -> Option<Vec<String>> {
    let has_odd_stars = glob.split('/').any(|name| name != "**" && name.contains("**")) || glob.contains("**/**");
    if has_odd_stars || (glob.contains('{') && glob.contains('[')) {
        return None;
    }
    let (mut done, mut rest) = (vec![String::new()], glob);
    while let Some((before, after)) = rest.split_once('{') {
        let (inside, after) = after.split_once('}')?;
        let is_literal = inside.split(',').all(|choice| !choice.is_empty() && !choice.contains(['*', '?', '{']));
        if !is_literal || done.len() * inside.split(',').count() > MAX_CHOICES {
            return None;
        }
        done = done.iter().flat_map(|head| inside.split(',').map(move |it| [head, before, it].concat())).collect();
        rest = after;
    }
    Some(done.into_iter().map(|head| head + rest).collect())
}

/// `None` if a glob without braces has an escape, an empty name, or a class of more than letters and digits.
fn plain_glob(text: &str) -> Option<Glob> {
    let is_plain_class = |after: &str| {
        let members = after.split_once(']').map_or("", |(class, _)| class).as_bytes();
        let is_rising = |range: &[u8]| range[1] != b'-' || range[0] <= range[2];
        let is_word = |part: &[u8]| !part.is_empty() && part.iter().all(u8::is_ascii_alphanumeric);
        members.split(|&byte| byte == b'-').all(is_word)
            && members.windows(3).all(|three| is_rising(three) && (three[0], three[2]) != (b'-', b'-'))
    };
    if text.contains(['\\', '}', '!'])
        || text.split('/').any(str::is_empty)
        || !text.split('[').skip(1).all(is_plain_class)
    {
        return None;
    }
    let mut segments: Vec<Segment> =
        text.split('/').map(|name| Segment::parse(name, Letters::Bytes)).collect::<Option<_>>()?;
    // `a/**` is what lies in the folder, and not a file named `a`.
    if segments.last() == Some(&Segment::AnyFolders) {
        segments.extend(Segment::parse("*", Letters::Bytes));
    }
    Some(Glob::new(segments, Letters::Bytes))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn plain_patterns_take_in_what_globset_does() {
        const PARTS: [&str; 22] = [
            "a", "B", "é", ".", "/", "/", "*", "*", "**", "**/", "/**", "?", "[ab]", "[A-Z]", "[b-a]", "[!a]", "{a,B}",
            "{a/,é}", "{,a}", ",", "]", "}",
        ];
        let mut random = fastrand::Rng::with_seed(1);
        let (mut plain, mut taken) = (0, 0);
        for _ in 0..1_500 {
            let written: String = (0..random.usize(1..6)).map(|_| PARTS[random.usize(..PARTS.len())]).collect();
            let (patterns, other) = (Pattern::all_in(&written), Pattern::other(&written));
            if matches!(patterns[0].form, Form::Other(..)) {
                continue;
            }
            plain += 1;
            for _ in 0..30 {
                let mut name = || ["a", "B", "b", "é", "aB", "a.é", "aa"][random.usize(..7)];
                let names = [name(), name(), name()];
                let names = &names[..random.usize(1..=3)];
                let bytes = || names.iter().map(|name| name.as_bytes());
                let taking = patterns.iter().find(|pattern| pattern.takes_in(bytes()));
                assert_eq!(taking.is_some(), other.takes_in(bytes()), "{written} on {names:?}, last first");
                for clue in taking.into_iter().flat_map(|pattern| [pattern.clues(), other.clues()]).flatten() {
                    assert!(names.iter().any(|name| clue.holds_for(&fold_case(name))), "{written} on {names:?}");
                }
                taken += usize::from(taking.is_some());
            }
        }
        assert!(plain > 300 && taken > 500, "{plain} plain patterns took in {taken} paths");
    }
}
