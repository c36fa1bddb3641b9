//! How much one user has used each skill, which decides whose description is served first.

use std::collections::HashMap;
use std::time::{SystemTime, UNIX_EPOCH};

use serde::Deserialize;

const HALF_LIFE_MILLISECONDS: f64 = 7.0 * 24.0 * 60.0 * 60.0 * 1000.0;
/// However old a use is, it counts this much.
const LEAST_WEIGHT: f64 = 0.1;

/// Nothing else in the user's `.claude.json` is kept: it holds their account.
#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct State {
    skill_usage: HashMap<String, Uses>,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Uses {
    usage_count: f64,
    /// In milliseconds since 1970.
    last_used_at: f64,
}

/// The score of each skill that the client's state file names.
pub fn scores(state_file: &[u8]) -> HashMap<String, f64> {
    let now = SystemTime::now().duration_since(UNIX_EPOCH).unwrap_or_default().as_millis() as f64;
    let weight = |uses: &Uses| 0.5_f64.powf((now - uses.last_used_at) / HALF_LIFE_MILLISECONDS).max(LEAST_WEIGHT);
    let state: State = serde_json::from_slice(state_file).unwrap_or_default();
    state.skill_usage.into_iter().map(|(name, uses)| (name, uses.usage_count * weight(&uses))).collect()
}
