//! Following imports from the files that the client looks for by name.

use std::ffi::OsStr;
use std::path::Path;

use foldhash::HashSet;

use crate::clients::claude::settings::Settings;
use crate::clients::claude::{CLAUDE_FOLDER, ClaudeProject, ClaudeText, Folder, Import, limits};
use crate::model::{Content, FileId, Omission, Origin, Reason, Reference, Route, StartAt, Target};
use crate::paths;

/// What a session is modelled with.
#[derive(Clone, Copy)]
pub struct View<'p> {
    pub project: &'p ClaudeProject,
    pub start: StartAt<'p>,
    pub settings: &'p Settings,
    pub with_personal: bool,
}

impl<'p> View<'p> {
    /// Whether a path lies in the folder in which the session started.
    pub fn is_in_start(&self, path: &Path) -> bool {
        matches!(self.start, StartAt::Folder(start) if paths::is_within(start, path))
    }

    /// Whether a path lies in a folder that `--add-dir` or the settings add to the session.
    pub fn is_in_added_folder(&self, path: &Path) -> bool {
        self.settings.added_folders.iter().any(|folder| paths::is_within(folder, path))
    }

    /// An added folder's CLAUDE.md that the client files under the start or a folder above it, and that therefore
    /// switches AGENTS.md off.
    pub(super) fn added_displacer(&self, found: &[Found<'p>]) -> Option<&'p Reference> {
        let is_added = |route: &&Route| self.project.added.iter().any(|added| added.path == route.folder);
        let routes = found.iter().map(|found| &found.route).filter(is_added);
        let mut entries =
            routes.filter(|route| matches!(route.origin, Origin::Project | Origin::Local)).map(|route| route.entry);
        entries.find(|entry| paths::is_within(filed_under(&entry.path), self.start.folder()))
    }

    /// An omission for each of the folder's files, apart from its AGENTS.md.
    pub fn pass_over(self, folder: &'p Folder, reason: Reason<'p>) -> impl Iterator<Item = Omission<'p>> {
        let claude = folder.claude.iter().map(|entry| (entry, Origin::Project));
        let local = folder.local.iter().map(|entry| (entry, Origin::Local));
        let rules = folder.rules.iter().map(|entry| (entry, Origin::Rule));
        claude.chain(local).chain(rules).map(move |(entry, origin)| {
            Omission::of_entry(Route::to(entry, origin, &folder.path), reason, self.start.folder())
        })
    }
}

/// The folder that the client files a path under: the one that holds the nearest `.claude` above it, or else its own.
pub(super) fn filed_under(path: &Path) -> &Path {
    paths::parent(path.ancestors().find(|up| up.ends_with(CLAUDE_FOLDER)).unwrap_or(path))
}

/// How the client tells files apart: by the path that named them, so a link and its target are two.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) enum Name<'p> {
    Real(FileId),
    Link(&'p OsStr),
}

impl<'p> Name<'p> {
    pub fn path(self, project: &'p ClaudeProject) -> &'p Path {
        match self {
            Self::Real(file) => &project[file].path,
            Self::Link(path) => Path::new(path),
        }
    }
}

pub(super) struct Found<'p> {
    pub name: Name<'p>,
    pub file: FileId,
    pub reference: &'p Reference,
    pub route: Route<'p>,
}

impl Found<'_> {
    /// `paths` count in a rule and in what a rule imports, and nowhere else.
    pub fn is_scoped(&self, project: &ClaudeProject) -> bool {
        self.route.origin.is_rule() && project[self.file].scope().is_some()
    }
}

/// One pass of the client over some files. Within a pass, the first visit to a file is the only one.
pub(super) struct Gather<'p> {
    view: View<'p>,
    /// Whether the user's approval of external imports holds in this pass.
    admits_approved: bool,
    visited: HashSet<Name<'p>>,
    found: Vec<Found<'p>>,
    pub omissions: Vec<Omission<'p>>,
}

impl<'p> Gather<'p> {
    pub fn new(view: View<'p>, admits_approved: bool) -> Self {
        Self { view, admits_approved, visited: HashSet::default(), found: Vec::new(), omissions: Vec::new() }
    }

