//! Whether a split would do a file any good, and how much room its parts have.

use std::collections::BTreeSet;
use std::path::PathBuf;

use super::input::{Input, unhelped};
use super::others::{OtherReader, other_readers};
use super::sessions::Sessions;
use crate::clients::claude::{Behaviour, ClaudeText, limits};
use crate::error::Result;
use crate::model::{Limit, Origin, Status, When};
use crate::text::Chars;
use crate::threads;

/// What the ways in which a file loads ask of its parts.
pub struct Need {
    /// Whether the file needs a split at all.
    pub is_due: bool,
    /// The most that a rule may have.
    pub rule_room: Chars,
    /// The most that the file itself may have, or an import that loads as it does.
    pub room: Chars,
    /// The folders whose CLAUDE.md or AGENTS.md it is, in some session.
    pub heads: BTreeSet<PathBuf>,
    pub others: Vec<OtherReader>,
    loads_at_launch: bool,
    loads: bool,
}

impl Need {
    pub fn of<'a>(input: &Input<'a>, sessions: &Sessions<'a>) -> Result<Self> {
        let (project, id, cap) = (&input.opened.project, input.id, input.cap()?);
        let mut arrivals = input.survey.arrivals(id).to_vec();
        let loads_at_launch = arrivals.iter().any(|it| it.when == When::Launch);
        let profile = input.tightest()?;
        let from_each_start = threads::map(&sessions.starts, sessions.starts.len(), |&start| {
            let occasions = sessions.play(project, start, false, profile).into_values();
            occasions.flat_map(|occasion| occasion.deliveries).filter(|it| it.file == id).collect::<Vec<_>>()
        });
        arrivals.extend(from_each_start.into_iter().flatten());
        let comes_under = |limit: Limit| arrivals.iter().any(|it| it.limit == limit);
        let others = other_readers(input);
        // What does not load yet may be about to, on demand, once a pattern or an import is repaired.
        let is_awaited = (arrivals.is_empty() && others.is_empty()) || (!loads_at_launch && input.is_awaited());
        let is_capped = (is_awaited || comes_under(Limit::Cap)) && Behaviour::OnDemandCap.is_in(project.version);
        let is_agents = comes_under(Limit::Preview);

        let (chars, rule_room) = (input.document.chars(), limits().comfortable(cap));
        let agents_room = limits().comfortable(limits().agents_file_chars);
        let loses = input.is_skipped()
            || arrivals.iter().any(|it| it.usual.status == Status::Preview)
            || (is_capped && chars > rule_room)
            || (is_agents && chars > agents_room);
        let is_due = loses || (loads_at_launch && Chars::of(input.document.untrimmed_text()) > cap);

        for other in others.iter().filter(|other| other.is_checked && other.is_cut) {
            let title = other.client.title;
            if !loses && loads_at_launch {
                let preamble = "Claude Code loads all of it at launch, where a split saves no context, and ";
                return Err(input.no_use_to(other.client, preamble));
            } else if !loses {
                return Err(input.no_use_to(other.client, &format!("only {title} cuts it, and ")));
            } else if other.is_certain {
                let cause = format!("{title} cuts it too, and a split does nothing for {}", unhelped(other.client));
                return Err(input.harm(&cause));
            }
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
            others,
            loads_at_launch,
            loads: !arrivals.is_empty(),
        })
    }

    /// How much of the file might stay in it so that another client needs none of the parts, the most first.
    pub fn reaches_of_others(&self) -> Vec<usize> {
        let ends: BTreeSet<usize> = self.others.iter().map(|other| other.reaches).filter(|&end| end > 0).collect();
        ends.into_iter().rev().collect()
    }

    pub fn notes(&self, input: &Input) -> Vec<String> {
        let mut notes = Vec::new();
        if self.loads_at_launch {
            notes.push(format!(
                "This file loads at launch, where nothing is cut, so a split saves no context. To save some, move a section into a scoped rule:\n{}",
                input.command("--section HEADING --paths GLOB")
            ));
        }
        if !self.loads {
            notes.push("Claude Code does not load this file as things stand. `loadlint show` says why.".into());
        }
        for OtherReader { client, .. } in self.others.iter().filter(|other| self.is_due && other.is_cut) {
            let (title, advice) = (client.title, client.advice_when_cut);
            notes.push(format!("This does nothing for {}. For {title}, {advice}.", unhelped(client)));
        }
        notes
    }
}
