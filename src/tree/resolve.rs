//! Following links, one part of a path at a time, so that nothing outside a fence is looked at.

use std::io;
use std::path::{Component, Path, PathBuf};

use super::{Kind, Tree};
use crate::paths;

/// Linux gives up after as many.
const MAX_LINKS: usize = 40;

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Resolved {
    /// The real path, which is never a link.
    Found(PathBuf, Kind),
    /// Where the path leads, as far as that is known.
    Missing(PathBuf),
    /// Its links lead in a circle.
    Loop,
    /// It leaves the project. Named, not opened.
    Outside(PathBuf),
}

/// Where `rest` leads from the real folder `base`. With `fenced`, the search stops at the edge of the project.
pub fn resolve(tree: &dyn Tree, fenced: bool, base: &Path, rest: &Path) -> io::Result<Resolved> {
    let root = tree.root();
    if let Some(found) = listed(tree, base, rest) {
        return Ok(found);
    }
    let (mut real, mut rest) = (base.to_owned(), rest.to_owned());
    'link: for _ in 0..=MAX_LINKS {
        let mut kind = Kind::Folder;
        let mut components = rest.components();
        while let Some(component) = components.next() {
            let Component::Normal(name) = component else {
                real = paths::join(&real, component);
                continue;
            };
            real.push(name);
            if paths::is_within(&real, root) {
                // The root is a real path, so the folders that lead to it need no look.
                continue;
            }
            // A checkout can keep credentials in `.git`, which is no part of the project.
            if fenced && (!paths::is_within(root, &real) || name.eq_ignore_ascii_case(".git")) {
                return Ok(Resolved::Outside(paths::join(&real, components.as_path())));
            }
            match tree.kind(&real)? {
                Some(Kind::Link) => {
                    rest = tree.link_target(&real)?.join(components.as_path());
                    real.pop();
                    continue 'link;
                }
                Some(found) if found == Kind::Folder || components.as_path().as_os_str().is_empty() => kind = found,
                _ => return Ok(Resolved::Missing(paths::join(&real, components.as_path()))),
            }
        }
        let is_outside = fenced && !paths::is_within(root, &real);
        return Ok(if is_outside { Resolved::Outside(real) } else { Resolved::Found(real, kind) });
    }
    Ok(Resolved::Loop)
}

/// Most paths stand in the listing as they are written. It has no `.git` and enters no link, so such a path is real.
fn listed(tree: &dyn Tree, base: &Path, rest: &Path) -> Option<Resolved> {
    let is_plain = |component| matches!(component, Component::Normal(name) if !name.eq_ignore_ascii_case(".git"));
    let listing = tree.listing().filter(|_| rest.components().all(is_plain))?;
    let path = paths::join(base, rest);
    let kind = listing.node(&path)?.kind;
    (kind != Kind::Link).then_some(Resolved::Found(path, kind))
}
