//! The work tree for a process that stays: each answer is kept, so that asking again costs no system call.
//!
//! Nothing is noticed by itself. [`Remembered::look`] compares what is kept with the disk. It reads a file or a folder
//! again only if its size or times have changed.

use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::sync::{Mutex, MutexGuard, PoisonError};
use std::time::{Duration, SystemTime};
use std::{fs, io};

use foldhash::HashMap;
use rayon::prelude::*;

use super::entries::entries;
use super::ignores::IGNORE_FILE;
use super::listing::Lookup;
use super::{Contents, Disk, Entering, Git, Kind, Listing, Node, Tree, read_file};
use crate::error::Error;
use crate::text::Bytes;

/// The coarsest disks count time in such steps. A second write within one step can leave a file's time as it was.
const CLOCK_STEP: Duration = Duration::from_secs(2);

/// What a look at the disk has found.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Drift {
    None,
    /// Some answers were out of date, and are forgotten.
    Answers,
    /// The names, or what git says of them, are out of date. It takes a new walk.
    Listing,
}

pub struct Remembered {
    disk: Disk,
    walked_at: SystemTime,
    /// The files that decide what git ignores and tracks, as they were after the walk.
    git_files: Vec<(PathBuf, Option<Stamp>)>,
    /// In the order of [`Listing::folders`].
    folders: Mutex<Vec<Watch>>,
    files: Answers<(Contents, Watch)>,
    /// These three hold only what the listing cannot answer.
    kinds: Answers<Option<Kind>>,
    lists: Answers<Vec<(OsString, Kind)>>,
    link_targets: Answers<PathBuf>,
    /// The files that could not be read, to be tried again at each look.
    unreadable: Answers<()>,
}

impl Remembered {
    /// Also gives the folders that could not be listed.
    pub fn walked(git: Git) -> (Self, Vec<Error>) {
        let walked_at = SystemTime::now();
        let (disk, problems) = Disk::walked(git.clone(), Entering::Toward(&[]));
        let with_rules = disk.listing().map(|all| all.folders(|folder| folder.child(IGNORE_FILE.as_ref()).is_some()));
        let folders = with_rules.into_iter().flatten().map(|(path, _)| path);
        let folders = folders.chain(git.outer_folders().map(Path::to_owned));
        let mut git_files: Vec<PathBuf> = folders.map(|folder| folder.join(IGNORE_FILE)).collect();
        match git.repository() {
            Some(repository) => {
                git_files.push(repository.own_folder().join("index"));
                git_files.push(repository.common_folder().join("info/exclude"));
            }
            None => git_files.push(git.root().join(".git")),
        }
        let remembered = Self {
            disk,
            walked_at,
            git_files: git_files.into_iter().map(|path| (path.clone(), Stamp::of(&path))).collect(),
            folders: Mutex::default(),
            files: Answers::default(),
            kinds: Answers::default(),
            lists: Answers::default(),
            link_targets: Answers::default(),
            unreadable: Answers::default(),
        };
        (remembered, problems)
    }

    pub fn look(&self) -> Drift {
        if self.have_git_files_changed() || self.have_folders_changed() {
            return Drift::Listing;
        }
        let disk = &self.disk;
        let reads_as = |path: &Path, known: &Contents| {
            let limit = match known {
                Contents::Bytes(bytes) => Bytes::of(bytes),
                Contents::TooLarge(_) => Bytes(0),
            };
            read_file(path, limit).is_ok_and(|now| now == *known)
        };
        let forgotten = self.files.keep(|path, (known, watch)| watch.is_unchanged(path) || reads_as(path, known))
            + self.kinds.keep(|path, known| disk.kind(path).is_ok_and(|now| now == *known))
            + self.lists.keep(|path, known| disk.list(path).is_ok_and(|now| now == *known))
            + self.link_targets.keep(|path, known| disk.link_target(path).is_ok_and(|now| now == *known))
            + self.unreadable.keep(|path, ()| read_file(path, Bytes(0)).is_err());
        if forgotten > 0 { Drift::Answers } else { Drift::None }
    }

