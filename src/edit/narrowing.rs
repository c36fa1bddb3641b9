//! Scopes that an edit writes for Claude Code, and that another client reads more narrowly.
//!
//! Clients have their own rules for globs. `/src/**` takes in a folder for one and nothing at all for another.

use std::path::Path;

use crate::clients::claude;
use crate::model::{Client, ClientSurvey, Delivery, FileId, Survey};
use crate::text::{counted, grouped};
use crate::tree::Tree;

pub struct Narrowing<'a> {
    pub path: &'a Path,
    /// What the patterns would do, such as "match 0 files there, and 3 for Claude Code".
    pub cause: String,
}

/// The files with a new scope that `client` would get for fewer files than Claude Code does, and than it did itself.
pub fn narrowings<'a>(tree: &dyn Tree, client: &Client, before: &'a Survey, after: &'a Survey) -> Vec<Narrowing<'a>> {
    let (earlier, later, intended) = (before.of(client), after.of(client), after.of(&claude::CLIENT));
    let mut rescoped = Vec::new();
    for (id, file) in after.project.files() {
        let was = before.project.file_at(&file.path).and_then(|id| widest(earlier, id));
        if let (Some(now), Some(meant)) = (widest(later, id), widest(intended, id))
            && !now.route.scope.is_empty()
            && was.is_none_or(|was| was.route.scope != now.route.scope)
        {
            // A file that is new to the client holds text that it had in some other file, so all of the scope is due.
            rescoped.push((file.path.as_path(), [now, meant, was.unwrap_or(now)], was.is_some()));
        }
    }
    if rescoped.is_empty() {
        return Vec::new();
    }
    let count = |survey: &ClientSurvey, side: usize| {
        let routes: Vec<_> = rescoped.iter().map(|(_, deliveries, _)| &deliveries[side].route).collect();
        survey.loader.files_in_scopes(tree, &routes).into_iter().map(|files| files.len()).collect::<Vec<_>>()
    };
    let counts = count(later, 0).into_iter().zip(count(intended, 1)).zip(count(earlier, 2));
    let narrowed = rescoped.iter().zip(counts).filter_map(|(&(path, _, is_known), ((now, meant), was))| {
        let cause = format!("match {} there, and {} for Claude Code", counted(now, "file"), grouped(meant));
        (now < meant && (now < was || !is_known)).then_some(Narrowing { path, cause })
    });
    narrowed.collect()
}

/// The delivery of a file that has no scope, or else its first.
fn widest<'s, 'p>(survey: &'s ClientSurvey<'p>, file: FileId) -> Option<&'s Delivery<'p>> {
    survey.arrivals(file).iter().min_by_key(|delivery| !delivery.route.scope.is_empty())
}
