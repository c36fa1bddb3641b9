//! Which model a session runs, given the name that was asked for, the provider and the settings.

use std::collections::HashMap;

use serde::Deserialize;

use super::DATA;
use crate::model::Variables;
use crate::version::Version;

const LARGE_WINDOW_SUFFIX: &str = "[1m]";

/// The keys of the settings that bear on the model.
#[derive(Clone, Debug, Default)]
pub struct ModelSettings {
    pub model: Option<String>,
    /// `modelOverrides`, in the order written: a model, and the name that the provider has for it.
    pub overrides: Vec<(String, String)>,
    pub available: Option<Vec<String>>,
    pub enforces_available: Option<bool>,
}

#[derive(Deserialize)]
#[serde(rename_all = "kebab-case")]
pub(super) struct Family {
    /// The variable that replaces what the family's alias means.
    variable: String,
    /// Newest first.
    pub models: Vec<String>,
}

#[derive(Deserialize)]
#[serde(rename_all = "kebab-case")]
pub(super) struct Provider {
    /// The variable that selects it. The last provider has none.
    variable: Option<String>,
    default: String,
    /// The default is `sonnet` if a variable says what that means, and none says what `opus` means.
    #[serde(default)]
    follows_pinned_sonnet: bool,
    #[serde(default)]
    replaces_retired: bool,
    /// An alias that `availableModels` blocks becomes the newest model of its family that the list allows.
    #[serde(default)]
    falls_back_in_family: bool,
    /// The models for which the provider has an id of another form, which the list does not match.
    #[serde(default)]
    no_fallback_to: Vec<String>,
    /// The aliases that do not mean the newest model of their family.
    #[serde(default)]
    aliases: HashMap<String, OlderAlias>,
}

#[derive(Deserialize)]
struct OlderAlias {
    model: String,
    /// The first version of the client in which this no longer holds.
    until: Option<Version>,
}

/// A model's name in lower case, and whether `[1m]` followed it.
pub(super) struct Name {
    pub id: String,
    pub asks_large_window: bool,
}

impl Name {
    pub fn new(written: &str) -> Self {
        let lower = written.trim().to_lowercase();
        let bare = lower.strip_suffix(LARGE_WINDOW_SUFFIX);
        Self { id: bare.unwrap_or(&lower).to_owned(), asks_large_window: bare.is_some() }
    }
}

/// All that decides the model, besides the name that is asked for.
pub struct Selector<'a> {
    pub variables: &'a Variables,
    pub settings: &'a ModelSettings,
    pub version: Version,
}

