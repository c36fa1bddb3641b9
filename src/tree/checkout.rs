//! What a checkout writes for the files that git stores.
//!
//! Git may convert a file on its way out: line endings, `working-tree-encoding`, `ident` and filters. Most files are
//! not converted, and a look at the settings and the attribute files shows that. The others go to `conversion`.

use std::collections::BTreeSet;
use std::ffi::OsString;
use std::io;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use foldhash::{HashMap, HashSet};

use super::attributes::{self, ATTRIBUTES_FILE, MAX_ATTRIBUTES_FILE};
use super::blob::Blob;
use super::conversion::{Scratch, Stored};
use super::records::Records;
use super::{Contents, Difference, Git, objects, read_file};
use crate::error::{Error, Result};
use crate::paths;
use crate::text::Bytes;

/// No encoding is this many times shorter than UTF-8, so a blob that far over a limit needs no converting.
const MOST_SHRINKAGE: u64 = 4;

/// The files of the index or of one commit.
#[derive(Clone)]
pub(super) struct Checkout {
    git: Git,
    records: Arc<Records>,
    /// The paths at which the records do not hold, since they are those of another revision.
    replaced: HashMap<OsString, Option<Blob>>,
    /// The folders that may have an attribute file.
    attribute_folders: HashSet<OsString>,
}

impl Checkout {
    pub fn new(git: &Git, records: Records) -> Self {
        let attribute_folders = records.attribute_files(git.root()).map(|file| paths::parent(&file).into()).collect();
        Self { git: git.clone(), records: Arc::new(records), replaced: HashMap::default(), attribute_folders }
    }

    /// The revision from which these differences lead to this one.
    pub fn before(&self, differences: &[Difference]) -> Self {
        let mut earlier = self.clone();
        for Difference { path, before, .. } in differences {
            earlier.replaced.insert(path.into(), before.clone());
            if path.ends_with(ATTRIBUTES_FILE) {
                earlier.attribute_folders.insert(paths::parent(path).into());
            }
        }
        earlier
    }

    pub fn git(&self) -> &Git {
        &self.git
    }

    pub fn blob(&self, path: &Path) -> Option<Blob> {
        self.replaced.get(path.as_os_str()).cloned().unwrap_or_else(|| self.records.blob(self.git.root(), path))
    }

    /// The content of each file as a checkout would write it. A link gives its target.
    pub fn read(&self, files: &[&Path], limit: Bytes) -> Vec<io::Result<Contents>> {
        let blobs: Vec<Option<Blob>> = files.iter().map(|file| self.blob(file)).collect();
        let ids: Vec<&str> = blobs.iter().flatten().map(|blob| blob.id.as_str()).collect();
        let mut objects = self.git.read_objects(&ids, limit).into_iter();
        let contents = blobs.iter().map(|blob| blob.as_ref().and_then(|_| objects.next()));
        let mut contents: Vec<_> = contents.map(|object| object.unwrap_or_else(|| Err(objects::missing()))).collect();

        let may_fit = |object: &io::Result<Contents>| match object {
            Ok(Contents::Bytes(_)) => true,
            Ok(Contents::TooLarge(size)) => size.0 / MOST_SHRINKAGE <= limit.0,
            Err(_) => false,
        };
        let mut wanted: Vec<(Stored, &mut io::Result<Contents>)> = (files.iter().zip(&blobs).zip(&mut contents))
            .filter(|(_, object)| may_fit(object))
            .filter_map(|((path, blob), object)| Some((regular_file(path, blob)?, object)))
            .collect();
        if !wanted.is_empty()
            && let Err(cause) = self.convert(&mut wanted, limit)
        {
            for (_, object) in wanted {
                *object = Err(io::Error::other(format!("cannot tell what a checkout holds: {cause}")));
            }
        }
        contents
    }

    /// The same, with `None` for a path that is not stored. It is an error if git cannot supply one that is.
    pub fn versions(&self, commit: &str, files: &[&Path], limit: Bytes) -> Result<Vec<Option<Contents>>> {
        let versions = files.iter().zip(self.read(files, limit)).map(|(file, contents)| match contents {
            Ok(contents) => Ok(Some(contents)),
            Err(_) if self.blob(file).is_none() => Ok(None),
            Err(cause) => Err(Error::file(file, format!("cannot read its version in {commit:.12}: {cause}"))),
        });
        versions.collect()
    }

    /// Drops from `files` those that need no converting, and converts the rest.
    fn convert(&self, files: &mut Vec<(Stored, &mut io::Result<Contents>)>, limit: Bytes) -> io::Result<()> {
        let (git, config) = (&self.git, self.git.config()?);
        let Some(repository) = git.repository() else { return Ok(()) };
        let places = self.attribute_places(files.iter().map(|(file, _)| file.path));
        let blobs: Vec<Option<Blob>> = places.iter().map(|place| self.blob(place)).collect();
        let attribute_files: Vec<Stored> =
            places.iter().zip(&blobs).filter_map(|(place, blob)| regular_file(place, blob)).collect();
        let ids: Vec<&str> = attribute_files.iter().map(|file| file.object).collect();

        let mut texts = Vec::new();
        for (file, text) in attribute_files.iter().zip(git.read_objects(&ids, MAX_ATTRIBUTES_FILE)) {
            texts.push(text.map_err(|_| {
                let name = paths::display(git.root(), file.path);
                io::Error::other(format!("git does not have the content of {name}, which applies to it"))
            })?);
        }
        texts.extend(git.attribute_files(config).filter_map(|file| read_file(&file, MAX_ATTRIBUTES_FILE).ok()));
        let may_convert = attributes::may_convert(config, &texts);
        files.retain(|(file, _)| may_convert(file.path));
        if files.is_empty() {
            return Ok(());
        }
        Scratch::new(git, repository, config)?.convert(&attribute_files, files, limit)
    }

    /// Where the attribute files that apply to `files` may be.
    fn attribute_places<'f>(&self, files: impl Iterator<Item = &'f Path>) -> Vec<PathBuf> {
        if self.attribute_folders.is_empty() {
            return Vec::new();
        }
        let folders = files.flat_map(|file| file.ancestors().skip(1)).map(Path::as_os_str);
        let folders: BTreeSet<_> = folders.filter(|&folder| self.attribute_folders.contains(folder)).collect();
        folders.into_iter().map(|folder| Path::new(folder).join(ATTRIBUTES_FILE)).collect()
    }
}

fn regular_file<'a>(path: &'a Path, blob: &'a Option<Blob>) -> Option<Stored<'a>> {
    blob.as_ref().filter(|blob| !blob.is_link).map(|blob| Stored { path, object: &blob.id })
}
