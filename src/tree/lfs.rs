//! Files that Git LFS stores outside git. Its own filter would download them, so we look only at what is here.

use std::ffi::OsStr;
use std::io;
use std::path::{Path, PathBuf};

use super::file::read_regular_file;
use super::{Allowance, Contents, Git, real_path};
use crate::text::Bytes;

pub(super) const FILTER: &str = "lfs";
const MAX_POINTER_BYTES: usize = 1024;

/// The small text that git holds in place of the file.
struct Pointer<'a> {
    sha256: &'a str,
    size: Bytes,
}

impl<'a> Pointer<'a> {
    fn parse(contents: &'a Contents) -> Option<Self> {
        let Contents::Bytes(bytes) = contents else { return None };
        if bytes.len() > MAX_POINTER_BYTES || !bytes.starts_with(b"version ") {
            return None;
        }
        let text = str::from_utf8(bytes).ok()?;
        let field = |name| text.lines().find_map(|line| line.strip_prefix(name));
        let (sha256, size) = (field("oid sha256:")?, Bytes(field("size ")?.parse().ok()?));
        // It becomes part of a path.
        let is_hash = sha256.len() == 64 && sha256.bytes().all(|byte| byte.is_ascii_hexdigit());
        is_hash.then_some(Self { sha256, size })
    }

    fn object_file(&self, git: &Git) -> Option<PathBuf> {
        let storage = git.repository()?.common_folder().join(git.config().ok()?.get("lfs.storage").unwrap_or("lfs"));
        let file = storage.join("objects").join(&self.sha256[..2]).join(&self.sha256[2..4]).join(self.sha256);
        file.metadata().is_ok_and(|found| found.is_file() && found.len() == self.size.0).then_some(file)
    }
}

pub(super) fn is_pointer(contents: &Contents) -> bool {
    Pointer::parse(contents).is_some()
}

/// The content that `blob` stands for. `object` is the id under which git holds the file.
pub(super) fn content(
    git: &Git,
    file: &Path,
    object: &str,
    blob: &Contents,
    limit: Bytes,
    allowance: &Allowance,
) -> io::Result<Contents> {
    if let Some(pointer) = Pointer::parse(blob) {
        if pointer.size > limit {
            return Ok(Contents::TooLarge(pointer.size));
        }
        if let Some(object) = pointer.object_file(git) {
            return read_regular_file(&object, limit, allowance);
        }
    }
    if is_in_work_tree(git, file, object) {
        let contents = read_regular_file(file, limit, allowance)?;
        if !is_pointer(&contents) {
            return Ok(contents);
        }
    }
    Err(io::Error::other(
        "its content is in Git LFS and not in this clone: fetch it with `git lfs fetch`, or exclude it in loadlint.toml",
    ))
}

/// Whether adding the work tree's file would store this very object.
fn is_in_work_tree(git: &Git, file: &Path, object: &str) -> bool {
    let is_regular = real_path(file).is_ok_and(|real| real == file && real.is_file());
    let arguments = [OsStr::new("hash-object"), OsStr::new("--"), file.as_os_str()];
    is_regular && git.run(&arguments).is_ok_and(|id| id.trim_ascii() == object.as_bytes())
}
