//! Pages: documentation about an agent, with a name such as `claude.md` or `agents.md`.
//!
//! A disk that ignores letter case offers such a page to the client as instructions. Its authors did not mean that.

use std::path::Path;

use super::is_among_payloads;
use crate::paths;
use crate::tree::{Listing, Node};

const HOMES_OF_PAGES: [&str; 8] = ["doc", "docs", "content", "pages", "blog", "wiki", "prompts", ".claude"];

/// Whether a file whose name is that of an instruction file, in other letter case, is more likely a page.
pub fn is_page(root: &Path, listing: &Listing, file: &Path) -> bool {
    let folder = paths::parent(file);
    if folder == root || folder.ends_with(".claude") {
        return false;
    }
    let is_other_page = |node: &Node| {
        let name = node.name.to_string_lossy();
        !file.ends_with(&node.name)
            && name.ends_with(".md")
            && name.starts_with(char::is_lowercase)
            && name != "readme.md"
    };
    let inside = folder.strip_prefix(root).unwrap_or(folder);
    is_among_payloads(root, file)
        || listing.node(folder).is_some_and(|node| node.children().iter().any(is_other_page))
        || inside.iter().any(|name| HOMES_OF_PAGES.iter().any(|home| name == *home))
}
