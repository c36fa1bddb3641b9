//! The sessions in which a file may load: those from every start folder that can make a difference to it.

use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet};
use std::ops::Bound;
use std::path::Path;

use crate::clients::claude::{self, CLAUDE_FOLDER, ClaudeProject, Folder};
use crate::model::{Delivery, FileId, Loader, Moment, Origin, Profile, Project, Scenario, StartAt};
use crate::paths;

pub struct Sessions<'p> {
    pub starts: Vec<StartAt<'p>>,
    /// The folders that offer the file, or one that imports it.
    bases: BTreeSet<&'p Path>,
}

/// One point in one session, with all that the session has been given by then.
pub struct Occasion<'p> {
    pub start: StartAt<'p>,
    pub moment: Moment<'p>,
    pub deliveries: Vec<Delivery<'p>>,
}

impl<'p> Sessions<'p> {
    pub fn around(project: &'p ClaudeProject, file: FileId) -> Self {
        let leading = leading_to(project, file);
        let offers =
            |folder: &&Folder| folder.entries().any(|entry| entry.file().is_some_and(|it| leading.contains(&it)));
        let bases: BTreeSet<&Path> = project.folders.iter().filter(offers).map(|it| it.path.as_path()).collect();

        // The root comes first, then real folders, so that a refusal names the plainest session that shows its cause.
        let homes = leading.iter().map(|&id| paths::parent(&project[id].path)).chain(bases.iter().copied());
        let mut folders: BTreeSet<&Path> = homes.flat_map(Path::ancestors).collect();
        folders.extend(project.starts.iter().map(|start| start.folder.as_path()));
        let with_files = project.folders.iter().map(|folder| folder.path.as_path());
        folders.extend(with_files.filter(|folder| folder.ancestors().any(|up| bases.contains(up))));
        folders.retain(|folder| {
            paths::relative(&project.root, folder)
                .is_some_and(|inside| !inside.split('/').any(|it| it == CLAUDE_FOLDER))
        });
        let starts = folders.into_iter().map(StartAt::Folder).chain(bases.iter().copied().map(StartAt::Below));
        Self { starts: starts.collect(), bases }
    }

    /// The launch from one start, and each later moment at which the file can come. `project` may be a changed one.
    pub fn play(
        &self,
        project: &'p Project,
        start: StartAt<'p>,
        with_personal: bool,
        profile: &'p Profile,
    ) -> BTreeMap<Moment<'p>, Occasion<'p>> {
        let (loader, in_start) = (claude::project(project), Moment::TouchAnyIn(start.folder()));
        let mut moments = vec![in_start];
        if let StartAt::Folder(folder) = start {
            let later = self.bases.range::<&Path, _>((Bound::Excluded(folder), Bound::Unbounded));
            moments
                .extend(later.take_while(|base| paths::is_within(folder, base)).map(|base| Moment::TouchAnyIn(base)));
        }
        let scenario = Scenario { start, with_personal, subagent: None, moments, is_each_alone: true };
        let (mut occasions, mut always) = (BTreeMap::new(), Vec::new());
        loader.play(project, &scenario, &[profile], &mut |moment, outcome| {
            // A hook prints a file by its name, whatever the layout.
            let loaded = outcome.deliveries.into_iter().filter(|delivery| delivery.route.origin != Origin::Hook);
            let deliveries: Vec<Delivery> = always.iter().cloned().chain(loaded).collect();
            if moment == Moment::Launch || moment == in_start {
                always.clone_from(&deliveries);
            }
            occasions.insert(moment, Occasion { start, moment, deliveries });
        });
        occasions
    }
}

impl Occasion<'_> {
    /// Such as "at launch when the client starts in a folder below pkg".
    pub fn describe(&self, root: &Path) -> String {
        let start = match self.start {
            StartAt::Folder(folder) if folder == root => String::new(),
            StartAt::Below(folder) if folder == root => " when the client starts below the root".into(),
            StartAt::Folder(folder) => format!(" when the client starts in {}", paths::display(root, folder)),
            StartAt::Below(folder) => {
                format!(" when the client starts in a folder below {}", paths::display(root, folder))
            }
        };
        match self.moment {
            Moment::TouchAnyIn(folder) if folder == root => format!("on demand{start}"),
            Moment::TouchAnyIn(folder) => format!("for {}/*{start}", paths::display(root, folder)),
            _ => format!("at launch{start}"),
        }
    }
}

/// The file, and every file whose imports lead to it.
fn leading_to(project: &ClaudeProject, file: FileId) -> HashSet<FileId> {
    let mut importers: HashMap<FileId, Vec<FileId>> = HashMap::new();
    for (id, importer) in project.files() {
        for target in importer.imported_files() {
            importers.entry(target).or_default().push(id);
        }
    }
    let (mut found, mut pending) = (HashSet::from([file]), vec![file]);
    while let Some(next) = pending.pop() {
        pending.extend(importers.get(&next).into_iter().flatten().filter(|&&importer| found.insert(importer)));
    }
    found
}
