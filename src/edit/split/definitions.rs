//! Footnotes and link definitions, which go into every part that uses them.

use std::collections::{HashMap, HashSet};
use std::ops::Range;

use crate::text::CharBoundaries;

/// A longer label is no footnote's.
const MAX_LABEL_BYTES: usize = 200;

pub struct Definitions {
    /// Each use, in order: its offset, and the definition that it needs.
    uses: Vec<(usize, Range<usize>)>,
    /// The footnotes that the text uses, itself or through others, in order. Each takes room where it is used, and nowhere else.
    pub used_footnotes: Vec<Range<usize>>,
}

impl Definitions {
    /// `links` gives each link in reference style with its definition, and `footnotes` each label with its definition.
    pub fn new(text: &str, links: &[(usize, Range<usize>)], footnotes: &[(String, Range<usize>)]) -> Self {
        let by_label: HashMap<&str, &Range<usize>> =
            footnotes.iter().rev().map(|(label, span)| (label.as_str(), span)).collect();
        let holder = |offset: usize| {
            let (_, span) = footnotes.get(footnotes.partition_point(|(_, span)| span.end <= offset))?;
            span.contains(&offset).then_some(span)
        };
        let (mut uses, mut used_footnotes) = (links.to_vec(), Vec::new());
        for (at, mark) in text.match_indices("[^") {
            let rest = &text[at + mark.len()..text.floor_boundary(at + MAX_LABEL_BYTES)];
            let label = rest.split_once(']').map(|(label, _)| label.to_lowercase());
            let Some(&definition) = label.and_then(|label| by_label.get(label.as_str())) else { continue };
            match holder(at) {
                Some(own) if own.start == at => continue,
                Some(_) => {}
                None => used_footnotes.push(definition.clone()),
            }
            uses.push((at, definition.clone()));
        }
        uses.sort_by_key(|(at, _)| *at);
        let mut definitions = Self { uses, used_footnotes: Vec::new() };
        let mut known = HashSet::new();
        used_footnotes.retain(|footnote| known.insert(footnote.start));
        definitions.add_what_they_need(&mut used_footnotes, &mut known);
        used_footnotes.retain(|definition| holder(definition.start).is_some());
        used_footnotes.sort_by_key(|span| span.start);
        definitions.used_footnotes = used_footnotes;
        definitions
    }

    /// The definitions that a stretch needs, and those that they need, but for those whose start is `known` already.
    ///
    /// What a used footnote needs counts only where that footnote is used, not where it happens to stand.
    pub fn needed_by(&self, span: &Range<usize>, known: &mut HashSet<usize>) -> Vec<Range<usize>> {
        let outside_footnotes = self.uses_in(span).iter().filter(|(at, _)| !self.is_in_used_footnote(*at));
        let mut needed: Vec<Range<usize>> =
            outside_footnotes.map(|(_, it)| it.clone()).filter(|it| known.insert(it.start)).collect();
        self.add_what_they_need(&mut needed, known);
        needed
    }

    fn add_what_they_need(&self, needed: &mut Vec<Range<usize>>, known: &mut HashSet<usize>) {
        let mut read = 0;
        while let Some(definition) = needed.get(read).cloned() {
            needed
                .extend(self.uses_in(&definition).iter().map(|(_, it)| it.clone()).filter(|it| known.insert(it.start)));
            read += 1;
        }
    }

    pub fn is_in_used_footnote(&self, offset: usize) -> bool {
        let footnote = self.used_footnotes.get(self.used_footnotes.partition_point(|span| span.end <= offset));
        footnote.is_some_and(|span| span.contains(&offset))
    }

    fn uses_in(&self, span: &Range<usize>) -> &[(usize, Range<usize>)] {
        let index = |offset: usize| self.uses.partition_point(|(at, _)| *at < offset);
        &self.uses[index(span.start)..index(span.end)]
    }
}
