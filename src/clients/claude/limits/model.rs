//! From a model, a window and the client's variables to a cap.

use std::collections::HashMap;

use serde::Deserialize;

use super::DATA;
use super::selection::{Family, ModelSettings, Name, Provider, Selector};
use crate::clients::claude::CLIENT;
use crate::model::{Profile, Variables};
use crate::text::{Chars, Tokens, clipped};

#[derive(Deserialize)]
#[serde(rename_all = "kebab-case")]
pub(super) struct Models {
    least_cap: Chars,
    window_percent: usize,
    small_window: Tokens,
    large_window: Tokens,
    chars_per_token: usize,
    older_chars_per_token: usize,
    older: Vec<String>,
    agents_first: Vec<String>,
    pub retired: Vec<String>,
    pub families: HashMap<String, Family>,
    /// The other names of families.
    pub aliases: HashMap<String, String>,
    pub providers: Vec<Provider>,
}

pub struct Choice {
    pub profile: Profile,
    /// What was taken for granted, in words, if the model is unknown.
    pub assumption: Option<String>,
}

/// The profile of a current model with this window.
pub fn profile_with_window(name: String, window: Tokens) -> Profile {
    let chars_per_token = DATA.models.chars_per_token;
    let window_chars = Chars(window.0.saturating_mul(chars_per_token));
    Profile { window: Some(window_chars), ..profile_with_cap(name, cap(window, chars_per_token)) }
}

/// The profile of a model whose window gives it this cap.
pub fn profile_with_cap(name: String, cap: Chars) -> Profile {
    let window = Chars(cap.max(DATA.models.least_cap).0.saturating_mul(100) / DATA.models.window_percent);
    Profile { name, client: &CLIENT, cap: Some(cap), window: Some(window), model: None }
}

/// Newer models are given a nested AGENTS.md in a message of its own, after the one with the other files.
pub fn gets_agents_last(profile: &Profile) -> bool {
    let Some(id) = &profile.model else { return profile.name == "1m" };
    !DATA.models.older.iter().chain(&DATA.models.agents_first).any(|older| id == older)
}

fn cap(window: Tokens, chars_per_token: usize) -> Chars {
    let share = window.0.saturating_mul(DATA.models.window_percent * chars_per_token);
    DATA.models.least_cap.max(Chars(share.saturating_add(50) / 100))
}

/// The profile of a model, or of the default one, where there are no settings.
pub fn choose(model: Option<&str>, window: Option<Tokens>, variables: &Variables) -> Choice {
    Selector { variables, settings: &ModelSettings::default(), version: DATA.client }.choose(model, window)
}

impl Selector<'_> {
    /// The profile of the model that runs when `--model` is `asked`. A given `window` replaces the model's own.
    pub fn choose(&self, asked: Option<&str>, window: Option<Tokens>) -> Choice {
        let (models, variables) = (&DATA.models, self.variables);
        let Name { id, asks_large_window } = self.select(asked);
        let plain: Vec<String> = self.names_of(&id).iter().filter_map(|name| plain_id(name)).collect();
        let is_older = plain.iter().any(|id| models.older.contains(id));
        let mut current = models.families.values().flat_map(|family| &family.models);
        let is_known = is_older || current.any(|model| plain.contains(model));

        let large_is_off = variables.is_on("CLAUDE_CODE_DISABLE_1M_CONTEXT");
        let stated = variables.get("CLAUDE_CODE_MAX_CONTEXT_TOKENS").and_then(|tokens| tokens.parse().ok());
        let stated = stated.filter(|&tokens| tokens > 0).map(Tokens);
        let window = window.unwrap_or(match stated {
            Some(stated) if variables.is_on("DISABLE_COMPACT") => stated,
            _ if asks_large_window && !large_is_off => models.large_window,
            Some(stated) if !is_known => stated,
            _ if large_is_off || is_older => models.small_window,
            _ => models.large_window,
        });

        let chars_per_token = if is_older { models.older_chars_per_token } else { models.chars_per_token };
        let (cap, window_chars) = (cap(window, chars_per_token), Chars(window.0.saturating_mul(chars_per_token)));
        let built_in = CLIENT.built_in_profiles().find(|profile| profile.cap == Some(cap));
        let assumption = (!is_known).then(|| {
            format!(
                "unknown model `{}`: assumed, as Claude Code does, a current model with a {window}-token window, \
                 so a cap of {cap} characters (--window sets another)",
                clipped(&id)
            )
        });
        let name = built_in.map_or_else(|| format!("window-{}", window.0), |profile| profile.name);
        let model = Some(plain.last().cloned().unwrap_or(id));
        Choice {
            profile: Profile { name, client: &CLIENT, cap: Some(cap), window: Some(window_chars), model },
            assumption,
        }
    }
}

/// `claude-opus-4-1` from `us.anthropic.claude-opus-4-1-20250805-v1:0` or `anthropic/claude-opus-4.1`.
fn plain_id(id: &str) -> Option<String> {
    id.match_indices("claude-").find_map(|(start, prefix)| {
        let mut parts = id[start + prefix.len()..].split(|c: char| !c.is_ascii_alphanumeric());
        let family = parts.next()?;
        if family == "3" {
            return Some("claude-3".into());
        }
        // A longer number is a date.
        let is_version = |part: &&str| part.len() <= 2 && part.parse::<u8>().is_ok();
        let major = parts.next().filter(is_version)?;
        Some(match parts.next().filter(is_version) {
            None | Some("0") => format!("claude-{family}-{major}"),
            Some(minor) => format!("claude-{family}-{major}-{minor}"),
        })
    })
}
