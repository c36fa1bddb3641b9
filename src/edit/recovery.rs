//! Clearing up after a write that was interrupted.
//!
//! New parts are written first and the original last, so an interrupted write leaves text twice, and never loses any.
//! The user may have edited the files since, so what to do follows from what they hold now:
//!
//! - The original has given up the text: the write is complete.
//! - The original still has all of it, and nobody has edited what was written: take the write back.
//! - Somebody has added to what was written, and the other files are as they were: finish the write.
//! - Otherwise only the user knows which copy is right: change nothing, and say so.

use std::collections::HashMap;
use std::io::ErrorKind;
use std::path::{Path, PathBuf};

use super::journal::Journal;
use super::{Change, atomic, linked};
use crate::error::{Error, Result};
use crate::paths;
use crate::text::{Bytes, listed};
use crate::tree::{Contents, read_file};

/// No command reads more than this.
const MAX_FILE: Bytes = Bytes(256 << 20);

/// What became of an interrupted write, with the files that were changed to get there.
#[derive(Debug, PartialEq)]
pub enum Recovered {
    TakenBack(Vec<PathBuf>),
    Finished(Vec<PathBuf>),
}

/// The caller holds the lock on `top`. A recovery that is itself interrupted can be run again.
pub(super) fn recover(top: &Path) -> Result<Option<Recovered>> {
    let Some(journal) = Journal::find(top)? else { return Ok(None) };
    journal.remove_temporary_folders()?;
    journal.changes.iter().try_for_each(linked::restore_if_torn)?;
    let files: Vec<Found> = journal.changes.iter().map(Found::read).collect::<Result<_>>()?;
    let temporary_name = journal.temporary_name();
    let mut changed = Vec::new();
    let recovered = match decide(&files) {
        Step::Nothing => None,
        Step::TakeBack => {
            for file in files.iter().rev().filter(|file| file.is_written()) {
                atomic::take_back(file.change, &temporary_name)?;
                changed.push(file.change.path.clone());
            }
            (!changed.is_empty()).then_some(Recovered::TakenBack(changed))
        }
        Step::Finish => {
            for file in files.iter().filter(|file| file.is_untouched()) {
                atomic::apply(file.change, journal.original(), &temporary_name)?;
                changed.push(file.change.path.clone());
            }
            Some(Recovered::Finished(changed))
        }
        Step::Ask => return Err(undecided(top, &journal, &files)),
    };
    journal.end()?;
    Ok(recovered)
}

enum Step {
    Nothing,
    TakeBack,
    Finish,
    Ask,
}

fn decide(files: &[Found]) -> Step {
    let Some((original, others)) = files.split_last() else { return Step::Nothing };
    if original.is_written() {
        return Step::Nothing;
    }
    let parts: Vec<&Found> = others.iter().filter(|file| file.is_part()).collect();
    if parts.is_empty() {
        return Step::TakeBack;
    }
    // An edit may be in a part, or in a file that now links to one.
    let is_built_on = others.iter().any(|file| !file.is_written() && file.has_some_new_line());
    let has_all_text = original.lines.values().all(|count| count.before <= count.after || count.now >= count.before);
    if has_all_text && !is_built_on {
        return Step::TakeBack;
    }
    let mut part_lines = parts.iter().flat_map(|part| part.lines.keys());
    let has_text_twice = part_lines.any(|line| original.lines.get(line).is_some_and(Count::is_still_to_remove));
    if !original.is_untouched() && !has_text_twice {
        return Step::Nothing;
    }
    if original.is_untouched() && others.iter().all(|file| file.is_untouched() || file.has_every_new_line()) {
        return Step::Finish;
    }
    Step::Ask
}

fn undecided(top: &Path, journal: &Journal, files: &[Found]) -> Error {
    let parts = files.iter().filter(|file| file.is_part()).map(|file| paths::display(top, &file.change.path));
    let original = paths::display(top, journal.original().unwrap_or(top));
    Error::with_help(
        format!(
            "an earlier write was interrupted, and its files were edited since. Text of {original} is also in {}",
            listed(parts, 20)
        ),
        format!(
            "keep each piece of text in one place, and run the command again. To keep the files as they are, delete {}",
            journal.folder().display()
        ),
    )
}

