//! Which files are instruction files, found out as cheaply as each case allows.

use std::path::Path;

use super::content::is_markdown;
use super::{Guard, Problems};
use crate::clients::claude::{CLAUDE_FOLDER, CLIENT, RULES_FOLDER};
use crate::config::Config;
use crate::config::Globs;
use crate::model::{FileId, Project, Reach};
use crate::paths;
use crate::tree::{Disk, Entering};

impl Guard<'_> {
    pub(super) fn protects(&self, named: &Path, real: &Path, config: &Config, problems: &mut Problems) -> bool {
        [named, real].into_iter().any(|path| is_protected_by_name(self.root(), path, config))
            || self.find_instructions(real, problems, |_, _| Some(())).is_some()
    }

    /// Asks about a file in each project that looks for it, imports it or links to it, until there is an answer.
    ///
    /// An import can come from anywhere, so a file that the session does not meet on the way takes a walk.
    pub(super) fn find_instructions<T>(
        &self,
        real: &Path,
        problems: &mut Problems,
        ask: impl Fn(&Project, FileId) -> Option<T>,
    ) -> Option<T> {
        let mut look = |project| problems.note(project).and_then(|it: Project| ask(&it, it.file_at(real)?));
        // A session that starts in the home folder has no project to walk.
        let own = Some(self.root()).filter(|root| !paths::is_within(root, &self.machine.home));
        let other = (self.marked_root)(paths::parent(real));
        let other = other.filter(|&root| Some(root) != own && !paths::is_within(root, &self.machine.home));
        look(self.session_project(&[real.to_owned()])).or_else(|| {
            own.into_iter().chain(other).find_map(|root| {
                let (tree, _) = Disk::walked((self.git)(root), Entering::Toward(&[]));
                look(self.project(&tree, Reach::Everything { start_folders: &Globs::default(), is_for_edit: false }))
            })
        })
    }
}

/// Whether the guard protects a path whatever loads it.
pub fn is_protected_by_name(root: &Path, path: &Path, config: &Config) -> bool {
    has_instruction_name(path) || paths::relative(root, path).is_some_and(|it| config.guard_paths.cover(&it))
}

/// Whether the name alone marks a file as instructions, even where it never loads.
///
/// The files of other clients are ordinary files to Claude Code, which has never seen them in part.
fn has_instruction_name(path: &Path) -> bool {
    let rules = Path::new(CLAUDE_FOLDER).join(RULES_FOLDER);
    CLIENT.file_names.iter().any(|name| path.ends_with(name))
        || (is_markdown(path) && path.ancestors().any(|folder| folder.ends_with(&rules)))
}
