//! What a model receives differently after a change to the project. `since` prints it.

use std::collections::{BTreeMap, HashMap};
use std::path::Path;

use serde::Serialize;

use crate::model::{
    ClientSurvey, Comparison, Delivery, Described, Origin, Profile, Project, Receipt, Survey, Timing, compare,
};
use crate::render::page::gathered;
use crate::text::Chars;
use crate::tree::Tree;

#[derive(Serialize)]
pub struct Difference {
    pub path: String,
    pub profiles: Vec<String>,
    #[serde(flatten)]
    pub effect: Effect,
}

#[derive(Clone, Copy, PartialEq, Serialize)]
#[serde(tag = "kind", rename_all = "kebab-case")]
pub enum Effect {
    Starts {
        loads: Timing,
        chars: Chars,
    },
    Stops {
        loaded: Timing,
        chars: Chars,
    },
    /// It loads at another time.
    Moves {
        loaded: Timing,
        loads: Timing,
        chars: Chars,
    },
    Cut {
        loads: Timing,
        before: Option<Loss>,
        after: Option<Loss>,
    },
    DescriptionDropped,
    DescriptionCut,
    DescriptionReturned,
    /// In files of today's tree, so that only the patterns make the difference.
    Scope {
        before: usize,
        after: usize,
        added: usize,
        removed: usize,
    },
    Edited {
        loads: Timing,
        before: Chars,
        after: Chars,
    },
}

#[derive(Clone, Copy, PartialEq, Serialize)]
pub struct Loss {
    pub first_lost_line: usize,
    pub lost_chars: Chars,
}

/// By path. Profiles on which a file changes in the same way share an entry. `tree` is that of `after`.
pub fn differences(
    (before, after): (&Survey, &Survey),
    tree: &dyn Tree,
    profiles: &[&Profile],
    is_wanted: &dyn Fn(&Path) -> bool,
) -> Vec<Difference> {
    let mut found: BTreeMap<&Path, Vec<(Effect, String)>> = BTreeMap::new();
    for profile in profiles {
        let (then, now) = (before.of(profile.client), after.of(profile.client));
        let comparisons = compare(
            profile,
            (before.project, shared_deliveries(before.project, then)),
            (after.project, shared_deliveries(after.project, now)),
        );
        let timings = (then.timings(), now.timings());
        let mut effects = scope_effects(&comparisons, now, tree);
        for (&path, comparison) in &comparisons {
            effects.extend(file_effects(comparison, (&timings.0, &timings.1)).into_iter().map(|effect| (path, effect)));
        }
        let earlier: HashMap<&Path, Described> = descriptions(before.project, then, profile).collect();
        for (path, status) in descriptions(after.project, now, profile) {
            effects.extend(description_effect(earlier.get(path).copied(), status).map(|effect| (path, effect)));
        }
        for (path, effect) in effects.into_iter().filter(|(path, _)| is_wanted(path)) {
            found.entry(path).or_default().push((effect, profile.name.clone()));
        }
    }
    let of_file = |(path, effects): (&Path, Vec<(Effect, String)>)| {
        let path = after.project.display(path);
        gathered(effects).into_iter().map(move |(effect, profiles)| Difference { path: path.clone(), profiles, effect })
    };
    found.into_iter().flat_map(of_file).collect()
}

/// No commit holds a personal file, so one would always look new.
fn shared_deliveries<'a>(project: &'a Project, client: &'a ClientSurvey) -> impl Iterator<Item = &'a Delivery<'a>> {
    let files = project.files().filter(|(id, _)| client.reaches_in_every_clone(*id));
    let deliveries = files.flat_map(|(id, _)| client.every_arrival(id));
    deliveries.filter(|delivery| delivery.route.origin != Origin::Hook || !client.launches_whole(delivery.file))
}

