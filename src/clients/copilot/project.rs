//! Reads all that Copilot CLI may use from a project and a machine. After this, nothing touches the disk.

use std::collections::HashMap;
use std::collections::hash_map::Entry;
use std::ffi::OsString;
use std::ops::Range;
use std::path::{self, Path, PathBuf};

use super::mentions::mentions;
use super::{CLIENT, FOLDERS_VARIABLE, OWN_FILE, OWN_NAME, OWN_RULE_ENDING, OWN_RULES, user_folder};
use crate::document::Document;
use crate::error::Result;
use crate::model::{ByFolder, FileId, Finder, Machine, Origin, Reader, Reference, Request, Target, may_be_bare_secret};
use crate::paths;
use crate::threads;
use crate::tree::{Kind, Resolved};

pub(super) const MAX_HOPS: usize = 8;
/// In the root and the start folder, it comes only as the `CLAUDE.md` of the folder `.claude`, on demand.
pub(super) const INNER_FILE: &str = ".claude/CLAUDE.md";
/// The one file, other than rules, whose imports are not followed.
const PLAIN_FILE: &str = "GEMINI.md";
/// In the order in which those of one folder load.
const FILES: [&str; 5] = [OWN_FILE, "AGENTS.md", "CLAUDE.md", INNER_FILE, PLAIN_FILE];
/// Each with the ending that its files must have.
const RULE_FOLDERS: [(&str, &str); 2] = [(OWN_RULES, OWN_RULE_ENDING), (".claude/rules", ".md")];

#[derive(Default)]
pub(super) struct CopilotProject {
    pub root: PathBuf,
    pub starts: Vec<PathBuf>,
    pub user: Folder,
    /// The rules of the folders that a variable adds.
    pub added_rules: Vec<Source>,
    /// Each folder of the project that has something to load.
    pub folders: ByFolder<Folder>,
    pub imports: HashMap<Importer, Vec<Import>>,
    pub signs_of_use: Vec<PathBuf>,
}

#[derive(Default)]
pub(super) struct Folder {
    pub files: Vec<Source>,
    pub rules: Vec<Source>,
    /// The Markdown files among its own rules that lack the ending of a rule.
    pub misnamed: Vec<Source>,
}

/// A file that the client looks for by name.
pub(super) struct Source {
    pub entry: Reference,
    pub origin: Origin,
    /// The name that it was found under, for a file that is not a rule.
    pub name: &'static str,
    /// The folder that offers it.
    pub folder: PathBuf,
    /// The real folder that holds the entry. At launch, imports count from here, even if the entry is a link.
    pub beside: PathBuf,
    /// The folder that its imports cannot leave. `None` if it imports nothing.
    pub boundary: Option<PathBuf>,
}

/// A file, and the folder from which its imports count.
pub(super) type Importer = (FileId, OsString);

pub(super) struct Import {
    pub span: Range<usize>,
    pub reference: Reference,
}

impl CopilotProject {
    pub fn read(reader: &mut Reader, request: &Request, starts: &[PathBuf]) -> Result<Self> {
        let tree = reader.finder.tree;
        let root = tree.root().to_owned();
        let signs_of_use = signs_of_use(reader.finder, starts);
        if signs_of_use.is_empty() && !request.asks_for(&CLIENT) {
            return Ok(Self { root, starts: starts.to_vec(), ..Self::default() });
        }
        let names = [".github", ".claude", "AGENTS.md", "CLAUDE.md", PLAIN_FILE];
        let mut candidates = request.folders_holding(tree, &names);
        candidates.retain(|folder| paths::is_within(&root, folder));
        let mut folders = ByFolder::default();
        for path in candidates {
            let folder = read_folder(reader, &path);
            if !(folder.files.is_empty() && folder.rules.is_empty() && folder.misnamed.is_empty()) {
                folders.push(path, folder);
            }
        }
        let mut project = Self {
            user: request.machine.map(|machine| read_user(reader, machine, &starts[0])).unwrap_or_default(),
            added_rules: request.machine.map(|machine| read_added(reader, machine, &starts[0])).unwrap_or_default(),
            signs_of_use,
            starts: starts.to_vec(),
            imports: HashMap::new(),
            root,
            folders,
        };
        project.imports = project.read_imports(reader)?;
        Ok(project)
    }

