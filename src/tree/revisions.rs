//! Looks from the version of a project that is being checked to its other versions, without listing each of them.
//!
//! Two versions differ in few paths. So an earlier commit is made from a snapshot that is at hand and those paths.
//! Likewise, git compares only the files that matter with the work tree, since to look at all takes longer than a walk.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, OnceLock, PoisonError};

use super::checkout::Checkout;
use super::records::Records;
use super::walk::MAX_FOLDER_DEPTH;
use super::{Among, Contents, Difference, Git, Kind, Node, Revision, Snapshot, Tree};
use crate::error::Result;
use crate::paths;
use crate::text::Bytes;

/// With more differences than this, git lists a commit sooner than they are undone one by one.
const MOST_UNDONE: usize = 5_000;

pub struct Revisions {
    git: Git,
    /// The commit that is being checked. Without one, the anchor is the index.
    commit: Option<String>,
    /// The snapshot that others are made from. An index with a conflict gives none.
    anchor: OnceLock<Option<Snapshot>>,
    /// The commit that was last asked for. Several rules ask for the same one.
    last: Mutex<Option<(String, Arc<Snapshot>)>>,
    mismatch: OnceLock<Option<Mismatch>>,
}

/// The outermost paths at which the names on a disk are not those in the index.
#[derive(Default)]
struct Mismatch {
    only_in_index: Vec<PathBuf>,
    only_on_disk: Vec<PathBuf>,
}

impl Revisions {
    /// For a check of the work tree. The index is read at the first need.
    pub fn of_work_tree(git: &Git) -> Self {
        Self {
            git: git.clone(),
            commit: None,
            anchor: OnceLock::new(),
            last: Mutex::default(),
            mismatch: OnceLock::new(),
        }
    }

    /// For a check of a commit, or without one of the index.
    pub fn of_snapshot(git: &Git, snapshot: &Snapshot, commit: Option<String>) -> Self {
        Self { commit, anchor: Some(snapshot.before(&[])).into(), ..Self::of_work_tree(git) }
    }

    fn anchor(&self) -> Option<&Snapshot> {
        self.anchor.get_or_init(|| Snapshot::of_index(&self.git).ok()).as_ref()
    }

    pub fn snapshot(&self, commit: &str) -> Result<Arc<Snapshot>> {
        let mut last = self.last.lock().unwrap_or_else(PoisonError::into_inner);
        let snapshot = match last.take() {
            Some((id, snapshot)) if id == commit => snapshot,
            _ => Arc::new(self.near(commit).map_or_else(
                || Snapshot::of_commit(&self.git, commit),
                |(anchor, differences)| Ok(anchor.before(&differences)),
            )?),
        };
        *last = Some((commit.to_owned(), snapshot.clone()));
        Ok(snapshot)
    }

    /// The anchor and the differences that lead to it from `commit`, if that commit is best made from them.
    fn near(&self, commit: &str) -> Option<(&Snapshot, Vec<Difference>)> {
        // The differences leave out the attribute and ignore files above the root.
        if self.git.root() != self.git.top() {
            return None;
        }
        let anchor = self.anchor()?;
        let end = self.commit.as_deref().map_or(Revision::Index, Revision::Commit);
        let differences = self.git.differences(commit, end).ok()?;
        // Listing such a commit gives the error.
        let is_too_deep = |difference: &Difference| difference.path.iter().count() > MAX_FOLDER_DEPTH;
        (differences.len() <= MOST_UNDONE && !differences.iter().any(is_too_deep)).then_some((anchor, differences))
    }

    /// What a checkout of the commit holds for each path, or `None` if the commit has no such file.
    ///
    /// It is an error if git cannot supply one, as in a partial clone that cannot reach its remote.
    pub fn versions(&self, commit: &str, files: &[&Path], limit: Bytes) -> Result<Vec<Option<Contents>>> {
        // How the index differs from `HEAD` is known already.
        let is_head = self.commit.is_none() && self.git.is_head(commit);
        let checkout = match is_head.then(|| self.near(commit)).flatten() {
            Some((anchor, differences)) => anchor.checkout().before(&differences),
            None => Checkout::new(&self.git, Records::of_files(&self.git, commit, files)?),
        };
        checkout.versions(commit, files, limit)
    }

