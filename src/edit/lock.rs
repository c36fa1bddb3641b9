//! One writing command at a time in a work tree.
//!
//! A command takes the lock before it reads, so its plan is made for files that no other run is changing. The lock is
//! on the folder itself: there is no file to leave behind, and the system frees it however the process ends.

use std::fs::{File, TryLockError};
use std::io::{self, ErrorKind};
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};
use std::{env, thread};

use super::Change;
use super::atomic::create_new;
use super::recovery::{Recovered, recover};
use super::transaction::write_all;
use crate::error::{Error, Result};
use crate::tree::Repository;

const LONGEST_WAIT: Duration = Duration::from_secs(30);
const PAUSE: Duration = Duration::from_millis(10);

type Attempt<T> = std::result::Result<T, TryLockError>;

/// The right to write in a work tree, until this is dropped.
#[must_use]
pub struct Lock {
    top: PathBuf,
    _handles: Vec<File>,
    /// What was done about an earlier run that was interrupted.
    pub recovered: Option<Recovered>,
}

impl Lock {
    /// Waits for other runs in the work tree that holds `root`, then clears up after one that was interrupted.
    pub fn take(root: &Path) -> Result<Self> {
        let (top, deadline) = (Repository::top_of(root), Instant::now() + LONGEST_WAIT);
        let handles = match lock_folders(&top, deadline) {
            Err(TryLockError::Error(_)) => lock_stand_in(deadline).map(|file| vec![file]),
            locked => locked,
        };
        let handles = handles.map_err(|failure| match failure {
            TryLockError::WouldBlock => Error::with_help(
                format!("{}: another run has kept this folder locked for {LONGEST_WAIT:?}", top.display()),
                "nothing was changed. Run the command again when the other run has ended",
            ),
            TryLockError::Error(cause) => Error::file(&top, format!("cannot lock it against other runs: {cause}")),
        })?;
        let recovered = recover(&top)?;
        Ok(Self { top, _handles: handles, recovered })
    }

    /// Writes the changes in order. If one fails, those before it are taken back.
    ///
    /// New files come first, and the file whose text they hold comes last. They get its owner and mode: a private file
    /// has private parts.
    pub fn write(&self, changes: &[Change]) -> Result<()> {
        write_all(&self.top, changes)
    }
}

fn lock_folders(top: &Path, deadline: Instant) -> Attempt<Vec<File>> {
    let folder = File::open(top).map_err(TryLockError::Error)?;
    wait(deadline, || folder.try_lock())?;
    let mut handles = vec![folder];
    // Outside git, another run may take a folder above this one for the root of the same files.
    if Repository::containing(top).is_none() {
        for above in top.ancestors().skip(1).filter_map(|above| File::open(above).ok()) {
            if let Err(TryLockError::WouldBlock) = wait(deadline, || above.try_lock_shared()) {
                return Err(TryLockError::WouldBlock);
            }
            handles.push(above);
        }
    }
    Ok(handles)
}

/// Windows and NFS cannot lock a folder. There, all runs on the machine take turns at one empty file.
fn lock_stand_in(deadline: Instant) -> Attempt<File> {
    let path = env::temp_dir().join("loadlint.lock");
    let opened: io::Result<File> = match create_new(&path, false) {
        Err(cause) if cause.kind() == ErrorKind::AlreadyExists && path.is_file() => File::open(&path),
        created => created,
    };
    let file = opened.map_err(TryLockError::Error)?;
    wait(deadline, || file.try_lock())?;
    Ok(file)
}

fn wait(deadline: Instant, try_lock: impl Fn() -> Attempt<()>) -> Attempt<()> {
    loop {
        match try_lock() {
            Err(TryLockError::WouldBlock) if Instant::now() < deadline => thread::sleep(PAUSE),
            outcome => return outcome,
        }
    }
}
