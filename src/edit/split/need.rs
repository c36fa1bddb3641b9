//! Whether a split would do a file any good, and how much room its parts have.

use std::collections::BTreeSet;
use std::path::PathBuf;

use super::sessions::Sessions;
use super::subject::Subject;
use crate::error::Result;
use crate::load::{Channel, Origin};
use crate::profile::{Behaviour, limits};
use crate::text::Chars;

/// What the ways in which a file loads ask of its parts.
pub struct Need {
    pub is_due: bool,
    /// The most that a rule may have.
    pub rule_room: Chars,
    /// The most that the file itself may have, or an import that loads as it does.
    pub room: Chars,
    /// The folders whose CLAUDE.md or AGENTS.md it is, in some session.
    pub heads: BTreeSet<PathBuf>,
    /// How much of the file Codex receives today.
    pub codex_keeps: Option<usize>,
    pub is_codex_checked: bool,
    is_cut_for_codex: bool,
    loads_at_launch: bool,
    loads: bool,
}

impl Need {
    pub fn of(subject: &Subject, sessions: &Sessions) -> Result<Self> {
        let (project, id, cap) = (subject.project, subject.id, subject.cap()?);
        let mut arrivals: Vec<_> = subject.survey.claude_arrivals(id).cloned().collect();
        let loads_at_launch = arrivals.iter().any(|it| it.channel == Channel::Launch);
        for start in &sessions.starts {
            arrivals.extend(sessions.play(project, start, false).into_values().flatten().filter(|it| it.file == id));
        }
        let comes_by = |is_it: fn(&Channel) -> bool| arrivals.iter().any(|it| is_it(&it.channel));
        let ends = subject.codex_ends();
        // What does not load yet may be about to, on demand, once a pattern or an import is repaired.
        let is_awaited = (arrivals.is_empty() && ends.is_empty()) || (!loads_at_launch && subject.is_awaited());
        let is_capped =
            (is_awaited || comes_by(|it| *it == Channel::Demand)) && project.client.has(Behaviour::OnDemandCap);
        let is_agents = comes_by(|it| matches!(it, Channel::Agents | Channel::Preview { .. }));

        let (chars, rule_room) = (subject.document.chars(), limits().comfortable(cap));
        let agents_room = limits().comfortable(limits().agents_file_chars);
        let loses = subject.is_skipped()
            || comes_by(|it| matches!(it, Channel::Preview { .. }))
            || (is_capped && chars > rule_room)
            || (is_agents && chars > agents_room);
        let is_due = loses || (loads_at_launch && Chars::of(subject.document.untrimmed_text()) > cap);

        let is_codex_checked = subject.is_codex_checked();
        let is_cut_for_codex = subject.is_cut_for_codex();
        if is_codex_checked && is_cut_for_codex && !loses {
            return Err(subject.no_use_to_codex(match loads_at_launch {
                true => "Claude Code loads all of it at launch, where a split saves no context, and ",
                false => "only Codex cuts it, and ",
            }));
        }
        if is_codex_checked && is_cut_for_codex && subject.site.selection.is_sure_of_codex(subject.site.tree) {
            let cause =
                "Codex cuts it too, and a split does nothing for Codex, which follows no imports and reads no rules";
            return Err(subject.refusal(cause, &subject.for_claude_alone()));
        }
        let heads = arrivals.iter().filter(|it| it.route.importers.is_empty() && it.route.origin != Origin::Rule);
        Ok(Self {
            is_due,
            rule_room,
            room: match (is_agents, is_capped || loads_at_launch) {
                (true, true) => agents_room.min(rule_room),
                (true, false) => agents_room,
                (false, _) => rule_room,
            },
            heads: heads.map(|it| it.route.folder.to_owned()).collect(),
            codex_keeps: ends.into_iter().max().filter(|&end| end > 0),
            is_codex_checked,
            is_cut_for_codex,
            loads_at_launch,
            loads: !arrivals.is_empty(),
        })
    }

    pub fn notes(&self, subject: &Subject) -> Vec<String> {
        let mut notes = Vec::new();
        if self.loads_at_launch {
            notes.push(format!(
                "This file loads at launch, where nothing is cut, so a split saves no context. To save some, move a section into a scoped rule:\n{}",
                subject.command("--section HEADING --paths GLOB")
            ));
        }
        if !self.loads {
            notes.push("Claude Code does not load this file as things stand. `loadlint show` says why.".into());
        }
        if self.is_due && self.is_cut_for_codex {
            notes.push("This does nothing for Codex, which reads none of the new parts. For Codex, shorten the text or raise `project_doc_max_bytes`.".into());
        }
        notes
    }
}
