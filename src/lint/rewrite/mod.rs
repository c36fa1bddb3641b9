//! A file that a change took text from, and the confirmation that says the text is meant to go.

mod loss;
mod words;

use std::path::PathBuf;

pub use loss::{Addition, Loss, may_lose_ending};
use words::Pool;
pub use words::{added_text, phrases};

use super::suppress::directives;
use crate::config::Config;
use crate::document::Document;
use crate::model::{Profile, Status};

pub(super) const CONFIRMATION: &str = "loadlint-accept-tail-loss";

/// An instruction file that loses text in the change under review.
pub struct Rewrite {
    /// Where the file is now, with links resolved.
    pub path: PathBuf,
    /// Where the earlier version was, with links resolved.
    pub earlier_path: PathBuf,
    /// What to restore: `earlier_path`, or a link to it that the change replaced.
    pub changed_path: PathBuf,
    /// The commit that holds the earlier version.
    pub commit: String,
    pub is_prose: bool,
    pub before: Document,
    /// Empty if the file is gone.
    pub after: Document,
    pub cause: Cause,
}

pub enum Cause {
    /// The end is gone, and these profiles never loaded it. There is at least one.
    Overwrite(Vec<(Unseen, Loss)>),
    /// Text moved to `homes`, which the commit leaves out. The `profiles` load the file.
    Unstaged { homes: Vec<PathBuf>, profiles: Vec<Profile> },
}

/// The part of the earlier version that one profile never loaded.
pub struct Unseen {
    pub profile: Profile,
    pub status: Status,
    pub from: usize,
}

impl Cause {
    /// Whether the unseen end of `before` is neither in `after` nor `elsewhere` in the change.
    pub fn overwrite(before: &Document, after: &Document, unseen: Vec<Unseen>, elsewhere: &[Addition]) -> Option<Self> {
        let survival = loss::Survival::of(before.source.text(), after.source.text(), elsewhere);
        // Each profile has its own tail: a model with a large cap may have dropped little of what a small one never saw.
        let losses: Vec<(Unseen, Loss)> = unseen
            .into_iter()
            .filter_map(|unseen| survival.lost_tail(unseen.from).map(|loss| (unseen, loss)))
            .collect();
        (!losses.is_empty()).then_some(Self::Overwrite(losses))
    }
}

impl Rewrite {
    pub fn is_confirmed(&self, config: &Config) -> bool {
        let ending = ending_id(&self.before);
        new_confirmations([&self.before], [&self.after]).any(|id| id == ending)
            || config.accept_tail_loss.contains(&version_id(self.before.bytes()))
    }
}

/// Names one version of a file, whatever its line ends. A confirmation in the config quotes it.
///
/// This is FNV-1a. Confirmations are stored in users' files, so it must never change.
pub fn version_id(version: &[u8]) -> String {
    let bytes = version.iter().filter(|&&byte| byte != b'\r');
    let hash =
        bytes.fold(0xcbf2_9ce4_8422_2325_u64, |hash, &byte| (hash ^ u64::from(byte)).wrapping_mul(0x100_0000_01b3));
    format!("{:012x}", (hash ^ (hash >> 48)) & 0xffff_ffff_ffff)
}

/// Names how a version ends. A comment quotes it, so that edits further up, by a rebase or a squash, do not void it.
pub fn ending_id(document: &Document) -> String {
    const BYTES: usize = 400;
    let mut ending: Vec<u8> =
        document.bytes().iter().rev().filter(|byte| !byte.is_ascii_whitespace()).take(BYTES).copied().collect();
    ending.reverse();
    version_id(&ending)
}

/// The ids in the comments that `after` adds. One that was there already has been spent on an earlier loss.
pub fn new_confirmations<'a>(
    before: impl IntoIterator<Item = &'a Document>,
    after: impl IntoIterator<Item = &'a Document>,
) -> impl Iterator<Item = &'a str> {
    let ids = |document| directives(document, CONFIRMATION).flat_map(|(_, ids)| ids);
    let mut spent = Pool::of(before.into_iter().flat_map(ids));
    after.into_iter().flat_map(ids).filter(move |id| !spent.take(id))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn version_ids_are_a_stored_format() {
        // FNV-1a of "a" is af63dc4c8601ec8c.
        assert_eq!(version_id(b"a"), "dc4c860143ef");
        let ending = |text: String| ending_id(&Document::new(text.into_bytes()));
        assert_eq!(ending(format!("top\n{}\r\n", "a ".repeat(400))), version_id(&[b'a'; 400]));
        assert_eq!(version_id(b"a\r\nb"), version_id(b"a\nb"));
    }
}
