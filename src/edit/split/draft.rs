//! The text of each part: its own stretch of the original, and what it needs in order to stand alone.

use std::ops::Range;
use std::path::{Path, PathBuf};

use super::names::MAX_SUFFIX_BYTES;
use super::pack::{Misfit, Room, Stretch, pack};
use super::pointers::{Kind, Pointer, Pointers, as_destination};
use super::seams::{Seam, Seams, markdown_start};
use crate::document::Document;
use crate::edit::change::line_end;
use crate::paths;
use crate::text::{Chars, is_js_space};

/// The file that is split, with all that is known of its text.
pub struct Original<'d> {
    pub path: &'d Path,
    pub document: &'d Document,
    pub seams: Seams<'d>,
    pub pointers: Pointers,
}

/// A file that holds some of the original. The first piece is the original itself.
#[derive(Clone)]
pub struct Piece {
    pub path: PathBuf,
    /// In order.
    pub spans: Vec<Range<usize>>,
    /// Empty for the original, whose first span holds its own.
    pub frontmatter: String,
    /// Where it starts, which decides the headings that it repeats.
    pub from: Seam,
    /// A last paragraph of imports or comments.
    pub closing: String,
}

impl<'d> Original<'d> {
    pub fn new(path: &'d Path, document: &'d Document, pointers: Pointers) -> Self {
        Self { path, document, seams: Seams::of(document), pointers }
    }

    /// The piece that stays in place.
    pub fn keeping(&self, spans: Vec<Range<usize>>) -> Piece {
        Piece {
            path: self.path.to_owned(),
            spans,
            frontmatter: String::new(),
            from: Seam::edge(0),
            closing: String::new(),
        }
    }

    pub fn text(&self) -> &'d str {
        self.document.source.text()
    }

    pub fn line_end(&self) -> &'static str {
        line_end(self.text())
    }

    pub fn body(&self) -> Range<usize> {
        markdown_start(self.document)..self.text().len()
    }

    /// Its frontmatter as another file would start with it.
    pub fn frontmatter(&self) -> String {
        self.document.frontmatter.as_ref().map_or_else(String::new, |frontmatter| {
            format!("{}---{1}{1}", self.text()[..frontmatter.yaml.end].trim_start_matches('\u{feff}'), self.line_end())
        })
    }

    /// Cuts `span` into stretches that fit, allowing for what their imports and links gain on the way to `folder`.
    pub fn cut(&self, span: Range<usize>, folder: &Path, room: Room) -> Result<Vec<Stretch>, Misfit> {
        let home = paths::parent(self.path);
        let way = as_destination(&paths::route(folder, self.path)).len() + paths::route(home, folder).len();
        let growth_of = |pointer: &Pointer| match pointer.kind {
            Kind::Anchor(_) => Chars(way + MAX_SUFFIX_BYTES),
            _ => Chars(pointer.moved(self.text(), home, folder).len().saturating_sub(pointer.span.len())),
        };
        let mut growth: Vec<(usize, Chars)> =
            self.pointers.all.iter().map(|pointer| (pointer.span.start, growth_of(pointer))).collect();
        growth.extend(self.pointers.references.iter().map(|(at, definition)| {
            let rewritten: Chars = self.pointers.within(definition).iter().map(growth_of).sum();
            (*at, Chars(definition.len() + 4) + rewritten)
        }));
        growth.sort_unstable();
        pack(self.text(), &self.seams, &growth, span, room)
    }

    /// The content of each piece.
    pub fn contents(&self, pieces: &[Piece]) -> Vec<String> {
        let (owners, line_end) = (Owners::of(pieces), self.line_end());
        let content = |(index, piece): (usize, &Piece)| {
            let copy = |span: &Range<usize>| self.copy(span, index, pieces, &owners);
            let mut content = piece.frontmatter.clone() + &self.seams.lead(&piece.from, copy);
            content.extend(piece.spans.iter().map(copy));
            let definitions: Vec<String> = self.pointers.definitions_for(&piece.spans).iter().map(copy).collect();
            for paragraph in [definitions.join(line_end), piece.closing.clone()].iter().filter(|it| !it.is_empty()) {
                content.truncate(content.trim_end_matches(['\r', '\n']).len());
                content.extend([line_end, line_end, paragraph]);
            }
            content.truncate(content.trim_end_matches(['\r', '\n']).len());
            content + line_end
        };
        pieces.iter().enumerate().map(content).collect()
    }

    fn copy(&self, span: &Range<usize>, index: usize, pieces: &[Piece], owners: &Owners) -> String {
        let (text, folder) = (self.text(), paths::parent(&pieces[index].path));
        let (mut copy, mut copied) = (String::new(), span.start);
        for pointer in self.pointers.within(span) {
            copy += &text[copied..pointer.span.start];
            copy += &match pointer.kind {
                Kind::Anchor(heading) => match owners.at(heading).filter(|&owner| owner != index) {
                    Some(owner) => as_destination(&paths::route(folder, &pieces[owner].path)),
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
        let mut in_source = visible.map(|(at, c)| (self.document.source_offset(at), c));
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