/// A file of the interrupted write, as it is now.
struct Found<'a> {
    change: &'a Change,
    /// `None` if it is not there.
    now: Option<Vec<u8>>,
    /// Each line, other than a blank one, that it had before the write or was to have after it.
    lines: HashMap<&'a str, Count>,
}

/// How often a line stands in a file.
#[derive(Default)]
struct Count {
    before: usize,
    after: usize,
    now: usize,
}

impl Count {
    fn is_still_to_remove(&self) -> bool {
        self.before > self.after && self.now > self.after
    }
}

impl<'a> Found<'a> {
    fn read(change: &'a Change) -> Result<Self> {
        let now = match read_file(&change.path, MAX_FILE) {
            Ok(Contents::Bytes(bytes)) => Some(bytes),
            Ok(Contents::TooLarge(_)) => {
                return Err(Error::file(&change.path, format!("larger than the limit of {MAX_FILE} bytes")));
            }
            Err(cause) if matches!(cause.kind(), ErrorKind::NotFound | ErrorKind::NotADirectory) => None,
            Err(cause) => return Err(Error::file(&change.path, cause)),
        };
        let mut lines: HashMap<&str, Count> = HashMap::new();
        for line in filled_lines(change.before.as_deref().unwrap_or_default()) {
            lines.entry(line).or_default().before += 1;
        }
        for line in filled_lines(&change.after) {
            lines.entry(line).or_default().after += 1;
        }
        for line in filled_lines(&String::from_utf8_lossy(now.as_deref().unwrap_or_default())) {
            if let Some(count) = lines.get_mut(line) {
                count.now += 1;
            }
        }
        Ok(Self { change, now, lines })
    }

    fn is_untouched(&self) -> bool {
        self.now.as_deref() == self.change.before.as_deref().map(str::as_bytes)
    }

    fn is_written(&self) -> bool {
        self.now.as_deref() == Some(self.change.after.as_bytes())
    }

    /// A new file of the write, and not another that the user has since made under its name.
    fn is_part(&self) -> bool {
        self.change.before.is_none() && self.has_some_new_line()
    }

    fn has_some_new_line(&self) -> bool {
        self.lines.values().any(|count| count.after > count.before && count.now > count.before)
    }

    fn has_every_new_line(&self) -> bool {
        self.lines.values().all(|count| count.after <= count.before || count.now >= count.after)
    }
}

fn filled_lines(text: &str) -> impl Iterator<Item = &str> {
    text.lines().map(str::trim).filter(|line| !line.is_empty())
}

#[cfg(test)]
mod tests {
    use std::fs;

    use super::*;
    use crate::tree::real_path;

    const FILES: [(&str, Option<&str>, &str); 4] = [
        ("rules/b.md", None, "b1\nb2\n"),
        ("rules/c.md", None, "c1\nc2\n"),
        ("links.md", Some("see all.md\n"), "see rules/b.md\n"),
        ("all.md", Some("a\nb1\nb2\nc1\nc2\n"), "a\n"),
    ];

    /// A project in which a write ended after `done` files, and the user then saved `edits`.
    fn interrupted(done: usize, edits: &[(&str, &str)]) -> (tempfile::TempDir, PathBuf) {
        let scratch = tempfile::tempdir().unwrap();
        let top = real_path(scratch.path()).unwrap();
        let changes = FILES.map(|(path, before, after)| {
            before.inspect(|text| fs::write(top.join(path), text).unwrap());
            Change { path: top.join(path), before: before.map(str::to_owned), after: after.into() }
        });
        let journal = Journal::begin(&top, &changes).unwrap();
        for change in &changes[..done] {
            atomic::apply(change, journal.original(), &journal.temporary_name()).unwrap();
        }
        fs::create_dir(top.join(journal.temporary_name())).unwrap();
        fs::write(top.join(journal.temporary_name()).join("text"), "half").unwrap();
        for (path, text) in edits {
            fs::create_dir_all(paths::parent(&top.join(path))).unwrap();
            fs::write(top.join(path), text).unwrap();
        }
        (scratch, top)
    }

