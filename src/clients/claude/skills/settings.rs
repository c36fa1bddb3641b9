//! The settings that bear on skills, subagents and styles.

use std::collections::HashMap;

use serde_json::{Map, Value};

use crate::text::Chars;

#[derive(Clone, Debug, Default)]
pub struct AddonSettings {
    pub budget_fraction: Option<f64>,
    pub description_chars: Option<Chars>,
    pub disables_bundled: Option<bool>,
    pub disables_workflows: Option<bool>,
    /// Without the Skill tool, the model gets no listing.
    pub denies_skill_tool: bool,
    /// `enabledPlugins`, in the order in which they were first named.
    pub plugins: Map<String, Value>,
    pub overrides: HashMap<String, Visibility>,
    pub output_style: Option<String>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Visibility {
    Listed,
    NameOnly,
    Unlisted,
}

impl AddonSettings {
    pub fn of(json: &Value) -> Self {
        let overrides = json["skillOverrides"].as_object().into_iter().flatten().map(|(name, value)| {
            let visibility = match value.as_str() {
                Some("name-only") => Visibility::NameOnly,
                Some("off" | "user-invocable-only") => Visibility::Unlisted,
                _ => Visibility::Listed,
            };
            (name.clone(), visibility)
        });
        Self {
            budget_fraction: json["skillListingBudgetFraction"].as_f64(),
            description_chars: json["skillListingMaxDescChars"].as_f64().map(|chars| Chars(chars as usize)),
            disables_bundled: json["disableBundledSkills"].as_bool(),
            disables_workflows: json["disableWorkflows"].as_bool(),
            denies_skill_tool: json["permissions"]["deny"]
                .as_array()
                .is_some_and(|rules| rules.contains(&"Skill".into())),
            plugins: json["enabledPlugins"].as_object().cloned().unwrap_or_default(),
            overrides: overrides.collect(),
            output_style: json["outputStyle"].as_str().map(str::to_owned),
        }
    }

    pub fn override_with(&mut self, other: &Self) {
        self.budget_fraction = other.budget_fraction.or(self.budget_fraction);
        self.description_chars = other.description_chars.or(self.description_chars);
        self.disables_bundled = other.disables_bundled.or(self.disables_bundled);
        self.disables_workflows = other.disables_workflows.or(self.disables_workflows);
        self.denies_skill_tool |= other.denies_skill_tool;
        self.plugins.extend(other.plugins.clone());
        self.overrides.extend(other.overrides.clone());
        self.output_style = other.output_style.clone().or(self.output_style.take());
    }

    /// A subfolder's skill that is listed as `sub:name` also obeys what is said of its `own_name`.
    pub fn visibility(&self, name: &str, own_name: &str) -> Visibility {
        self.overrides.get(name).or(self.overrides.get(own_name)).copied().unwrap_or(Visibility::Listed)
    }
}
