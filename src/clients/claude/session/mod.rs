//! What a Claude Code session is given, by which route, and how much of it. No I/O.
//!
//! `launch` plays the start of a session and `touch` each read after it. Both find their files with `gather`, which
//! follows imports, and `agents`, which has the rules for AGENTS.md. `fit` then cuts each file to its limit. This file
//! joins them, with hooks, skills, subagents and compaction, into the client's [`Loader`].

mod agents;
mod compact;
mod controls;
mod defuse;
mod explain;
mod fit;
mod gather;
mod heaviest;
mod hooks;
mod launch;
mod subagent;
mod touch;

use std::borrow::Cow;
use std::collections::{HashMap, HashSet};
use std::ops::Range;
use std::path::Path;

use self::compact::History;
pub use self::compact::{KEPT_OF_A_SKILL, cut_by_compaction};
pub use self::fit::{fate_under_cap, preview};
pub use self::gather::View;
pub use self::heaviest::touches_over;
pub use self::hooks::HookOutput;
use self::launch::Launch;
pub use self::subagent::skill_named;
use self::touch::Session;
use super::settings::Event;
use super::skills::later::LaterSkills;
use super::skills::{self, body, registry};
use super::subagents::{self, start::Started};
use super::{CLIENT, ClaudeProject, ClaudeText, limits, scope, style};
use crate::model::{
    Client, Delivery, Fate, File, FileId, Files, Loader, Moment, Omission, Origin, Outcome, Profile, Route, Scenario,
    StartAt, Touch, Usage, When,
};
use crate::paths;
use crate::text::Chars;
use crate::tree::Tree;

