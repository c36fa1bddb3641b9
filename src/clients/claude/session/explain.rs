//! In words: why a file is there, or why it is not.

use super::launch::LOADS_ADDED_FOLDERS;
use crate::clients::claude::ClaudeProject;
use crate::clients::claude::skills::{active, body};
use crate::clients::claude::subagents::definition::Definition;
use crate::document::Document;
use crate::model::{Delivery, Omission, Origin, Reason, Target, When};
use crate::paths;
use crate::text::{clipped, counted, listed};

pub(super) fn why_loaded(project: &ClaudeProject, delivery: &Delivery) -> String {
    let (route, file) = (&delivery.route, &project[delivery.file]);
    let folder = project.display(route.folder);
    let is_launch = delivery.when == When::Launch;
    let is_added = || project.added.iter().any(|added| added.path == route.folder);
    let mut reasons = Vec::new();
    if !route.importers.is_empty() {
        reasons.push(format!(
            "imported by {}",
            route.importers.iter().map(|&id| project.name(id)).collect::<Vec<_>>().join(" → ")
        ));
    }
    match (route.pattern, file.scope().filter(|_| route.origin.is_rule())) {
        (Some(pattern), _) => reasons.push(format!("its `paths` match with `{}`", clipped(pattern))),
        (None, Some(scope)) => {
            let patterns = listed(scope.entries.iter().map(|entry| format!("`{}`", clipped(&entry.written))), 4);
            reasons.push(format!("a touched file matches its `paths`: {patterns}"));
        }
        (None, None) if !route.importers.is_empty() => {}
        (None, None) => reasons.push(match route.origin {
            Origin::Managed => "a managed file".into(),
            Origin::Policy => "the text of `claudeMd` in managed settings".into(),
            Origin::User => "the user's own file".into(),
            Origin::UserRule => "a rule of the user's with no `paths`".into(),
            Origin::Memory => "auto memory's index".into(),
            Origin::Agent => "the subagent's own instructions".into(),
            Origin::AgentMemory => "the index of a subagent's memory".into(),
            Origin::OutputStyle => "the output style that the settings select".into(),
            Origin::Skill | Origin::Command if is_launch => "the subagent preloads it".into(),
            Origin::Skill => invoked("skill", file.document()),
            Origin::Command => invoked("command", file.document()),
            Origin::Hook => super::hooks::why_loaded(project, delivery),
            _ if is_launch && !paths::is_within(route.folder, &project.starts[0].folder) && is_added() => {
                "its folder is given to --add-dir".into()
            }
            Origin::Rule if is_launch => "a rule with no `paths`".into(),
            Origin::Fallback if is_launch => "an AGENTS.md at or above the start folder".into(),
            Origin::Project | Origin::Local if is_launch => "at or above the start folder".into(),
            _ => format!("a file under {folder} is touched"),
        }),
    }
    if route.importers.is_empty() && route.entry.path != file.path {
        reasons.push(format!("through the link {}", project.display(&route.entry.path)));
    }
    reasons.join("; ")
}

fn invoked(kind: &str, document: Option<&Document>) -> String {
    let mut words = format!("the {kind} is invoked");
    if document.is_some_and(body::is_forked) {
        words += ", and goes to a subagent of its own";
    }
    let commands = document.map_or(0, |document| active::commands(document).len());
    if commands > 0 {
        words += &format!("; it runs {}, whose output is not shown or counted", counted(commands, "shell command"));
    }
    words
}

pub(super) fn why_not(project: &ClaudeProject, omission: &Omission) -> String {
    match omission.reason {
        Reason::NoFile if omission.reference.target == Target::Refused => {
            "the client does not load its extension".into()
        }
        Reason::NoFile => "there is no such file".into(),
        Reason::TooLarge => "it is over 4 MiB".into(),
        Reason::Over(limit) => format!("it is over {limit} bytes"),
        Reason::LongFrontmatter => "its frontmatter is over 65,536 characters".into(),
        Reason::Namesake(winner) => format!("{} has the same name", project.display(&winner.path)),
        Reason::Unregistered => {
            let document = omission.reference.file().and_then(|file| project[file].document());
            let flaw = document.and_then(|document| Definition::read(document).err());
            format!("it is not a subagent{}", flaw.map(|flaw| format!(": {flaw}")).unwrap_or_default())
        }
        Reason::Withheld => match omission.route.origin {
            Origin::OutputStyle => "no subagent is given the output style".into(),
            Origin::Hook => "a SessionStart hook does not run for a subagent".into(),
            _ => "this subagent is given no CLAUDE.md, AGENTS.md, rule or auto memory at launch".into(),
        },
        Reason::NotPreloaded => "a skill with `disable-model-invocation` or `paths` is not preloaded".into(),
        Reason::Empty => "it has no text besides frontmatter and comments".into(),
        Reason::TooDeep => "it is a fifth import hop".into(),
        Reason::Cycle => "it is already loading".into(),
        Reason::External => "it lies outside the start folder, which needs approval".into(),
        Reason::LinkedOut => "it is a link that leads out of the project".into(),
        Reason::OnlyOnDemand => "it loads only on demand".into(),
        Reason::NotUtf8 => "it is not valid UTF-8".into(),
        Reason::Excluded(ban) => {
            format!("`{}` in claudeMdExcludes of {}", clipped(ban.written), project.display(ban.settings))
        }
        Reason::Denied(ban) => {
            format!("`{}` in permissions.deny of {}", clipped(ban.written), project.display(ban.settings))
        }
        Reason::SwitchedOff(switch) => {
            let place = switch.settings.map_or("the environment".into(), |settings| project.display(settings));
            format!("{} is set in {place}", switch.variable)
        }
        Reason::Displaced(claude) => format!("{} switches AGENTS.md off", project.display(&claude.path)),
        Reason::OtherCheckout if paths::is_within(omission.route.folder, omission.start) => {
            "it belongs to the main checkout, and the session is in a worktree".into()
        }
        Reason::OtherCheckout => "it is in .claude/worktrees, and loads only in a session that starts there".into(),
        Reason::AddedOnly => format!("an added folder's files load only with {LOADS_ADDED_FOLDERS}=1"),
        Reason::Unmatchable => "no file can match its `paths`".into(),
        Reason::NotFollowed => "loadlint does not follow what it names".into(),
        Reason::SameText => "a launch file has the same text".into(),
    }
}
