//! What a session costs on one profile, and the table that sets the profiles side by side.

use serde::Serialize;

use super::addon_totals::AddonTotal;
use super::page::{Column, Table, gathered};
use crate::model::{LaunchTotal, Profile, Survey};
use crate::text::{Chars, counted, listed};
use crate::tree::Tree;

/// For a fresh clone, started in the root.
#[derive(Clone)]
pub struct Cost {
    pub launch: LaunchTotal,
    pub addons: AddonTotal,
    pub touch: Option<HeaviestTouch>,
}

/// The file that brings in the most text when the model reads it.
#[derive(Clone, PartialEq, Serialize)]
pub struct HeaviestTouch {
    pub path: String,
    pub files: usize,
    pub chars: Chars,
}

impl Cost {
    pub fn of(survey: &Survey, tree: &dyn Tree, profile: &Profile) -> Self {
        let client = survey.of(profile.client);
        let launch = client.launches.first();
        let touch =
            client.loader.heaviest_touch(survey.project, tree, profile).map(|(touched, deliveries)| HeaviestTouch {
                path: survey.project.display(&touched),
                files: deliveries.len(),
                chars: deliveries.iter().map(|delivery| delivery.fate(profile).loaded).sum(),
            });
        Self {
            launch: launch.map(|launch| client.launch_total(launch, profile)).unwrap_or_default(),
            addons: launch.map(|launch| AddonTotal::of(launch, profile)).unwrap_or_default(),
            touch,
        }
    }

    /// Each figure with its heading.
    pub(super) fn figures(&self) -> [(&'static str, usize); 5] {
        [
            ("LAUNCH", self.launch.chars.0),
            ("SKILL LIST", self.addons.skills.map_or(0, |skills| skills.used.0)),
            ("AGENT LIST", self.addons.agent_listing_chars.0),
            ("STYLE", self.addons.output_style_chars.0),
            ("TOUCH", self.touch.as_ref().map_or(0, |touch| touch.chars.0)),
        ]
    }
}

/// Profiles whose cells agree share a row. `columns` leaves out that of the profiles' names.
pub(super) fn profile_table<'a>(
    title: &str,
    columns: impl IntoIterator<Item = (&'static str, Column)>,
    cells: impl Iterator<Item = (Vec<String>, &'a Profile)>,
    most: usize,
) -> Table {
    // The profiles are the answer, so they are the last thing to give way.
    let most = most.saturating_add(6);
    let groups = gathered(cells.map(|(cells, profile)| (cells, profile.name.as_str())));
    let rest = (groups.len() > most).then(|| format!("and {}", counted(groups.len() - most, "more row")));
    let rows = groups.into_iter().take(most).map(|(cells, names)| {
        let names = if names.len() > most { listed(names, most) } else { names.join(", ") };
        [vec![names], cells].concat()
    });
    let columns = [("PROFILE", Column::Names)].into_iter().chain(columns).collect();
    Table { title: title.into(), columns, is_list: false, rows: rows.collect(), rest }.without_empty_columns()
}