    /// Drops each answer that nobody has asked for since the last call.
    pub fn forget_unused(&self) {
        self.files.forget_unused();
        self.kinds.forget_unused();
        self.lists.forget_unused();
        self.link_targets.forget_unused();
        self.unreadable.forget_unused();
    }

    /// How many answers are kept.
    #[cfg(test)]
    pub fn held(&self) -> usize {
        let lookups = self.kinds.lock().len() + self.lists.lock().len() + self.link_targets.lock().len();
        lookups + self.files.lock().len() + self.unreadable.lock().len()
    }

    fn have_git_files_changed(&self) -> bool {
        // The walk may have read an earlier version of such a file. One more walk, a little later, settles that.
        let is_in_doubt =
            |stamp: &Stamp| !stamp.is_settled_at(self.walked_at) && stamp.is_settled_at(SystemTime::now());
        self.git_files.iter().any(|(path, known)| Stamp::of(path) != *known || known.as_ref().is_some_and(is_in_doubt))
    }

    fn have_folders_changed(&self) -> bool {
        let folders = self.listing().map(|listing| listing.folders(|_| true)).unwrap_or_default();
        let mut watches = self.folders.lock().unwrap_or_else(PoisonError::into_inner);
        watches.resize_with(folders.len(), Watch::default);
        let has_same_entries = |path: &Path, known: &Node| {
            // A folder that cannot be listed was reported by the walk, or its parent has changed too.
            let now = entries(path).unwrap_or_default();
            let now = now.iter().filter(|node| node.name != ".git").map(|node| (&node.name, node.kind));
            now.eq(known.children().iter().map(|node| (&node.name, node.kind)))
        };
        let pairs = folders.par_iter().zip(watches.par_iter_mut());
        pairs.any(|((path, known), watch)| !watch.is_unchanged(path) && !has_same_entries(path, known))
    }

    fn find(&self, path: &Path) -> Lookup<'_> {
        self.listing().map_or(Lookup::Unknown, |listing| listing.find(path))
    }

    fn known_contents(&self, file: &Path, limit: Bytes) -> Option<Contents> {
        match self.files.get(file)?.0 {
            Contents::Bytes(bytes) if Bytes::of(&bytes) > limit => Some(Contents::TooLarge(Bytes::of(&bytes))),
            Contents::TooLarge(size) if size <= limit => None,
            contents => Some(contents),
        }
    }
}

impl Tree for Remembered {
    fn root(&self) -> &Path {
        self.disk.root()
    }

    fn kind(&self, path: &Path) -> io::Result<Option<Kind>> {
        match self.find(path) {
            Lookup::Found(node) => Ok(Some(node.kind)),
            Lookup::Absent => Ok(None),
            Lookup::Unknown => self.kinds.get_or_ask(path, || self.disk.kind(path)),
        }
    }

    fn link_target(&self, path: &Path) -> io::Result<PathBuf> {
        self.link_targets.get_or_ask(path, || self.disk.link_target(path))
    }

    fn list(&self, folder: &Path) -> io::Result<Vec<(OsString, Kind)>> {
        match self.find(folder) {
            Lookup::Found(node) if node.is_entered() => Ok(node.entries()),
            _ => self.lists.get_or_ask(folder, || self.disk.list(folder)),
        }
    }

