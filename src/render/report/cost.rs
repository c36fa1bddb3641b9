//! What a session costs on one profile, and the table that sets the profiles side by side.

use std::collections::HashMap;

use serde::Serialize;

use super::addon_totals::AddonTotal;
use crate::model::{LaunchTotal, Profile, Survey, Touch};
use crate::render::page::{Column, Table, gathered};
use crate::text::{Chars, counted, listed};
use crate::threads;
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
    /// For each of these profiles, in their order.
    pub fn on<'a>(survey: &Survey, tree: &dyn Tree, profiles: &[&'a Profile]) -> Vec<(&'a Profile, Self)> {
        let by_client = threads::map(&survey.clients, survey.project.files().len(), |client| {
            let own: Vec<&Profile> = profiles.iter().copied().filter(|it| it.client == client.client()).collect();
            let touches =
                if own.is_empty() { Vec::new() } else { client.loader.heaviest_touches(survey.project, tree, &own) };
            let described = own.into_iter().zip(touches).filter_map(|(profile, touch)| {
                let Touch { touched, deliveries, weight, .. } = touch?;
                let path = survey.project.display(&touched);
                Some((&profile.name, HeaviestTouch { path, files: deliveries.len(), chars: Chars(weight as usize) }))
            });
            described.collect::<Vec<_>>()
        });
        let touches: HashMap<&String, HeaviestTouch> = by_client.into_iter().flatten().collect();
        let cost = |profile: &Profile| {
            let client = survey.of(profile.client);
            let launch = client.launches.first();
            Self {
                launch: launch.map(|launch| client.launch_total(launch, profile)).unwrap_or_default(),
                addons: launch.map(|launch| AddonTotal::of(launch, profile)).unwrap_or_default(),
                touch: touches.get(&profile.name).cloned(),
            }
        };
        profiles.iter().map(|&profile| (profile, cost(profile))).collect()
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