    /// Does now what [`Self::differences_from_work_tree`] will need, whatever it is asked about.
    pub fn prepare_for(&self, disk: &dyn Tree) {
        self.mismatch(disk);
    }

    /// How the work tree, of which `disk` is a walk, differs from a commit.
    ///
    /// An edit that is not staged is sure to be there only if it is to one of the `watched` files. A file that was only
    /// touched may be there too.
    pub fn differences_from_work_tree(
        &self,
        commit: &str,
        disk: &dyn Tree,
        watched: &[Among],
    ) -> Result<Vec<Difference>> {
        let missing = self.mismatch(disk).map_or(Among::All, |mismatch| Among::Paths(&mismatch.only_in_index));
        let mut groups = [watched, &[missing]].concat();
        if groups.iter().any(Among::is_all) {
            groups = vec![Among::All];
        }
        let staged = self.git.differences(commit, Revision::Index)?;
        let mut all: BTreeMap<Vec<u8>, Difference> = BTreeMap::new();
        // Git sorts paths by their bytes.
        let order = |difference: &Difference| difference.path.as_os_str().as_encoded_bytes().to_vec();
        all.extend(staged.into_iter().map(|difference| (order(&difference), difference)));
        for group in groups {
            for edit in self.git.unstaged_edits(group)? {
                all.entry(order(&edit)).and_modify(|staged| staged.after = edit.after.clone()).or_insert(edit);
            }
        }
        Ok(all.into_values().filter(|file| file.kind_before().is_some() || file.after.is_some()).collect())
    }

    /// The files on a walked disk that are neither tracked nor ignored. Those that are not `wanted` may be left out.
    ///
    /// Git decides, and the walk tells it where to look.
    pub fn new_files(&self, disk: &dyn Tree, is_wanted: &dyn Fn(&Path) -> bool) -> Result<Vec<PathBuf>> {
        let Some(mismatch) = self.mismatch(disk) else { return self.git.new_files(Among::All) };
        let may_count = |path: &&PathBuf| {
            (is_wanted(path) || matches!(disk.kind(path), Ok(Some(Kind::Folder)))) && !disk.is_personal(path)
        };
        let places: Vec<PathBuf> = mismatch.only_on_disk.iter().filter(may_count).cloned().collect();
        self.git.new_files(Among::Paths(&places))
    }

    /// A run walks the disk once, so the answer is kept.
    fn mismatch(&self, disk: &dyn Tree) -> Option<&Mismatch> {
        let compare = || {
            let (root, mut mismatch) = (disk.root(), Mismatch::default());
            mismatch.add(&mut root.to_owned(), self.anchor()?.listing()?.node(root)?, disk.listing()?.node(root)?);
            Some(mismatch)
        };
        self.mismatch.get_or_init(compare).as_ref()
    }
}

impl Mismatch {
    fn add(&mut self, folder: &mut PathBuf, in_index: &Node, on_disk: &Node) {
        let mut rest = on_disk.children().iter().peekable();
        for tracked in in_index.children() {
            let is_earlier = |node: &&Node| node.name.as_encoded_bytes() < tracked.name.as_encoded_bytes();
            while let Some(node) = rest.next_if(is_earlier) {
                self.only_on_disk.push(paths::child(folder, &node.name));
            }
            match rest.next_if(|node| node.name == tracked.name && node.kind == tracked.kind) {
                None => self.only_in_index.push(paths::child(folder, &tracked.name)),
                Some(node) if tracked.is_entered() => {
                    folder.push(&node.name);
                    self.add(folder, tracked, node);
                    folder.pop();
                }
                Some(_) => {}
            }
        }
        self.only_on_disk.extend(rest.map(|node| paths::child(folder, &node.name)));
    }
}
