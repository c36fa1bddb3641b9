//! Shell commands that do nothing but print files with `cat`. They are read, and never run.

use std::ffi::OsStr;
use std::path::{Path, PathBuf};

use crate::model::{Finder, GlobWork};
use crate::paths;
use crate::text::grouped;
use crate::tree::{Kind, Resolved};

/// The most paths that the hooks of a session may print, and that one glob is followed to on the way.
pub(super) const MAX_PATHS: usize = 10_000;
const GLOB_CHARS: [char; 3] = ['*', '?', '['];
const PROJECT_FOLDER: [&str; 2] = ["${CLAUDE_PROJECT_DIR}", "$CLAUDE_PROJECT_DIR"];
const HOME: [&str; 2] = ["${HOME}", "$HOME"];

#[derive(Debug, PartialEq)]
pub(super) struct Cat {
    pub operands: Vec<Operand>,
    /// Whether the command succeeds even if a file is missing, as with `|| true`.
    pub ignores_failure: bool,
}

#[derive(Debug, Default, PartialEq)]
pub(super) struct Operand {
    /// Whether `pattern` counts from the home folder. Otherwise it counts from the start folder.
    is_in_home: bool,
    /// A glob, in which a backslash stands before each special character that was quoted.
    pattern: String,
}

impl Cat {
    /// `None` if the command does anything else, so that its output cannot be known.
    pub fn parse(command: &str) -> Option<Self> {
        let mut rest = command.trim().strip_prefix("cat ")?;
        let mut operands = Vec::new();
        loop {
            rest = rest.trim_start_matches([' ', '\t']);
            if let Some(after) = ["2>/dev/null", "2> /dev/null"].iter().find_map(|quiet| rest.strip_prefix(quiet)) {
                rest = after;
            } else if let Some(next) = rest.strip_prefix("||").or(rest.strip_prefix(';')) {
                let succeeds = matches!(next.trim(), "true" | ":" | "exit 0");
                return succeeds.then_some(Self { operands, ignores_failure: true });
            } else if rest.is_empty() {
                return Some(Self { operands, ignores_failure: false });
            } else {
                operands.push(Operand::parse(&mut rest)?);
            }
        }
    }

    /// The arguments of a `cat` that is started with no shell.
    pub fn with_arguments<'a>(arguments: impl Iterator<Item = &'a str>) -> Option<Self> {
        let operand = |argument: &str| {
            let mut operand = Operand::default();
            argument.replace(PROJECT_FOLDER[0], ".").chars().for_each(|c| operand.push_quoted(c));
            (!argument.starts_with('-')).then_some(operand)
        };
        Some(Self { operands: arguments.map(operand).collect::<Option<_>>()?, ignores_failure: false })
    }
}

impl Operand {
    /// Takes one word off `rest`. A shell-word library is of no use here, since it forgets which `*` was quoted.
    fn parse(rest: &mut &str) -> Option<Self> {
        let (mut operand, mut quote) = (Self::default(), None);
        if let Some(after) = rest.strip_prefix('~').filter(|after| after.starts_with('/')) {
            (operand, *rest) = (Self { is_in_home: true, pattern: ".".into() }, after);
        }
        while let Some(c) = rest.chars().next() {
            if quote.is_none() && matches!(c, ' ' | '\t' | ';' | '|') {
                break;
            }
            if c == '$' && quote != Some('\'') && operand.pattern.is_empty() {
                let after = |names: [&str; 2]| names.iter().find_map(|name| rest.strip_prefix(name));
                operand = Self { is_in_home: after(HOME).is_some(), pattern: ".".into() };
                *rest = after(HOME).or(after(PROJECT_FOLDER)).filter(|after| after.starts_with(['/', '"']))?;
                continue;
            }
            *rest = &rest[c.len_utf8()..];
            match (quote, c) {
                (None, '"' | '\'') => quote = Some(c),
                (Some(open), _) if c == open => quote = None,
                (None, '\\') => {
                    let escaped = rest.chars().next()?;
                    operand.push_quoted(escaped);
                    *rest = &rest[escaped.len_utf8()..];
                }
                (None, _) if "\n&<>(){}~#".contains(c) => return None,
                (None | Some('"'), '$' | '`' | '\\') => return None,
                // To `sh`, `**` is the same as `*`.
                (None, '*') if operand.pattern.ends_with('*') && !operand.pattern.ends_with("\\*") => {}
                (None, _) => operand.pattern.push(c),
                (Some(_), _) => operand.push_quoted(c),
            }
        }
        (quote.is_none() && !operand.pattern.is_empty() && !operand.pattern.starts_with('-')).then_some(operand)
    }

