//! Planning how an oversized file becomes parts that load whole, when and where it loaded before.

mod draft;
mod layout;
mod names;
mod pack;
mod pointers;
mod seams;
mod section;
mod sessions;
mod subject;
mod verify;

use std::path::{Path, PathBuf};

use self::draft::{Original, Piece};
pub use self::layout::Arrangement;
use self::layout::Layout;
use self::names::Namer;
use self::pack::{Misfit, Room, Stretch};
pub use self::section::move_section;
use self::sessions::Sessions;
use self::subject::{Need, Opened, Subject};
use self::verify::{Promise, Verdict};
use super::{Change, Site};
use crate::error::{Error, Result};
use crate::load::Survey;
use crate::paths;
use crate::text::{Chars, grouped};

pub struct Plan {
    /// The real path of the file.
    pub path: PathBuf,
    pub chars: Chars,
    /// `None` if the file fits as it is.
    pub arrangement: Option<Arrangement>,
    /// The original first.
    pub parts: Vec<Part>,
    /// In the order to write them: new parts, importers, and the original last.
    pub changes: Vec<Change>,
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
pub fn split(site: Site, path: &Path) -> Result<Plan> {
    let opened = Opened::read(site, path)?;
    let survey = Survey::new(&opened.project);
    let subject = Subject::new(site, &opened, &survey)?;
    let sessions = Sessions::around(site, subject.project, subject.id, None)?;
    let need = Need::of(&subject, &sessions)?;
    let mut notes = need.notes(&subject);
    if !need.is_due {
        let (path, chars) = (path.to_owned(), subject.document.chars());
        return Ok(Plan { path, chars, arrangement: None, parts: Vec::new(), changes: Vec::new(), notes });
    }
    subject.ensure_rewritable()?;
    let original = subject.original();

    // The first layout is the one that people expect, so its refusal is the one to give.
    let mut refusal = None;
    for layout in layout::candidates(&subject, &need, &original) {
        let planned = layout.and_then(|layout| {
            let pieces = pieces(&subject, &original, &layout, &need)?;
            let importers = layout.importer_changes(&subject, &pieces)?;
            let verdict = verify::judge(&subject, &sessions, &original, pieces, importers, Promise::SameAsBefore)?;
            Ok((layout.arrangement, verdict))
        });
        match planned {
            Ok((arrangement, mut verdict)) => {
                if need.codex_keeps.is_some_and(|kept| verdict.pieces[0].spans[0].end < kept) {
                    notes.push("Codex, which is not checked, will lose text that it receives today.".into());
                }
                notes.append(&mut verdict.notes);
                return Ok(Plan::new(&original, arrangement, verdict, notes));
            }
            Err(error) => refusal = refusal.or(Some(error)),
        }
    }
    Err(refusal.unwrap_or_else(|| subject.refusal("there is no place for its parts", "shorten it")))
}

impl Plan {
    fn new(original: &Original, arrangement: Arrangement, verdict: Verdict, notes: Vec<String>) -> Self {
        let parts = verdict.pieces.into_iter().zip(verdict.sizes).enumerate().map(|(index, (piece, chars))| {
            let start = if index == 0 { original.body().start } else { piece.spans[0].start };
            let heading = original.seams.section_at(start).map(|section| section.heading.title.clone());
            Part { path: piece.path, chars, line: original.document.source.line_at(piece.spans[0].start), heading }
        });
        Self {
            path: original.path.to_owned(),
            chars: original.document.chars(),
            arrangement: Some(arrangement),
            parts: parts.collect(),
            changes: verdict.changes,
            notes,
        }
    }
}

fn pieces(subject: &Subject, original: &Original, layout: &Layout, need: &Need) -> Result<Vec<Piece>> {
    let mut room = layout.room;
    loop {
        let cut = |room| original.cut(original.body(), &layout.folder, room);
        let stretches = match cut(Room { keep: need.codex_keeps, ..room }) {
            Err(Misfit::Keep) if !need.is_codex_checked => cut(room),
            stretches => stretches,
        };
        let stretches = stretches.map_err(|misfit| misfit_refusal(subject, original, misfit, room.rest))?;
        let kept = 0..stretches[0].to;
        let mut pieces = vec![original.keeping(vec![kept])];
        pieces.extend(new_pieces(subject, original, layout, &stretches[1..])?);
        if pieces.len() == 1 {
            let cause = "it fits by itself, but with the AGENTS.md files before it one touch brings in too much";
            return Err(subject.refusal(cause, "split the largest of those files"));
        }
        pieces[0].closing = layout.own_imports(original, &pieces);
        // The imports take room, and with less room there may be more parts to import.
        let (needed, reserved) = (Chars::of(&pieces[0].closing), layout.room.first - room.first);
        if needed == Chars(0) || needed + Chars(4) <= reserved {
            return Ok(pieces);
        }
        room.first = layout.room.first - (needed + Chars(200));
        if room.first == Chars(0) {
            return Err(subject.refusal("the imports of its parts would not fit in it", "shorten it"));
        }
    }
}

fn new_pieces(subject: &Subject, original: &Original, layout: &Layout, stretches: &[Stretch]) -> Result<Vec<Piece>> {
    let mut namer = Namer::new(subject.site.tree, &layout.folder, &layout.stem)?;
    let settings = subject.project.starts.iter().map(|start| &start.shared);
    let is_hidden = |path: &Path| {
        subject.site.tree.is_personal(path)
            || settings.clone().any(|it| it.excluding(path).or_else(|| it.denying(path)).is_some())
    };
    let pieces = stretches.iter().map(|Stretch { from, to }| {
        let section = original.seams.section_at(from.start);
        let is_continued = section.is_some_and(|section| section.start < from.start);
        let path = namer.name(section.map(|section| section.heading.title.as_str()), is_continued, is_hidden);
        if subject.site.tree.is_personal(&path) {
            return Err(ignored_part(&subject.project.root, original.path, &path));
        }
        let span = from.start..*to;
        Ok(Piece {
            path,
            spans: vec![span],
            frontmatter: layout.frontmatter.clone(),
            from: *from,
            closing: String::new(),
        })
    });
    pieces.collect()
}

/// The refusal to put a part of `file` where git would pass it over.
pub fn ignored_part(root: &Path, file: &Path, part: &Path) -> Error {
    let [file, part, folder] = [file, part, paths::parent(part)].map(|path| paths::display(root, path));
    Error::with_help(
        format!("cannot split {file}: git ignores {part}, so a commit would lose the text put there"),
        format!("let git track {folder}, then split again"),
    )
}

fn misfit_refusal(subject: &Subject, original: &Original, misfit: Misfit, room: Chars) -> Error {
    let Misfit::Solid(span) = misfit else {
        return subject.refusal(
            "Codex reads this file too, and would lose text that it receives today: it follows no imports and reads no rules",
            &subject.for_claude_alone(),
        );
    };
    let solid = original.seams.solid.iter().filter(|(block, _)| block.start < span.end && span.start < block.end);
    let solid = solid.max_by_key(|(block, _)| block.len()).filter(|(block, _)| block.len() * 2 > span.len());
    let (span, what, help) = match solid {
        Some((block, what)) => (
            block.clone(),
            format!("one {what}, which is never cut"),
            "divide it by hand, or move it to a file that the model reads when it needs to",
        ),
        None => (span, "text with no break between sentences to cut at".into(), "break it into lines or paragraphs"),
    };
    let (line, length) = (grouped(original.document.source.line_at(span.start)), Chars::of(&original.text()[span]));
    let cause = format!("line {line} starts {length} characters of {what}, and a part may have {room} in all");
    subject.refusal(&cause, help)
}