fn file_effects(comparison: &Comparison, timings: (&[Timing], &[Timing])) -> Vec<Effect> {
    let before = comparison.before.map(|receipt| (receipt, timings.0[receipt.file.id.index()]));
    let after = comparison.after.map(|receipt| (receipt, timings.1[receipt.file.id.index()]));
    let mut effects = Vec::new();
    match (before, after) {
        (None, Some((now, loads))) => effects.push(Effect::Starts { loads, chars: now.fate.whole }),
        (Some((then, loaded)), None) => return vec![Effect::Stops { loaded, chars: then.fate.whole }],
        (Some((_, loaded)), Some((now, loads))) if loaded != loads => {
            effects.push(Effect::Moves { loaded, loads, chars: now.fate.whole });
        }
        (Some((then, _)), Some((now, loads))) => {
            let [old, new] = [then, now].map(|receipt| receipt.file.document().map(|it| it.source.text()));
            // A checkout can turn LF into CRLF, which is no edit.
            let is_edited = !old.unwrap_or_default().lines().eq(new.unwrap_or_default().lines());
            let is_only_scope = then.scope() != now.scope() && then.fate.whole == now.fate.whole;
            if is_edited && !is_only_scope {
                effects.push(Effect::Edited { loads, before: then.fate.whole, after: now.fate.whole });
            }
        }
        (None, None) => {}
    }
    let loss = |receipt: Receipt| {
        let fate = receipt.fate;
        Some(Loss { first_lost_line: fate.cut?.line, lost_chars: fate.whole - fate.loaded })
    };
    let loads = after.map_or(Timing::Never, |(_, loads)| loads);
    let (before, after) = (comparison.before.and_then(loss), comparison.after.and_then(loss));
    if before != after {
        effects.push(Effect::Cut { loads, before, after });
    }
    effects
}

fn scope_effects<'a>(
    comparisons: &BTreeMap<&'a Path, Comparison<'a>>,
    client: &ClientSurvey,
    tree: &dyn Tree,
) -> Vec<(&'a Path, Effect)> {
    let (mut paths, mut routes) = (Vec::new(), Vec::new());
    for (&path, comparison) in comparisons {
        if let Some((before, after)) = comparison.before.zip(comparison.after)
            && before.scope() != after.scope()
        {
            paths.push(path);
            routes.extend([&before.first.route, &after.first.route]);
        }
    }
    if routes.is_empty() {
        return Vec::new();
    }
    let matches = client.loader.files_in_scopes(tree, &routes);
    let effects = matches.chunks(2).map(|sides| Effect::Scope {
        before: sides[0].len(),
        after: sides[1].len(),
        added: sides[1].difference(&sides[0]).count(),
        removed: sides[0].difference(&sides[1]).count(),
    });
    paths.into_iter().zip(effects).collect()
}

/// For a launch in the root.
fn descriptions<'a>(
    project: &'a Project,
    client: &'a ClientSurvey,
    profile: &'a Profile,
) -> impl Iterator<Item = (&'a Path, Described)> {
    let listings = client.launches.first().into_iter().flat_map(|launch| &launch.skills);
    let skills = listings.filter(|listing| listing.profile.name == profile.name).flat_map(|listing| &listing.skills);
    skills.map(|skill| (project[skill.file].path.as_path(), skill.status))
}

fn description_effect(before: Option<Described>, after: Described) -> Option<Effect> {
    let arrives = |status| matches!(status, Described::Whole | Described::Prefix);
    match (before, after) {
        _ if before == Some(after) => None,
        (None, Described::Dropped) => Some(Effect::DescriptionDropped),
        (Some(before), _) if arrives(before) && !arrives(after) => Some(Effect::DescriptionDropped),
        (Some(before), _) if !arrives(before) && arrives(after) => Some(Effect::DescriptionReturned),
        (Some(_), Described::Whole) => Some(Effect::DescriptionReturned),
        (_, Described::Prefix) => Some(Effect::DescriptionCut),
        _ => None,
    }
}
