//! The plan of a split.

use std::path::Path;

use serde::Serialize;

use super::terminal::{BOLD, DIM, Terminal, inert, padding, width};
use crate::edit::split::{Arrangement, Plan};
use crate::paths;
use crate::text::{Chars, clipped, counted, grouped, listed};

#[derive(Serialize)]
pub struct Split<'a> {
    path: String,
    chars: Chars,
    status: Status,
    layout: Option<Arrangement>,
    parts: Vec<Part<'a>>,
    importers: Vec<String>,
    notes: &'a [String],
    diff: &'a str,
}

#[derive(Clone, Copy, PartialEq, Serialize)]
#[serde(rename_all = "lowercase")]
enum Status {
    Fits,
    Planned,
    Written,
}

#[derive(Serialize)]
struct Part<'a> {
    path: String,
    chars: Chars,
    line: usize,
    heading: Option<&'a str>,
}

impl<'a> Split<'a> {
    pub fn new(plan: &'a Plan, root: &Path, diff: &'a str, is_written: bool) -> Self {
        let name = |path: &Path| paths::display(root, path);
        let parts = plan.parts.iter().map(|it| Part {
            path: name(&it.path),
            chars: it.chars,
            line: it.line,
            heading: it.heading.as_deref(),
        });
        let importers = plan.changes.iter().filter(|change| change.before.is_some() && change.path != plan.path);
        Self {
            path: name(&plan.path),
            chars: plan.chars,
            status: match plan.arrangement {
                None => Status::Fits,
                Some(_) if is_written => Status::Written,
                Some(_) => Status::Planned,
            },
            layout: plan.arrangement,
            parts: parts.collect(),
            importers: importers.map(|change| name(&change.path)).collect(),
            notes: &plan.notes,
            diff,
        }
    }

    /// `diff` is already inert.
    pub fn human(&self, terminal: Terminal, diff: &str) -> String {
        let file = format!("{} ({} characters)", self.path, self.chars);
        let Some(layout) = self.layout else {
            let fits = format!("{file} already fits on every checked profile, so there is nothing to split.");
            return [&fits].into_iter().chain(self.notes).map(|text| terminal.paragraph(text, 0)).collect();
        };
        let verb = if self.status == Status::Written { "is now" } else { "would become" };
        let mut text = terminal.paragraph(&format!("{file} {verb} {}:", counted(self.parts.len(), "file")), 0);
        text += &format!("\n{}\n", self.table(terminal));
        let mut how = match layout {
            Arrangement::SiblingRules => "Each is small enough to load whole. The new parts are rules with the same frontmatter.",
            Arrangement::FolderRules => "Each is small enough to load whole. The new parts are rules of the same folder, so they load when the file does, wherever the client starts.",
            Arrangement::Imports => "Each is small enough to load whole. The new parts are imported where the file is.",
            Arrangement::OwnImports => "Each is small enough to load whole. The file imports the new parts, so they follow it by every route.",
            Arrangement::ScopedRule => "The section loads whole, and only for files that match its `paths`.",
        }
        .to_owned();
        if !self.importers.is_empty() {
            how += &format!(" Their imports are added to {}.", listed(&self.importers, 5));
        }
        text.extend([&how].into_iter().chain(self.notes).map(|it| terminal.paragraph(it, 0)));
        match self.status {
            Status::Written => text + &terminal.paragraph("Commit these files together: `git add` the new ones.", 0),
            _ => {
                text + "\n"
                    + diff
                    + "\n"
                    + &terminal.paragraph("Nothing was written. Add --write to apply this plan.", 0)
            }
        }
    }

    fn table(&self, terminal: Terminal) -> String {
        let columns = self.parts.iter().map(|part| width(&inert(&part.path))).max().unwrap_or_default();
        // The path comes after the numbers, so that a long one pushes nothing off the screen.
        let row = |path: &str, chars: &str, line: &str| format!("{chars:>8}  {line:>9}  {path}");
        let rows = self.parts.iter().map(|part| {
            let row = row(&inert(&part.path), &part.chars.to_string(), &grouped(part.line));
            let heading = part.heading.map(clipped).map(|it| inert(&it).into_owned());
            let heading = heading.map(|it| padding(&inert(&part.path), columns) + &it);
            let heading = heading.filter(|it| width(&row) + 2 + width(it) <= terminal.width);
            row + &heading.map(|it| terminal.paint(DIM, &format!("  {it}"))).unwrap_or_default() + "\n"
        });
        terminal.paint(BOLD, &row("FILE", "CHARS", "FROM LINE")) + "\n" + &rows.collect::<String>()
    }
}
