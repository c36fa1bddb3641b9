//! The text of each part: its own stretch of the original, and what it needs in order to stand alone.

use std::collections::HashSet;
use std::ops::Range;
use std::path::{Path, PathBuf};

use super::definitions::Definitions;
use super::pack::Stretch;
use super::pointers::{Kind, Pointers, as_destination};
use super::seams::{Seam, Seams, markdown_start};
use crate::clients::claude::ClaudeText;
use crate::document::Document;
use crate::paths;
use crate::text::{is_js_space, line_end};

/// The file that is split, with all that is known of its text.
pub struct Original<'d> {
    pub path: &'d Path,
    pub document: &'d Document,
    pub line_end: &'static str,
    pub seams: Seams,
    pub pointers: Pointers,
    pub definitions: Definitions,
}

/// A file that holds some of the original. The first piece is the original itself.
#[derive(Clone)]
pub struct Piece {
    pub path: PathBuf,
    /// In order.
    pub spans: Vec<Range<usize>>,
    /// Empty if its first span holds the original's.
    pub frontmatter: String,
    /// Where it starts and ends, which decides the lines that it repeats and the tags that it closes.
    pub edges: Stretch,
    /// Where the text starts that is being divided: the file's body, or one section.
    pub moved_from: usize,
    /// A last paragraph of imports or comments.
    pub closing: String,
}

impl<'d> Original<'d> {
    pub fn new(path: &'d Path, document: &'d Document, pointers: Pointers) -> Self {
        let seams = Seams::of(document);
        let definitions = Definitions::new(document.source.text(), &pointers.references, &seams.footnotes);
        Self { path, document, line_end: line_end(document.source.text()), seams, pointers, definitions }
    }

    /// The piece that stays in place.
    pub fn keeping(&self, spans: Vec<Range<usize>>) -> Piece {
        Piece {
            path: self.path.to_owned(),
            spans,
            frontmatter: String::new(),
            edges: self.whole(),
            moved_from: 0,
            closing: String::new(),
        }
    }

