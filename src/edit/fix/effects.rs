//! What some repairs do to the text that loads: the losses that forbid them, and the gains to tell of.

use std::collections::{BTreeMap, HashSet};
use std::path::{Path, PathBuf};

use super::{Key, Repair};
use crate::clients::claude::{self, Surveyed, leaks, limits};
use crate::edit::narrowing::narrowings;
use crate::lint::Subject;
use crate::model::{
    ClientSurvey, Comparison, Delivery, FileId, Profile, Project, Reason, Receipt, Repeat, Route, Survey, When, compare,
};
use crate::rule::Rule;
use crate::text::{counted, grouped};
use crate::tree::Tree;

#[derive(Clone)]
pub(super) struct Loss {
    pub reason: String,
    pub split: Option<PathBuf>,
    /// The repairs that could have caused it, the likeliest first.
    pub suspects: Vec<Key>,
}

/// A project without some repairs, and with them.
#[derive(Clone, Copy)]
pub(super) struct Effects<'a> {
    pub before: &'a Survey<'a>,
    pub after: &'a Survey<'a>,
}

impl<'a> Effects<'a> {
    fn compare(self, profile: &Profile) -> BTreeMap<&'a Path, Comparison<'a>> {
        let side = |survey: &'a Survey<'a>| (&survey.project.files, survey.of(profile.client).deliveries());
        compare(profile, side(self.before), side(self.after))
    }

    /// For Claude Code with the least cap, which is all that matters to when a file loads.
    fn compare_claude(self) -> (&'a Profile, BTreeMap<&'a Path, Comparison<'a>>) {
        let profiles = self.after.project.played_profiles(&claude::CLIENT);
        let profile = profiles.into_iter().min_by_key(|profile| profile.cap).expect("a client is played on a profile");
        (profile, self.compare(profile))
    }

    pub fn losses(self, tree: &dyn Tree) -> Vec<Loss> {
        let (profile, files) = self.compare_claude();
        let (mut losses, explained) = self.out_of_reach(&files);
        for profile in &self.after.project.profiles {
            losses.extend(self.compare(profile).values().filter_map(|file| self.cut(file, profile)));
        }
        losses.extend(files.values().filter_map(|file| self.flood(file, profile)));
        let secrets: HashSet<FileId> =
            leaks(Surveyed::of(self.before)).iter().filter_map(|it| it.secret.file()).collect();
        let comes_by_a_leak =
            |it: &Delivery| it.route.importers.iter().chain([&it.file]).any(|id| secrets.contains(id));
        for gone in files.values().filter(|file| file.after.is_none()).filter_map(|file| file.before) {
            let arrivals = self.before.of(&claude::CLIENT).arrivals(gone.file.id);
            let is_meant = arrivals.iter().all(comes_by_a_leak) || arrivals.iter().any(|it| self.is_now_excluded(it));
            if !is_meant && !explained.contains(gone.file.path.as_path()) {
                let reason = format!("{} would never load", self.before.project.name(gone.file.id));
                losses.push(Loss { reason, split: None, suspects: vec![Key::of_frontmatter(&gone.file.path)] });
            }
        }
        let others = self.before.project.profiles.iter().filter(|profile| *profile.client != claude::CLIENT);
        for profile in others {
            let files = self.compare(profile).into_values();
            for gone in files.filter(|file| file.after.is_none()).filter_map(|file| file.before) {
                if !self.before.of(profile.client).arrivals(gone.file.id).iter().all(comes_by_a_leak) {
                    let (title, name) = (profile.client.title, self.before.project.name(gone.file.id));
                    let reason = format!("{title} would no longer get {name}");
                    losses.push(Loss { reason, split: None, suspects: vec![Key::of_frontmatter(&gone.file.path)] });
                }
            }
            losses.extend(narrowings(tree, profile.client, self.before, self.after).into_iter().map(|narrowing| {
                let (title, name) = (profile.client.title, self.after.project.display(narrowing.path));
                let reason = format!("{title} reads {name} too, and its patterns would {}", narrowing.cause);
                Loss { reason, split: None, suspects: vec![Key::of_frontmatter(narrowing.path)] }
            }));
        }
        losses.extend(self.new_leaks());
        losses.extend(self.new_leaks_to_others());
        losses.extend(self.new_repeats());
        losses
    }

