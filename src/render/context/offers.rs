//! The skills and subagents that one session is told of.

use std::collections::HashSet;

use serde::Serialize;

use crate::model::{Described, Outcome, Project};
use crate::render::terminal::{Terminal, inert};
use crate::text::{Chars, Columns, counted};

#[derive(Default, Serialize)]
pub(super) struct Offers {
    skills: Vec<Skill>,
    /// Of the listing at launch.
    skill_listing: Option<Budget>,
    agents: Vec<Agent>,
    /// How many moments have been added.
    #[serde(skip)]
    steps: usize,
}

#[derive(Serialize)]
struct Skill {
    name: String,
    label: String,
    /// The moment that brings its listing: zero for the launch, and then one more for each step.
    step: usize,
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
            if self.steps == 0 {
                self.skill_listing = Some(Budget { budget, used, needed, bundled });
            }
            // A skill that waited for this moment is no longer unlisted.
            let paths: HashSet<String> = listing.skills.iter().map(|skill| project.name(skill.file)).collect();
            self.skills.retain(|skill| skill.status != Described::Unlisted || !paths.contains(&skill.path));
            self.skills.extend(listing.skills.iter().map(|skill| Skill {
                name: skill.name.into(),
                label: skill.label.to_string(),
                step: self.steps,
                path: project.name(skill.file),
                status: skill.status,
                text: skill.text().into(),
            }));
        }
        self.steps += 1;
        let agents = outcome.agents.iter();
        self.agents.extend(agents.map(|it| Agent {
            name: it.name.into(),
            path: project.name(it.file),
            text: it.text.clone(),
        }));
    }

    pub fn human(&self, terminal: Terminal) -> String {
        let size = |description: &str| counted(Chars::of(description).0, "character");
        let mut skills = String::new();
        if let Some(Budget { budget, used, bundled, .. }) = &self.skill_listing {
            let words = format!(
                "The listing takes {used} of {budget} columns. The client's own skills take {bundled} of those."
            );
            skills = terminal.paragraph(&words, 2);
        }
        let lines = self.skills.iter().map(|skill| {
            let words = match skill.status {
                Described::Whole => size(&skill.text),
                Described::Prefix => format!("cut to {}", size(&skill.text)),
                Described::Dropped => "name only: there is no room for its description".into(),
                Described::NameOnly => "name only, as the settings ask".into(),
                Described::Unlisted => "not listed".into(),
            };
            let when = if skill.step > 0 { ", in a later listing" } else { "" };
            format!("{}: {words}{when}", inert(&skill.name))
        });
        skills += &terminal.list(lines, 2);
        let agents = self.agents.iter().map(|agent| format!("{}: {}", inert(&agent.name), size(&agent.text)));
        terminal.section("Skills", &skills) + &terminal.section("Subagents", &terminal.list(agents, 2))
    }
}