impl Selector<'_> {
    /// The model that runs when `--model` is `asked`.
    pub(super) fn select(&self, asked: Option<&str>) -> Name {
        let asked = asked.or(self.variables.get("ANTHROPIC_MODEL")).or(self.settings.model.as_deref());
        let asked = asked.map(Name::new).filter(|name| name.id != "default");
        let selected = asked.and_then(|name| self.permitted(&name)).unwrap_or_else(|| self.default_model());
        let is_replaced = DATA.models.retired.contains(&selected.id)
            && self.provider().replaces_retired
            && !self.variables.is_on("CLAUDE_CODE_DISABLE_LEGACY_MODEL_REMAP");
        if is_replaced { self.resolve(&Name { id: "opus".into(), ..selected }) } else { selected }
    }

    /// The name that is sent for a model, and the model that `modelOverrides` gives that name to.
    pub(super) fn names_of(&self, id: &str) -> Vec<String> {
        let overrides = &self.settings.overrides;
        let sent = overrides.iter().find(|(model, _)| model == id).map_or(id.into(), |(_, name)| Name::new(name).id);
        let meant = overrides.iter().find(|(_, name)| Name::new(name).id == sent).map(|(model, _)| Name::new(model).id);
        [sent].into_iter().chain(meant).collect()
    }

    fn provider(&self) -> &'static Provider {
        let is_selected = |provider: &&Provider| provider.variable.as_ref().is_none_or(|it| self.variables.is_on(it));
        DATA.models.providers.iter().find(is_selected).expect("the last provider needs no variable")
    }

    fn default_model(&self) -> Name {
        let is_enforced = self.settings.enforces_available == Some(true);
        let chosen = self.variables.get("ANTHROPIC_DEFAULT_MODEL").map(Name::new);
        if let Some(chosen) = chosen.filter(|name| !["default", "inherit", "opusplan", "haiku"].contains(&&*name.id))
            && !is_enforced
            && let Some(permitted) = self.permitted(&chosen)
        {
            return permitted;
        }
        let provider = self.provider();
        let is_sonnet =
            provider.follows_pinned_sonnet && self.pinned("sonnet").is_some() && self.pinned("opus").is_none();
        let usual = self.resolve(&Name::new(if is_sonnet { "sonnet" } else { &provider.default }));
        if !is_enforced || self.is_available(&usual.id) {
            return usual;
        }
        let listed = self.settings.available.iter().flatten().filter_map(|entry| self.permitted(&Name::new(entry)));
        let mut known = listed.filter(|name| self.names_of(&name.id).iter().any(|id| id.contains("claude-")));
        known.next().unwrap_or(usual)
    }

    /// The model that a name stands for, or `None` if `availableModels` blocks it.
    fn permitted(&self, name: &Name) -> Option<Name> {
        let resolved = self.resolve(name);
        let family = DATA.models.families.get(&name.id);
        if self.is_available(&resolved.id) || (family.is_none() && self.is_available(&name.id)) {
            return Some(resolved);
        }
        let provider = self.provider();
        if !provider.falls_back_in_family {
            return None;
        }
        let mut candidates = family?.models.iter().filter(|model| !provider.no_fallback_to.contains(model));
        let newest = candidates.find(|model| self.is_available(model))?;
        Some(Name { id: newest.clone(), asks_large_window: name.asks_large_window })
    }

    /// Replaces an alias with its model.
    fn resolve(&self, name: &Name) -> Name {
        let alias = DATA.models.aliases.get(&name.id).unwrap_or(&name.id);
        let older = self.provider().aliases.get(alias).filter(|it| it.until.is_none_or(|until| self.version < until));
        let newest = DATA.models.families.get(alias).map(|family| family.models[0].as_str());
        let model = self.pinned(alias).or(older.map(|older| older.model.as_str())).or(newest);
        let model = Name::new(model.unwrap_or(&name.id));
        Name { asks_large_window: name.asks_large_window || model.asks_large_window, ..model }
    }

    fn pinned(&self, family: &str) -> Option<&str> {
        self.variables.get(&DATA.models.families.get(family)?.variable)
    }

    fn is_available(&self, id: &str) -> bool {
        let Some(available) = &self.settings.available else { return true };
        let entries: Vec<String> = available.iter().map(|entry| Name::new(entry).id).collect();
        // An entry for one version of a family switches off the entry for the whole family.
        let is_open = |family: &&String| {
            entries.contains(family) && !entries.iter().any(|entry| entry != *family && entry.contains(*family))
        };
        let open: Vec<&String> = DATA.models.families.keys().filter(is_open).collect();
        let versions = entries.iter().filter(|entry| !DATA.models.families.contains_key(*entry));
        self.names_of(id).iter().map(String::as_str).chain([id]).any(|id| {
            open.iter().any(|family| id.contains(*family)) || versions.clone().any(|entry| has_prefix(id, entry))
        })
    }
}

/// Whether `id` is `entry`, or goes on from it after a hyphen. The entry may leave out `claude-`.
fn has_prefix(id: &str, entry: &str) -> bool {
    let mut rests = [id, id.trim_start_matches("claude-")].into_iter().filter_map(|id| id.strip_prefix(entry));
    rests.any(|rest| rest.is_empty() || rest.starts_with('-'))
}
