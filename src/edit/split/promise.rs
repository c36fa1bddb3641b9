//! When the parts of a split must load, and whether they do in every session.

use std::collections::HashMap;
use std::path::Path;

use rayon::prelude::*;

use super::draft::Piece;
use super::input::Input;
use super::sessions::Sessions;
use crate::error::Result;
use crate::model::{Comparison, Moment, Project, Receipt, Status, When, compare};

#[derive(Clone, Copy)]
pub enum Promise<'a> {
    /// Exactly when the original did.
    SameAsBefore,
    /// For the files that match these patterns, counted from `base`. `in_place` puts the original under them too.
    Scoped { base: &'a Path, patterns: &'a [String], in_place: bool },
}

/// When a file loads, for which files, and whether whole.
#[derive(Clone, Copy, PartialEq)]
struct Arrival<'a> {
    when: When,
    scope: Option<(&'a Path, &'a [String])>,
    is_whole: bool,
}

impl<'a> From<Receipt<'a>> for Arrival<'a> {
    fn from(receipt: Receipt<'a>) -> Self {
        Self { when: receipt.when(), scope: receipt.scope(), is_whole: receipt.fate.status == Status::Whole }
    }
}

#[derive(Clone, Copy, PartialEq)]
enum Breach {
    Missing,
    Cut,
    OtherMoment,
    Gained,
}

impl Promise<'_> {
    pub fn is_scoped(self) -> bool {
        matches!(self, Self::Scoped { .. })
    }

    /// Refuses unless the pieces load as promised, and every other file as it did.
    pub fn ensure_kept(self, input: &Input, sessions: &Sessions, after: &Project, pieces: &[Piece]) -> Result<()> {
        let (before, profile) = (&input.opened.project, input.tightest()?);
        let indices: HashMap<&Path, usize> = pieces.iter().map(|piece| piece.path.as_path()).zip(0..).collect();
        let check_session = |start, with_personal: bool| {
            let later = sessions.play(after, start, with_personal, profile);
            for (moment, occasion) in &sessions.play(before, start, with_personal, profile) {
                let now = later.get(moment).into_iter().flat_map(|occasion| &occasion.deliveries);
                let mut files = compare(profile, (before, occasion.deliveries.iter()), (after, now));
                let original = files.get(pieces[0].path.as_path()).and_then(|file| file.before).map(Arrival::from);
                for piece in pieces {
                    files.entry(&piece.path).or_default();
                }
                for (path, file) in &files {
                    let due = match indices.get(path) {
                        Some(&index) => self.due(index, file, original, *moment == Moment::Launch),
                        None => file.before.map(Arrival::from),
                    };
                    let Some(breach) = breach(due, file.after.map(Arrival::from)) else { continue };
                    // One user's own files must not cost them text, but neither may they stop the team's split.
                    if !with_personal || breach != Breach::Gained {
                        let (name, when) = (before.display(path), occasion.describe(&before.root));
                        let cause = format!("{name} {} {when}", breach.words());
                        return Err(input.refusal(&cause, help(indices.contains_key(path))));
                    }
                }
            }
            Ok(())
        };
        let check_all = |with_personal| {
            let first = sessions.starts.par_iter().find_map_first(|&start| check_session(start, with_personal).err());
            first.map_or(Ok(()), Err)
        };
        check_all(false)?;
        if before.has_personal() { check_all(true) } else { Ok(()) }
    }

    /// How the piece at an index must arrive, on an occasion on which the original arrived as given.
    fn due<'a>(
        self,
        index: usize,
        file: &Comparison,
        original: Option<Arrival<'a>>,
        is_launch: bool,
    ) -> Option<Arrival<'a>>
    where
        Self: 'a,
    {
        match self {
            Self::SameAsBefore => original.map(|arrival| Arrival { is_whole: true, ..arrival }),
            Self::Scoped { in_place: false, .. } if index == 0 => original,
            Self::Scoped { base, patterns, .. } => {
                let scoped = Arrival { when: When::Demand, scope: Some((base, patterns)), is_whole: true };
                (!is_launch && (original.is_some() || file.after.is_some())).then_some(scoped)
            }
        }
    }
}

fn breach(due: Option<Arrival>, now: Option<Arrival>) -> Option<Breach> {
    match (due, now) {
        (None, None) => None,
        (None, Some(_)) => Some(Breach::Gained),
        (Some(_), None) => Some(Breach::Missing),
        (Some(due), Some(now)) if due.is_whole && !now.is_whole => Some(Breach::Cut),
        (Some(due), Some(now)) if due.when != now.when => Some(Breach::OtherMoment),
        (Some(due), Some(now)) if due.scope == now.scope => None,
        (Some(_), Some(now)) => Some(if now.scope.is_some() { Breach::Missing } else { Breach::Gained }),
    }
}

impl Breach {
    fn words(self) -> &'static str {
        match self {
            Self::Missing => "would not load",
            Self::Cut => "would not load whole",
            Self::OtherMoment => "would load at another moment",
            Self::Gained => "would load where that text did not:",
        }
    }
}

fn help(is_a_part: bool) -> &'static str {
    if is_a_part {
        "no layout serves every link, import and setting that bears on this file. `loadlint show` lists how it loads; take one of those ways away, or shorten the file"
    } else {
        "the split would change how that file loads. If this file imports it, move the import to the top, which stays in place"
    }
}
