//! The sessions in which a file may load: every start folder and touched file that can make a difference to it.

use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet};
use std::path::{Path, PathBuf};

use crate::edit::Site;
use crate::error::Result;
use crate::load::{Delivery, Launch};
use crate::paths;
use crate::project::settings::{LOCAL_FILE, SHARED_FILE, Settings, Start};
use crate::project::{CLAUDE_FOLDER, FileId, Folder, Project, Reach, Request};
use crate::scope::Scope;

/// A name that no project has and no pattern but a wildcard matches. It stands for any file, or any folder.
const ANY: &str = "\u{1}";
/// Parts copy their `paths`, so a few files of each scope are as good as all.
const MAX_EXAMPLES: usize = 8;

pub struct Sessions {
    pub starts: Vec<Start>,
    touches: BTreeSet<PathBuf>,
}

/// One point in one session.
#[derive(Clone, Copy)]
pub struct Moment<'a> {
    pub start: &'a Path,
    /// `None` at launch.
    pub touched: Option<&'a Path>,
}

impl Sessions {
    /// `new_scope` is that of a section which moves out of the file.
    pub fn around(site: Site, project: &Project, file: FileId, new_scope: Option<&Scope>) -> Result<Self> {
        let leading = leading_to(project, file);
        let offers = |folder: &&Folder| {
            folder.claude_references().any(|entry| entry.file().is_some_and(|it| leading.contains(&it)))
        };
        let bases: BTreeSet<&Path> = project.folders.iter().filter(offers).map(|it| it.path.as_path()).collect();

        // The root comes first, then real folders, so that a refusal names the plainest session that shows its cause.
        let homes = leading.iter().map(|&id| paths::parent(&project[id].path)).chain(bases.iter().copied());
        let mut folders: BTreeSet<&Path> = homes.flat_map(Path::ancestors).collect();
        folders.extend(project.starts.iter().map(|start| start.folder.as_path()));
        let with_files = project.folders.iter().map(|folder| folder.path.as_path());
        folders.extend(with_files.filter(|folder| folder.ancestors().any(|up| bases.contains(up))));
        folders.retain(|it| {
            paths::relative(&project.root, it).is_some_and(|it| !it.split('/').any(|it| it == CLAUDE_FOLDER))
        });
        let below = bases.iter().map(|base| base.join(ANY));
        let starts = folders.into_iter().map(Path::to_owned).chain(below).map(|folder| start_in(site, folder));

        let scopes = project[file].scope.iter().chain(new_scope);
        let examples = scopes.flat_map(|scope| scope.positive_patterns().take(MAX_EXAMPLES)).map(|it| it.example());
        let examples: Vec<PathBuf> = examples.map(PathBuf::from).flat_map(|it| [it.join(ANY), it]).collect();
        let touches = bases.iter().flat_map(|base| {
            let any = [base.join(ANY).join(ANY)];
            let matching = examples.iter().flat_map(|it| [paths::join(base, it), paths::join(&base.join(ANY), it)]);
            matching.chain(any).collect::<Vec<_>>()
        });
        Ok(Self { touches: touches.collect(), starts: starts.collect::<Result<_>>()? })
    }

    /// What a session that starts here is given at launch, and what each touch by itself then adds.
    pub fn play<'s, 'p>(
        &'s self,
        project: &'p Project,
        start: &'p Start,
        with_personal: bool,
    ) -> BTreeMap<Option<&'s Path>, Vec<Delivery<'p>>> {
        let mut launch = Launch::new(project, start, with_personal);
        let below = self.touches.range(start.folder.clone()..).take_while(|it| paths::is_within(&start.folder, it));
        let touched =
            below.filter_map(|file| Some((Some(file.as_path()), launch.session().touch(file).ok()?.deliveries)));
        let mut moments: BTreeMap<_, _> = touched.collect();
        moments.insert(None, std::mem::take(&mut launch.outcome.deliveries));
        moments
    }
}

impl Moment<'_> {
    /// Such as "at launch when the client starts in a folder below pkg".
    pub fn describe(&self, project: &Project) -> String {
        let start = match self.start {
            start if start == project.root => String::new(),
            start if start.ends_with(ANY) => match project.display(paths::parent(start)).as_str() {
                "." => " when the client starts below the root".into(),
                above => format!(" when the client starts in a folder below {above}"),
            },
            start => format!(" when the client starts in {}", project.display(start)),
        };
        match self.touched.map(|file| project.display(file)) {
            None => format!("at launch{start}"),
            Some(file) => format!("for {}{start}", file.replace(ANY, "*").replace("*/*", "*")),
        }
    }
}

/// The file, and every file whose imports lead to it.
fn leading_to(project: &Project, file: FileId) -> HashSet<FileId> {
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

/// A start holds settings and no files, so one serves the project both before and after the change.
fn start_in(site: Site, folder: PathBuf) -> Result<Start> {
    let own = folder.join(CLAUDE_FOLDER);
    let has_settings =
        [SHARED_FILE, LOCAL_FILE].iter().any(|name| matches!(site.tree.kind(&own.join(name)), Ok(Some(_))));
    if !has_settings {
        let (own, shared) = (Settings::default(), Settings::default());
        return Ok(Start { folder, files: Vec::new(), own, shared, hooks: Vec::new() });
    }
    let reach = Reach::Session { start: &folder, touched: &[] };
    let request = Request { reach, codex: false, ..site.selection.request(site.config, &[]) };
    let start = Project::build(site.tree, &request)?.starts.swap_remove(0);
    Ok(Start { hooks: Vec::new(), ..start })
}
