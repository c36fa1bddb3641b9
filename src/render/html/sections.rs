//! A file's sections, measured in the text that the client makes of it.

use std::cmp::Reverse;
use std::collections::VecDeque;

use foldhash::HashMap;

use super::areas::{Area, Kind};
use crate::document::{Document, Heading};
use crate::model::{Delivery, Fate, FileId, Files, Loader};
use crate::render::show::sections::dividers;
use crate::text::{Chars, clipped, counted, grouped};

/// Divides files into sections. Most profiles get the same text of a file, and that is parsed once.
pub(super) struct Divider<'a> {
    files: &'a Files,
    /// How many sections of one file are drawn one by one.
    most: usize,
    known: HashMap<(FileId, String), Vec<Start<'a>>>,
}

/// Where a section starts in the received text, and its heading in the file. The first section has none.
type Start<'a> = (Chars, Option<&'a Heading>);

struct Section<'a> {
    heading: Option<&'a Heading>,
    arrives: Chars,
    lost: Chars,
}

impl<'a> Divider<'a> {
    pub fn new(files: &'a Files, most: usize) -> Self {
        Self { files, most, known: HashMap::default() }
    }

    /// They add up to what arrives and what is `lost`. There are none if the file has no headings, or none that may be
    /// shown to others.
    pub fn sections(&mut self, loader: &dyn Loader, delivery: &Delivery, fate: Fate, lost: Chars) -> Vec<Area> {
        let file = &self.files[delivery.file];
        if !file.is_prose() || file.is_personal || self.files.is_secret(file.id) {
            return Vec::new();
        }
        let text = loader.text(file, delivery, &Fate::whole(fate.when, fate.whole));
        let Some((document, text)) = file.document().zip(text) else { return Vec::new() };
        let key = (file.id, text.trim_end_matches('\n').to_owned());
        let starts = self.known.entry(key).or_insert_with_key(|(_, text)| starts(document, text));

        // A client may count a few characters of its own with the text. The last section makes up the difference.
        let size = fate.loaded + lost;
        let ends = starts.iter().skip(1).map(|&(start, _)| start.min(size)).chain([size]);
        let sections =
            starts.iter().zip(ends).filter(|((start, _), end)| start < end).map(|(&(start, heading), end)| {
                let cut = fate.loaded.clamp(start, end);
                Section { heading, arrives: cut - start, lost: end - cut }
            });
        let sections: Vec<Section> = sections.collect();
        if sections.len() > 1 { areas(document, &sections, self.most) } else { Vec::new() }
    }
}

/// A client removes comments, and may paste other files in. Only the file's own headings start a section.
fn starts<'a>(document: &'a Document, text: &str) -> Vec<Start<'a>> {
    let mut starts = vec![(Chars(0), None)];
    let (mut offset, mut position) = (0, Chars(0));
    let mut add = |at: usize, heading: &'a Heading| {
        position += Chars::of(&text[offset..at]);
        offset = at;
        starts.push((position, Some(heading)));
    };
    if text == document.source.text().trim_end_matches('\n') {
        dividers(document).into_iter().for_each(|heading| add(heading.span.start, heading));
        return starts;
    }
    let mut own: HashMap<(u8, &str), VecDeque<&Heading>> = HashMap::default();
    for heading in dividers(document) {
        own.entry((heading.level, &heading.title)).or_default().push_back(heading);
    }
    let parsed = Document::new(text.as_bytes().to_vec());
    for received in parsed.headings() {
        if let Some(heading) = own.get_mut(&(received.level, &received.title)).and_then(VecDeque::pop_front) {
            add(received.span.start, heading);
        }
    }
    starts
}

/// Past `most`, the sections that lose text stay, and then the largest. One area stands for the rest.
fn areas(document: &Document, sections: &[Section], most: usize) -> Vec<Area> {
    let mut places: Vec<usize> = (0..sections.len()).collect();
    if places.len() > most {
        places.select_nth_unstable_by_key(most, |&place| {
            let Section { arrives, lost, .. } = sections[place];
            (Reverse((lost > Chars(0), arrives + lost)), place)
        });
        places[..most].sort_unstable();
    }
    let (drawn, rest) = places.split_at(if places.len() - 1 > most { most } else { places.len() });
    let mut areas: Vec<Area> = drawn.iter().map(|&place| area(document, &sections[place])).collect();
    if !rest.is_empty() {
        let arrives = rest.iter().map(|&place| sections[place].arrives).sum();
        let lost = rest.iter().map(|&place| sections[place].lost).sum();
        areas.push(Area::new(Kind::Rest, &counted(rest.len(), "more section"), arrives, lost, String::new()));
    }
    areas
}

fn area(document: &Document, &Section { heading, arrives, lost }: &Section) -> Area {
    let Some(heading) = heading else {
        return Area::new(Kind::Section, "(before the first heading)", arrives, lost, String::new());
    };
    let title = if heading.title.is_empty() { "(no title)".into() } else { clipped(&heading.title) };
    let note = format!("line {}", grouped(document.source.line_at(heading.span.start)));
    Area::new(Kind::Section, &title, arrives, lost, note)
}