    /// The texts that a checked client would get twice, and does not now.
    fn new_repeats(self) -> Vec<Loss> {
        let (project, mut losses) = (self.after.project, Vec::new());
        for client in self.after.clients.iter().filter(|client| project.is_checked(client.client())) {
            let known: HashSet<_> = self.before.of(client.client()).repeats.iter().map(Repeat::cause).collect();
            for Repeat { original, extra, .. } in client.repeats.iter().filter(|it| !known.contains(&it.cause())) {
                losses.push(Loss {
                    reason: format!("{} would get {} twice", client.client().title, project.name(original.file)),
                    split: None,
                    suspects: [extra, original].iter().flat_map(|it| self.new_steps(&it.route, it.file)).collect(),
                });
            }
        }
        losses
    }

    /// The files that would be too large or too many imports away, and the paths that those losses explain.
    fn out_of_reach(self, files: &BTreeMap<&Path, Comparison>) -> (Vec<Loss>, HashSet<&'a Path>) {
        let (Surveyed { project, survey }, mut losses, mut explained) =
            (Surveyed::of(self.after), Vec::new(), HashSet::new());
        for omission in &survey.omissions {
            let Some(file) = omission.reference.file().map(|id| &project[id]) else { continue };
            let name = || project.name(file.id);
            let loss = match (omission.reason, omission.route.importers.last()) {
                // The first visit fixes a file's depth, so a new import early on can push later ones out of reach.
                (Reason::TooDeep, Some(&importer)) => {
                    explained.insert(file.path.as_path());
                    let Comparison { before, after } = files.get(file.path.as_path()).copied().unwrap_or_default();
                    let hops = limits().import_hops;
                    (when(before) < when(after)).then(|| Loss {
                        reason: format!(
                            "{} would be more than {hops} imports away, and no longer load as it does now",
                            name()
                        ),
                        split: None,
                        suspects: self.new_steps(&omission.route, importer),
                    })
                }
                (Reason::TooLarge, _) => {
                    let was_known =
                        self.before.project.file_at(&file.path).is_some_and(|id| self.before.is_instruction_file(id));
                    (!was_known).then(|| Loss {
                        reason: format!("{} is too large to load: it has {} bytes", name(), file.size()),
                        split: file.is_prose().then(|| file.path.clone()),
                        suspects: self.new_steps(&omission.route, file.id),
                    })
                }
                _ => None,
            };
            losses.extend(loss);
        }
        // With no loss to stand for them, the files that are out of reach must be named themselves.
        if losses.is_empty() {
            explained.clear();
        }
        (losses, explained)
    }

    /// The loss of a file that would be cut where it was not, or by more lines than it was.
    fn cut(self, file: &Comparison, profile: &Profile) -> Option<Loss> {
        let after = file.after?;
        let Receipt { file: cut_file, fate, worst, .. } = after;
        if after.lost_lines() <= file.before.map_or(0, |before| before.lost_lines()) {
            return None;
        }
        let reason = format!(
            "{} would be cut: {} would receive {} of its {} characters, and lose line {} onward",
            self.after.project.name(cut_file.id),
            profile.name,
            fate.loaded,
            fate.whole,
            grouped(fate.cut?.line)
        );
        let mut suspects = self.new_steps(&worst.route, cut_file.id);
        if worst.route.origin.is_rule() {
            suspects.insert(0, Key::of_frontmatter(&cut_file.path));
        }
        let can_split = cut_file.is_prose() && *profile.client == claude::CLIENT;
        Some(Loss { reason, split: can_split.then(|| cut_file.path.clone()), suspects })
    }

    /// A large data file that would load whole for the first time. The Markdown that imports it may only mention it.
    fn flood(self, file: &Comparison, profile: &Profile) -> Option<Loss> {
        let (after, size) = (file.after?, file.after?.fate.whole);
        if file.before.is_some() || after.when() != When::Launch || after.file.is_prose() || size <= profile.cap? {
            return None;
        }
        let reason =
            format!("{} would take {size} characters of every session", self.after.project.name(after.file.id));
        Some(Loss { reason, split: None, suspects: self.new_steps(&after.first.route, after.file.id) })
    }

    /// A file that loads for the first time may import a secret, in a place that this run cannot repair.
    fn new_leaks(self) -> Vec<Loss> {
        let known: HashSet<(&Path, &Path)> =
            leaks(Surveyed::of(self.before)).iter().map(|leak| (&*leak.importer.path, &*leak.secret.path)).collect();
        let project = self.after.project;
        let all = leaks(Surveyed::of(self.after)).into_iter();
        let losses = all.filter(|leak| !known.contains(&(&leak.importer.path, &leak.secret.path))).map(|leak| Loss {
            reason: format!(
                "{} would load, and it imports {}, which holds credentials",
                project.name(leak.importer.id),
                project.display(&leak.secret.path)
            ),
            split: None,
            suspects: self.new_steps(&leak.route, leak.importer.id),
        });
        losses.collect()
    }

