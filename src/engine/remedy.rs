//! The advice for `loaded-twice`. A change that helps one client can cost another its text, so each is tried on the
//! model before it is offered.

use std::collections::HashSet;
use std::path::{Path, PathBuf};

use super::Site;
use crate::lint::{Finding, import_span};
use crate::model::{Delivery, Origin, Project, Repeat, Request, Survey, When};
use crate::paths;
use crate::rule::{Rule, Severity};
use crate::text::listed;
use crate::tree::Overlay;

const MAX_OFFERED: usize = 2;

struct Remedy<'p> {
    first_step: Option<String>,
    words: String,
    written: Option<(PathBuf, String)>,
    /// A path, with the target of the link that takes its place. Without one it is deleted.
    replaced: Option<(&'p Path, Option<PathBuf>)>,
    /// The file that gives up its text, and the one that has that text afterwards.
    handover: (&'p Path, &'p Path),
}

/// Each trial models the project again, so this is for the findings that are shown, once their groups are merged.
pub(super) fn advise(site: Site, survey: &Survey, findings: &mut [Finding]) {
    let project = survey.project;
    for finding in findings.iter_mut().filter(|it| it.rule == Rule::LoadedTwice && it.severity > Severity::Note) {
        let mut repeats = survey.checked().flat_map(|client| &client.repeats);
        let is_meant = |repeat: &&Repeat| {
            repeat.holder(project) == finding.path && project.name(repeat.original.file) == finding.subject.as_str()
        };
        let Some(repeat) = repeats.find(is_meant) else { continue };
        let working = candidates(project, repeat).into_iter().filter(|remedy| remedy.works(site, survey, repeat));
        let offers: Vec<Remedy> = working.take(MAX_OFFERED).collect();
        if !offers.is_empty() {
            let titles = listed(survey.checked().map(|client| client.client().title), usize::MAX);
            finding.help = format!("{}. No text is then lost for {titles}", in_words(&offers));
            if offers.iter().any(|remedy| matches!(remedy.replaced, Some((_, None)))) {
                finding.help += ". Before you delete a file, make sure that no other tool needs it";
            }
        }
    }
}

/// A first step that two remedies share is said once.
fn in_words(remedies: &[Remedy]) -> String {
    let alike = remedies.chunk_by(|a, b| a.first_step == b.first_step).map(|remedies| {
        let choices: Vec<&str> = remedies.iter().map(|remedy| remedy.words.as_str()).collect();
        let first_step = remedies[0].first_step.as_ref().map(|step| format!("{step}. Then ")).unwrap_or_default();
        first_step + &choices.join(", or ")
    });
    alike.collect::<Vec<_>>().join(". Or ")
}

/// The smallest change first.
fn candidates<'p>(project: &'p Project, Repeat { original, extra, .. }: &Repeat<'p>) -> Vec<Remedy<'p>> {
    match (extra.route.origin, extra.route.importers.is_empty()) {
        (Origin::Hook, _) => Vec::new(),
        (_, false) => {
            let mut remedies = for_an_import(project, original, extra).unwrap_or_default();
            if original.file != extra.file && original.route.importers.is_empty() {
                remedies.extend(for_a_copy(project, extra, original));
            }
            remedies
        }
        (_, true) => [(original, extra), (extra, original)]
            .into_iter()
            .flat_map(|(kept, dropped)| for_a_copy(project, kept, dropped))
            .collect(),
    }
}

fn for_an_import<'p>(project: &'p Project, original: &Delivery<'p>, extra: &Delivery<'p>) -> Option<Vec<Remedy<'p>>> {
    let (importer, kept) = (&project[*extra.route.importers.last()?], &project[original.file]);
    let mut rest = importer.document()?.source.text().to_owned();
    rest.replace_range(import_span(project, extra)?, "");
    let (name, kept_name, is_stub) = (project.name(importer.id), project.name(kept.id), rest.trim().is_empty());
    let mut remedies = Vec::new();
    if !is_stub {
        remedies.push(Remedy {
            first_step: None,
            words: format!("take the import out of {name}"),
            written: Some((importer.path.clone(), rest.clone())),
            replaced: None,
            handover: (&project[extra.file].path, &kept.path),
        });
    }
    if original.file == extra.file && extra.route.importers.len() == 1 && original.route.importers.is_empty() {
        let merged = format!("{}\n\n{rest}", kept.document()?.source.text());
        remedies.extend(replacements(project, &importer.path, &kept.path).map(|remedy| Remedy {
            first_step: (!is_stub).then(|| format!("move the rest of {name} into {kept_name}")),
            written: (!is_stub).then(|| (kept.path.clone(), merged.clone())),
            ..remedy
        }));
    }
    Some(remedies)
}

