//! What the `read_file` tool makes of a touched file. The instructions that a read brings share its result with that file.

use std::path::Path;

use ignore::gitignore::{Gitignore, GitignoreBuilder};

use crate::error::Result;
use crate::model::Finder;
use crate::paths;
use crate::text::{Bytes, Chars};
use crate::tree::{Kind, Resolved};

const MAX_READ: Bytes = Bytes(20 << 20);
/// Ours. To compile a list takes some hundred times its size in memory.
const MAX_IGNORE_LIST: Bytes = Bytes(1 << 20);
const MAX_LINES: usize = 2_000;
const MAX_LINE: Chars = Chars(2_000);
const AFTER_LONG_LINE: &str = "... [truncated]";

pub(super) enum Read {
    /// The bytes of the result, before any instructions.
    Gives(usize),
    Refused(&'static str),
}

/// The most bytes of one result.
pub(super) fn max_result() -> usize {
    super::PROFILE.read_result_bytes.unwrap_or_default().0 as usize
}

pub(super) fn read(finder: Finder, start: &Path, file: &Path) -> Result<Read> {
    if !paths::is_within(start, file) {
        return Ok(Read::Refused("Gemini CLI reads no file outside its start folder"));
    }
    if is_ignored(finder, start, file)? {
        return Ok(Read::Refused("Gemini CLI refuses to read a file that .gitignore or .geminiignore names"));
    }
    Ok(match bytes_of(finder, file, MAX_READ) {
        Err(_) => Read::Refused("Gemini CLI cannot read this file, or it is over 20 MiB"),
        Ok(bytes) if bytes.contains(&0) => {
            Read::Gives("Cannot display content of binary file: ".len() + paths::display(start, file).len())
        }
        Ok(bytes) => Read::Gives(shown_length(String::from_utf8_lossy(&bytes).trim_start_matches('\u{feff}'))),
    })
}

/// The length of the notice that ends a result which is cut. It names a file in the user's `.gemini` folder.
pub(super) fn notice_length(user_folder: &Path, start: &Path) -> usize {
    const FIXED: &str = "\n... [Tool output truncated to conserve memory. For full output see: /tmp//tool-outputs/\
                         session-00000000-0000-0000-0000-000000000000/read_file__read_file_0000000000000_0.txt]";
    let name = start.file_name().unwrap_or_default().to_string_lossy();
    let words: Vec<&str> = name.split(|c: char| !c.is_ascii_alphanumeric()).filter(|word| !word.is_empty()).collect();
    let slug = if words.is_empty() { "project".into() } else { words.join("-") };
    FIXED.len() + user_folder.as_os_str().len() + slug.len()
}

/// Nothing for a file that is not there.
fn bytes_of(finder: Finder, file: &Path, limit: Bytes) -> Result<Vec<u8>> {
    let Ok(Resolved::Found(real, Kind::File)) = finder.resolve(file) else { return Ok(Vec::new()) };
    Ok(finder.tree.read_whole(&real, limit)?.unwrap_or_default())
}

fn shown_length(text: &str) -> usize {
    let text = text.replace("\r\n", "\n");
    let total = text.split('\n').count();
    let (shown, mut length, mut has_long_line) = (total.min(MAX_LINES), 0, false);
    for line in text.split('\n').take(shown) {
        let kept = MAX_LINE.prefix(line);
        length += kept.len();
        if kept.len() < line.len() {
            // Half of a surrogate pair becomes a replacement character.
            let half = if Chars::of(kept) < MAX_LINE { char::REPLACEMENT_CHARACTER.len_utf8() } else { 0 };
            length += half + AFTER_LONG_LINE.len();
            has_long_line = true;
        }
    }
    if has_long_line || shown < total {
        let heading = format!(
            "\nIMPORTANT: The file content has been truncated.\nStatus: Showing lines 1-{shown} of {total} total lines.\n\
             Action: To read more of the file, you can use the 'start_line' and 'end_line' parameters in a subsequent \
             'read_file' call. For example, to read the next section of the file, use start_line: {}.\n\n\
             --- FILE CONTENT (truncated) ---\n",
            shown + 1
        );
        length += heading.len();
    }
    length + shown - 1
}

/// Ignore files above the start folder do not count, and it makes no difference whether git tracks the file.
fn is_ignored(finder: Finder, start: &Path, file: &Path) -> Result<bool> {
    let patterns = |folder: &Path, name: &str| -> Result<Gitignore> {
        let mut builder = GitignoreBuilder::new(folder);
        for line in String::from_utf8_lossy(&bytes_of(finder, &folder.join(name), MAX_IGNORE_LIST)?).lines() {
            // A line that is no pattern matches nothing.
            builder.add_line(None, line).ok();
        }
        Ok(builder.build().unwrap_or_else(|_| Gitignore::empty()))
    };
    let folders = file.ancestors().skip(1).take_while(|folder| paths::is_within(start, folder));
    let mut strongest_first = vec![patterns(start, ".geminiignore")?];
    for folder in folders {
        strongest_first.push(patterns(folder, ".gitignore")?);
    }
    strongest_first.push(patterns(start, ".git/info/exclude")?);
    Ok(file.ancestors().take_while(|path| *path != start).any(|path| {
        let above = strongest_first.iter().filter(|list| paths::is_within(list.path(), paths::parent(path)));
        let mut verdicts = above.map(|list| list.matched(path, path != file));
        verdicts.find(|verdict| !verdict.is_none()).is_some_and(|verdict| verdict.is_ignore())
    }))
}
