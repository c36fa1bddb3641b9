//! From stretches of the original to the new files that hold them.

use std::path::Path;

use super::draft::{Original, Piece};
use super::input::Input;
use super::layout::Layout;
use super::names::Namer;
use super::pack::{Misfit, Stretch};
use super::seams::Region;
use crate::error::{Error, Result};
use crate::paths;
use crate::text::{Chars, grouped};

/// The original, reduced to the first of the stretches, and a new file for each of the others.
pub fn pieces(input: &Input, original: &Original, layout: &Layout, stretches: &[Stretch]) -> Result<Vec<Piece>> {
    let kept = 0..stretches[0].to.end;
    let mut pieces = vec![Piece { edges: stretches[0], ..original.keeping(vec![kept]) }];
    pieces.extend(new_pieces(input, original, layout, &stretches[1..], None)?);
    Ok(pieces)
}

/// A new file for each stretch. `section` is the one that they divide between them, unless they divide the whole file.
pub fn new_pieces(
    input: &Input,
    original: &Original,
    layout: &Layout,
    stretches: &[Stretch],
    section: Option<&Region>,
) -> Result<Vec<Piece>> {
    let mut namer = Namer::new(input.site.tree, &layout.folder, &layout.naming)?;
    let settings = input.project.starts.iter().map(|start| &start.shared);
    let is_hidden = |path: &Path| {
        input.site.tree.is_personal(path)
            || settings.clone().any(|it| it.excluding(path).or_else(|| it.denying(path)).is_some())
    };
    let pieces = stretches.iter().map(|&edges| {
        let start = edges.from.start.max(section.map_or(0, |section| section.from.start));
        let topic = topic_at(original, start);
        let is_continued = topic.is_some_and(|region| region.from.start < edges.from.start);
        let path = namer.name(topic.and_then(|region| region.title.as_deref()), is_continued, is_hidden)?;
        if input.site.tree.is_personal(&path) {
            return Err(ignored_part(&input.project.root, original.path, &path));
        }
        let span = edges.from.start..edges.to.end;
        Ok(Piece {
            path,
            spans: vec![span],
            frontmatter: layout.frontmatter.clone(),
            edges,
            moved_from: section.map_or(0, |section| section.from.start),
            closing: String::new(),
        })
    });
    pieces.collect()
}

/// What the text at an offset is about: the section that holds it, unless a wrapper starts there or no section does.
fn topic_at<'o>(original: &'o Original, offset: usize) -> Option<&'o Region> {
    let seams = &original.seams;
    let innermost = seams.regions_at(offset).find(|region| region.title.is_some())?;
    let section = seams.section_at(offset).map(|section| &seams.regions[section.region]);
    let holds_it = |section: &&Region| offset < section.end && innermost.from.start < offset;
    Some(section.filter(holds_it).unwrap_or(innermost))
}

/// The refusal to put a part of `file` where git would pass it over.
pub fn ignored_part(root: &Path, file: &Path, part: &Path) -> Error {
    let [file, part, folder] = [file, part, paths::parent(part)].map(|path| paths::display(root, path));
    Error::with_help(
        format!("cannot split {file}: git ignores {part}, so a commit would lose the text put there"),
        format!("let git track {folder}, then split again"),
    )
}

pub fn misfit_refusal(input: &Input, original: &Original, misfit: Misfit, room: Chars) -> Error {
    let Misfit::Solid(span) = misfit else {
        return input.harm("what another client needs of it cannot stay in place");
    };
    let solid = original.seams.solid.iter().filter(|(block, _)| block.start < span.end && span.start < block.end);
    let solid = solid.max_by_key(|(block, _)| block.len()).filter(|(block, _)| block.len() * 2 > span.len());
    let (span, what, help) = match solid {
        Some((block, what)) => (
            block.clone(),
            format!("one {what}, which is never cut"),
            match *what {
                "pair of tags" => "put each of the two tags on a line of its own, or divide the text by hand",
                _ => "divide it by hand, or move it to a file that the model reads when it needs to",
            },
        ),
        None => (span, "text with no break between sentences to cut at".into(), "break it into lines or paragraphs"),
    };
    let (line, length) = (grouped(original.document.source.line_at(span.start)), Chars::of(&original.text()[span]));
    let cause = format!("line {line} starts {length} characters of {what}, and a part may have {room} in all");
    input.refusal(&cause, help)
}