    fn read(&self, files: &[&Path], limit: Bytes) -> Vec<io::Result<Contents>> {
        let known: Vec<Option<Contents>> = files.iter().map(|file| self.known_contents(file, limit)).collect();
        let unknown = files.iter().zip(&known).filter(|(_, known)| known.is_none());
        let unknown: Vec<&Path> = unknown.map(|(file, _)| *file).collect();
        let mut fresh = unknown.iter().zip(self.disk.read(&unknown, limit)).map(|(file, read)| {
            match &read {
                Ok(contents) => self.files.insert(file, (contents.clone(), Watch::default())),
                Err(cause) if cause.kind() == io::ErrorKind::OutOfMemory => {}
                Err(_) => self.unreadable.insert(file, ()),
            }
            read
        });
        known.into_iter().filter_map(|known| known.map(Ok).or_else(|| fresh.next())).collect()
    }

    fn listing(&self) -> Option<&Listing> {
        self.disk.listing()
    }

    fn is_personal(&self, path: &Path) -> bool {
        self.disk.is_personal(path)
    }

    fn is_excluded_only_here(&self, path: &Path) -> bool {
        self.disk.is_excluded_only_here(path)
    }

    fn is_tracked(&self, path: &Path) -> bool {
        self.disk.is_tracked(path)
    }

    fn is_sparse(&self) -> bool {
        self.disk.is_sparse()
    }
}

/// The answers to one kind of question, by path.
struct Answers<T>(Mutex<HashMap<OsString, Answer<T>>>);

struct Answer<T> {
    value: T,
    is_used: bool,
}

impl<T> Default for Answers<T> {
    fn default() -> Self {
        Self(Mutex::default())
    }
}

impl<T: Clone> Answers<T> {
    fn lock(&self) -> MutexGuard<'_, HashMap<OsString, Answer<T>>> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn get(&self, path: &Path) -> Option<T> {
        let mut answers = self.lock();
        let answer = answers.get_mut(path.as_os_str())?;
        answer.is_used = true;
        Some(answer.value.clone())
    }

    fn insert(&self, path: &Path, value: T) {
        self.lock().insert(path.into(), Answer { value, is_used: true });
    }

    fn get_or_ask(&self, path: &Path, ask: impl FnOnce() -> io::Result<T>) -> io::Result<T> {
        self.get(path).map_or_else(|| ask().inspect(|value| self.insert(path, value.clone())), Ok)
    }

    /// Drops the answers that no longer hold, and counts them.
    fn keep(&self, holds: impl Fn(&Path, &mut T) -> bool) -> usize {
        self.lock().extract_if(|path, answer| !holds(path.as_ref(), &mut answer.value)).count()
    }

    fn forget_unused(&self) {
        self.lock().retain(|_, answer| std::mem::take(&mut answer.is_used));
    }
}

/// What the disk says of a path without opening it.
#[derive(Clone, Copy, PartialEq)]
struct Stamp {
    size: Bytes,
    modified: SystemTime,
    /// Where the system keeps it, this moves even if a tool puts `modified` back.
    status_changed: (i64, i64),
}

impl Stamp {
    fn of(path: &Path) -> Option<Self> {
        let metadata = fs::symlink_metadata(path).ok()?;
        #[cfg(unix)]
        let status_changed = {
            use std::os::unix::fs::MetadataExt;
            (metadata.ctime(), metadata.ctime_nsec())
        };
        #[cfg(not(unix))]
        let status_changed = (0, 0);
        Some(Self { size: Bytes(metadata.len()), modified: metadata.modified().ok()?, status_changed })
    }

    /// Whether any write after that time must give another stamp.
    fn is_settled_at(&self, time: SystemTime) -> bool {
        time.duration_since(self.modified).is_ok_and(|age| age > CLOCK_STEP)
    }
}

/// The stamp that a path had when it was last compared, if that stamp can be trusted.
#[derive(Clone, Default)]
struct Watch(Option<Stamp>);

impl Watch {
    /// If this says no, the caller must compare the path's content now.
    fn is_unchanged(&mut self, path: &Path) -> bool {
        let stamp = Stamp::of(path).filter(|stamp| stamp.is_settled_at(SystemTime::now()));
        std::mem::replace(&mut self.0, stamp) == stamp && stamp.is_some()
    }
}
