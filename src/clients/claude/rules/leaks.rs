//! The imports that would send a secret to the model. The rule reports them, and `--fix` must never add one.

use std::path::Path;

use crate::clients::claude::{ClaudeFile, ClaudeProject, Import, Surveyed, limits};
use crate::model::{FileId, Reference, Route};
use crate::paths;

pub struct Leak<'p> {
    pub importer: &'p ClaudeFile,
    pub import: &'p Import,
    pub secret: &'p Reference,
    /// One way in which the client comes to the importer.
    pub route: Route<'p>,
}

/// Every import of a secret that the client would follow, whether or not this clone has the file.
pub fn leaks<'p>(claude: Surveyed<'p>) -> Vec<Leak<'p>> {
    let mut leaks = Vec::new();
    for (importer_id, importer) in claude.project.files() {
        let secrets = importer.imports.iter().filter_map(|import| Some((import, import.secret()?)));
        let mut secrets = secrets.filter(|(_, secret)| !is_hidden(claude.project, importer, secret)).peekable();
        if secrets.peek().is_some()
            && let Some(route) = route_that_follows_imports(claude, importer_id)
        {
            leaks.extend(secrets.map(|(import, secret)| Leak { importer, import, secret, route: route.clone() }));
        }
    }
    leaks
}

/// A route to `file` that leaves a hop for its imports.
fn route_that_follows_imports<'p>(Surveyed { project, survey }: Surveyed<'p>, file: FileId) -> Option<Route<'p>> {
    let hops = limits().import_hops;
    if let Some(delivery) = survey.arrivals(file).iter().find(|delivery| delivery.route.importers.len() < hops) {
        return Some(delivery.route.clone());
    }
    // A rule whose scope matches nothing never arrives, but the client still tries its imports.
    let delivered = project[file].imported_files().flat_map(|target| survey.arrivals(target).iter());
    let mut routes = delivered.map(|it| &it.route).chain(survey.omissions.iter().map(|it| &it.route));
    let mut route =
        routes.find(|route| route.importers.last() == Some(&file) && route.importers.len() <= hops)?.clone();
    route.importers.pop();
    Some(route)
}

/// Whether the settings keep the secret out of every session, for everyone who has the importer.
fn is_hidden(project: &ClaudeProject, importer: &ClaudeFile, secret: &Reference) -> bool {
    let real_path: Option<&Path> = secret.file().map(|id| project[id].path.as_path());
    paths::is_within(&project.root, &secret.path)
        && project.starts.iter().all(|start| {
            let settings = if importer.is_personal { &start.own } else { &start.shared };
            settings.excluding(&secret.path).is_some()
                || settings.denying(&secret.path).is_some()
                || real_path.is_some_and(|path| settings.denying(path).is_some())
        })
}