    /// One hop at a time, so that the files of each hop are read in one batch.
    fn read_imports(&self, reader: &mut Reader) -> Result<HashMap<Importer, Vec<Import>>> {
        let sources = self.folders.values().chain([&self.user]).flat_map(|folder| &folder.files);
        let importing = sources.filter(|source| source.boundary.is_some());
        let mut pending: Vec<(FileId, Option<&Path>)> =
            importing.filter_map(|source| Some((source.entry.file()?, Some(source.beside.as_path())))).collect();
        let mut imports = HashMap::new();
        for _ in 0..=MAX_HOPS {
            let files = reader.read_queued()?;
            let batch: Vec<_> = pending.drain(..).map(|(id, beside)| (files[id.index()].clone(), beside)).collect();
            // Each document keeps its mentions, so they are found here on all cores.
            threads::map(&batch, batch.len(), |(file, _)| file.document().map(mentions));
            for (file, beside) in batch {
                let Some(document) = file.document().filter(|document| !mentions(document).is_empty()) else {
                    continue;
                };
                let own = paths::parent(&file.path);
                for base in beside.filter(|beside| beside.as_os_str() != own.as_os_str()).into_iter().chain([own]) {
                    let Entry::Vacant(place) = imports.entry((file.id, base.into())) else { continue };
                    let found = imports_of(reader, base, document);
                    pending.extend(found.iter().filter_map(|import| Some((import.reference.file()?, None))));
                    if !found.is_empty() {
                        place.insert(found);
                    }
                }
            }
        }
        Ok(imports)
    }
}

/// The imports that name something, or are meant to. `@types/node` is nobody's concern.
fn imports_of(reader: &mut Reader, base: &Path, document: &Document) -> Vec<Import> {
    let (mut imports, may_hold) = (Vec::new(), reader.finder.may_hold(base));
    for spans in mentions(document) {
        let written = &document.source.text()[spans[0].start + 1..spans[0].end];
        let may_matter = written.contains('.')
            || may_be_bare_secret(written)
            || written.split(path::is_separator).next().is_some_and(&may_hold);
        if !may_matter || written.starts_with('~') || written.ends_with('/') || Path::new(written).has_root() {
            continue;
        }
        // A word that is no valid path is only text.
        let Ok(found) = reader.finder.resolve_from(base, Path::new(written)) else { continue };
        let reference = reader.reference(paths::join(base, written), Ok(found));
        imports.extend(spans.iter().map(|span| Import { span: span.clone(), reference: reference.clone() }));
    }
    imports.sort_by_key(|import| import.span.start);
    imports
}

/// The client's own file and folder of rules, where a start folder has them.
fn signs_of_use(finder: Finder, starts: &[PathBuf]) -> Vec<PathBuf> {
    let mut signs = Vec::new();
    for start in starts {
        let Some(github) = real_folder(finder, start, ".github") else { continue };
        signs.extend(spelled_like(finder, &github, OWN_NAME).iter().map(|name| github.join(name)));
        let rules = real_folder(finder, start, OWN_RULES).map(|folder| markdown_files(finder, &folder));
        signs.extend(rules.into_iter().flatten().filter(|path| has_ending(path, OWN_RULE_ENDING)));
    }
    signs
}

fn read_folder(reader: &mut Reader, path: &Path) -> Folder {
    let finder = reader.finder;
    let mut folder = Folder::default();
    let may_hold = finder.may_hold(path);
    let may_be_there = |name: &str| may_hold(name.split_once('/').map_or(name, |(first, _)| first));
    for name in FILES.into_iter().filter(|name| may_be_there(name)) {
        let (beside, spelled) = match name.split_once('/') {
            None => (path.to_owned(), spelled_like(finder, path, name)),
            Some((inner, name)) => {
                let Some(inner) = real_folder(finder, path, inner) else { continue };
                let spelled = spelled_like(finder, &inner, name);
                (inner, spelled)
            }
        };
        let mut found: Option<Source> = None;
        for spelling in spelled {
            // A link that leads nowhere gives way to another spelling.
            if found.as_ref().is_none_or(|source| matches!(source.entry.target, Target::Missing | Target::Loop)) {
                found = source(reader, &beside.join(spelling), Origin::Project, path).or(found);
            }
        }
        let Some(found) = found else { continue };
        let boundary = (name != PLAIN_FILE).then(|| finder.tree.root().to_owned());
        // Most folders have one, and a first push would make room for four.
        folder.files.reserve_exact(1);
        folder.files.push(Source { name, boundary, ..found });
    }
    for (name, ending) in RULE_FOLDERS.into_iter().filter(|(name, _)| may_be_there(name)) {
        for file in real_folder(finder, path, name).map(|real| markdown_files(finder, &real)).unwrap_or_default() {
            let kept = if has_ending(&file, ending) { &mut folder.rules } else { &mut folder.misnamed };
            kept.extend(source(reader, &file, Origin::Rule, path));
        }
    }
    folder
}

