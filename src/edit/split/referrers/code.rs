//! Whether a line of code or config names one file.
//!
//! The search is for the file's name. The folders written before it, with slashes or as the arguments of a call such
//! as `join`, make a path. That path means the nearest file that it leads to, from the folder of the code upward. If it
//! leads to none, it means the file when no other file's path ends that way.

use std::path::{Path, PathBuf};

use crate::clients::claude::CLAUDE_FOLDER;
use crate::paths;
use crate::text::CharBoundaries;
use crate::tree::Tree;

/// How much of the text before a name is looked at.
const MAX_CONTEXT_BYTES: usize = 400;
/// Any project has these, so code often means the file of some other project.
const COMMON_NAMES: [&str; 5] = ["CLAUDE.md", "AGENTS.md", "GEMINI.md", "README.md", "SKILL.md"];
/// A variable with one of these words in its name is likely to hold a folder of this project.
const OWN_FOLDER_WORDS: [&str; 7] =
    ["root", "repo", "dirname", "__file__", "manifest_dir", "claude_project", "workspace"];
/// What a shell line that reads a file is likely to hold.
const COMMANDS: &str =
    "cat head tail grep rg sed awk wc cp mv ln diff cmp git bash sh node npx pnpm yarn python python3 uv make COPY <";
const QUOTES: [char; 3] = ['"', '\'', '`'];

/// One path of the file that is split.
pub struct Sought<'a> {
    pub tree: &'a dyn Tree,
    pub path: &'a Path,
    pub name: &'a str,
    /// The project's other files of that name.
    pub namesakes: Vec<&'a Path>,
}

pub struct Mention {
    pub line: usize,
    /// It stands in a comment or a message, so no program reads the file because of it.
    pub is_remark: bool,
}

/// A path as code spells it.
struct Written<'t> {
    path: PathBuf,
    /// The text before it.
    before: &'t str,
    /// It is joined to a variable, or to something else that cannot be read here.
    has_base: bool,
}

impl Sought<'_> {
    /// `is_foreign` says that the code is meant for another project, so that only a path up out of its folder counts.
    pub fn mentions(&self, file: &Path, text: &str, is_foreign: bool) -> Vec<Mention> {
        let (mut mentions, mut start) = (Vec::new(), 0);
        for (index, line) in text.split_inclusive('\n').enumerate() {
            for (at, name) in line.match_indices(self.name) {
                let before = &text[text.ceil_boundary((start + at).saturating_sub(MAX_CONTEXT_BYTES))..start + at];
                let after = &line[at + name.len()..line.floor_boundary(at + name.len() + MAX_CONTEXT_BYTES)];
                let written = self.written(before);
                let can_count = is_whole_name(before, after) && (!is_foreign || written.path.starts_with(".."));
                if can_count && self.is_meant(file, &written) {
                    let on_line = before.rsplit('\n').next().unwrap_or_default();
                    let is_remark = is_comment(&line[..at.min(line.floor_boundary(MAX_CONTEXT_BYTES))])
                        || (is_common(&written.path) && is_in_sentence(on_line, after));
                    mentions.push(Mention { line: index + 1, is_remark });
                }
            }
            start += line.len();
        }
        mentions
    }

    /// Reads the folders backward from the name.
    fn written<'t>(&self, mut before: &'t str) -> Written<'t> {
        let mut names = vec![self.name];
        let mut own_folders = self.path.iter().rev().skip(1).filter_map(|name| name.to_str());
        let has_base = loop {
            let Some(rest) = without_separator(before) else { break is_joined(before) };
            // The real name is tried first, since it may hold a space.
            let own = own_folders.next().and_then(|name| rest.strip_suffix(name));
            let head = own.filter(|head| !head.ends_with(is_name_char));
            let head = head.unwrap_or_else(|| rest.trim_end_matches(is_name_char));
            if head.len() == rest.len() || head.ends_with(['$', '%']) {
                before = rest;
                break true;
            }
            names.push(&rest[head.len()..]);
            before = head;
        };
        Written { path: names.iter().rev().filter(|name| **name != ".").collect(), before, has_base }
    }

    fn is_meant(&self, file: &Path, written: &Written) -> bool {
        let ending: PathBuf = written.path.iter().skip_while(|name| *name == "..").collect();
        let is_common = is_common(&ending);
        let line = written.before.rsplit('\n').next().unwrap_or_default().to_lowercase();
        let base = line.rsplit(['=', ';']).next().unwrap_or_default();
        let is_elsewhere = is_common && written.has_base && !OWN_FOLDER_WORDS.iter().any(|word| base.contains(word));
        if is_elsewhere || written.before.ends_with('~') || is_in_ignore_list(written.before) {
            return false;
        }
        let folders = paths::parent(file).ancestors().take_while(|folder| paths::is_within(self.tree.root(), folder));
        let mut candidates = folders.map(|folder| paths::join(folder, &written.path));
        let Some(nearest) = candidates.find(|path| path == self.path || self.namesakes.contains(&path.as_path()))
        else {
            return !is_common
                && self.path.ends_with(&ending)
                && !self.namesakes.iter().any(|it| it.ends_with(&ending));
        };
        // Scripts mostly run from the root, so a full path from there counts wherever it is written.
        let has_folders = ending.iter().count() > 1;
        nearest == self.path || (!is_common && has_folders && self.tree.root().join(&written.path) == self.path)
    }
}

