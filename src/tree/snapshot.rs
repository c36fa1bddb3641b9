//! The files of the git index or of a commit, as a fresh checkout would hold them.

use std::ffi::OsString;
use std::io;
use std::path::{Path, PathBuf};
use std::sync::Mutex;

use foldhash::HashSet;

use super::checkout::Checkout;
use super::ignores::{IGNORE_FILE, Ignores, MAX_IGNORE_FILE, Rules};
use super::listing::{Listing, Lookup};
use super::records::Records;
use super::spelling::os_string;
use super::{Contents, Difference, Git, Kind, Node, Revision, Tree};
use crate::error::{Error, Result};
use crate::text::Bytes;

const MAX_LINK_TARGET: Bytes = Bytes(4096);

pub struct Snapshot {
    checkout: Checkout,
    listing: Listing,
    ignores: Ignores,
    read_files: Mutex<HashSet<OsString>>,
}

impl Snapshot {
    /// What a commit made now would hold.
    pub fn of_index(git: &Git) -> Result<Self> {
        git.prepare_to_read();
        git.prepare_differences("HEAD", Revision::Index);
        let plain = Records::of_plain_index(git).map(|records| Self::of_records(git, records));
        // Git may refuse the repository, as it does another user's. Then asking it for the index gives its reason.
        match plain {
            Some(snapshot) if git.head().is_ok() => snapshot,
            _ => Self::of_records(git, records_to_commit(git)?),
        }
    }

    pub fn of_commit(git: &Git, commit: &str) -> Result<Self> {
        git.prepare_to_read();
        Self::of_records(git, Records::of_commit(git, commit)?)
    }

    fn of_records(git: &Git, records: Records) -> Result<Self> {
        let listing = records.listing(git.root())?;
        Ok(Self::new(Checkout::new(git, records), listing))
    }

    fn new(checkout: Checkout, listing: Listing) -> Self {
        Self { checkout, listing, ignores: Ignores::default(), read_files: Mutex::default() }
    }

    /// The snapshot from which these differences lead to this one. The two share every folder that is the same.
    pub(super) fn before(&self, differences: &[Difference]) -> Self {
        let mut listing = self.listing.clone();
        // A file may take the place of a folder, so all that goes must go first.
        for added in differences.iter().filter(|difference| difference.kind_before().is_none()) {
            let mut path = added.path.as_path();
            while listing.replace(path, None).is_some()
                && let Some(folder) = path.parent()
                && listing.node(folder).is_some_and(|folder| folder.children().is_empty())
            {
                path = folder;
            }
        }
        for difference in differences {
            let (path, kind) = (&difference.path, difference.kind_before());
            if kind.is_some() && listing.node(path).map(|node| node.kind) != kind {
                listing.insert_file(path);
                listing.replace(path, kind);
            }
        }
        Self::new(self.checkout.before(differences), listing)
    }

    pub(super) fn checkout(&self) -> &Checkout {
        &self.checkout
    }

    /// The ignore rules from above the root. A fresh checkout has no `info/exclude`.
    fn outer_rules(&self) -> Rules {
        Rules::above(self.checkout.git(), false, |folder| {
            let file = folder.join(IGNORE_FILE);
            if self.checkout.blob(&file)?.kind() == Kind::File {
                self.read(&[&file], MAX_IGNORE_FILE).pop()?.ok()
            } else {
                None
            }
        })
    }
}

/// The index as git lists it, without the files that `git add --intent-to-add` put there. A commit leaves those out.
fn records_to_commit(git: &Git) -> Result<Records> {
    let mut records = Records::ask_for_index(git)?;
    if let Some(path) = records.first_unmerged() {
        return Err(Error::with_help(
            format!("{}: has a merge conflict, so there is no staged version to check", path.display()),
            "resolve the conflict and `git add` the file",
        ));
    }
    records.remove(git.root(), &git.intended_files()?);
    Ok(records)
}

/// Git lists no content for a submodule.
fn is_submodule(node: &Node) -> bool {
    node.kind == Kind::Folder && !node.is_entered()
}

impl Tree for Snapshot {
    fn root(&self) -> &Path {
        self.checkout.git().root()
    }

    fn kind(&self, path: &Path) -> io::Result<Option<Kind>> {
        Ok(self.listing.node(path).map(|node| node.kind))
    }

    fn link_target(&self, path: &Path) -> io::Result<PathBuf> {
        match self.checkout.read(&[path], MAX_LINK_TARGET).pop() {
            Some(Ok(Contents::Bytes(target))) => Ok(os_string(&target).into()),
            _ => Err(io::Error::other("git cannot give this link's target")),
        }
    }

    fn list(&self, folder: &Path) -> io::Result<Vec<(OsString, Kind)>> {
        self.listing.node(folder).map(Node::entries).ok_or_else(|| io::ErrorKind::NotFound.into())
    }

    fn read(&self, files: &[&Path], limit: Bytes) -> Vec<io::Result<Contents>> {
        if let Ok(mut read_files) = self.read_files.lock() {
            read_files.extend(files.iter().map(OsString::from));
        }
        self.checkout.read(files, limit)
    }

    fn may_have_read(&self, file: &Path) -> bool {
        self.read_files.lock().map_or(true, |read_files| read_files.contains(file.as_os_str()))
    }

    fn listing(&self) -> Option<&Listing> {
        Some(&self.listing)
    }

    fn is_tracked(&self, path: &Path) -> bool {
        self.listing.node(path).is_some_and(|node| !is_submodule(node) && !node.name.is_empty())
    }

    fn is_personal(&self, path: &Path) -> bool {
        match self.listing.find(path) {
            Lookup::Found(node) => is_submodule(node),
            _ => {
                path.ancestors().find_map(|folder| self.listing.node(folder)).is_some_and(is_submodule)
                    || self.ignores.cover(self, path, || self.outer_rules())
            }
        }
    }
}
