//! From a model id, a window and the client's variables to a cap.

use std::collections::HashMap;

use serde::Deserialize;

use super::DATA;
use crate::clients::claude::CLIENT;
use crate::model::{Profile, Variables};
use crate::text::{Chars, Tokens};

const LARGE_WINDOW_SUFFIX: &str = "[1m]";

#[derive(Deserialize)]
#[serde(rename_all = "kebab-case")]
pub(super) struct Models {
    least_cap: Chars,
    window_percent: usize,
    small_window: Tokens,
    large_window: Tokens,
    default: String,
    older: Family,
    newer: Family,
    aliases: HashMap<String, String>,
}

#[derive(Deserialize)]
#[serde(rename_all = "kebab-case")]
struct Family {
    chars_per_token: usize,
    ids: Vec<String>,
}

impl Family {
    fn has(&self, id: &str) -> bool {
        self.ids.iter().any(|known| id.contains(known))
    }

    fn cap(&self, window: Tokens) -> Chars {
        let share = window.0.saturating_mul(DATA.models.window_percent * self.chars_per_token);
        DATA.models.least_cap.max(Chars(share.saturating_add(50) / 100))
    }
}

pub struct Choice {
    pub profile: Profile,
    /// What was taken for granted, in words, if the model is unknown.
    pub assumption: Option<String>,
}

/// The cap of a current model with this window.
pub fn cap_for_window(window: Tokens) -> Chars {
    DATA.models.newer.cap(window)
}

/// The profile of a model, or of the default one. A given `window` replaces the model's own.
pub fn choose(model: Option<&str>, window: Option<Tokens>, variables: &Variables) -> Choice {
    let models = &DATA.models;
    let named = model.filter(|model| !model.eq_ignore_ascii_case("default")).unwrap_or(&models.default).to_lowercase();
    let bare = named.strip_suffix(LARGE_WINDOW_SUFFIX).unwrap_or(&named);
    let id = alias_target(bare, variables).unwrap_or(bare).to_lowercase().replace('.', "-");
    let is_older = models.older.has(&id);
    let is_known = is_older || models.newer.has(&id) || models.aliases.contains_key(&id);

    let large_is_off = variables.is_on("CLAUDE_CODE_DISABLE_1M_CONTEXT");
    let asks_large = named.ends_with(LARGE_WINDOW_SUFFIX) || id.ends_with(LARGE_WINDOW_SUFFIX);
    let stated = variables.get("CLAUDE_CODE_MAX_CONTEXT_TOKENS").and_then(|tokens| tokens.parse().ok());
    let stated = stated.filter(|&tokens| tokens > 0).map(Tokens);
    let window = window.unwrap_or(match stated {
        Some(stated) if variables.is_on("DISABLE_COMPACT") => stated,
        _ if asks_large && !large_is_off => models.large_window,
        Some(stated) if !is_known => stated,
        _ if large_is_off || is_older => models.small_window,
        _ => models.large_window,
    });

    let family = if is_older { &models.older } else { &models.newer };
    let cap = family.cap(window);
    let built_in = CLIENT.built_in_profiles().find(|profile| profile.cap == Some(cap));
    let assumption = (!is_known).then(|| {
        format!(
            "unknown model `{id}`: assumed, as Claude Code does, a current model with a {window}-token window, \
             so a cap of {cap} characters (--window sets another)"
        )
    });
    let name = built_in.map_or_else(|| format!("window-{}", window.0), |profile| profile.name);
    Choice { profile: Profile { name, client: &CLIENT, cap: Some(cap), model: Some(id) }, assumption }
}

fn alias_target<'a>(alias: &str, variables: &'a Variables) -> Option<&'a str> {
    const CLOUDS: [&str; 3] = ["CLAUDE_CODE_USE_BEDROCK", "CLAUDE_CODE_USE_FOUNDRY", "CLAUDE_CODE_USE_VERTEX"];
    variables.get(DATA.models.aliases.get(alias)?).or_else(|| match alias {
        // Documented, not measured: on these clouds the two aliases still mean 4.5 models.
        _ if !CLOUDS.iter().any(|cloud| variables.is_on(cloud)) => None,
        "sonnet" => Some("claude-sonnet-4-5"),
        "haiku" => Some("claude-haiku-4-5"),
        _ => None,
    })
}
