//! One pattern of `claudeMdExcludes`: a glob with braces and extglobs, against a whole absolute path.

use std::path::Path;
use std::sync::OnceLock;

use regex_automata::meta::Regex;

use crate::model::{Finder, MAX_GLOB_BYTES};
use crate::paths;
use crate::tree::Resolved;

#[derive(Debug)]
pub struct Exclude {
    pub written: String,
    is_negated: bool,
    /// The pattern as written, and with the links in its leading folders resolved.
    forms: Vec<Form>,
}

#[derive(Debug)]
struct Form {
    glob: String,
    /// Text that every matching path holds. It spares most patterns the cost of being compiled.
    required: String,
    compiled: OnceLock<Option<Compiled>>,
}

#[derive(Debug)]
struct Compiled {
    regex: Regex,
    /// Regular expressions here cannot look ahead, so `!(a)` is `*`, unless this one with `a*` matches too.
    unless: Option<Regex>,
}

impl Exclude {
    pub(super) fn new(written: String, finder: Finder) -> Self {
        Self::with_forms(written, |glob| with_real_folders(glob, finder))
    }

    /// A pattern to try out, with no look at the disk.
    pub fn trial(written: String) -> Self {
        Self::with_forms(written, |_| None)
    }

    fn with_forms(written: String, other_form: impl Fn(&str) -> Option<String>) -> Self {
        let glob = written.replace('\\', "/");
        let is_negated = glob.starts_with('!') && !glob.starts_with("!(");
        let glob = glob[usize::from(is_negated)..].trim_start_matches("./");
        let forms = [Some(glob.to_owned()), other_form(glob)].into_iter().flatten();
        let forms = forms.filter(|glob| glob.len() <= MAX_GLOB_BYTES).map(Form::new).collect();
        Self { written, is_negated, forms }
    }

    pub fn matches(&self, path: &Path) -> bool {
        self.matches_slashed(&paths::slashed(path))
    }

    pub(super) fn matches_slashed(&self, path: &str) -> bool {
        self.forms.iter().any(|form| form.matches(path)) != self.is_negated
    }

    /// Whether the pattern is written from somewhere else than the top of the file system, and so matches nothing.
    pub fn is_relative(&self) -> bool {
        let glob = self.written.trim_start_matches("./");
        let is_drive = glob.as_bytes().get(1) == Some(&b':');
        let reaches_top = ["/", "\\", "**/", "**\\", "*/", "**.", "!", "{"].iter().any(|start| glob.starts_with(start));
        !(reaches_top || is_drive || glob == "**")
    }
}

fn with_real_folders(glob: &str, finder: Finder) -> Option<String> {
    let literal = &glob[..glob.find(['*', '?', '{', '[', '(']).unwrap_or(glob.len())];
    let (folder, rest) = glob.split_at(literal.rfind('/')?);
    match Path::new(folder).is_absolute().then(|| finder.resolve(Path::new(folder)))? {
        Ok(Resolved::Found(real, _)) => Some(paths::slashed(&real) + rest).filter(|resolved| resolved != glob),
        _ => None,
    }
}

impl Form {
    fn new(glob: String) -> Self {
        let before_groups = glob.split(['{', '[', '(']).next().unwrap_or_default();
        let texts = before_groups.split(['*', '?', '/', '@', '+', '!']);
        let required = texts.max_by_key(|text| text.len()).unwrap_or_default().to_owned();
        Self { glob, required, compiled: OnceLock::new() }
    }

    fn matches(&self, path: &str) -> bool {
        let fits = |it: &Compiled| it.regex.is_match(path) && !it.unless.as_ref().is_some_and(|it| it.is_match(path));
        path.contains(&self.required)
            && self.compiled.get_or_init(|| Compiled::new(&self.glob)).as_ref().is_some_and(fits)
    }
}

impl Compiled {
    fn new(glob: &str) -> Option<Self> {
        let compile = |lookahead| Regex::new(&translate(glob, lookahead)).ok();
        Some(Self { regex: compile(false)?, unless: glob.contains("!(").then(|| compile(true)).flatten() })
    }
}

/// With `lookahead`, `!(a)` stands for the names that it rules out.
fn translate(glob: &str, lookahead: bool) -> String {
    let glob =
        glob.strip_prefix("**.").filter(|rest| !rest.contains('/')).map_or(glob.into(), |rest| format!("**/*.{rest}"));
    let mut regex = String::from("(?s)^");
    // For each open group, the character that closes it and what that becomes.
    let mut groups: Vec<(char, &str)> = Vec::new();
    let mut rest = glob.as_str();
    while let Some(c) = rest.chars().next() {
        let after = &rest[c.len_utf8()..];
        let starts_name =
            glob[..glob.len() - rest.len()].chars().next_back().is_none_or(|before| "/{,".contains(before));
        let (piece, length) = match c {
            '/' if after == "**" => ("(?:/.*)?".into(), 3),
            '*' if starts_name && after.starts_with("*/") => ("(?:.*/)?".into(), 3),
            '*' if starts_name && matches!(after.as_bytes(), [b'*'] | [b'*', b',' | b'}', ..]) => (".*".into(), 2),
            '@' | '+' | '*' | '?' | '!' if after.starts_with('(') && after.contains(')') => {
                let close = match c {
                    '+' => ")+",
                    '*' => ")*",
                    '?' => ")?",
                    '!' if lookahead => ")[^/]*",
                    '!' => ")?[^/]*",
                    _ => ")",
                };
                groups.push((')', close));
                ("(?:".into(), 2)
            }
            '(' | '{' if after.contains(if c == '(' { ')' } else { '}' }) => {
                groups.push((if c == '(' { ')' } else { '}' }, ")"));
                ("(?:".into(), 1)
            }
            _ if groups.last().is_some_and(|(close, _)| *close == c) => (groups.pop().map_or("", |it| it.1).into(), 1),
            '|' | ',' if groups.last().is_some_and(|(close, _)| *close == if c == '|' { ')' } else { '}' }) => {
                ("|".into(), 1)
            }
            '*' => ("[^/]*".into(), 1),
            '?' => ("[^/]".into(), 1),
            '[' if after.find(']').is_some_and(|end| end > 0) => {
                let class = after.split(']').next().unwrap_or_default();
                // A class also matches its own spelling, so `[id]` finds a folder of that name.
                (format!("(?:[{}]|{})", escaped(class, "^-"), escaped(&rest[..class.len() + 2], "")), class.len() + 2)
            }
            _ => (escaped(&rest[..c.len_utf8()], ""), c.len_utf8()),
        };
        regex += &piece;
        rest = &rest[length..];
    }
    regex + "$"
}

fn escaped(text: &str, except: &str) -> String {
    let mut regex = String::new();
    for c in text.chars() {
        if c.is_ascii_punctuation() && !except.contains(c) {
            regex += &format!("\\x{:02x}", u32::from(c));
        } else {
            regex.push(c);
        }
    }
    regex
}
