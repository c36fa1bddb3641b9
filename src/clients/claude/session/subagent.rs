//! What a subagent is given when it starts, as against the session that starts it.

use std::borrow::Cow;

use super::defuse::defuse_tags;
use super::fit::{memory_share, with_line_feeds};
use super::launch::Launch;
use crate::clients::claude::skills::registry::Skill;
use crate::clients::claude::skills::{self, body};
use crate::clients::claude::subagents::registry::Subagent;
use crate::clients::claude::subagents::start::Started;
use crate::clients::claude::subagents::{memory, registry};
use crate::clients::claude::{ClaudeText, style};
use crate::document::Document;
use crate::model::{Cut, Delivery, Fate, Limit, Omission, Origin, Outcome, Reason, Route, Status, When};
use crate::text::{Chars, is_js_space, js_trim, js_trimmed_span};

impl<'p> Launch<'p> {
    /// Adds the listing of subagents and the output style to a launch, and gives the subagents.
    pub fn add_subagents_and_style(&self, outcome: &mut Outcome<'p>) -> Vec<Subagent<'p>> {
        let subagents = registry::at_launch(self.view, &mut outcome.omissions);
        outcome.agents = registry::listing(self.view, &subagents);
        outcome.deliveries.splice(..0, style::selected(self.view));
        subagents
    }

    /// Turns the launch of a session, with its `outcome`, into that of a subagent which it starts.
    pub fn hand_to(&mut self, started: Started<'_, 'p>, outcome: &mut Outcome<'p>) {
        let view = self.view;
        let is_withheld = |delivery: &Delivery| match delivery.route.origin {
            Origin::Hook | Origin::OutputStyle => true,
            _ => started.omits_launch_files(),
        };
        let (withheld, mut given): (Vec<_>, Vec<_>) = outcome.deliveries.drain(..).partition(is_withheld);
        outcome.omissions.retain(|omission| !matches!(omission.route.origin, Origin::Agent));
        outcome.omissions.extend(withheld.into_iter().map(|delivery| self.omit(delivery, Reason::Withheld)));
        if started.omits_launch_files() {
            // A nested file can now import one of them.
            self.names.clear();
        }
        if let Started::Defined(subagent) = started {
            given.splice(..0, self.own_files(subagent, When::Launch));
            let skills = skills::registry::at_launch(view, &mut Vec::new());
            for skill in subagent.definition.preloads().iter().filter_map(|name| skill_named(&skills, name)) {
                let delivery = body::deliver(skill);
                if skill.is_for_user_only() || skill.waits_for_touch() {
                    outcome.omissions.push(self.omit(delivery, Reason::NotPreloaded));
                } else {
                    given.push(Delivery {
                        when: When::Launch,
                        usual: Fate { when: When::Launch, ..delivery.usual },
                        ..delivery
                    });
                }
            }
        }
        outcome.deliveries = given;
        if !started.has_tool("Agent", view.settings) {
            outcome.agents.clear();
        }
    }

    /// The body of a subagent's definition, and its memory.
    pub fn own_files(&self, subagent: &Subagent<'p>, when: When) -> Vec<Delivery<'p>> {
        let document = self.view.project[subagent.file].document();
        let body = document.map(|document| style::whole_body(subagent.file, document, subagent.route.clone(), when));
        body.into_iter().chain(self.memory_of(subagent, when)).collect()
    }

    fn memory_of(&self, Subagent { definition, route, .. }: &Subagent<'p>, when: When) -> Option<Delivery<'p>> {
        let (view, project) = (self.view, self.view.project);
        let path = memory::path(definition, view.start.folder(), project.user.as_ref().map(|user| &*user.path))?;
        let entry = project.agent_memories.get(&path).filter(|entry| view.with_personal || !entry.is_personal)?;
        let file = entry.file().filter(|_| memory::is_kept(view.settings, definition))?;
        let usual = memory_fate(project[file].document()?, when)?;
        let route = Route::to(entry, Origin::AgentMemory, route.folder);
        Some(Delivery { file, when, route, limit: Limit::Lines, usual, exceptions: Vec::new() })
    }

    fn omit(&self, delivery: Delivery<'p>, reason: Reason<'p>) -> Omission<'p> {
        super::controls::omission_of(self.view, delivery, reason)
    }
}

/// The skill that an entry of `skills` means: by its folder, or else by the `name` in its frontmatter.
pub fn skill_named<'s, 'p>(skills: &'s [Skill<'p>], name: &str) -> Option<&'s Skill<'p>> {
    let by_frontmatter =
        |skill: &&Skill| skill.route.origin == Origin::Skill && skill.document.value("name") == Some(name);
    skills.iter().find(|skill| skill.name == name).or_else(|| skills.iter().find(by_frontmatter))
}

/// Unlike auto memory, this keeps its frontmatter and comments, and they count. `None` if it is empty.
fn memory_fate(document: &Document, when: When) -> Option<Fate> {
    let span = js_trimmed_span(document.source.text());
    if span.is_empty() {
        return None;
    }
    let text = &document.source.text()[span.clone()];
    let (kept, whole) = (memory_share(text), Chars::of(&with_line_feeds(text)));
    if kept.len() == text.len() {
        return Some(Fate::whole(when, whole));
    }
    let offset = span.start + kept.len() + usize::from(text[kept.len()..].starts_with('\n'));
    let shown = kept.trim_end_matches(is_js_space);
    let cut = Cut { kept: shown.len(), offset, line: document.source.line_at(offset) };
    Some(Fate { when, status: Status::Prefix, loaded: Chars::of(&with_line_feeds(shown)), whole, cut: Some(cut) })
}

pub(super) fn memory_text(document: &Document, fate: &Fate) -> Cow<'static, str> {
    let text = js_trim(document.source.text());
    defuse_tags(&with_line_feeds(fate.cut.map_or(text, |cut| &text[..cut.kept]))).into_owned().into()
}