    /// The files among `entries` that have text, each followed by all that it imports.
    pub fn take(
        &mut self,
        origin: Origin,
        folder: &'p Folder,
        entries: impl IntoIterator<Item = &'p Reference>,
    ) -> Vec<Found<'p>> {
        for entry in entries {
            let mut route = Route::to(entry, origin, &folder.path);
            self.visit(entry, None, &mut route);
        }
        std::mem::take(&mut self.found)
    }

    /// Takes the user's own CLAUDE.md as visited, so that no link to it is followed.
    pub fn skip_users_file(&mut self) {
        let entries = self.view.project.user.iter().flat_map(|user| &user.claude);
        self.visited.extend(entries.filter_map(Reference::file).map(Name::Real));
    }

    /// Whether `entry` itself yields text.
    pub fn would_take(mut self, origin: Origin, folder: &'p Folder, entry: &'p Reference) -> bool {
        let route = Route::to(entry, origin, &folder.path);
        (self.view.with_personal || !entry.is_personal) && self.admit(entry, &route).is_ok()
    }

    fn visit(&mut self, reference: &'p Reference, import: Option<&'p Import>, route: &mut Route<'p>) {
        if reference.is_personal && !self.view.with_personal && reference.file().is_some() {
            return;
        }
        let (name, file) = match self.admit(reference, route) {
            Ok(admitted) => admitted,
            Err(reason) => {
                return self.omissions.extend(reason.map(|reason| Omission {
                    reference,
                    mention: import.map(|import| import.mention.span.clone()),
                    is_meant: import.is_none_or(|import| is_meant_as_a_file(import, reference)),
                    route: route.clone(),
                    reason,
                    start: self.view.start.folder(),
                }));
            }
        };
        self.found.push(Found { name, file, reference, route: route.clone() });
        let imports = &self.view.project[file].imports;
        if imports.is_empty() {
            return;
        }
        route.importers.push(file);
        for import in imports {
            if let Some(reference) = &import.reference {
                self.visit(reference, Some(import), route);
            }
        }
        route.importers.pop();
    }

    /// The file that `reference` yields, or why there is none: no reason if it merely came earlier in this pass.
    fn admit(&mut self, reference: &'p Reference, route: &Route) -> Result<(Name<'p>, FileId), Option<Reason<'p>>> {
        let View { project, settings, .. } = self.view;
        let id = match reference.target {
            Target::File(id) => id,
            Target::Outside(_) => return Err(Some(Reason::External)),
            _ => return Err(Some(Reason::NoFile)),
        };
        let file = &project[id];
        let is_import = !route.importers.is_empty();
        let is_link = file.path.as_os_str() != reference.path.as_os_str();
        // The client resolves a rule's links before it names the rule.
        let is_linked_rule = is_link && !is_import && route.origin.is_rule();
        let name = if is_link && !is_linked_rule { Name::Link(reference.path.as_os_str()) } else { Name::Real(id) };
        if self.visited.contains(&name) || self.visited.contains(&Name::Real(id)) {
            return Err(route.importers.contains(&id).then_some(Reason::Cycle));
        }
        if route.importers.len() > limits().import_hops {
            return Err(Some(Reason::TooDeep));
        }
        let is_users = matches!(route.origin, Origin::User | Origin::UserRule);
        let may_leave = is_users || (self.admits_approved && settings.external_imports_approved);
        let leaves = |path: &Path| !self.view.is_in_start(path);
        if !may_leave
            && ((is_import && leaves(&reference.path)) || ((is_import || is_linked_rule) && leaves(&file.path)))
        {
            return Err(Some(Reason::External));
        }
        if route.origin != Origin::Managed {
            let real = Some(file.path.as_path()).filter(|_| is_link);
            let excluding = |path| settings.excluding(path);
            if let Some(ban) =
                excluding(&reference.path).or_else(|| real.filter(|_| is_linked_rule).and_then(excluding))
            {
                return Err(Some(Reason::Excluded(ban)));
            }
            let denying = |path| settings.denying(path).filter(|_| !is_users);
            if let Some(ban) = denying(&reference.path).or_else(|| real.and_then(denying)) {
                return Err(Some(Reason::Denied(ban)));
            }
        }
        self.visited.extend([name, Name::Real(id)]);
        match &file.content {
            Content::Text(document) if document.text().is_empty() => Err(Some(Reason::Empty)),
            Content::Text(_) => Ok((name, id)),
            Content::TooLarge(_) => Err(Some(Reason::TooLarge)),
            Content::Unreadable => Err(None),
        }
    }
}

/// Most tokens that lead nowhere are people, packages or aliases such as `@/components/ui`.
fn is_meant_as_a_file(import: &Import, reference: &Reference) -> bool {
    let is_markdown = |path: &Path| path.extension().is_some_and(|extension| extension == "md");
    match &reference.target {
        Target::File(_) | Target::Refused => true,
        Target::Outside(outside) => {
            let is_link = !outside.ends_with(reference.path.file_name().unwrap_or_default());
            let is_document = import.intent.is_none() && is_markdown(outside);
            import.mention.is_prose && (is_document || is_link || outside.starts_with("~"))
        }
        _ => is_markdown(&reference.path),
    }
}
