//! From a tree of files to the findings that stand. A front end opens a [`Workspace`] and calls [`check`].
//!
//! Nothing here reads arguments or variables, or prints anything.

mod baseline;
mod disks;
mod history;
mod selection;
mod site;
mod working_folder;
mod workspace;

use std::path::Path;

pub use self::baseline::{BaselineFile, is_unjudged, recordable};
pub use self::history::Range;
pub use self::selection::{Selection, known_profiles, load_config, profile_named};
pub use self::site::Site;
pub use self::workspace::{Basis, Workspace, in_repository};
use crate::error::Result;
use crate::lint::{self, Finding};
use crate::model::Survey;

#[derive(Clone, Copy)]
pub struct Question<'a> {
    /// The change in which to look for lost text, if any.
    pub range: Option<Range<'a>>,
    pub uses_baseline: bool,
    /// Where the user is, if that counts as a start. See [`Workspace::as_start`].
    pub working_folder: Option<&'a Path>,
    /// Whether findings about a path are wanted.
    pub covers: &'a dyn Fn(&Path) -> bool,
}

/// What is left once the config, the comments and the baseline have had their say.
pub struct Standing {
    /// The gravest first.
    pub findings: Vec<Finding>,
    /// How many instruction files were checked.
    pub files: usize,
    /// How many findings the baseline accepted.
    pub baselined: usize,
}

pub fn check(workspace: &Workspace, survey: &Survey, question: Question) -> Result<Standing> {
    let project = survey.project;
    let rewrites = history::rewrites(workspace, survey, question.range)?;
    let mut findings = workspace.site().findings(survey, &rewrites);
    let added = match question.working_folder {
        Some(folder) => working_folder::findings(workspace, project, folder, &findings)?,
        None => Vec::new(),
    };
    findings.retain(|finding| (question.covers)(&finding.path));
    let baselined = if question.uses_baseline { baseline::apply(workspace, project, &mut findings)? } else { 0 };
    if !added.is_empty() {
        findings.extend(added.into_iter().filter(|finding| (question.covers)(&finding.path)));
        lint::sort(&mut findings);
    }
    let checked = project.files().filter(|(id, file)| {
        survey.is_instruction_file(*id)
            && (question.covers)(&file.path)
            && !workspace.config.excludes(&project.root, &file.path)
    });
    Ok(Standing { findings: lint::merge_groups(project, lint::condense(findings)), files: checked.count(), baselined })
}
