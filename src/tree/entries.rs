//! Listing one folder on the disk. A walk spends most of its time here.

use std::io;
use std::path::Path;

use super::file::kind_of;
use super::node::{self, Node};

/// What a folder holds, sorted by name.
pub(super) fn entries(folder: &Path) -> io::Result<Vec<Node>> {
    let mut nodes = unsorted(folder)?;
    node::sort(&mut nodes);
    Ok(nodes)
}

#[cfg(not(target_os = "linux"))]
fn unsorted(folder: &Path) -> io::Result<Vec<Node>> {
    let node = |entry: std::fs::DirEntry| Ok(Node::new(entry.file_name(), kind_of(entry.file_type()?)));
    std::fs::read_dir(folder)?.map(|entry| node(entry?)).collect()
}

/// The standard library makes one more system call for each folder, and copies each name twice.
#[cfg(target_os = "linux")]
fn unsorted(folder: &Path) -> io::Result<Vec<Node>> {
    use std::ffi::OsStr;
    use std::mem::MaybeUninit;
    use std::os::unix::ffi::OsStrExt;

    use rustix::fs::{FileType, Mode, OFlags, RawDir};

    use super::Kind;

    let handle = rustix::fs::open(folder, OFlags::RDONLY | OFlags::DIRECTORY | OFlags::CLOEXEC, Mode::empty())?;
    let mut buffer = [MaybeUninit::uninit(); 16 << 10];
    let (mut listed, mut nodes) = (RawDir::new(handle, &mut buffer), Vec::new());
    // ext4 and btrfs mark the last entry with the highest position, which spares the call that would find no more.
    let mut is_at_end = false;
    while !is_at_end && let Some(entry) = listed.next() {
        let entry = entry?;
        is_at_end = entry.next_entry_cookie() == i64::MAX.cast_unsigned();
        let name = OsStr::from_bytes(entry.file_name().to_bytes());
        let kind = match entry.file_type() {
            _ if name == "." || name == ".." => continue,
            FileType::RegularFile => Kind::File,
            FileType::Directory => Kind::Folder,
            // Some disks do not tell the type with the name.
            _ => kind_of(folder.join(name).symlink_metadata()?.file_type()),
        };
        nodes.push(Node::new(name.into(), kind));
    }
    Ok(nodes)
}
