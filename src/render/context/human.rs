//! Lays a session out for people.

use super::{Compacted, Context, Received, Step};
use crate::model::Return;
use crate::render::fates::{loss, status};
use crate::render::lost_lines;
use crate::render::terminal::{DIM, RED, Terminal, bar, inert, inert_with_tabs};
use crate::text::{Chars, counted};

impl Context<'_> {
    pub fn human(&self, terminal: Terminal) -> String {
        let version = self.client.as_ref().map(|version| format!(" {version}, profile {}", self.profile));
        let client = format!("{}{}", self.model.client.title, version.unwrap_or_default());
        let start = if self.start == "." { "the root" } else { &self.start };
        let mut text = terminal.paragraph(&format!("{client}, started in {start}"), 0);
        text += &self.about_subagent(terminal);
        for (step, Step { title, refusal }) in self.steps.iter().enumerate() {
            let files = self.files.iter().enumerate().filter(|(_, file)| file.step == step);
            let mut body: String = files.map(|(index, file)| file.human(terminal, index + 1)).collect();
            if body.is_empty() {
                let why = refusal.as_ref().map(|refusal| format!(": {refusal}")).unwrap_or_default();
                body = terminal.paragraph(&format!("nothing{why}"), 2);
            }
            text += &terminal.section(title, &body);
        }
        let attached = self.attached.iter().map(|path| inert(path).into_owned());
        text += &terminal.section("Attached by the skills, and not counted below", &terminal.list(attached, 2));
        let compacted = self.compacted.as_deref().unwrap_or_default().iter().map(Compacted::human);
        text += &terminal.section("Taken away by the compaction", &terminal.list(compacted, 2));
        text += &self.offers.human(terminal);
        let absent = self.not_loaded.iter().map(|absent| format!("{}: {}", inert(&absent.path), absent.reason));
        text += &terminal.section("Not loaded", &terminal.list(absent, 2));
        let total: Chars = self.files.iter().map(|file| file.cell.loaded_chars).sum();
        format!("{text}\n{} in {}.\n", counted(total.0, "character"), counted(self.files.len(), "file"))
    }

    fn about_subagent(&self, terminal: Terminal) -> String {
        let Some(name) = self.agent else { return String::new() };
        let model = self.agent_model.map(|model| format!(", on {}", inert(model))).unwrap_or_default();
        let mut words = format!("This is the session of the subagent {}{model}.", inert(name));
        if self.lacks_launch_files {
            words += " It is given no CLAUDE.md at launch. Put what it must know in the prompt that starts it.";
        }
        terminal.paragraph(&words, 0)
    }

    /// The text itself. On a terminal, control characters other than line breaks and tabs are spelled out.
    pub fn text(&self, is_terminal: bool) -> String {
        let sections = self.files.iter().map(|file| {
            let text = if is_terminal {
                file.text.lines().map(inert_with_tabs).collect::<Vec<_>>().join("\n").into()
            } else {
                file.text.clone()
            };
            format!("==> {} ({}) <==\n{text}\n", inert(&file.path), status(file.cell.status))
        });
        sections.collect::<Vec<_>>().join("\n")
    }
}

impl Compacted {
    fn human(&self) -> String {
        let words = match self.returns {
            Return::IfRecent => {
                "depends on timing: it returns at once if it is among the five most recently changed files that the \
                 session read or loaded, and otherwise at the next touch"
            }
            Return::NextTouch => "returns at the next touch",
            Return::NextInvocation => {
                "returns when it is invoked again: skills that were invoked later use up the budget"
            }
        };
        format!("{}: {words}", inert(&self.path))
    }
}

impl Received<'_> {
    fn human(&self, terminal: Terminal, number: usize) -> String {
        const INDENT: usize = 6;
        let mut text = format!("{number:>4}. {}", inert(&self.path));
        if self.cell.fate.cut.is_some() {
            let share = terminal.paint(RED, &bar(self.cell.loaded_chars.0, self.cell.fate.whole.0));
            text += &format!("\n{:INDENT$}{share} {}: {}\n", "", status(self.cell.status), loss(&self.cell));
        } else {
            text += &format!(" ({})\n", counted(self.cell.loaded_chars.0, "character"));
        }
        for line in terminal.wrap(&self.reason, INDENT) {
            text += &format!("{:INDENT$}{}\n", "", terminal.paint(DIM, &line));
        }
        text + &lost_lines::human(terminal, &self.lost_entries, INDENT)
    }
}
