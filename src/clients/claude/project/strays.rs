//! Files that look like instructions but have a name or a place that no client reads.

use std::path::{Path, PathBuf};

use crate::clients::claude::{AGENTS_MD, CLAUDE_FOLDER, CLAUDE_LOCAL_MD, CLAUDE_MD};
use crate::lint::is_among_payloads;
use crate::tree::{Kind, Listing, Node};

#[derive(Debug)]
pub struct Stray {
    pub path: PathBuf,
    pub kind: StrayKind,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum StrayKind {
    /// In a rules folder, with another extension than `.md`.
    RuleExtension,
    /// This name, in the wrong letter case.
    LetterCase(&'static str),
    LocalInClaudeFolder,
    /// `.claude` or `.claude/rules` is a file, as a link is when it is checked out as text.
    NotAFolder,
    NameNotUtf8,
}

pub(super) fn misnamed(root: &Path, listing: &Listing) -> Vec<Stray> {
    let right_name = |node: &Node| {
        let mut names = [CLAUDE_MD, CLAUDE_LOCAL_MD, AGENTS_MD].into_iter();
        names.find(|name| node.name.eq_ignore_ascii_case(name) && node.name != *name && node.kind != Kind::Folder)
    };
    let mut strays = Vec::new();
    for (path, folder) in listing.folders(|folder| folder.children().iter().any(|node| right_name(node).is_some())) {
        for (node, right) in folder.children().iter().filter_map(|node| Some((node, right_name(node)?))) {
            let is_top = path == root || path.ends_with(CLAUDE_FOLDER);
            let is_alias = node.kind == Kind::Link && folder.children().iter().any(|other| other.name == right);
            if !is_alias && (is_top || (right != AGENTS_MD && !holds_pages(root, &path, folder, node))) {
                strays.push(Stray { path: path.join(&node.name), kind: StrayKind::LetterCase(right) });
            }
        }
    }
    strays
}

/// Whether a `claude.md` here is more likely a page about Claude than instructions for it.
fn holds_pages(root: &Path, path: &Path, folder: &Node, candidate: &Node) -> bool {
    const HOMES_OF_PAGES: [&str; 8] = ["doc", "docs", "content", "pages", "blog", "wiki", "prompts", CLAUDE_FOLDER];
    let is_page = |node: &Node| {
        let name = node.name.to_string_lossy();
        node.name != candidate.name
            && name.ends_with(".md")
            && name.starts_with(char::is_lowercase)
            && name != "readme.md"
    };
    let inside = path.strip_prefix(root).unwrap_or(path);
    is_among_payloads(root, &path.join(&candidate.name))
        || folder.children().iter().any(is_page)
        || inside.iter().any(|name| HOMES_OF_PAGES.iter().any(|home| name == *home))
}
