//! Imports and links, which must lead to the same place from whichever file their text ends up in.

use std::collections::{HashMap, HashSet};
use std::ops::Range;
use std::path::{Path, PathBuf};

use pulldown_cmark::{Event, LinkType, Options, Parser, Tag, TagEnd};

use super::seams::markdown_start;
use crate::document::{Document, import_token};
use crate::paths;

pub struct Pointer {
    /// The `./` and `../` that a relative path starts with. Only these are ever replaced.
    pub span: Range<usize>,
    pub kind: Kind,
}

#[derive(Clone, Copy)]
pub enum Kind {
    Import,
    Link,
    /// A link to the heading at this offset.
    Anchor(usize),
}

pub struct Pointers {
    /// In order.
    pub all: Vec<Pointer>,
    /// Each link in reference style, in order: its offset, and where its definition lies.
    pub references: Vec<(usize, Range<usize>)>,
}

impl Pointers {
    /// `imports` gives the offset of each `@` whose path counts from the file's folder.
    pub fn of(document: &Document, imports: impl Iterator<Item = usize>) -> Self {
        let (text, start) = (document.source.text(), markdown_start(document));
        let parser = Parser::new_ext(&text[start..], Options::ENABLE_TABLES).into_offset_iter();
        let definitions = Parser::new_ext(&text[start..], Options::ENABLE_TABLES);
        let definitions = definitions.reference_definitions();
        let shifted = |span: &Range<usize>| start + span.start..start + span.end;
        let after = |mark: &str, span: Range<usize>| {
            let rest = &text[span.start + text[span].find(mark)? + mark.len()..];
            Some(text.len() - rest.trim_start().trim_start_matches('<').len())
        };

        let mut destinations: Vec<usize> =
            definitions.iter().filter_map(|(_, it)| after("]:", shifted(&it.span))).collect();
        let (mut references, mut open, mut read) = (Vec::new(), Vec::new(), start);
        for (event, span) in parser {
            let span = shifted(&span);
            match &event {
                Event::Start(Tag::Link { link_type, id, .. } | Tag::Image { link_type, id, .. }) => {
                    open.push(*link_type == LinkType::Inline);
                    let definition = definitions.get(id).filter(|_| !id.is_empty());
                    references.extend(definition.map(|definition| (span.start, shifted(&definition.span))));
                }
                Event::End(TagEnd::Link | TagEnd::Image) if open.pop() == Some(true) => {
                    destinations.extend(after("](", read.clamp(span.start, span.end)..span.end));
                }
                Event::Html(_) | Event::InlineHtml(_) => {
                    for attribute in [" href=\"", " src=\"", " href='", " src='"] {
                        let found = text[span.clone()].match_indices(attribute);
                        destinations.extend(found.map(|(at, _)| span.start + at + attribute.len()));
                    }
                }
                _ => {}
            }
            read = if matches!(event, Event::Start(_)) { span.start } else { span.end };
        }

        let anchors = anchors(document);
        let links = destinations.into_iter().filter_map(|at| {
            let rest = &text[at..text.floor_char_boundary(at + 2048)];
            let written = rest.split(|c: char| c.is_whitespace() || ")>\"'".contains(c)).next()?;
            match written.strip_prefix('#') {
                Some(name) => Some(Pointer { span: at..at, kind: Kind::Anchor(*anchors.get(&name.to_lowercase())?) }),
                None => is_relative(written).then(|| Pointer { span: dots(text, at), kind: Kind::Link }),
            }
        });
        let mut all: Vec<Pointer> =
            imports.map(|at| Pointer { span: dots(text, at + 1), kind: Kind::Import }).chain(links).collect();
        all.sort_by_key(|pointer| pointer.span.start);
        all.dedup_by(|later, earlier| later.span.start < earlier.span.end.max(earlier.span.start + 1));
        Self { all, references }
    }

    pub fn within(&self, span: &Range<usize>) -> &[Pointer] {
        let index = |offset: usize| self.all.partition_point(|pointer| pointer.span.start < offset);
        &self.all[index(span.start)..index(span.end)]
    }

    /// The definitions that the links in some stretches need, and that lie outside them.
    pub fn definitions_for(&self, spans: &[Range<usize>]) -> Vec<Range<usize>> {
        let index = |offset: usize| self.references.partition_point(|(at, _)| *at < offset);
        let used = spans.iter().flat_map(|span| &self.references[index(span.start)..index(span.end)]);
        let mut seen = HashSet::new();
        let missing = used.map(|(_, it)| it).filter(|it| !spans.iter().any(|span| span.contains(&it.start)));
        missing.filter(|definition| seen.insert(definition.start)).cloned().collect()
    }
}

impl Pointer {
    /// What its span becomes when its text moves from one folder to another.
    pub fn moved(&self, text: &str, from: &Path, to: &Path) -> String {
        let written = &text[self.span.clone()];
        if from == to || matches!(self.kind, Kind::Anchor(_)) {
            return written.to_owned();
        }
        let base: PathBuf = paths::join(from, written);
        let way = paths::route(to, &base);
        let way = if way.is_empty() { "./".to_owned() } else { way + "/" };
        match self.kind {
            Kind::Import => import_token(&way)[1..].to_owned(),
            _ => as_destination(&way),
        }
    }
}

/// A path as a Markdown link spells it.
pub fn as_destination(path: &str) -> String {
    let encode = |c: char| if " %#?()<>\"'".contains(c) { format!("%{:02X}", u32::from(c)) } else { c.to_string() };
    path.chars().map(encode).collect()
}

fn is_relative(destination: &str) -> bool {
    let has_scheme = destination.split(['/', '#', '?']).next().is_some_and(|first| first.contains(':'));
    !destination.is_empty() && !has_scheme && !destination.starts_with(['/', '?', '~', '$', '{'])
}

fn dots(text: &str, start: usize) -> Range<usize> {
    let mut rest = &text[start..];
    while let Some(shorter) = rest.strip_prefix("./").or_else(|| rest.strip_prefix("../")) {
        rest = shorter;
    }
    start..text.len() - rest.len()
}

/// The offset of each heading, by the name that GitHub gives it. Of two with one name, the first.
fn anchors(document: &Document) -> HashMap<String, usize> {
    let name = |title: &str| {
        let kept = title.trim().chars().filter(|&c| c.is_alphanumeric() || matches!(c, ' ' | '-' | '_'));
        kept.collect::<String>().to_lowercase().replace(' ', "-")
    };
    document.headings().iter().rev().map(|heading| (name(&heading.title), heading.span.start)).collect()
}
