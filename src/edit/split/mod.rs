//! Planning how an oversized file becomes parts that load whole, when and where it loaded before.
//!
//! | Step | Files |
//! |---|---|
//! | Model the project, and see what the file needs | `input`, `sessions`, `need` |
//! | Find where the text may be cut, and what it points to | `seams`, `links`, `anchors`, `pointers`, `definitions` |
//! | Choose where the parts go | `whole` with `layout`, or for `--paths`, `scoping` with `section` |
//! | Choose the cuts | `cut`, `pack` |
//! | Name the parts, and make their text | `pieces`, `names`, `draft` |
//! | Model the result, and refuse it if any client loses text | `verify`, `promise`, `others` |
//! | Update links to the file, and list what else names it | `referrers` |

mod anchors;
mod cut;
mod definitions;
mod draft;
mod input;
mod layout;
mod links;
mod names;
mod need;
mod others;
mod pack;
mod pieces;
mod pointers;
mod promise;
mod referrers;
mod scoping;
mod seams;
mod section;
mod sessions;
mod verify;
mod whole;

use std::path::{Path, PathBuf};

use self::input::{Input, Opened};
pub use self::layout::Arrangement;
pub use self::pieces::ignored_part;
pub use self::referrers::{Place, Referrers};
use self::verify::Verdict;
use super::Change;
use crate::clients::claude::ClaudeText;
use crate::engine::Site;
use crate::error::Result;
use crate::model::Survey;
use crate::text::Chars;

/// What the user asked for.
#[derive(Clone, Copy, Default)]
pub struct Request<'a> {
    /// The heading of the one section to move.
    pub section: Option<&'a str>,
    /// The scope to give that section, or the whole file.
    pub paths: &'a [String],
    /// What to call the new parts.
    pub name: Option<&'a str>,
}

/// A way to divide the file that the loader model has accepted.
struct Division {
    arrangement: Arrangement,
    verdict: Verdict,
}

#[derive(Default)]
pub struct Plan {
    /// The real path of the file.
    pub path: PathBuf,
    pub chars: Chars,
    /// `None` if the file fits as it is.
    pub arrangement: Option<Arrangement>,
    /// The original first.
    pub parts: Vec<Part>,
    /// In the order to write them: new parts, importers, files with links to update, and the original last.
    pub changes: Vec<Change>,
    /// The files that gain imports of the new parts.
    pub importers: Vec<PathBuf>,
    pub referrers: Referrers,
    /// A line that starts with two spaces is a command.
    pub notes: Vec<String>,
}

pub struct Part {
    pub path: PathBuf,
    /// What the model receives.
    pub chars: Chars,
    /// Where its text starts in the original.
    pub line: usize,
    /// The heading that it starts at or under.
    pub heading: Option<String>,
}

/// Plans the split of the file at a real path, or says why there can be none.
pub fn plan(site: Site, path: &Path, request: Request) -> Result<Plan> {
    let opened = Opened::read(site, path)?;
    let survey = Survey::new(&opened.project);
    let input = Input::new(site, &opened, &survey)?;
    let (original, mut notes) = (input.original(), Vec::new());
    let division = match request.paths {
        [] => whole::divide(&input, &original, request, &mut notes)?,
        _ => Some(scoping::scope(&input, &original, request, &mut notes)?),
    };
    let chars = input.document.chars();
    let Some(Division { arrangement, mut verdict }) = division else {
        return Ok(Plan { path: path.to_owned(), chars, notes, ..Plan::default() });
    };
    notes.append(&mut verdict.notes);
    let edited = verdict.changes.iter().filter(|change| change.before.is_some() && change.path != path);
    let importers = edited.map(|change| change.path.clone()).collect();
    let referrers = referrers::follow(&input, &mut verdict);
    notes.extend(referrers.notes(&input));
    let parts = verdict.pieces.into_iter().zip(verdict.sizes).enumerate().map(|(index, (piece, chars))| {
        let start = if index == 0 { original.body().start } else { piece.spans[0].start };
        let heading = original.seams.section_at(start).map(|section| section.heading.title.clone());
        Part { path: piece.path, chars, line: original.document.source.line_at(piece.spans[0].start), heading }
    });
    Ok(Plan {
        path: path.to_owned(),
        chars,
        arrangement: Some(arrangement),
        parts: parts.collect(),
        changes: verdict.changes,
        importers,
        referrers,
        notes,
    })
}