    pub fn text(&self) -> &'d str {
        self.document.source.text()
    }

    pub fn body(&self) -> Range<usize> {
        markdown_start(self.document)..self.text().len()
    }

    /// Its frontmatter as another file would start with it.
    pub fn frontmatter(&self) -> String {
        self.document.frontmatter().map_or_else(String::new, |frontmatter| {
            format!("{}---{1}{1}", self.text()[..frontmatter.yaml.end].trim_start_matches('\u{feff}'), self.line_end)
        })
    }

    /// The whole text after the frontmatter.
    pub fn whole(&self) -> Stretch {
        Stretch { from: Seam::edge(self.body().start), to: Seam::edge(self.body().end) }
    }

    /// The content of each piece.
    pub fn contents(&self, pieces: &[Piece]) -> Vec<String> {
        let (owners, line_end) = (Owners::of(pieces), self.line_end);
        let content = |(index, piece): (usize, &Piece)| {
            let copy = |span: &Range<usize>| self.copy(span, index, pieces, &owners);
            let (leads, mut used) = (&self.seams.leads, HashSet::new());
            let stretches = leads.repeated(&piece.edges.from).chain(piece.spans.iter().cloned());
            let mut missing: Vec<_> = stretches.flat_map(|span| self.definitions.needed_by(&span, &mut used)).collect();
            missing.retain(|definition| !piece.spans.iter().any(|span| span.contains(&definition.start)));
            missing.sort_by_key(|definition| definition.start);

            let mut content =
                piece.frontmatter.clone() + &leads.opening(&piece.edges.from, piece.moved_from, line_end, copy);
            content.extend(piece.spans.iter().flat_map(|span| self.without_footnotes(span, &used)).map(|it| copy(&it)));
            let trim = |content: &mut String| content.truncate(content.trim_end_matches(['\r', '\n']).len());
            trim(&mut content);
            content += &leads.closing(&piece.edges.to, line_end);
            for paragraph in missing.iter().map(copy).chain([piece.closing.clone()]).filter(|it| !it.is_empty()) {
                content.extend([line_end, line_end, &paragraph]);
                trim(&mut content);
            }
            content + line_end
        };
        pieces.iter().enumerate().map(content).collect()
    }

    /// `span` without the footnotes that only other pieces use. Those go with the text that uses them.
    fn without_footnotes(&self, span: &Range<usize>, used_here: &HashSet<usize>) -> Vec<Range<usize>> {
        let (text, footnotes) = (self.text(), &self.definitions.used_footnotes);
        let inside = footnotes[footnotes.partition_point(|footnote| footnote.start < span.start)..].iter();
        let (mut kept, mut from) = (Vec::new(), span.start);
        for footnote in inside.take_while(|it| it.start < span.end).filter(|it| !used_here.contains(&it.start)) {
            let start = text[..footnote.start].trim_end_matches([' ', '\t']).len().max(from);
            kept.push(from..start);
            let after = &text[footnote.end.min(span.end)..span.end];
            let gap = &after[..after.len() - after.trim_start().len()];
            // One of the empty lines around it stays.
            let is_below_gap = text[..start].trim_end_matches(['\r', '\n']).len() + self.line_end.len() < start;
            let last_break = if is_below_gap { gap.rfind('\n') } else { gap.find('\n') };
            from = span.end - after.len() + last_break.map_or(0, |at| at + 1);
        }
        kept.push(from..span.end);
        kept
    }

    fn copy(&self, span: &Range<usize>, index: usize, pieces: &[Piece], owners: &Owners) -> String {
        let (text, folder) = (self.text(), paths::parent(&pieces[index].path));
        let (mut copy, mut copied) = (String::new(), span.start);
        for pointer in self.pointers.within(span) {
            copy += &text[copied..pointer.span.start];
            copy += &match pointer.kind {
                Kind::Anchor(heading) => match owners.at(heading).filter(|&owner| owner != index) {
                    Some(owner) => as_destination(&paths::route(folder, &pieces[owner].path)),
                    None if index == 0 => text[pointer.span.clone()].to_owned(),
                    None => String::new(),
                },
                _ => pointer.moved(text, paths::parent(self.path), folder),
            };
            copied = pointer.span.end.min(span.end);
        }
        copy + &text[copied..span.end]
    }

    /// The offset of the first character that the client would load from the original, and not from its piece.
    pub fn first_lost(&self, pieces: &[Piece], loaded: &[&str]) -> Option<usize> {
        let owners = Owners::of(pieces);
        let mut unread: Vec<std::str::Chars> = loaded.iter().map(|text| text.chars()).collect();
        let mut pointers = self.pointers.all.iter().peekable();
        let visible = self.document.text().char_indices().filter(|(_, c)| !is_js_space(*c));
        let in_source = visible.map(|(at, c)| (self.document.source_offset(at), c));
        let mut in_source = in_source.filter(|(at, _)| !self.definitions.is_in_used_footnote(*at));
        let lost = in_source.find(|&(at, c)| {
            while pointers.next_if(|pointer| pointer.span.end <= at).is_some() {}
            let is_respelled = pointers.peek().is_some_and(|pointer| pointer.span.contains(&at));
            // A quote's marker at a seam is written anew by the part that follows.
            !is_respelled && !owners.at(at).map_or(c == '>', |owner| unread[owner].any(|other| other == c))
        });
        lost.map(|(at, _)| at)
    }
}

/// Which piece holds each stretch, in the order of the source.
struct Owners(Vec<(Range<usize>, usize)>);

impl Owners {
    fn of(pieces: &[Piece]) -> Self {
        let spans =
            pieces.iter().enumerate().flat_map(|(index, it)| it.spans.iter().map(move |span| (span.clone(), index)));
        let mut spans: Vec<_> = spans.collect();
        spans.sort_by_key(|(span, _)| (span.start, span.end));
        Self(spans)
    }

    fn at(&self, offset: usize) -> Option<usize> {
        let (span, owner) = self.0.get(self.0.partition_point(|(span, _)| span.end <= offset))?;
        span.contains(&offset).then_some(*owner)
    }
}
