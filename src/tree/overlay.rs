//! A tree as it would be after some files were written, to judge a plan before it is applied or a text before it is saved.

use std::collections::{BTreeMap, HashSet};
use std::ffi::OsString;
use std::io;
use std::ops::Deref;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, PoisonError};

use super::{Contents, Kind, Listing, Tree};
use crate::text::Bytes;

pub struct Overlay<'a> {
    base: Base<'a>,
    /// By real path.
    written: BTreeMap<PathBuf, Vec<u8>>,
    /// The files that are now links to these targets, or are gone.
    replaced: BTreeMap<PathBuf, Option<PathBuf>>,
    listing: Option<Listing>,
    /// The written files whose content was asked for.
    read: Mutex<HashSet<PathBuf>>,
}

enum Base<'a> {
    Borrowed(&'a dyn Tree),
    Shared(Arc<dyn Tree + Send>),
}

impl<'a> Deref for Base<'a> {
    type Target = dyn Tree + 'a;

    fn deref(&self) -> &Self::Target {
        match self {
            Self::Borrowed(tree) => *tree,
            Self::Shared(tree) => &**tree,
        }
    }
}

impl<'a> Overlay<'a> {
    pub fn new(base: &'a dyn Tree, written: BTreeMap<PathBuf, Vec<u8>>) -> Self {
        Self::on(Base::Borrowed(base), written)
    }

    /// The same, for an overlay that is stored beside its base.
    pub fn sharing(base: Arc<dyn Tree + Send>, written: BTreeMap<PathBuf, Vec<u8>>) -> Self {
        Self::on(Base::Shared(base), written)
    }

    fn on(base: Base<'a>, written: BTreeMap<PathBuf, Vec<u8>>) -> Self {
        let mut listing = base.listing().cloned();
        if let Some(listing) = &mut listing {
            for path in written.keys() {
                // An insertion copies each folder on the way.
                if listing.node(path).is_none() {
                    listing.insert_file(path);
                }
            }
        }
        Self { base, written, replaced: BTreeMap::new(), listing, read: Mutex::default() }
    }

    /// Puts a link to `target` in the place of a file. Without a target, the file is deleted.
    pub fn replace(&mut self, path: &Path, target: Option<PathBuf>) {
        if let Some(listing) = &mut self.listing {
            listing.replace(path, target.is_some().then_some(Kind::Link));
        }
        self.replaced.insert(path.to_owned(), target);
    }

    /// The written files at or under `path`, relative to it.
    fn written_under<'b>(&'b self, path: &'b Path) -> impl Iterator<Item = &'b Path> {
        self.written.range(path.to_owned()..).map_while(move |(file, _)| file.strip_prefix(path).ok())
    }
}

impl Tree for Overlay<'_> {
    fn root(&self) -> &Path {
        self.base.root()
    }

    fn kind(&self, path: &Path) -> io::Result<Option<Kind>> {
        if self.listing.as_ref().and_then(|listing| listing.node(path)).is_some_and(|node| node.kind == Kind::File) {
            return Ok(Some(Kind::File));
        }
        if let Some(target) = self.replaced.get(path) {
            return Ok(target.is_some().then_some(Kind::Link));
        }
        match self.written_under(path).next() {
            Some(rest) if rest.as_os_str().is_empty() => Ok(Some(Kind::File)),
            Some(_) => Ok(Some(Kind::Folder)),
            None => self.base.kind(path),
        }
    }

    fn link_target(&self, path: &Path) -> io::Result<PathBuf> {
        self.replaced.get(path).cloned().flatten().map_or_else(|| self.base.link_target(path), Ok)
    }

    fn list(&self, folder: &Path) -> io::Result<Vec<(OsString, Kind)>> {
        let mut entries = BTreeMap::new();
        if self.base.kind(folder)?.is_some() {
            entries.extend(self.base.list(folder)?);
        }
        for rest in self.written_under(folder) {
            let mut names = rest.iter();
            if let Some(name) = names.next() {
                entries.insert(name.to_owned(), if names.next().is_some() { Kind::Folder } else { Kind::File });
            }
        }
        for (path, target) in self.replaced.iter().filter(|(path, _)| path.parent() == Some(folder)) {
            let name = path.file_name().unwrap_or_default();
            match target {
                Some(_) => entries.insert(name.to_owned(), Kind::Link),
                None => entries.remove(name),
            };
        }
        Ok(entries.into_iter().collect())
    }

    fn read(&self, files: &[&Path], limit: Bytes) -> Vec<io::Result<Contents>> {
        let (written, unchanged): (Vec<&Path>, Vec<&Path>) =
            files.iter().partition(|file| self.written.contains_key(**file));
        self.read.lock().unwrap_or_else(PoisonError::into_inner).extend(written.into_iter().map(Path::to_owned));
        let mut from_base = self.base.read(&unchanged, limit).into_iter();
        let contents = files.iter().filter_map(|file| match self.written.get(*file) {
            Some(bytes) if Bytes::of(bytes) > limit => Some(Ok(Contents::TooLarge(Bytes::of(bytes)))),
            Some(bytes) => Some(Ok(Contents::Bytes(bytes.clone()))),
            None => from_base.next(),
        });
        contents.collect()
    }

    fn may_have_read(&self, file: &Path) -> bool {
        !self.written.contains_key(file) || self.read.lock().unwrap_or_else(PoisonError::into_inner).contains(file)
    }

    fn listing(&self) -> Option<&Listing> {
        self.listing.as_ref()
    }

    fn is_sparse(&self) -> bool {
        self.base.is_sparse()
    }

    fn is_tracked(&self, path: &Path) -> bool {
        self.base.is_tracked(path)
    }

    fn is_excluded_only_here(&self, path: &Path) -> bool {
        self.base.is_excluded_only_here(path)
    }

    fn is_personal(&self, path: &Path) -> bool {
        self.base.is_personal(path)
    }
}