fn is_common(path: &Path) -> bool {
    let name = path.strip_prefix(CLAUDE_FOLDER).unwrap_or(path);
    COMMON_NAMES.iter().any(|common| name == Path::new(common))
}

/// Whether a name stands among words, as in "Follow CLAUDE.md closely", and not in a command that reads it.
fn is_in_sentence(before: &str, after: &str) -> bool {
    let is_edge = |c: char| matches!(c, '"' | '\'' | ';' | '|' | '&');
    let (head, tail) =
        (before.rsplit(is_edge).next().unwrap_or_default(), after.split(is_edge).next().unwrap_or_default());
    let is_command = head.split([' ', '\t', '(', '@']).any(|word| {
        let is_option = word.starts_with('-') && word.contains(char::is_alphabetic);
        is_option || word.starts_with("./") || COMMANDS.split(' ').any(|command| command == word)
    });
    let is_word =
        |word: &&str| word.trim_end_matches([',', '.', ':']).chars().all(char::is_alphabetic) && word.len() > 1;
    let words = head.split_whitespace().chain(tail.split_whitespace()).filter(is_word).count();
    let is_quoted = before[..before.len() - head.len()].ends_with(QUOTES) && after[tail.len()..].starts_with(QUOTES);
    let is_loop = head.trim_start().starts_with("for ") && head.contains(" in ");
    !is_command && !is_loop && words >= if is_quoted { 1 } else { 3 }
}

fn is_name_char(c: char) -> bool {
    c.is_alphanumeric() || matches!(c, '_' | '-' | '.')
}

/// Not part of `old-zones.md` or `zones.md.bak`. In a shell's `${FILE:-zones.md}`, the dash is no part of the name.
fn is_whole_name(before: &str, after: &str) -> bool {
    let goes_on =
        after.trim_start_matches('.').starts_with(|c: char| c.is_ascii_alphanumeric() || matches!(c, '_' | '-'));
    !goes_on && (!before.ends_with(|c: char| c.is_ascii() && is_name_char(c)) || before.ends_with(":-"))
}

/// The text up to the end of the folder before a name: past a slash, or past the gap between two joined strings.
fn without_separator(before: &str) -> Option<&str> {
    let rest = before.trim_end_matches(['/', '\\']);
    let outside = rest.strip_suffix(QUOTES).map(|it| it.trim_end().trim_end_matches(".join("));
    let previous =
        outside.and_then(|it| it.trim_end_matches([',', '/', '+', ')', ' ', '\t', '\r', '\n']).strip_suffix(QUOTES));
    match previous {
        Some(previous) if is_joined(rest) => Some(previous.trim_end_matches(['/', '\\'])),
        _ => (rest.len() < before.len()).then_some(rest),
    }
}

/// Whether the string that opens at the end of `before` is added to a path, rather than being an item of a list.
fn is_joined(before: &str) -> bool {
    let Some(outside) = before.strip_suffix(QUOTES).map(str::trim_end) else { return false };
    let call = outside.rsplit([';', '=', '[', '{']).next().unwrap_or_default().to_lowercase();
    let is_argument =
        outside.ends_with(',') && ["join(", "resolve(", "path(", "combine("].iter().any(|it| call.contains(it));
    let is_method = outside.ends_with(".join(") && !outside.ends_with("path.join(");
    is_argument || is_method || outside.ends_with(['/', '+'])
}

/// Whether the path is an item under a key such as `ignorePatterns` or `exclude`. Such a tool never reads the file.
fn is_in_ignore_list(before: &str) -> bool {
    let is_item = |line: &&str| line.trim_start().starts_with(['-', '"', '\'']) && !line.contains([':', '=']);
    let Some(key) = before.rsplit('\n').find(|line| !is_item(line)) else { return false };
    let Some((key, value)) = key.rsplit_once([':', '=']) else { return false };
    let key = key.split_whitespace().next_back().unwrap_or_default().to_lowercase();
    !value.contains('(') && (key.contains("ignore") || key.contains("exclude"))
}

/// Whether the text of a line so far has opened a comment. `//go:embed` and `#include` are code.
fn is_comment(line: &str) -> bool {
    let starts = ["// ", "/// ", "//! ", "/* ", "/** ", "* ", "# ", "## ", "#\t", "//\t", "<!--"];
    let line = line.trim_start();
    let is_outside_string = |at: usize| QUOTES.iter().all(|&quote| line[..at].matches(quote).count().is_multiple_of(2));
    starts.iter().any(|start| line.starts_with(start))
        || [" // ", " # "].iter().any(|start| line.find(start).is_some_and(is_outside_string))
}
