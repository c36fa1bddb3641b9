//! The losses that forbid some repairs: text that would be cut, go missing or come twice, and secrets that would leak.

use std::collections::HashSet;
use std::path::{Path, PathBuf};

use super::Key;
use super::effects::{Compared, Effects, when};
use crate::clients::claude::{self, Surveyed, leaks, limits};
use crate::edit::narrowing::narrowings;
use crate::lint::Subject;
use crate::model::{Client, Comparison, Delivery, File, FileId, Profile, Reason, Receipt, Repeat, Route, Survey, When};
use crate::text::grouped;
use crate::tree::Tree;

#[derive(Clone)]
pub(super) struct Loss {
    pub reason: String,
    /// The file to split so that there is no loss.
    pub split: Option<PathBuf>,
    /// The repairs that could have caused it, the likeliest first.
    pub suspects: Vec<Key>,
}

impl Loss {
    fn by_frontmatter(path: &Path, reason: String) -> Self {
        Self { reason, split: None, suspects: vec![Key::of_frontmatter(path)] }
    }
}

impl<'a> Effects<'a> {
    pub fn losses(self, tree: &dyn Tree) -> Vec<Loss> {
        let (project, (profile, files)) = (self.after.project, self.compare_claude());
        let (mut losses, explained) = self.out_of_reach(&files);
        for profile in &project.profiles {
            losses.extend(self.compare(profile).values().filter_map(|file| self.cut(file, profile)));
        }
        losses.extend(files.values().filter_map(|file| self.flood(file, profile)));

        let secrets: HashSet<FileId> =
            leaks(Surveyed::of(self.before)).iter().filter_map(|leak| leak.secret.file()).collect();
        for file in self.gone(&claude::CLIENT, &files, &secrets) {
            let arrivals = self.before.of(&claude::CLIENT).arrivals(file.id);
            if !explained.contains(file.path.as_path()) && !arrivals.iter().any(|it| self.is_now_excluded(it)) {
                let reason = format!("{} would never load", project.display(&file.path));
                losses.push(Loss::by_frontmatter(&file.path, reason));
            }
        }
        for profile in self.before.project.profiles.iter().filter(|profile| *profile.client != claude::CLIENT) {
            let title = profile.client.title;
            for file in self.gone(profile.client, &self.compare(profile), &secrets) {
                let reason = format!("{title} would no longer get {}", project.display(&file.path));
                losses.push(Loss::by_frontmatter(&file.path, reason));
            }
            for narrowing in narrowings(tree, profile.client, self.before, self.after) {
                let name = project.display(narrowing.path);
                let reason = format!("{title} reads {name} too, and its patterns would {}", narrowing.cause);
                losses.push(Loss::by_frontmatter(narrowing.path, reason));
            }
        }
        for client in self.after.clients.iter().map(|survey| survey.client()) {
            if *client == claude::CLIENT || project.is_checked(client) {
                losses.extend(self.new_leaks(client));
            }
        }
        losses.extend(self.new_repeats());
        losses
    }

    /// The files that a client would no longer get. `secrets`, and what only they bring in, are meant to go.
    fn gone(self, client: &Client, files: &Compared<'a>, secrets: &HashSet<FileId>) -> Vec<&'a File> {
        let comes_by_a_leak = |delivery: &Delivery| {
            delivery.route.importers.iter().chain([&delivery.file]).any(|id| secrets.contains(id))
        };
        let gone = files.values().filter(|file| file.after.is_none()).filter_map(|file| Some(file.before?.file));
        gone.filter(|file| !self.before.of(client).arrivals(file.id).iter().all(comes_by_a_leak)).collect()
    }

    /// The texts that a checked client would get twice, and does not now.
    fn new_repeats(self) -> Vec<Loss> {
        let (project, mut losses) = (self.after.project, Vec::new());
        for client in self.after.checked() {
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
    fn out_of_reach(self, files: &Compared) -> (Vec<Loss>, HashSet<&'a Path>) {
        let Surveyed { project, survey } = Surveyed::of(self.after);
        let (mut losses, mut explained) = (Vec::new(), HashSet::new());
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
    fn new_leaks(self, client: &Client) -> Vec<Loss> {
        let earlier = secret_imports(self.before, client);
        let known: HashSet<(&Path, &Path)> = earlier.iter().map(SecretImport::key).collect();
        let mut leaks = secret_imports(self.after, client);
        leaks.retain(|leak| !known.contains(&leak.key()));
        let loss = |SecretImport { importer, secret, route }| {
            let [name, secret] = [&importer.path, secret].map(|path| self.after.project.display(path));
            let reason = if *client == claude::CLIENT {
                format!("{name} would load, and it imports {secret}, which holds credentials")
            } else {
                format!("{} would import {secret}, which holds credentials", client.title)
            };
            Loss { reason, split: None, suspects: self.new_steps(&route, importer.id) }
        };
        leaks.into_iter().map(loss).collect()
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
        let mut paths = on_the_way.chain([&delivery.route.entry.path]);
        let starts = &claude::project(self.after.project).starts;
        paths.any(|path| starts.iter().any(|start| start.own.excluding(path).is_some()))
    }
}

struct SecretImport<'a> {
    importer: &'a File,
    secret: &'a Path,
    /// How the client comes to the importer.
    route: Route<'a>,
}

impl<'a> SecretImport<'a> {
    fn key(&self) -> (&'a Path, &'a Path) {
        (&self.importer.path, self.secret)
    }
}

/// The imports of files with credentials that a client follows, or would follow wherever the files exist.
fn secret_imports<'a>(survey: &'a Survey<'a>, client: &Client) -> Vec<SecretImport<'a>> {
    let project = survey.project;
    // Claude Code's own list also has the imports that wait for a user's approval.
    if *client == claude::CLIENT {
        let leaks = leaks(Surveyed::of(survey)).into_iter();
        return leaks
            .map(|leak| SecretImport {
                importer: &project[leak.importer.id],
                secret: &leak.secret.path,
                route: leak.route,
            })
            .collect();
    }
    let survey = survey.of(client);
    let delivered = survey.deliveries().filter(|delivery| project.is_secret(delivery.file));
    let delivered = delivered.map(|delivery| (project[delivery.file].path.as_path(), &delivery.route));
    let absent = survey.omissions.iter().filter(|it| it.reference.is_secret && matches!(it.reason, Reason::NoFile));
    let absent = absent.map(|omission| (omission.reference.path.as_path(), &omission.route));
    let imports = delivered.chain(absent).filter_map(|(secret, route)| {
        let mut route = route.clone();
        Some(SecretImport { importer: &project[route.importers.pop()?], secret, route })
    });
    imports.collect()
}
