//! The plan of a split.

use std::path::{Path, PathBuf};

use serde::Serialize;

use super::terminal::{BOLD, DIM, Terminal, inert, padding, width};
use crate::edit::split::{Arrangement, Place, Plan};
use crate::error::Error;
use crate::paths;
use crate::text::{Chars, clipped, counted, grouped, listed};

/// JSON has them all.
const MAX_SHOWN_PLACES: usize = 20;

#[derive(Serialize)]
pub struct Split<'a> {
    path: String,
    chars: Chars,
    status: Status,
    layout: Option<Arrangement>,
    parts: Vec<Part<'a>>,
    importers: Vec<String>,
    links_updated: Vec<String>,
    links_left: Vec<Line>,
    named_by: Vec<Line>,
    mentioned_by: Vec<Line>,
    aliases: Vec<String>,
    copies: Vec<String>,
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

#[derive(Serialize)]
struct Line {
    path: String,
    line: usize,
}

fn lines(places: &[Place], root: &Path) -> Vec<Line> {
    places.iter().map(|place| Line { path: paths::display(root, &place.path), line: place.line }).collect()
}

/// One place a line. Their text is never shown, since config can hold secrets.
fn list_of(places: &[Line]) -> String {
    let shown = places.iter().take(MAX_SHOWN_PLACES).map(|it| format!("\n  {}:{}", inert(&it.path), it.line));
    match places.len().saturating_sub(MAX_SHOWN_PLACES) {
        0 => shown.collect(),
        more => format!("{}\n  and {} more, which --format json lists", shown.collect::<String>(), grouped(more)),
    }
}

/// The refusal to write a plan for a file that code or config names.
pub fn needs_force(plan: &Plan, root: &Path) -> Error {
    let (name, places) = (paths::display(root, &plan.path), list_of(&lines(&plan.referrers.named_by, root)));
    Error::with_help(
        format!("cannot split {name}: code or config names it, and may need the text that would move"),
        format!("nothing was written. Check these places, then add --force:{places}"),
    )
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
        let names = |files: &[PathBuf]| files.iter().map(|file| name(file)).collect();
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
            importers: names(&plan.importers),
            links_updated: names(&plan.referrers.links_updated),
            links_left: lines(&plan.referrers.links_left, root),
            named_by: lines(&plan.referrers.named_by, root),
            mentioned_by: lines(&plan.referrers.mentioned_by, root),
            aliases: names(&plan.referrers.aliases),
            copies: names(&plan.referrers.copies),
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
            Arrangement::InPlace => "The rule stays where it is. It loads whole, and only for files that match its `paths`.",
        }
        .to_owned();
        if !self.importers.is_empty() {
            how += &format!(" Their imports are added to {}.", listed(&self.importers, 5));
        }
        if !self.links_updated.is_empty() {
            how += &format!(" Links to the headings that move are updated in {}.", listed(&self.links_updated, 5));
        }
        text.extend([&how].into_iter().chain(self.notes).map(|it| terminal.paragraph(it, 0)));
        let mut flags = "--write";
        if !self.named_by.is_empty() {
            flags = "--write --force";
            let places = list_of(&self.named_by);
            text += &terminal.paragraph(
                &format!(
                    "Code or config names this file, and may need the text that moves. Check these places:{places}"
                ),
                0,
            );
        }
        match self.status {
            Status::Written => text + &terminal.paragraph("Commit these files together: `git add` the new ones.", 0),
            _ => {
                text + "\n"
                    + diff
                    + "\n"
                    + &terminal.paragraph(&format!("Nothing was written. Add {flags} to apply this plan."), 0)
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
