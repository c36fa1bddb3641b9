//! The subagent that a session starts by name: what it is allowed, and the model that it runs on.

use super::memory;
use super::registry::{self, Subagent};
use crate::clients::claude::session::View;
use crate::clients::claude::settings::Settings;
use crate::clients::claude::{ClaudeProject, Selector};
use crate::error::{Error, Result};
use crate::model::{Profile, StartAt};
use crate::text::{clipped, listed};

pub const MODEL_VARIABLE: &str = "CLAUDE_CODE_SUBAGENT_MODEL";
const INHERIT: &str = "inherit";
const EXPLORE: &str = "Explore";

/// A subagent that comes with the client.
pub struct BuiltIn {
    name: &'static str,
    model: Option<&'static str>,
    omits_launch_files: bool,
    /// Of the two tools that bring a listing.
    tools: &'static [&'static str],
}

/// Measured on Claude Code 2.1.358.
static BUILT_IN: [BuiltIn; 5] = [
    BuiltIn { name: "claude", model: None, omits_launch_files: false, tools: &["Agent", "Skill"] },
    BuiltIn { name: EXPLORE, model: Some(INHERIT), omits_launch_files: true, tools: &["Skill"] },
    BuiltIn { name: "general-purpose", model: None, omits_launch_files: false, tools: &["Agent", "Skill"] },
    BuiltIn { name: "Plan", model: Some(INHERIT), omits_launch_files: true, tools: &["Skill"] },
    BuiltIn { name: "statusline-setup", model: Some("sonnet"), omits_launch_files: false, tools: &[] },
];

#[derive(Clone, Copy)]
pub enum Started<'s, 'p> {
    Defined(&'s Subagent<'p>),
    BuiltIn(&'static BuiltIn),
}

impl<'s, 'p> Started<'s, 'p> {
    /// A definition takes the place of a built-in subagent of the same name.
    pub fn named(name: &str, registered: &'s [Subagent<'p>]) -> Option<Self> {
        let defined = registered.iter().find(|subagent| subagent.definition.name == name);
        defined.map(Self::Defined).or_else(|| BUILT_IN.iter().find(|known| known.name == name).map(Self::BuiltIn))
    }

    pub fn omits_launch_files(self) -> bool {
        match self {
            Self::Defined(subagent) => subagent.definition.omits_launch_files(),
            Self::BuiltIn(built_in) => built_in.omits_launch_files,
        }
    }

    pub fn has_tool(self, tool: &str, settings: &Settings) -> bool {
        match self {
            Self::Defined(Subagent { definition, .. }) => {
                definition.has_tool(tool, memory::is_kept(settings, definition))
            }
            Self::BuiltIn(built_in) => built_in.tools.contains(&tool),
        }
    }
}

/// The model that the subagent `name` asks for when a session on `parent` starts it. `None` if it runs on `parent`.
pub fn subagent_model(
    project: &ClaudeProject,
    name: &str,
    parent: &Profile,
    selector: &Selector,
) -> Result<Option<String>> {
    let start = &project.starts[0];
    let view = View { project, start: StartAt::Folder(&start.folder), settings: &start.own, with_personal: true };
    if let Some(ban) = view.settings.denying_subagent(name) {
        let place = project.display(ban.settings);
        return Err(Error::refused(format!("`{}` in permissions.deny of {place} forbids it", clipped(ban.written))));
    }
    let registered = registry::at_launch(view, &mut Vec::new());
    let is_parents_family =
        |alias: &str| parent.model.as_ref().is_some_and(|id| id.starts_with(&format!("claude-{alias}-")));
    let own = match Started::named(name, &registered) {
        Some(Started::Defined(subagent)) => subagent.definition.model(),
        Some(Started::BuiltIn(_)) if name == EXPLORE && is_parents_family("fable") => Some("opus"),
        Some(Started::BuiltIn(built_in)) => built_in.model,
        None => {
            let defined = registered.iter().map(|subagent| clipped(subagent.definition.name).into_owned());
            let names: Vec<String> = defined.chain(BUILT_IN.iter().map(|known| known.name.into())).collect();
            return Err(Error::with_help(
                format!("no subagent is registered as `{}`", clipped(name)),
                format!("use the `name` in its frontmatter; there are {}", listed(names, 20)),
            ));
        }
    };
    let asked = own.or(selector.variables.get(MODEL_VARIABLE)).map(str::to_lowercase);
    // An alias for the parent's own family means the parent's very model.
    Ok(asked.filter(|asked| asked != INHERIT && !is_parents_family(asked)))
}