fn for_a_copy<'p>(project: &'p Project, kept: &Delivery<'p>, dropped: &Delivery<'p>) -> Vec<Remedy<'p>> {
    let (path, kept_path) = (dropped.route.entry.path.as_path(), project[kept.file].path.as_path());
    if path == kept_path {
        return Vec::new();
    }
    let [link, deletion] = replacements(project, path, kept_path);
    // A rule has frontmatter of its own, and a file further down has nothing to add to one above it.
    if dropped.route.origin.is_rule() || dropped.route.folder != kept.route.folder {
        return vec![deletion];
    }
    let line = format!("@{}", paths::route(paths::parent(path), kept_path));
    let import = Remedy {
        first_step: None,
        words: format!("replace {} with a file that holds only `{line}`", project.display(path)),
        written: Some((path.to_owned(), line)),
        replaced: None,
        handover: (path, kept_path),
    };
    vec![link, import, deletion]
}

/// A link to `kept` in place of a file, and nothing in its place.
fn replacements<'p>(project: &Project, path: &'p Path, kept: &'p Path) -> [Remedy<'p>; 2] {
    let (name, target) = (project.display(path), paths::route(paths::parent(path), kept));
    let link = format!("make {name} a symbolic link to {}", project.display(kept));
    [(link, Some(target.into())), (format!("delete {name}"), None)].map(|(words, target)| Remedy {
        first_step: None,
        words,
        written: None,
        replaced: Some((path, target)),
        handover: (path, kept),
    })
}

impl Remedy<'_> {
    /// Whether the repeat goes, no other comes, and each client that is checked now keeps all its text.
    fn works(&self, site: Site, before: &Survey, repeat: &Repeat) -> bool {
        let written = self.written.iter().map(|(path, text)| (path.clone(), text.clone().into_bytes()));
        let mut tree = Overlay::new(site.tree, written.collect());
        if let Some((path, target)) = &self.replaced {
            tree.replace(path, target.clone());
        }
        // The change may remove the last sign that a client is used.
        let selection = super::Selection { named: Some(before.project.profiles.clone()), ..site.selection.clone() };
        let site = Site { tree: &tree, selection: &selection, ..site };
        let Ok(project) = site.project_for(&Request { with_addons: false, ..site.request() }) else { return false };
        let after = Survey::new(&project);
        before.checked().all(|client| {
            let later = after.of(client.client());
            let mut allowed: HashSet<_> = client.repeats.iter().map(Repeat::cause).collect();
            allowed.remove(&repeat.cause());
            let is_kept = |delivery: &Delivery| {
                let path = before.project[delivery.file].path.as_path();
                let is_handed_over = path == self.handover.0;
                let file = project.file_at(if is_handed_over { self.handover.1 } else { path });
                let mut arrivals = file.into_iter().flat_map(|file| later.arrivals(file));
                before.project[delivery.file].is_personal || arrivals.any(|now| serves_as(now, delivery, &project.root))
            };
            later.repeats.iter().all(|repeat| allowed.contains(&repeat.cause())) && client.deliveries().all(is_kept)
        })
    }
}

/// Whether `now` brings its file in every session in which `earlier` did, and with no new cut.
fn serves_as(now: &Delivery, earlier: &Delivery, root: &Path) -> bool {
    let is_in_time = now.when == earlier.when || (now.when == When::Launch && now.route.folder == root);
    let is_in_scope = now.route.scope.is_empty() || now.route.scope == earlier.route.scope;
    let cuts = |delivery: &Delivery| {
        let fates = delivery.exceptions.iter().map(|(_, fate)| fate).chain([&delivery.usual]);
        fates.map(|fate| fate.whole - fate.loaded).max()
    };
    is_in_time && is_in_scope && earlier.route.folder.starts_with(now.route.folder) && cuts(now) <= cuts(earlier)
}
