//! A file's sections, measured in the text that the client makes of it.

use std::collections::{HashMap, VecDeque};

use super::areas::{Area, Kind};
use crate::document::Document;
use crate::model::{Delivery, Fate, Files, Loader};
use crate::render::show::sections::dividers;
use crate::text::{Chars, clipped, grouped};

/// They add up to what arrives and what is `lost`. There are none if the file has no headings, or none that may be shown to others.
pub(super) fn sections(files: &Files, loader: &dyn Loader, delivery: &Delivery, fate: Fate, lost: Chars) -> Vec<Area> {
    let file = &files[delivery.file];
    if !file.is_prose() || file.is_personal || files.is_secret(file.id) {
        return Vec::new();
    }
    let text = loader.text(file, delivery, &Fate::whole(fate.when, fate.whole));
    let Some((document, text)) = file.document().zip(text) else { return Vec::new() };

    // A client removes comments, and may paste other files in. Only the file's own headings start a section.
    let mut lines: HashMap<(u8, &str), VecDeque<usize>> = HashMap::new();
    for heading in dividers(document) {
        let line = document.source.line_at(heading.span.start);
        lines.entry((heading.level, &heading.title)).or_default().push_back(line);
    }
    // A client may count a few characters of its own with the text. The last section makes up the difference.
    let size = fate.loaded + lost;
    let received = Document::new(text.as_bytes().to_vec());
    let mut starts = vec![(Chars(0), "(before the first heading)".into(), String::new())];
    let (mut offset, mut position) = (0, Chars(0));
    for heading in received.headings() {
        if let Some(line) = lines.get_mut(&(heading.level, &heading.title)).and_then(VecDeque::pop_front) {
            position += Chars::of(&text[offset..heading.span.start]);
            offset = heading.span.start;
            let title = if heading.title.is_empty() { "(no title)".into() } else { clipped(&heading.title) };
            starts.push((position.min(size), title, format!("line {}", grouped(line))));
        }
    }

    let ends: Vec<Chars> = starts.iter().skip(1).map(|start| start.0).chain([size]).collect();
    let sections = starts.into_iter().zip(ends).filter(|(start, end)| start.0 < *end).map(|(start, end)| {
        let (start, title, note) = start;
        let cut = fate.loaded.clamp(start, end);
        Area::new(Kind::Section, &title, cut - start, end - cut, note)
    });
    let sections: Vec<Area> = sections.collect();
    if sections.len() > 1 { sections } else { Vec::new() }
}