    fn push_quoted(&mut self, c: char) {
        if "*?[]{}\\".contains(c) {
            self.pattern.push('\\');
        }
        self.pattern.push(c);
    }

    pub fn pattern(&self) -> &str {
        &self.pattern
    }

    /// Whether it is in a home folder that `finder` does not look at.
    pub fn is_out_of_sight(&self, finder: Finder) -> bool {
        self.is_in_home && finder.home.is_none()
    }

    /// The paths that the shell gives to `cat`, in the order of their bytes. The error is in words.
    pub fn expand(&self, finder: Finder, start: &Path, work: &mut GlobWork) -> Result<Vec<PathBuf>, String> {
        let base = if self.is_in_home { finder.home.unwrap_or(start) } else { start };
        let as_written = paths::join(base, unescaped(&self.pattern));
        if !self.pattern.contains(GLOB_CHARS) {
            return Ok(vec![as_written]);
        }
        work.admit(&self.pattern)?;
        let mut found = vec![if self.pattern.starts_with('/') { paths::join(base, "/") } else { base.to_owned() }];
        for part in self.pattern.split('/') {
            let glob = if part.contains(GLOB_CHARS) { work.matcher(part) } else { None };
            let Some(glob) = glob else {
                work.look_at(found.len())?;
                found = found.iter().map(|folder| paths::join(folder, unescaped(part))).collect();
                continue;
            };
            let is_match = |name: &OsStr| {
                glob.is_match(name) && (part.starts_with('.') || !name.as_encoded_bytes().starts_with(b"."))
            };
            let mut matches = Vec::new();
            for folder in &found {
                let Ok(Resolved::Found(real, Kind::Folder)) = finder.resolve(folder) else { continue };
                let names = work.list(finder.tree, &real)?.into_iter().map(|(name, _)| name);
                matches.extend(names.filter(|name| is_match(name)).map(|name| folder.join(name)));
                if matches.len() > MAX_PATHS {
                    return Err(format!("a glob matches more than {} paths", grouped(MAX_PATHS)));
                }
            }
            found = matches;
        }
        found.retain(|path| matches!(finder.resolve(path), Ok(Resolved::Found(..) | Resolved::Outside(_))));
        found.sort_by_cached_key(|path| paths::slashed(path));
        // A glob that matches nothing is passed on as it is.
        Ok(if found.is_empty() { vec![as_written] } else { found })
    }
}

fn unescaped(pattern: &str) -> String {
    let (mut chars, mut text) = (pattern.chars(), String::new());
    while let Some(c) = chars.next() {
        text.extend(if c == '\\' { chars.next() } else { Some(c) });
    }
    text
}

#[cfg(test)]
mod tests {
    use super::Cat;

    #[test]
    fn only_a_plain_cat_is_understood() {
        let patterns =
            |command| Some(Cat::parse(command)?.operands.into_iter().map(|it| it.pattern).collect::<Vec<_>>());
        assert_eq!(patterns(r#"cat "$CLAUDE_PROJECT_DIR"/my\ notes.md"#).unwrap(), ["./my notes.md"]);
        assert_eq!(patterns("cat 'a *.md' d/**/é*.md 2>/dev/null || true").unwrap(), [r"a \*.md", "d/*/é*.md"]);
        let others = [
            "cat a.md | head",
            "cat $OTHER/a.md",
            "cat $HOMES/a.md",
            "cat -n a.md",
            "head a.md",
            "cat a.md>b",
            "cat a.md; rm b",
            "cat a.md\nrm b",
            "cat 'a.md",
            "cat {a,b}.md",
            "cat $(ls)",
        ];
        for command in others {
            assert_eq!(patterns(command), None, "{command}");
        }
    }
}
