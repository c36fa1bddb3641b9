//! What a file has besides its text: an owner, a mode and extended attributes.
//!
//! A file is replaced by a new one, so each of these is copied. What cannot be copied stops the write.

use std::fs::{self, File};
use std::io;
#[cfg(unix)]
use std::os::unix::fs::{MetadataExt, PermissionsExt, fchown};
use std::path::Path;

use crate::error::{Error, Result};

pub(super) fn check_replaceable(path: &Path) -> Result<()> {
    let metadata = fs::metadata(path).map_err(|cause| Error::file(path, cause))?;
    if metadata.permissions().readonly() {
        return Err(Error::file(path, "it is read-only. Make it writable, and run the command again"));
    }
    Ok(())
}

#[cfg(unix)]
pub(super) fn is_executable(path: &Path) -> bool {
    fs::metadata(path).is_ok_and(|metadata| metadata.mode() & 0o111 != 0)
}

#[cfg(not(unix))]
pub(super) fn is_executable(_path: &Path) -> bool {
    true
}

/// Lets everyone who can read the file run it.
#[cfg(unix)]
pub(super) fn make_executable(path: &Path) -> io::Result<()> {
    let mode = fs::metadata(path)?.mode();
    fs::set_permissions(path, fs::Permissions::from_mode(mode | ((mode & 0o444) >> 2)))
}

#[cfg(not(unix))]
pub(super) fn make_executable(_path: &Path) -> io::Result<()> {
    Ok(())
}

/// Gives `file` the owner, group, attributes and mode of `model`.
pub(super) fn copy(model: &Path, file: &File) -> io::Result<()> {
    #[cfg(unix)]
    copy_owner(model, file)?;
    #[cfg(target_os = "linux")]
    copy_attributes(&File::open(model)?, file).map_err(|cause| cannot_keep("extended attributes", cause))?;
    // The mode comes last, because a new owner clears some of its bits.
    let mode = fs::metadata(model)?.permissions();
    // A file system without modes shows the same one for every file, and may refuse to set it.
    if file.metadata()?.permissions() != mode {
        file.set_permissions(mode).map_err(|cause| cannot_keep("mode", cause))?;
    }
    Ok(())
}

/// After a run under `sudo`, the owner of a file must still be able to change the folder of its parts.
#[cfg(unix)]
pub(super) fn copy_owner_to_folder(model: &Path, folder: &Path) -> io::Result<()> {
    copy_owner(model, &File::open(folder)?)
}

#[cfg(not(unix))]
pub(super) fn copy_owner_to_folder(_model: &Path, _folder: &Path) -> io::Result<()> {
    Ok(())
}

#[cfg(unix)]
fn copy_owner(model: &Path, file: &File) -> io::Result<()> {
    let (wanted, now) = (fs::metadata(model)?, file.metadata()?);
    let (user, group) = (wanted.uid(), wanted.gid());
    if (user, group) == (now.uid(), now.gid()) {
        return Ok(());
    }
    fchown(file, Some(user), Some(group))
        .map_err(|cause| cannot_keep(&format!("owner and group ({user}:{group})"), cause))
}

/// Linux keeps a file's access control list among these.
#[cfg(target_os = "linux")]
fn copy_attributes(model: &File, file: &File) -> io::Result<()> {
    use rustix::fs::{XattrFlags, fgetxattr, flistxattr, fremovexattr, fsetxattr};
    use rustix::io::Errno;

    /// The kernel's limit, for a value and for the list of names.
    const MAX_BYTES: usize = 64 << 10;
    let names = |file: &File| -> io::Result<Vec<Vec<u8>>> {
        let mut list = vec![0; MAX_BYTES];
        let length = match flistxattr(file, &mut list[..]) {
            Err(Errno::NOTSUP | Errno::NOSYS) => 0,
            listed => listed?,
        };
        Ok(list[..length].split(|&byte| byte == 0).filter(|name| !name.is_empty()).map(<[u8]>::to_vec).collect())
    };
    // The new file may have inherited a list from its folder.
    let (wanted, inherited_list) = (names(model)?, b"system.posix_acl_access".to_vec());
    if !wanted.contains(&inherited_list) && names(file)?.contains(&inherited_list) {
        fremovexattr(file, &inherited_list[..])?;
    }
    let mut value = vec![0; MAX_BYTES];
    for name in wanted {
        let length = fgetxattr(model, &name[..], &mut value[..])?;
        let copied = fsetxattr(file, &name[..], &value[..length], XattrFlags::empty());
        // The system's policy gives out security labels, and may not let a user set them.
        if !name.starts_with(b"security.") {
            copied?;
        }
    }
    Ok(())
}

fn cannot_keep(what: &str, cause: io::Error) -> io::Error {
    io::Error::other(format!("the {what} cannot be kept: {cause}"))
}
