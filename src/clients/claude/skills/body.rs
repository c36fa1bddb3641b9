//! The text that the model is given when a skill or a command is invoked with no arguments.
//!
//! A SKILL.md gets a header that names its folder, and placeholders are filled in. What only the running client knows,
//! such as the output of a command or the id of the session, stays as it is written.

use std::ops::Range;
use std::path::Path;

use super::registry::Skill;
use crate::clients::claude::ClaudeText;
use crate::clients::claude::project::SKILL_MD;
use crate::document::Document;
use crate::model::{Cut, Delivery, Fate, Limit, Status, When};
use crate::paths;
use crate::text::Chars;

const ARGUMENTS: &str = "ARGUMENTS";
/// Ours. Each name is tried at each `$`, so the names after these stay in the text as they are written.
const MAX_ARGUMENT_NAMES: usize = 64;

/// The size in a fate counts the body as it is written, so that it is the same in every checkout.
pub fn deliver<'p>(skill: &Skill<'p>) -> Delivery<'p> {
    let usual = Fate::whole(When::Demand, Chars::of(skill.document.body()));
    Delivery {
        file: skill.file,
        when: When::Demand,
        route: skill.route.clone(),
        limit: Limit::None,
        usual,
        exceptions: Vec::new(),
    }
}

/// Whether the body goes to a subagent, so that the session which invokes it gets only the result.
pub fn is_forked(document: &Document) -> bool {
    document.value("context") == Some("fork")
}

/// The names that `arguments` in the frontmatter gives to the arguments.
pub fn argument_names(document: &Document) -> Vec<&str> {
    let field = document.frontmatter().and_then(|frontmatter| frontmatter.fields.as_ref().ok()?.get("arguments"));
    let names = field.into_iter().flat_map(|field| &field.strings).flat_map(|names| names.split_whitespace());
    names.take(MAX_ARGUMENT_NAMES).collect()
}

/// A body as the model receives it, with a map back to the file.
pub struct Rendered<'d> {
    document: &'d Document,
    pub text: String,
    /// For each stretch that is copied unchanged: where it starts in `text`, and where it lies in the source.
    copies: Vec<(usize, Range<usize>)>,
}

impl<'d> Rendered<'d> {
    /// `path` is the name under which the client found the file, and `start` is the folder of the session.
    pub fn new(document: &'d Document, path: &Path, start: &Path) -> Self {
        let folder = path.ends_with(SKILL_MD).then(|| paths::slashed(paths::parent(path)));
        let header = folder.as_ref().map(|folder| format!("Base directory for this skill: {folder}\n\n"));
        let values = Values { folder, start: paths::slashed(start), names: argument_names(document) };
        let mut rendered = Self { document, text: header.unwrap_or_default(), copies: Vec::new() };
        let (source, mut copied) = (document.source.text(), document.body_start());
        for at in memchr::memchr_iter(b'$', source.as_bytes()) {
            if at >= copied
                && let Some((span, value)) = values.replacement(source, at)
            {
                rendered.copy(copied..span.start);
                rendered.text.push_str(value);
                copied = span.end;
            }
        }
        rendered.copy(copied..source.len());
        rendered
    }

    fn copy(&mut self, span: Range<usize>) {
        self.copies.push((self.text.len(), span.clone()));
        self.text.push_str(&self.document.source.text()[span]);
    }

    /// The fate of the body if only so many characters of `text` arrive.
    pub fn cut_at(&self, length: Chars) -> Fate {
        let (source, start) = (&self.document.source, self.document.body_start());
        let kept = length.prefix(&self.text).len();
        let copy = self.copies.iter().rfind(|(at, _)| *at <= kept);
        let offset = copy.map_or(start, |(at, span)| span.end.min(span.start + kept - at));
        Fate {
            when: When::Demand,
            status: Status::Prefix,
            loaded: Chars::of(&source.text()[start..offset]),
            whole: Chars::of(self.document.body()),
            cut: Some(Cut { kept, offset, line: source.line_at(offset) }),
        }
    }
}

/// What the placeholders of one body stand for.
struct Values<'d> {
    folder: Option<String>,
    start: String,
    names: Vec<&'d str>,
}

impl Values<'_> {
    /// What the client replaces at the `$` at this offset, and with what.
    fn replacement(&self, source: &str, at: usize) -> Option<(Range<usize>, &str)> {
        let rest = &source[at + 1..];
        let span = |name: &str| at..at + 1 + name.len();
        let folders = [("{CLAUDE_SKILL_DIR}", self.folder.as_deref()), ("{CLAUDE_PROJECT_DIR}", Some(&self.start))];
        if let Some((name, value)) = folders.into_iter().find(|(name, _)| rest.starts_with(name)) {
            return Some((span(name), value?));
        }
        let goes_on = |after: &str| after.starts_with(|c: char| c.is_ascii_alphanumeric() || "_[".contains(c));
        let name = self.names.iter().find(|name| rest.strip_prefix(**name).is_some_and(|after| !goes_on(after)));
        if is_escaped(source, at) {
            let is_argument =
                name.is_some() || rest.starts_with(ARGUMENTS) || rest.starts_with(|c: char| c.is_ascii_digit());
            return is_argument.then_some((at - 1..at, ""));
        }
        // `$0` and `$ARGUMENTS[0]` stay, because there is no such argument.
        match rest.strip_prefix(ARGUMENTS) {
            Some(after) => (!starts_with_index(after)).then_some((span(ARGUMENTS), "")),
            None => Some((span(name?), "")),
        }
    }
}

fn starts_with_index(text: &str) -> bool {
    let Some(inside) = text.strip_prefix('[') else { return false };
    let after = inside.trim_start_matches(|c: char| c.is_ascii_digit());
    after.len() < inside.len() && after.starts_with(']')
}

/// Whether one backslash, and not two, stands before this offset.
pub fn is_escaped(text: &str, at: usize) -> bool {
    text[..at].ends_with('\\') && !text[..at].ends_with(r"\\")
}
