//! Reads git's index file, which is several times quicker than to have `git ls-files` print it.
//!
//! Only a plain index is read here: version 2, 3 or 4 of `gitformat-index(5)`, with SHA-1 ids. Git must be asked about
//! any other: one that is split or sparse, has a conflict, or has an entry that is marked `skip-worktree` or
//! `intent-to-add`.

use std::fs::File;
use std::io::{BufReader, Read, Seek};
use std::path::Path;

use super::Kind;
use super::blob::kind_of_mode;

const ID_BYTES: usize = 20;
/// The parts of an entry before its path. Git's record of the file's times, size and owner lies around the mode.
const MODE_AT: usize = 24;
const ID_AT: usize = 40;
const FLAGS_AT: usize = ID_AT + ID_BYTES;
const PATH_AT: usize = FLAGS_AT + 2;
/// The flags that mark a conflict, and that announce more flags.
const UNUSUAL_FLAGS: u16 = 0x7000;
/// The flags that hold the path's length. If all are set, it may be longer.
const LENGTH_FLAGS: u16 = 0x0fff;

/// Takes an entry's path from the top of the work tree, its kind and its object's id.
pub(super) type Visit<'a> = &'a mut dyn FnMut(&[u8], Kind, &[u8]);

/// Visits each entry, in order. `None` if git must be asked, and then the visits so far do not count.
pub(super) fn read(file: &Path, visit: Visit) -> Option<()> {
    if !file.is_file() {
        return None;
    }
    let file = File::open(file).ok()?;
    // A checksum ends the file. Git does not test it either, except in `git fsck`.
    let end = file.metadata().ok()?.len().checked_sub(ID_BYTES as u64)?;
    let mut input = BufReader::with_capacity(1 << 16, file);
    let [signature, version, count] = [next(&mut input)?, next(&mut input)?, next(&mut input)?];
    let version = u32::from_be_bytes(version);
    if signature != *b"DIRC" || !(2..=4).contains(&version) {
        return None;
    }

    let (mut path, mut previous) = (Vec::new(), Vec::new());
    for _ in 0..u32::from_be_bytes(count) {
        let fields: [u8; PATH_AT] = next(&mut input)?;
        let flags = u16::from_be_bytes(*fields[FLAGS_AT..].first_chunk()?);
        if flags & UNUSUAL_FLAGS != 0 || flags & LENGTH_FLAGS == LENGTH_FLAGS {
            return None;
        }
        let length = usize::from(flags & LENGTH_FLAGS);
        // Version 4 stores only how a path differs from the one before. The others pad an entry to eight bytes.
        let (shared, zeros) = match version {
            4 => (previous.len().checked_sub(dropped_bytes(&mut input)?)?, 1),
            _ => (0, 8 - (PATH_AT + length) % 8),
        };
        path.clear();
        path.extend_from_slice(&previous[..shared]);
        path.resize(length + zeros, 0);
        input.read_exact(path.get_mut(shared..)?).ok()?;
        // With longer ids, the fields that were read are not what they were taken for, and this shows it.
        if memchr::memchr(0, &path) != Some(length) {
            return None;
        }
        path.truncate(length);
        if path <= previous {
            return None;
        }
        visit(&path, kind_of_mode(u32::from_be_bytes(*fields[MODE_AT..].first_chunk()?))?, &fields[ID_AT..FLAGS_AT]);
        std::mem::swap(&mut path, &mut previous);
    }

    while input.stream_position().ok()? != end {
        let [name, size]: [[u8; 4]; 2] = [next(&mut input)?, next(&mut input)?];
        // An extension may be passed over only if its name starts with a capital.
        if !name[0].is_ascii_uppercase() {
            return None;
        }
        input.seek_relative(u32::from_be_bytes(size).into()).ok()?;
    }
    Some(())
}

fn next<const N: usize>(input: &mut BufReader<File>) -> Option<[u8; N]> {
    let mut bytes = [0; N];
    input.read_exact(&mut bytes).ok()?;
    Some(bytes)
}

/// How much of the path before is dropped. Two bytes of git's encoding hold the length of any path that is read here.
fn dropped_bytes(input: &mut BufReader<File>) -> Option<usize> {
    const HAS_MORE: u8 = 0x80;
    let [first] = next(input)?;
    if first < HAS_MORE {
        return Some(first.into());
    }
    let [second] = next(input)?;
    (second < HAS_MORE).then(|| (usize::from(first - HAS_MORE) + 1) * 128 + usize::from(second))
}
