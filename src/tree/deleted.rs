//! What history holds of files that are gone.

use std::ffi::OsStr;
use std::path::Path;

use super::objects::Objects;
use super::{Contents, Git};
use crate::text::Bytes;

impl Git {
    /// The last committed version of each path. `None` where git has none: a shallow clone, or no repository at all.
    pub fn last_versions(&self, paths: &[&Path], limit: Bytes) -> Vec<Option<Contents>> {
        // An editor asks long after it started, when `HEAD` has moved, so the shared process would not do.
        let mut objects = Objects::default();
        paths
            .chunks(Self::MOST_NAMED_PATHS)
            .flat_map(|few| self.last_versions_of_few(&mut objects, few, limit))
            .collect()
    }

    fn last_versions_of_few(&self, objects: &mut Objects, paths: &[&Path], limit: Bytes) -> Vec<Option<Contents>> {
        let mut found: Vec<Option<Contents>> = paths.iter().map(|_| None).collect();
        let mut missing: Vec<usize> = (0..paths.len()).collect();
        let mut commits = vec!["HEAD".to_owned()];
        for round in 0.. {
            let missing_before = missing.len();
            for commit in &commits {
                let names: Vec<String> = (missing.iter())
                    .map(|&index| format!("{commit}:./{}", crate::paths::display(self.root(), paths[index])))
                    .map(|name| name.replace(['\n', '\r'], ""))
                    .collect();
                let names: Vec<&str> = names.iter().map(String::as_str).collect();
                let versions = objects.read(&|arguments| self.command(arguments), &names, limit);
                for (&index, version) in missing.iter().zip(versions) {
                    found[index] = version.ok();
                }
                missing.retain(|&index| found[index].is_none());
            }
            if missing.is_empty() || (round > 0 && missing.len() == missing_before) {
                break;
            }
            // The newest commit that changes one of these paths deletes it, so a parent still has it.
            commits = self.parents_of_last_change(missing.iter().map(|&index| paths[index]));
        }
        found
    }

    fn parents_of_last_change<'a>(&self, paths: impl Iterator<Item = &'a Path>) -> Vec<String> {
        let options = ["--literal-pathspecs", "rev-list", "--max-count=1", "HEAD", "--"].map(OsStr::new);
        let arguments: Vec<&OsStr> = options.into_iter().chain(paths.map(Path::as_os_str)).collect();
        let line = self.run(&arguments).unwrap_or_default();
        let line = String::from_utf8_lossy(&line);
        line.split_whitespace().take(1).flat_map(|commit| [format!("{commit}^1"), format!("{commit}^2")]).collect()
    }
}