fn read_user(reader: &mut Reader, machine: &Machine, start: &Path) -> Folder {
    let Ok(Resolved::Found(home, Kind::Folder)) = reader.finder.resolve(&user_folder(machine, start)) else {
        return Folder::default();
    };
    let file = source(reader, &home.join(OWN_NAME), Origin::User, &home);
    let files = Vec::from_iter(file.map(|file| Source { name: OWN_NAME, boundary: Some(home.clone()), ..file }));
    Folder { files, rules: user_rules(reader, &home.join("instructions")), misnamed: Vec::new() }
}

fn read_added(reader: &mut Reader, machine: &Machine, start: &Path) -> Vec<Source> {
    let listed = machine.variables.get(FOLDERS_VARIABLE).unwrap_or_default().split(',').map(str::trim);
    let folders = listed.filter(|path| !path.is_empty()).map(|path| paths::join(start, path));
    folders.flat_map(|folder| [folder.join(OWN_RULES), folder]).flat_map(|it| user_rules(reader, &it)).collect()
}

fn user_rules(reader: &mut Reader, folder: &Path) -> Vec<Source> {
    let Ok(Resolved::Found(real, Kind::Folder)) = reader.finder.resolve(folder) else { return Vec::new() };
    let files = markdown_files(reader.finder, &real).into_iter().filter(|path| has_ending(path, OWN_RULE_ENDING));
    files.filter_map(|path| source(reader, &path, Origin::UserRule, &real)).collect()
}

/// The parent of `path` is a real folder.
fn source(reader: &mut Reader, path: &Path, origin: Origin, folder: &Path) -> Option<Source> {
    let beside = paths::parent(path).to_owned();
    let found = reader.finder.entry(&beside, path.file_name()?.as_ref())?;
    let entry = reader.reference(path.to_owned(), found);
    let is_folder = entry.target == Target::Folder;
    (!is_folder).then(|| Source { entry, origin, name: "", folder: folder.to_owned(), beside, boundary: None })
}

fn real_folder(finder: Finder, parent: &Path, name: &str) -> Option<PathBuf> {
    match finder.resolve_from(parent, Path::new(name)) {
        Ok(Resolved::Found(real, Kind::Folder)) => Some(real),
        _ => None,
    }
}

fn list(finder: Finder, folder: &Path) -> Vec<(OsString, Kind)> {
    finder.tree.list(folder).unwrap_or_default()
}

/// The exact name if it is there, and then those that differ only in letter case.
fn spelled_like(finder: Finder, folder: &Path, name: &str) -> Vec<OsString> {
    let mut alike: Vec<OsString> = match finder.listed(folder) {
        Some(node) => node.children_spelled_like(name.as_ref()).into_iter().map(|child| child.name.clone()).collect(),
        None => list(finder, folder)
            .into_iter()
            .map(|(entry, _)| entry)
            .filter(|it| it.eq_ignore_ascii_case(name))
            .collect(),
    };
    alike.sort_by_key(|entry| entry != name);
    alike
}

/// At any depth, in the order in which they load. Hidden names and links to folders are passed over.
fn markdown_files(finder: Finder, folder: &Path) -> Vec<PathBuf> {
    let (mut files, mut pending) = (Vec::new(), vec![folder.to_owned()]);
    while let Some(folder) = pending.pop() {
        for (name, kind) in list(finder, &folder) {
            let path = folder.join(&name);
            match kind {
                _ if name.as_encoded_bytes().starts_with(b".") => {}
                Kind::Folder => pending.push(path),
                _ => files.extend(has_ending(&path, ".md").then_some(path)),
            }
        }
    }
    files.sort();
    files
}

pub(super) fn has_ending(path: &Path, ending: &str) -> bool {
    path.to_string_lossy().to_ascii_lowercase().ends_with(ending)
}