    fn texts(top: &Path) -> [String; 4] {
        FILES.map(|(path, ..)| fs::read_to_string(top.join(path)).unwrap_or_default())
    }

    fn after_recovery(done: usize, edits: &[(&str, &str)]) -> [String; 4] {
        let (_scratch, top) = interrupted(done, edits);
        recover(&top).unwrap();
        let texts = texts(&top);
        assert_eq!(fs::read_dir(&top).unwrap().count(), if texts[0].is_empty() { 2 } else { 3 });
        texts
    }

    #[test]
    fn an_unfinished_write_is_taken_back_and_a_finished_one_stays() {
        for done in 0..4 {
            assert_eq!(after_recovery(done, &[]), FILES.map(|(_, before, _)| before.unwrap_or_default()));
        }
        assert_eq!(after_recovery(4, &[]), FILES.map(|(.., after)| after));
    }

    #[test]
    fn what_the_user_added_is_kept_and_nothing_is_there_twice() {
        let (all, longer) = ("a\nb1\nb2\nc1\nc2\n", "a\nb1\nb2\nc1\nc2\nmine\n");
        let [b, c, links, a] = FILES.map(|(.., after)| after);
        assert_eq!(after_recovery(3, &[("all.md", longer)]), ["", "", "see all.md\n", longer]);
        assert_eq!(after_recovery(4, &[("all.md", "a\nmine\n")]), [b, c, links, "a\nmine\n"]);
        assert_eq!(after_recovery(1, &[("rules/b.md", "b1\nb2\nmine\n")]), ["b1\nb2\nmine\n", c, links, a]);
        assert_eq!(after_recovery(3, &[("links.md", "see rules/b.md\nmine\n")]), [b, c, "see rules/b.md\nmine\n", a]);
        assert_eq!(after_recovery(0, &[("rules/b.md", "mine\n")]), ["mine\n", "", "see all.md\n", all]);
    }

    #[test]
    fn a_part_stays_when_the_user_took_its_text_out_of_the_original() {
        assert_eq!(after_recovery(1, &[("all.md", "a\nc1\nc2\n")]), ["b1\nb2\n", "", "see all.md\n", "a\nc1\nc2\n"]);
    }

    #[test]
    fn copies_that_differ_stop_every_write_until_the_user_chooses() {
        for edit in [("all.md", "a\nb1\nc1\nc2\n"), ("rules/b.md", "b1\nother\n")] {
            let (_scratch, top) = interrupted(1, &[edit]);
            let before = texts(&top);
            for _ in 0..2 {
                assert!(recover(&top).unwrap_err().to_string().contains("Text of all.md is also in rules/b.md"));
            }
            assert_eq!(texts(&top), before);
            fs::remove_file(top.join("rules/b.md")).unwrap();
            assert_eq!(recover(&top).unwrap(), None);
        }
    }

    #[cfg(unix)]
    #[test]
    fn a_copied_journal_is_not_obeyed() {
        let ((_first, from), (_second, top)) = (interrupted(2, &[]), interrupted(2, &[]));
        let folder = top.join(".loadlint-write");
        fs::remove_dir_all(&folder).unwrap();
        fs::create_dir(&folder).unwrap();
        for entry in fs::read_dir(from.join(".loadlint-write")).unwrap().map(|entry| entry.unwrap()) {
            fs::copy(entry.path(), folder.join(entry.file_name())).unwrap();
        }
        let before = texts(&top);
        assert!(recover(&top).unwrap_err().to_string().contains("not a journal that your loadlint made here"));
        assert_eq!((texts(&top), fs::read_dir(&folder).unwrap().count()), (before, 2));
    }
}
