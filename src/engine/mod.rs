//! From a tree of files to the findings that stand. A front end opens a [`Workspace`] and calls [`check`].
//!
//! Nothing here reads arguments or variables, or prints anything.

mod baseline;
mod disks;
mod history;
mod live;
mod news;
mod remedy;
mod selection;
mod site;
mod working_folder;
mod workspace;

use std::path::Path;

pub use self::baseline::{BaselineFile, is_unjudged, recordable};
pub use self::history::Range;
pub use self::live::LiveWorkspace;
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
    /// Whether to work out [`Standing::news`] for that change, which can take a second model of the project.
    pub wants_news: bool,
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
    /// The same without the warnings that were there before the change. `None` if that was not asked, or if no warning
    /// stands.
    pub news: Option<Vec<Finding>>,
    /// How many instruction files were checked.
    pub files: usize,
    /// How many findings the baseline accepted.
    pub baselined: usize,
}

pub fn check(workspace: &Workspace, survey: &Survey, question: Question) -> Result<Standing> {
    check_apart(workspace, survey, question, &[])
}

/// The same, but each file that is `apart` keeps its own findings, where they would be merged with those of other files.
pub fn check_apart(workspace: &Workspace, survey: &Survey, question: Question, apart: &[&Path]) -> Result<Standing> {
    let project = survey.project;
    let rewrites = history::rewrites(workspace, survey, question.range)?;
    let removals = history::removals(workspace, question.range)?;
    let mut findings = Site { removals: &removals, ..workspace.site() }.findings(survey, &rewrites);
    let added = match question.working_folder {
        Some(folder) => working_folder::findings(workspace, project, folder, &findings)?,
        None => Vec::new(),
    };
    findings.retain(|finding| (question.covers)(&finding.path));
    let baseline = if question.uses_baseline { baseline::current(workspace, project, &findings)? } else { None };
    let apply_baseline = |findings: &mut Vec<Finding>| baseline.as_ref().map_or(0, |it| it.apply(project, findings));
    let is_accepted = |finding: &Finding| baseline.as_ref().is_some_and(|it| it.accepts(project, finding));
    let is_in_doubt = |finding: &Finding| news::may_be_older(finding) && !is_accepted(finding);
    let news = match question.range {
        Some(range) if question.wants_news && findings.iter().any(is_in_doubt) => {
            let mut news = findings.clone();
            news::drop_older_warnings(workspace, project, range, &mut news);
            apply_baseline(&mut news);
            Some(news)
        }
        _ => None,
    };
    let baselined = apply_baseline(&mut findings);
    if !added.is_empty() {
        findings.extend(added.into_iter().filter(|finding| (question.covers)(&finding.path)));
        lint::sort(&mut findings);
    }
    let checked = project.files().filter(|(id, file)| {
        survey.is_instruction_file(*id)
            && (question.covers)(&file.path)
            && !workspace.config.excludes(&project.root, &file.path)
    });
    let merged = |findings| {
        let mut others = lint::condense(findings);
        let mut findings = Vec::new();
        for &path in apart {
            findings.extend(lint::merge_groups(project, others.extract_if(.., |it| it.path == path).collect()));
        }
        findings.extend(lint::merge_groups(project, others));
        findings
    };
    let (mut findings, mut news) = (merged(findings), news.map(merged));
    // Where there is news, the other findings are only counted.
    remedy::advise(workspace.site(), survey, news.as_mut().unwrap_or(&mut findings));
    Ok(Standing { findings, news, files: checked.count(), baselined })
}
