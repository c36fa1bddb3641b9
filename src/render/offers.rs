//! The skills and subagents that one session is told of.

use serde::Serialize;

use super::context::some_lines;
use super::terminal::{BOLD, Terminal, inert};
use crate::model::{Described, Outcome, Project};
use crate::text::{Chars, Columns, counted};

#[derive(Default, Serialize)]
pub(super) struct Offers {
    skills: Vec<Skill>,
    /// Of the first listing.
    skill_listing: Option<Budget>,
    agents: Vec<Agent>,
}

#[derive(Serialize)]
struct Skill {
    name: String,
    path: String,
    status: Described,
    text: String,
}

#[derive(Serialize)]
struct Budget {
    budget: Columns,
    used: Columns,
    needed: Columns,
    bundled: Columns,
}

#[derive(Serialize)]
struct Agent {
    name: String,
    path: String,
    text: String,
}

impl Offers {
    pub fn add(&mut self, project: &Project, outcome: &Outcome) {
        for listing in &outcome.skills {
            let (budget, used, needed, bundled) = (listing.budget, listing.used, listing.needed, listing.bundled);
            self.skill_listing.get_or_insert(Budget { budget, used, needed, bundled });
            self.skills.extend(listing.skills.iter().map(|skill| Skill {
                name: skill.name.into(),
                path: project.name(skill.file),
                status: skill.status,
                text: skill.text().into(),
            }));
        }
        let agents = outcome.agents.iter();
        self.agents.extend(agents.map(|it| Agent {
            name: it.name.into(),
            path: project.name(it.file),
            text: it.text.clone(),
        }));
    }

    pub fn human(&self, terminal: Terminal) -> String {
        let mut text = String::new();
        let size = |description: &str| counted(Chars::of(description).0, "character");
        if let Some(Budget { budget, used, bundled, .. }) = &self.skill_listing {
            text += &format!("\n{}\n", terminal.paint(BOLD, "Skills"));
            text += &terminal.paragraph(
                &format!(
                    "The listing takes {used} of {budget} columns. The client's own skills take {bundled} of those."
                ),
                2,
            );
            let lines = self.skills.iter().map(|skill| {
                let words = match skill.status {
                    Described::Whole => size(&skill.text),
                    Described::Prefix => format!("cut to {}", size(&skill.text)),
                    Described::Dropped => "name only: there is no room for its description".into(),
                    Described::NameOnly => "name only, as the settings ask".into(),
                    Described::Unlisted => "not listed".into(),
                };
                format!("{}: {words}", inert(&skill.name))
            });
            text += &some_lines(terminal, lines, 2);
        }
        if !self.agents.is_empty() {
            text += &format!("\n{}\n", terminal.paint(BOLD, "Subagents"));
            text += &some_lines(
                terminal,
                self.agents.iter().map(|it| format!("{}: {}", inert(&it.name), size(&it.text))),
                2,
            );
        }
        text
    }
}
