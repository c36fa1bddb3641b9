//! The `Read(...)` rules of one file's `permissions.deny` or `permissions.ask`.

use std::path::{Path, PathBuf};

use crate::clients::claude::scope::{Pattern, deciding_pattern};
use crate::model::Finder;
use crate::paths;
use crate::tree::Resolved;

/// The anchor of `//x`. On Windows it stands above the drives, so that `C:\x` is `//c/x`.
const TOP: &str = "/";

#[derive(Default)]
pub(super) struct ReadRules {
    /// The rule that names the tool as a whole.
    everything: Option<String>,
    groups: Vec<Group>,
    /// The patterns that count from the start, and their rules. They count from each added folder too.
    relative: (Vec<Pattern>, Vec<String>),
}

/// The rules that count from one folder. Among them, a later `!` rule undoes an earlier one.
struct Group {
    anchor: PathBuf,
    patterns: Vec<Pattern>,
    written: Vec<String>,
}

impl Group {
    /// `path` as this group's patterns name it.
    fn name_of(&self, path: &Path) -> Option<String> {
        if cfg!(windows) && self.anchor == Path::new(TOP) {
            let slashed = paths::slashed(path);
            let (drive, rest) = slashed.split_once(':')?;
            return Some(drive.to_lowercase() + rest);
        }
        paths::relative(&self.anchor, path)
    }
}

impl ReadRules {
    /// `/x` counts from `anchor`, `~/x` from home, `//x` from the top of the file system, and the rest from `start`.
    pub fn new(rules: &[String], start: &Path, anchor: &Path, finder: Finder) -> Self {
        let mut parsed = Self::default();
        for rule in rules {
            let names_read = || Pattern::new(rule).is_some_and(|pattern| pattern.matches(&["read"], false));
            let is_tool_glob = rule.contains('*') && !rule.contains('(') && names_read();
            if rule == "Read" || rule == "Read(*)" || is_tool_glob {
                parsed.everything = Some(rule.clone());
                continue;
            }
            let Some(path) = rule.strip_prefix("Read(").and_then(|rest| rest.strip_suffix(')')) else { continue };
            let (anchor, pattern) = match path.as_bytes() {
                [b'/', b'/', ..] => (Some(Path::new(TOP)), &path[1..]),
                [b'~', b'/', ..] => (finder.home, &path[1..]),
                [b'/', ..] => (Some(anchor), path),
                _ => (Some(start), path.strip_prefix("./").unwrap_or(path)),
            };
            let Some(anchor) = anchor else { continue };
            parsed.add(anchor, pattern, rule);
            if !path.starts_with('/') && !path.starts_with("~/") {
                parsed.relative.extend(parse(pattern).map(|pattern| (pattern, rule.clone())));
            }
            // An anchored rule that names a link holds for its target too.
            if path.starts_with(['/', '~'])
                && let Some((folder, pattern)) = through_links(finder, anchor, pattern)
            {
                parsed.add(&folder, &pattern, rule);
            }
        }
        parsed
    }

    fn add(&mut self, anchor: &Path, pattern: &str, rule: &str) {
        let Some(pattern) = parse(pattern) else { return };
        let index = self.groups.iter().position(|group| group.anchor == anchor).unwrap_or_else(|| {
            self.groups.push(Group { anchor: anchor.to_owned(), patterns: Vec::new(), written: Vec::new() });
            self.groups.len() - 1
        });
        self.groups[index].patterns.push(pattern);
        self.groups[index].written.push(rule.to_owned());
    }

    pub fn matching(&self, path: &Path, added_folders: &[PathBuf]) -> Option<&str> {
        let matching = self.groups.iter().filter_map(|group| {
            deciding_pattern(&group.patterns, &group.name_of(path)?).map(|index| &group.written[index])
        });
        let (patterns, written) = &self.relative;
        let from_added = added_folders.iter().filter_map(|folder| {
            deciding_pattern(patterns, &paths::relative(folder, path)?).map(|index| &written[index])
        });
        self.everything.iter().chain(matching).chain(from_added).next().map(String::as_str)
    }
}

fn parse(pattern: &str) -> Option<Pattern> {
    Pattern::new(pattern.strip_suffix("/**").filter(|rest| !rest.is_empty()).unwrap_or(pattern))
}

/// The same pattern from where its leading literal names really lead, if that is elsewhere.
fn through_links(finder: Finder, anchor: &Path, pattern: &str) -> Option<(PathBuf, String)> {
    let end = pattern.find(['*', '?', '[']).map_or(Some(pattern.len()), |wild| pattern[..wild].rfind('/'))?;
    let literal = pattern[..end].trim_start_matches('/');
    let named = if cfg!(windows) && anchor == Path::new(TOP) {
        let (drive, rest) = literal.split_once('/').filter(|(drive, _)| drive.len() == 1)?;
        paths::join(Path::new(&format!("{}:\\", drive.to_uppercase())), rest)
    } else {
        paths::join(anchor, literal)
    };
    let Ok(Resolved::Found(real, _)) = finder.resolve(&named) else { return None };
    let name = real.file_name().filter(|_| real != named)?.to_str()?;
    Some((paths::parent(&real).to_owned(), format!("/{}{}", name.replace('[', "\\["), &pattern[end..])))
}
