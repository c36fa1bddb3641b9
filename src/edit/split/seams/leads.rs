//! The lines that a part repeats at its start, and the tags that it closes at its end.

use std::ops::Range;

use super::Seam;

const CONTINUED: &str = " (continued)";

#[derive(Clone, Copy, Debug)]
pub(super) struct LeadId(usize);

pub(super) struct Lead {
    /// Markers and indentation.
    pub prefix: String,
    /// The words, in the source. They may hold links and imports, which each part spells in its own way.
    pub words: Range<usize>,
    pub form: Form,
}

pub(super) enum Form {
    /// A heading, a list item or a lead-in, on one line. `blank` is the empty line below it, with any quote markers.
    Line { is_marked: bool, blank: String },
    /// A table's header, or the indentation of a paragraph. What it governs follows directly.
    Verbatim,
    /// An opening tag, with its closing tag. The flags say whether the author puts an empty line inside each.
    Wrapper { closing: String, opens_loosely: bool, closes_loosely: bool },
}

/// Each lead, with the one that governs it.
#[derive(Default)]
pub struct Leads(Vec<(Lead, Option<LeadId>)>);

impl Leads {
    pub(super) fn add(&mut self, outer: Option<LeadId>, lead: Lead) -> LeadId {
        self.0.push((lead, outer));
        LeadId(self.0.len() - 1)
    }

    /// The leads in force at a seam, the innermost first.
    fn at(&self, seam: &Seam) -> impl Iterator<Item = &Lead> {
        std::iter::successors(seam.lead, |id| self.0[id.0].1).map(|id| &self.0[id.0].0)
    }

    /// The stretches of the source that a part repeats when it starts at `seam`.
    pub fn repeated(&self, seam: &Seam) -> impl Iterator<Item = Range<usize>> {
        self.at(seam).map(|lead| lead.words.clone())
    }

    pub fn open_wrappers(&self, seam: &Seam) -> usize {
        self.at(seam).filter(|lead| matches!(lead.form, Form::Wrapper { .. })).count()
    }

    /// What a part that starts at `seam` opens with. `copy` gives a stretch of the source as that part spells it.
    ///
    /// Only what began at or after `moved_from` is marked as continued. What lies before is the setting of the text.
    pub fn opening(
        &self,
        seam: &Seam,
        moved_from: usize,
        line_end: &str,
        copy: impl Fn(&Range<usize>) -> String,
    ) -> String {
        let mut leads: Vec<&Lead> = self.at(seam).collect();
        leads.reverse();
        let last_wrapper = leads.iter().rposition(|lead| matches!(lead.form, Form::Wrapper { .. }));
        let mut text = String::new();
        for (index, lead) in leads.into_iter().enumerate() {
            let stays_in_html = seam.is_in_html && last_wrapper.is_some_and(|last| last <= index);
            text += &lead.prefix;
            let blank = match &lead.form {
                Form::Verbatim => {
                    text += &copy(&lead.words);
                    continue;
                }
                Form::Line { is_marked, blank } => {
                    text += &on_one_line(&copy(&lead.words));
                    if *is_marked && lead.words.start >= moved_from {
                        text += CONTINUED;
                    }
                    Some(blank.as_str())
                }
                Form::Wrapper { opens_loosely, .. } => {
                    text += &copy(&lead.words);
                    (*opens_loosely || last_wrapper == Some(index)).then_some("")
                }
            };
            text += line_end;
            if let Some(blank) = blank
                && !stays_in_html
            {
                text.extend([blank, line_end]);
            }
        }
        text
    }

    /// The closing tags of a part that ends at `seam`, each after a line break.
    pub fn closing(&self, seam: &Seam, line_end: &str) -> String {
        let mut text = String::new();
        for lead in self.at(seam) {
            if let Form::Wrapper { closing, closes_loosely, .. } = &lead.form {
                text.extend([if *closes_loosely { line_end } else { "" }, line_end, &lead.prefix, closing]);
            }
        }
        text
    }
}

fn on_one_line(words: &str) -> String {
    let lines: Vec<&str> = words.lines().map(|line| line.trim_start_matches([' ', '\t', '>']).trim_end()).collect();
    lines.join(" ")
}
