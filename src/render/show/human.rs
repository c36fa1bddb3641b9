//! Lays out for people what `show` has gathered.

use super::{Loss, Show, listing, sections};
use crate::clients::claude::read::Page;
use crate::clients::claude::{Behaviour, limits};
use crate::model::Status;
use crate::render::fates::{ReadClass, loss, status};
use crate::render::lost_lines;
use crate::render::terminal::{BOLD, GREEN, RED, Terminal, bar, inert, padding, width};
use crate::text::{counted, grouped, listed};

impl Show<'_> {
    pub fn human(&self, terminal: Terminal) -> String {
        let paragraphs = |lines: &[String]| lines.iter().map(|line| terminal.paragraph(line, 2)).collect::<String>();
        let mut text = terminal.paint(BOLD, &inert(&self.path)) + "\n" + &terminal.paragraph(&self.sizes(), 2);
        text += &terminal.section("Loading", &paragraphs(&self.reasons));
        text += &self.applies_to.human(terminal);
        text += &terminal.section("In the listing", &listing::human(terminal, &self.listing));
        text += &terminal.section("Received", &self.shares(terminal));

        let losing: Vec<_> = self.profiles.0.iter().filter(|(_, loss)| loss.cell.fate.cut.is_some()).collect();
        for same in losing.chunk_by(|a, b| a.1.cell.fate.cut == b.1.cell.fate.cut) {
            let names = listed(same.iter().map(|(profile, _)| &profile.name), usize::MAX);
            text += &terminal.section(&format!("Lost on {names}"), &same[0].1.human(terminal));
        }
        if self.sections.len() > 1 {
            let rows = sections::human(&self.sections, self.chars.unwrap_or_default());
            text += &terminal.section("Largest sections, in characters", &rows);
        }
        text += &terminal.section("Reading it again", &paragraphs(&self.rereading()));
        if self.reads.len() > 1 && losing.is_empty() {
            text += &(terminal.paragraph("To fetch it in pages:", 2) + &read_calls(terminal, &self.reads));
        }
        if let Some(risk) = &self.write {
            let title = format!("Write, in Claude Code {}", self.client);
            text += &terminal.section(&title, &terminal.paragraph(&risk.explanation, 2));
        }
        text
    }

    /// A bar for each profile.
    fn shares(&self, terminal: Terminal) -> String {
        let name_width = self.profiles.0.iter().map(|(profile, _)| width(&profile.name)).max().unwrap_or(0);
        let rows = self.profiles.0.iter().map(|(profile, Loss { cell, .. })| {
            let colour = if cell.status == Status::Whole { GREEN } else { RED };
            let share = terminal.paint(colour, &bar(cell.loaded_chars.0, cell.fate.whole.0));
            let words = if cell.fate.cut.is_some() { loss(cell) } else { status(cell.status).into() };
            format!("  {}{}  {share} {words}\n", inert(&profile.name), padding(&profile.name, name_width))
        });
        rows.collect()
    }

    fn sizes(&self) -> String {
        let (Some(chars), Some(graphemes), Some(lines), Some(text)) =
            (self.chars, self.graphemes, self.lines, self.text_chars)
        else {
            return format!("{} bytes. Over 4 MiB, so it was not read.", self.bytes);
        };
        let sizes = [
            counted(chars.0, "character"),
            counted(self.bytes.0 as usize, "byte"),
            counted(graphemes, "grapheme"),
            counted(lines, "line"),
        ];
        let what = match self.is_addon {
            true => "in its body, comments included",
            false => "once frontmatter, comments and outer white space are gone",
        };
        format!("{}\n{text} {what}", sizes.join(", "))
    }

    fn rereading(&self) -> Vec<String> {
        let limits = limits();
        let mut lines = vec![match self.read {
            ReadClass::OneCall => "One Read fetches all of it.".into(),
            ReadClass::MaybePaged => {
                format!("One Read may not fetch all of it: the limit is {} tokens.", limits.read_tokens)
            }
            ReadClass::ProbablyPaged => {
                format!("Read probably returns only a first page: the limit is {} tokens.", limits.read_tokens)
            }
            ReadClass::Paged => {
                format!("Read refuses it without offset and limit: it is over {} bytes.", limits.read_bytes)
            }
            ReadClass::Unpageable => {
                format!("Read cannot page it: one line is, by estimate, over {} tokens.", limits.read_tokens)
            }
        }];
        let again = if Behaviour::RepeatedReadCosts.is_in(self.version) {
            "each time it is read"
        } else {
            "the first time it is read"
        };
        lines.extend(self.tokens.map(|tokens| format!("It costs an estimated {tokens} tokens {again}.")));
        lines.push(match self.cat_is_preview {
            true => format!(
                "`cat` returns only a {}-character preview: it is over {} bytes.",
                limits.preview_chars, limits.bash_output_bytes
            ),
            false => "`cat` returns all of it.".into(),
        });
        lines
    }
}

impl Loss {
    fn human(&self, terminal: Terminal) -> String {
        let headings =
            self.lost_headings.iter().map(|heading| format!("line {}: {}", grouped(heading.line), heading.text));
        let lost = if self.lost_entries.is_empty() {
            terminal.list(headings, 2)
        } else {
            lost_lines::human(terminal, &self.lost_entries, 2)
        };
        let cost = self.lost_tokens.map(|tokens| format!(", at an estimated {tokens} tokens")).unwrap_or_default();
        lost + &terminal.paragraph(&format!("To fetch it{cost}:"), 2) + &read_calls(terminal, &self.reads)
    }
}

fn read_calls(terminal: Terminal, pages: &[Page]) -> String {
    let calls = pages.iter().map(|page| {
        let doubt = if page.fits { "" } else { " (this one line may be too long for a page)" };
        format!("Read offset={} limit={}{doubt}", page.offset, page.limit)
    });
    terminal.list(calls, 4)
}
