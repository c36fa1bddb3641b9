//! The skills and commands that come with the client. Only their names and widths are kept, by version.

use serde::Deserialize;

use super::SkillLimits;
use crate::clients::claude::session::View;
use crate::text::{Chars, Columns};
use crate::version::Version;

#[derive(Deserialize)]
pub(super) struct BundledSet {
    since: Version,
    skills: Vec<Bundled>,
}

#[derive(Deserialize)]
#[serde(rename_all = "kebab-case")]
pub struct Bundled {
    pub name: String,
    /// The length of its description. Every character is one column wide, but for a line break.
    chars: Chars,
    /// Where the description has them.
    #[serde(default)]
    line_breaks: Vec<Chars>,
    #[serde(default)]
    pub is_unprotected: bool,
    #[serde(default)]
    is_always_on: bool,
    /// The feature without which it is absent.
    needs: Option<Feature>,
}

#[derive(Clone, Copy, Deserialize)]
#[serde(rename_all = "kebab-case")]
enum Feature {
    Cron,
    Workflows,
}

impl Bundled {
    /// The width of its description, once that is cut to `cap`.
    pub fn width(&self, cap: Chars) -> Columns {
        let length = self.chars.min(cap);
        Columns(length.0 - self.line_breaks.iter().filter(|&&at| at + Chars(1) < length).count())
    }
}

impl SkillLimits {
    /// Those that a session has. A version older than any that was measured gets those of the oldest that was.
    pub fn bundled<'s>(&'s self, view: View<'s>) -> impl Iterator<Item = &'s Bundled> {
        let set = self.bundled.iter().rfind(|set| set.since <= view.project.version).unwrap_or(&self.bundled[0]);
        let (addons, variables) = (&view.settings.addons, &view.settings.variables);
        let is_off = |setting: Option<bool>, variable| setting == Some(true) || variables.is_on(variable);
        let are_off = is_off(addons.disables_bundled, "CLAUDE_CODE_DISABLE_BUNDLED_SKILLS");
        let has_no_workflows = is_off(addons.disables_workflows, "CLAUDE_CODE_DISABLE_WORKFLOWS");
        set.skills.iter().filter(move |skill| match skill.needs {
            Some(Feature::Cron) if variables.is_on("CLAUDE_CODE_DISABLE_CRON") => false,
            Some(Feature::Workflows) if has_no_workflows => false,
            _ => skill.is_always_on || !are_off,
        })
    }

    /// Whether the client has a skill or a command of its own by this name.
    pub(super) fn is_built_in(&self, view: View, name: &str) -> bool {
        self.is_command(name)
            || self.unlisted_skills.iter().any(|skill| skill == name)
            || self.bundled(view).any(|it| it.name == name)
    }

    /// Whether the client has a command, and not a skill, by this name.
    pub(super) fn is_command(&self, name: &str) -> bool {
        self.built_in_commands.iter().any(|command| command == name)
    }
}
