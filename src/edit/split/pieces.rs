//! From stretches of the original to the new files that hold them.

use std::path::Path;

use super::draft::{Original, Piece};
use super::layout::Layout;
use super::names::Namer;
use super::pack::{Misfit, Stretch};
use super::subject::Subject;
use crate::error::{Error, Result};
use crate::paths;
use crate::text::{Chars, grouped};

pub fn new_pieces(
    subject: &Subject,
    original: &Original,
    layout: &Layout,
    stretches: &[Stretch],
) -> Result<Vec<Piece>> {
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

pub fn misfit_refusal(subject: &Subject, original: &Original, misfit: Misfit, room: Chars) -> Error {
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
