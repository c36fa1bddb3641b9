//! Scopes that an edit writes for Claude Code, and that another client reads more narrowly.
//!
//! Clients have their own rules for globs. `/src/**` takes in a folder for one and nothing at all for another.

use std::path::Path;

use crate::clients::claude;
use crate::model::{Client, ClientSurvey, Delivery, FileId, Route, Survey};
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
            rescoped.push(Rescoped { path: &file.path, now, meant, was });
        }
    }
    if rescoped.is_empty() {
        return Vec::new();
    }
    let count = |survey: &ClientSurvey, routes: Vec<&Route>| -> Vec<usize> {
        survey.loader.files_in_scopes(tree, &routes).iter().map(|files| files.len()).collect()
    };
    let now = count(later, rescoped.iter().map(|file| &file.now.route).collect());
    let meant = count(intended, rescoped.iter().map(|file| &file.meant.route).collect());
    let was = count(earlier, rescoped.iter().map(|file| &file.was.unwrap_or(file.now).route).collect());
    let mut narrowings = Vec::new();
    for (index, file) in rescoped.iter().enumerate() {
        let (now, meant, was) = (now[index], meant[index], was[index]);
        // A file that is new to the client holds text that it had in some other file, so it needs all of the scope.
        if now < meant && (file.was.is_none() || now < was) {
            let cause = format!("match {} there, and {} for Claude Code", counted(now, "file"), grouped(meant));
            narrowings.push(Narrowing { path: file.path, cause });
        }
    }
    narrowings
}

/// A file whose scope changes, with its delivery to the other client, to Claude Code, and to the other client before.
struct Rescoped<'a> {
    path: &'a Path,
    now: &'a Delivery<'a>,
    meant: &'a Delivery<'a>,
    was: Option<&'a Delivery<'a>>,
}

/// The delivery of a file that has no scope, or else its first.
fn widest<'s, 'p>(survey: &'s ClientSurvey<'p>, file: FileId) -> Option<&'s Delivery<'p>> {
    survey.arrivals(file).iter().min_by_key(|delivery| !delivery.route.scope.is_empty())
}
