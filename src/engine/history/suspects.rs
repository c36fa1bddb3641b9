//! A cheap look at the changed files, which needs no model of the earlier commit. Most changes end here.

use std::collections::{HashMap, HashSet};
use std::path::{Path, PathBuf};

use super::{Change, History, text_of};
use crate::clients::claude::AGENTS_MD;
use crate::lint::may_lose_ending;
use crate::model::Limit;
use crate::tree::{Contents, Difference, Kind, Revision};

impl History<'_> {
    /// The changed paths that may have been cut before, and may have lost their end.
    pub(super) fn suspects<'c>(&self, change: &Change<'c>, renames: &[(PathBuf, PathBuf)]) -> Vec<&'c Path> {
        let renamed: HashSet<&PathBuf> = renames.iter().map(|(old, _)| old).collect();
        let arrivals = change.differences.iter().filter(|difference| difference.before.is_none());
        let new_instructions: Vec<&Path> =
            arrivals.map(|new| new.path.as_path()).filter(|path| self.survey.project.file_at(path).is_some()).collect();
        let new_extensions: HashSet<_> = new_instructions.iter().map(|path| path.extension()).collect();
        let new_file_shares_a_limit = new_instructions.iter().any(|path| self.shares_a_limit(path));

        let (mut suspects, mut files) = (Vec::new(), Vec::new());
        for difference in change.differences {
            let (path, Some(before)) = (difference.path.as_path(), &difference.before) else { continue };
            // An imported data file that was renamed is known only by its new name.
            let may_be_renamed = difference.after.is_none() && new_extensions.contains(&path.extension());
            if renamed.contains(&difference.path) || !(self.may_be_instructions(path) || may_be_renamed) {
                continue;
            }
            match before.kind() {
                Kind::Link => suspects.push(path),
                _ => files.push(difference),
            }
        }

        let least_cap = self.survey.project.profiles.iter().filter_map(|profile| profile.cap).min().unwrap_or_default();
        let paths: Vec<&Path> = files.iter().map(|file| file.path.as_path()).collect();
        let mut edited = Vec::new();
        for (file, earlier) in files.into_iter().zip(self.available_contents(Revision::Commit(change.from), &paths)) {
            let is_still_a_file = file.after.as_ref().is_some_and(|after| after.kind() == Kind::File);
            let shares_a_limit = self.shares_a_limit(&file.path) || (!is_still_a_file && new_file_shares_a_limit);
            match earlier {
                Some(Contents::Bytes(bytes)) if bytes.len() <= least_cap.0 && !shares_a_limit => {}
                Some(Contents::Bytes(_)) if is_still_a_file => edited.push((file.path.as_path(), text_of(earlier))),
                _ => suspects.push(&file.path),
            }
        }
        let paths: Vec<&Path> = edited.iter().map(|(path, _)| *path).collect();
        for ((path, before), after) in edited.into_iter().zip(self.available_contents(change.to, &paths)) {
            if may_lose_ending(&before, &text_of(after)) {
                suspects.push(path);
            }
        }
        suspects
    }

    /// Whether other files can use up this one's room, so that it may be cut however small it is.
    fn shares_a_limit(&self, path: &Path) -> bool {
        let mut arrivals = self.survey.project.file_at(path).into_iter().flat_map(|id| self.survey.arrivals(id));
        path.ends_with(AGENTS_MD) || arrivals.any(|delivery| !matches!(delivery.limit, Limit::None | Limit::Cap))
    }
}

/// The deleted files whose very content is at a new path, each with that path.
pub(super) fn exact_renames(differences: &[Difference]) -> Vec<(PathBuf, PathBuf)> {
    let mut added: HashMap<_, Vec<&PathBuf>> = HashMap::new();
    for new in differences.iter().rev().filter(|difference| difference.before.is_none()) {
        added.entry(&new.after).or_default().push(&new.path);
    }
    let deleted = differences.iter().filter(|difference| difference.before.is_some() && difference.after.is_none());
    deleted.filter_map(|old| Some((old.path.clone(), added.get_mut(&old.before)?.pop()?.clone()))).collect()
}