    /// Another client can see an import of a secret where Claude Code sees none.
    fn new_leaks_to_others(self) -> Vec<Loss> {
        let (project, mut losses) = (self.after.project, Vec::new());
        let others = self.after.clients.iter().filter(|survey| *survey.client() != claude::CLIENT);
        for survey in others.filter(|survey| project.is_checked(survey.client())) {
            let earlier = imported_secrets(self.before.project, self.before.of(survey.client()));
            let known: HashSet<&Path> = earlier.into_iter().map(|(secret, _)| secret).collect();
            for (secret, route) in imported_secrets(project, survey) {
                let Some(&importer) = route.importers.last().filter(|_| !known.contains(secret)) else { continue };
                let (title, name) = (survey.client().title, project.display(secret));
                let to_importer =
                    Route { importers: route.importers[..route.importers.len() - 1].to_vec(), ..route.clone() };
                losses.push(Loss {
                    reason: format!("{title} would import {name}, which holds credentials"),
                    split: None,
                    suspects: self.new_steps(&to_importer, importer),
                });
            }
        }
        losses
    }

    /// The imports on the way to a file that did not work before, the nearest first.
    fn new_steps(self, route: &Route, last: FileId) -> Vec<Key> {
        let (before, after) = (claude::project(self.before.project), self.after.project);
        let chain: Vec<FileId> = route.importers.iter().copied().chain([last]).collect();
        let worked = |importer: &Path, target: &Path| {
            let mut imported = before.file_at(importer).into_iter().flat_map(|id| before[id].imported_files());
            imported.any(|id| before[id].path == target)
        };
        let steps = chain.windows(2).rev().filter(|step| !worked(&after[step[0]].path, &after[step[1]].path));
        steps
            .map(|step| Key { path: after[step[0]].path.clone(), subject: Some(Subject::from(after.name(step[1]))) })
            .collect()
    }

    /// Whether a mended exclude now keeps out a file or one that brought it in, which is what it was written for.
    fn is_now_excluded(self, delivery: &Delivery) -> bool {
        let on_the_way =
            delivery.route.importers.iter().chain([&delivery.file]).map(|&id| &self.before.project[id].path);
        let (mut paths, starts) =
            (on_the_way.chain([&delivery.route.entry.path]), &claude::project(self.after.project).starts);
        paths.any(|path| starts.iter().any(|start| start.own.excluding(path).is_some()))
    }

    /// A sentence for each file that loads at other times than it did.
    pub fn describe(self, repairs: &[Repair]) -> Vec<String> {
        let widened: HashSet<&Path> =
            repairs.iter().filter(|it| it.rule == Rule::DeadScope).map(Repair::path).collect();
        let (mut more, mut less) = (Vec::new(), Vec::new());
        for (path, Comparison { before, after }) in self.compare_claude().1 {
            let name = self.after.project.display(path);
            let sized = format!("{name} ({})", counted(after.map_or(0, |after| after.fate.whole.0), "character"));
            match (when(before), when(after)) {
                (When::Never | When::Demand, When::Launch) => {
                    more.push(format!("More text loads: {sized}, at launch."))
                }
                (When::Never, When::Demand) => more.push(format!("More text loads: {sized}, on demand.")),
                (When::Demand, When::Demand) if widened.contains(path) => {
                    more.push(format!("More text loads: {sized}, for the files of the mended pattern."));
                }
                (When::Launch, When::Demand) => less.push(format!("{sized} loads on demand, and no longer at launch.")),
                (_, When::Never) => less.push(format!("{name} no longer loads.")),
                _ => {}
            }
        }
        more.into_iter().chain(less).collect()
    }
}

/// The files with credentials that a client gets, or would get wherever they exist.
fn imported_secrets<'a>(project: &'a Project, survey: &'a ClientSurvey<'a>) -> Vec<(&'a Path, &'a Route<'a>)> {
    let delivered = survey.deliveries().filter(|delivery| project.is_secret(delivery.file));
    let absent = survey.omissions.iter().filter(|it| it.reference.is_secret && matches!(it.reason, Reason::NoFile));
    let delivered = delivered.map(|delivery| (project[delivery.file].path.as_path(), &delivery.route));
    delivered.chain(absent.map(|omission| (omission.reference.path.as_path(), &omission.route))).collect()
}

fn when(receipt: Option<Receipt>) -> When {
    receipt.map_or(When::Never, |receipt| receipt.when())
}
