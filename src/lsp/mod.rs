//! The language server: `check` on the texts that an editor holds, as they are typed. It has no rule of its own.
//!
//! - `frames` reads messages, and `server` answers them by the rules of the protocol.
//! - `editor` holds the open folders and `buffers`, and decides which projects they belong to.
//! - `analysis` checks one project, and keeps the result until a buffer or the disk changes.
//!   `summary` and `lost_text` add to it what only an open file needs.
//! - `diagnostics`, `annotations`, `imports` and `repairs` each turn that result into one feature.
//! - `uri` and `position` translate between the protocol's words and ours.
//!
//! One thread reads messages, and another does all the rest. It takes every message that has arrived before it checks
//! anything, so a burst of keystrokes costs one check and a single keystroke waits for nothing.

mod analysis;
mod annotations;
mod buffers;
mod capabilities;
mod diagnostics;
mod editor;
mod frames;
mod imports;
mod lost_text;
mod position;
mod repairs;
mod server;
mod summary;
mod uri;

use std::io::{self, BufRead, Write};
use std::path::{Path, PathBuf};
use std::sync::mpsc::{self, RecvTimeoutError};
use std::time::{Duration, Instant};

pub use self::frames::Frames;
pub use self::server::{Ending, Server};
#[cfg(any(test, fuzzing))]
pub use self::uri::from_path as uri_of;
use crate::tree::Git;

/// Many editors tell of no change on disk, so the server looks for itself, at most this often.
const SHORTEST_REST: Duration = Duration::from_secs(1);
/// In a large project it rests this many times as long as a look takes.
const RESTS_FOR_A_LOOK: u32 = 100;
const LONGEST_REST: Duration = Duration::from_secs(30);

/// What the server needs to know of the machine.
pub trait Host {
    /// The nearest folder with a config or a repository, from `folder` up.
    fn marked_root(&self, folder: &Path) -> Option<PathBuf>;

    /// Whether a folder with no such mark may be taken for a project.
    fn may_be_root(&self, folder: &Path) -> bool;

    fn git(&self, root: &Path) -> Git;
}

/// Serves one editor, until it says `exit` or closes the input.
pub fn serve(host: &dyn Host, input: impl BufRead + Send + 'static, output: &mut dyn Write) -> io::Result<Ending> {
    // With no bound, so that an editor which writes much before it reads is never blocked.
    let (sender, inbox) = mpsc::channel();
    std::thread::Builder::new().spawn(move || Frames::new(input).all(|frame| sender.send(frame).is_ok()))?;

    let mut server = Server::new(host, output);
    let (mut next_look, mut last_cost) = (Instant::now() + SHORTEST_REST, Duration::ZERO);
    loop {
        match inbox.recv_timeout(next_look.saturating_duration_since(Instant::now())) {
            Ok(first) => {
                if let Some(ending) = server.take([first].into_iter().chain(inbox.try_iter()).collect())? {
                    return Ok(ending);
                }
            }
            Err(RecvTimeoutError::Timeout) => {
                let started = Instant::now();
                server.look_at_disk()?;
                // One look that finds a change costs more than the usual one, and is no reason to slow down.
                let cost = started.elapsed();
                let usual_cost = cost.min(std::mem::replace(&mut last_cost, cost));
                next_look = Instant::now() + (usual_cost * RESTS_FOR_A_LOOK).clamp(SHORTEST_REST, LONGEST_REST);
            }
            Err(RecvTimeoutError::Disconnected) => return Ok(server.ending()),
        }
    }
}