impl Loader for ClaudeProject {
    fn client(&self) -> &'static Client {
        &CLIENT
    }

    fn usage(&self, _: &dyn Fn(&Path) -> bool) -> Usage {
        Usage::Certain
    }

    fn starts(&self) -> Vec<&Path> {
        self.starts.iter().map(|start| start.folder.as_path()).collect()
    }

    fn moments<'p>(&'p self, start: StartAt<'p>) -> Vec<Moment<'p>> {
        let mut moments: Vec<Moment> = touched_folders(self, start).map(Moment::TouchAnyIn).collect();
        let view = View { project: self, start, settings: self.settings_at(start, true), with_personal: true };
        moments.extend(registry::at_launch(view, &mut Vec::new()).iter().map(|skill| Moment::Invoke(skill.name)));
        let subagents = subagents::registry::at_launch(view, &mut Vec::new());
        moments.extend(subagents.iter().map(|subagent| Moment::Delegate(subagent.definition.name)));
        if hooks::of_start(self, start).iter().any(|hook| hook.event == Event::Restart) {
            moments.push(Moment::Restart);
        }
        moments
    }

    fn heaviest_touches<'p>(
        &'p self,
        _: &'p Files,
        tree: &dyn Tree,
        profiles: &[&'p Profile],
    ) -> Vec<Option<Touch<'p>>> {
        heaviest::heaviest_touches(self, tree, profiles)
    }

    fn files_in_scopes(&self, tree: &dyn Tree, routes: &[&Route]) -> Vec<HashSet<usize>> {
        scope::files_in_scopes(tree, routes)
    }

    fn has_personal_settings(&self) -> bool {
        self.starts.iter().flat_map(|start| &start.hooks).any(|hook| hook.is_personal())
    }

    fn play<'p>(
        &'p self,
        _: &'p Files,
        scenario: &Scenario<'p>,
        profiles: &[&'p Profile],
        take: &mut dyn FnMut(Moment<'p>, Outcome<'p>),
    ) {
        let (mut launch, mut outcome) = Launch::play(self, scenario.start, scenario.with_personal, profiles);
        let printed = |when| hooks::deliveries(self, scenario.start, scenario.with_personal, when);
        outcome.deliveries.splice(..0, printed(When::Launch));
        let skills = registry::at_launch(launch.view, &mut outcome.omissions);
        if !skills.is_empty() {
            outcome.skills = skills::listing::listings(launch.view, &skills, profiles);
        }
        let named: HashMap<&str, _> = skills.iter().map(|skill| (skill.name, skill)).collect();
        let subagents = launch.add_subagents_and_style(&mut outcome);
        let started = scenario.subagent.and_then(|name| Started::named(name, &subagents));
        let has_skill_tool = started.is_none_or(|started| started.has_tool("Skill", launch.view.settings));
        if let Some(started) = started {
            launch.hand_to(started, &mut outcome);
        }
        let subagents: HashMap<&str, _> = subagents.iter().map(|it| (it.definition.name, it)).collect();
        let mut history = History::default();
        let mut hand_over = |history: &mut History<'p>, moment, mut outcome: Outcome<'p>| {
            if !has_skill_tool {
                outcome.skills.clear();
            }
            if !scenario.is_each_alone {
                history.record(moment, &outcome);
            }
            take(moment, outcome);
        };
        hand_over(&mut history, Moment::Launch, outcome);
        let (mut session, mut later) = (Session::after(&launch), LaterSkills::default());
        for &moment in &scenario.moments {
            if scenario.is_each_alone {
                (session, history, later) = (Session::after(&launch), History::default(), LaterSkills::default());
            }
            let outcome = match moment {
                Moment::Launch => Outcome::default(),
                Moment::Restart => Outcome { deliveries: printed(When::Demand), ..Outcome::default() },
                Moment::Invoke(name) => {
                    match later.named(launch.view, &skills, name).as_ref().or(named.get(name).copied()) {
                        // A survey plays no touch first, but wants the body of such a skill all the same.
                        Some(skill) if skill.waits_for_touch() && !scenario.is_each_alone => {
                            Outcome::refused("it cannot be invoked until a file that its `paths` match is touched")
                        }
                        Some(skill) => history.invoke(launch.view, skill),
                        None => Outcome::refused("no skill or command has that name"),
                    }
                }
                Moment::Delegate(name) => {
                    let own_files = subagents.get(name).map(|subagent| launch.own_files(subagent, When::Demand));
                    Outcome { deliveries: own_files.unwrap_or_default(), ..Outcome::default() }
                }
                Moment::Compact => Outcome {
                    skills: later.merged(launch.view, &skills, &launch.profiles),
                    ..history.compact(launch.view)
                },
                Moment::Touch(file) => match session.touch(file) {
                    outcome @ Outcome { refusal: Some(_), .. } => outcome,
                    outcome => Outcome { skills: later.touch(launch.view, &skills, file, &launch.profiles), ..outcome },
                },
                Moment::TouchAnyIn(folder) => session.touch_any_in(folder),
            };
            hand_over(&mut history, moment, outcome);
        }
    }

    fn text<'p>(&self, file: &'p File, delivery: &Delivery, fate: &Fate) -> Option<Cow<'p, str>> {
        let document = file.document()?;
        Some(match delivery.route.origin {
            Origin::Policy => controls::policy_text(self)?.to_owned().into(),
            Origin::Skill | Origin::Command => {
                let rendered = body::Rendered::new(document, &delivery.route.entry.path, &self.starts[0].folder);
                compact::received_text(rendered, fate).into()
            }
            Origin::Agent | Origin::OutputStyle => style::body(document).into(),
            Origin::AgentMemory => subagent::memory_text(document, fate),
            Origin::Hook => hooks::received_text(document, fate),
            _ => fit::received_text(document, delivery.limit, fate),
        })
    }

    fn why_loaded(&self, _: &Files, delivery: &Delivery) -> String {
        explain::why_loaded(self, delivery)
    }

    fn why_not(&self, _: &Files, omission: &Omission) -> String {
        explain::why_not(self, omission)
    }

    fn imports(&self, file: FileId) -> Vec<(Range<usize>, FileId)> {
        let imports = self[file].imports.iter().filter(|import| import.mention.is_prose && import.secret().is_none());
        imports.filter_map(|import| Some((import.mention.span.clone(), import.reference.as_ref()?.file()?))).collect()
    }

    /// The client counts the text before it is trimmed, and leaves out each file over the cap.
    fn launch_warning(&self, launched: &[&File], profile: &Profile) -> Option<(Chars, Chars)> {
        let cap = profile.cap?;
        let lengths = launched.iter().filter_map(|file| Some(Chars::of(file.document()?.untrimmed_text())));
        Some((lengths.filter(|&length| length <= cap).sum(), limits().launch_total(cap)))
    }
}

/// The start, and the folders below it that have instruction files.
fn touched_folders<'p>(project: &'p ClaudeProject, start: StartAt<'p>) -> impl Iterator<Item = &'p Path> {
    let later = match start {
        // Parents come first, so the folders below the start stand together.
        StartAt::Folder(start) => &project.folders[project.folders.partition_point(|folder| folder.path <= start)..],
        StartAt::Below(_) => &[],
    };
    let below = later.iter().map(|folder| folder.path.as_path());
    [start.folder()].into_iter().chain(below.take_while(move |folder| paths::is_within(start.folder(), folder)))
}
