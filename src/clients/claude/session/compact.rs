//! What is left of a session once its conversation has been replaced by a summary.
//!
//! The launch files come again. The skills that were invoked come again within a budget. A file that was loaded on
//! demand may come again, depending on what else was read and when each file was last changed.

use super::gather::View;
use super::hooks;
use crate::clients::claude::skills::attachments;
use crate::clients::claude::skills::body::{self, Rendered};
use crate::clients::claude::skills::registry::Skill;
use crate::model::{Delivery, Fate, FileId, Limit, ListedAgent, Moment, Origin, Outcome, Return};
use crate::text::{Bytes, Chars, Tokens};

// Measured on 2.1.358.
const CHARS_PER_TOKEN: usize = 4;
const MOST_FOR_ONE_SKILL: Tokens = Tokens(5_000);
const MOST_FOR_ALL_SKILLS: Tokens = Tokens(25_000);
/// What is kept of a skill that costs too much.
pub const KEPT_OF_A_SKILL: Chars = Chars(19_900);
const LARGEST_RESTORED_FILE: Bytes = Bytes(20_000);

/// What a session has been given so far.
#[derive(Default)]
pub(super) struct History<'p> {
    launched: Vec<Delivery<'p>>,
    agents: Vec<ListedAgent<'p>>,
    demanded: Vec<(FileId, Limit)>,
    /// The most recent last.
    invoked: Vec<Skill<'p>>,
}

impl<'p> History<'p> {
    pub fn record(&mut self, moment: Moment, outcome: &Outcome<'p>) {
        let files = outcome.deliveries.iter().filter(|delivery| delivery.route.origin != Origin::Hook);
        match moment {
            Moment::Launch => (self.launched, self.agents) = (files.cloned().collect(), outcome.agents.clone()),
            Moment::Touch(_) | Moment::TouchAnyIn(_) => self.demanded.extend(files.map(|it| (it.file, it.limit))),
            Moment::Invoke(_) | Moment::Delegate(_) | Moment::Restart | Moment::Compact => {}
        }
    }

    /// A second invocation brings no text, but makes the skill the most recent one.
    pub fn invoke(&mut self, view: View<'p>, skill: &Skill<'p>) -> Outcome<'p> {
        let earlier = self.invoked.iter().position(|other| other.name == skill.name);
        let is_loaded = earlier.map(|index| self.invoked.remove(index)).is_some() && !body::is_forked(skill.document);
        self.invoked.push(skill.clone());
        let attachments = if body::is_forked(skill.document) { &[] } else { attachments::find(skill.document) };
        let paths = attachments.iter().map(|attachment| attachment.path(&skill.route.entry.path, view.start.folder()));
        let attached = paths.filter(|path| view.settings.denying(path).is_none()).collect();
        Outcome {
            attached,
            deliveries: Vec::from_iter((!is_loaded).then(|| body::deliver(skill))),
            ..Outcome::default()
        }
    }

    /// All that the model has after a compaction, but for the listing of skills.
    pub fn compact(&self, view: View<'p>) -> Outcome<'p> {
        let mut outcome = Outcome { agents: self.agents.clone(), ..Outcome::default() };
        outcome.deliveries = hooks::after_compaction(view.project, view.start, view.with_personal);
        outcome.deliveries.extend(self.launched.iter().cloned());
        for &(file, limit) in &self.demanded {
            let may_return = limit == Limit::Cap && view.project[file].size() <= LARGEST_RESTORED_FILE;
            outcome.compacted.push((file, if may_return { Return::IfRecent } else { Return::NextTouch }));
        }
        let mut spent = Tokens(0);
        for skill in self.invoked.iter().rev().filter(|skill| !body::is_forked(skill.document)) {
            let rendered = Rendered::new(skill.document, &skill.route.entry.path, view.start.folder());
            let total = spent + cost(&rendered).min(MOST_FOR_ONE_SKILL);
            if total > MOST_FOR_ALL_SKILLS {
                outcome.compacted.push((skill.file, Return::NextInvocation));
                continue;
            }
            spent = total;
            let whole = body::deliver(skill);
            outcome.deliveries.push(Delivery { usual: cut_by_compaction(&rendered).unwrap_or(whole.usual), ..whole });
        }
        outcome
    }
}

/// The client's own estimate, with halves rounded up.
fn cost(rendered: &Rendered) -> Tokens {
    Tokens((Chars::of(&rendered.text).0 + CHARS_PER_TOKEN / 2) / CHARS_PER_TOKEN)
}

/// What returns of a body that is too long to return whole.
pub fn cut_by_compaction(rendered: &Rendered) -> Option<Fate> {
    (cost(rendered) > MOST_FOR_ONE_SKILL).then(|| rendered.cut_at(KEPT_OF_A_SKILL))
}

pub(super) fn received_text(rendered: Rendered, fate: &Fate) -> String {
    let mut text = rendered.text;
    if let Some(cut) = fate.cut {
        text.truncate(cut.kept);
        // The client cuts an emoji in two, and the half arrives as this.
        if Chars::of(&text) < KEPT_OF_A_SKILL {
            text.push(char::REPLACEMENT_CHARACTER);
        }
    }
    text
}
