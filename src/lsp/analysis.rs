//! One project, checked with the editor's buffers in place of its files.

use std::collections::{BTreeMap, HashMap};
use std::path::{Path, PathBuf};

use super::buffers::Buffer;
use super::lost_text::{self, LostText};
use super::position::Lines;
use super::summary::Summaries;
use crate::engine::{self, LiveWorkspace, Question};
use crate::error::Error;
use crate::lint::Finding;
use crate::model::{File, FileId, MAX_FILE, Project, Survey};

#[derive(Default)]
pub struct Analysis {
    pub project: Option<Project>,
    pub findings: Vec<Finding>,
    /// What keeps `check` from giving any finding, such as a broken config.
    pub failure: Option<Error>,
    /// The instruction files that are open, by real path.
    pub open_files: HashMap<PathBuf, OpenFile>,
}

pub struct OpenFile {
    pub id: FileId,
    /// When it loads, its size and its headroom.
    pub summary: String,
    pub lost: Vec<LostText>,
}

impl Analysis {
    /// `buffers` has one for each open file of the project. `folders` are those that the editor has open.
    pub fn new(live: &mut LiveWorkspace, buffers: &[&Buffer], folders: &[&Path]) -> Self {
        let as_saved = |buffer: &&Buffer| {
            let on_disk = live.disk().read_whole(&buffer.location.real, MAX_FILE).ok().flatten();
            (buffer.location.real.clone(), buffer.as_saved(on_disk))
        };
        let unsaved: BTreeMap<PathBuf, Vec<u8>> = buffers.iter().map(as_saved).collect();
        let mut analysis = Self { failure: live.lay_over(unsaved).err(), ..Self::default() };
        let workspace = &live.workspace;
        // A fault in `start-folders` stops `check`, but what is cut can still be shown.
        let project = workspace.project().or_else(|error| {
            analysis.failure.get_or_insert(error);
            workspace.site().project()
        });
        if let Ok(project) = project {
            let survey = Survey::new(&project);
            let open: Vec<&Path> = buffers.iter().map(|buffer| buffer.location.real.as_path()).collect();
            if analysis.failure.is_none() {
                let working_folder = folders.iter().find_map(|folder| workspace.as_start(folder));
                let question =
                    Question { range: None, wants_news: false, uses_baseline: true, working_folder, covers: &|_| true };
                match engine::check_apart(workspace, &survey, question, &open) {
                    Ok(standing) => analysis.findings = standing.findings,
                    Err(error) => analysis.failure = Some(error),
                }
            }
            let summaries = Summaries::new(&survey);
            for path in open.into_iter().filter(|path| !workspace.config.excludes(&project.root, path)) {
                if let Some(id) = project.file_at(path)
                    && let Some(summary) = summaries.of(id)
                {
                    analysis.open_files.insert(path.into(), OpenFile { id, summary, lost: lost_text::of(&survey, id) });
                }
            }
            analysis.project = Some(project);
        }
        live.forget_unused(analysis.project.as_ref());
        analysis
    }
}

/// An open instruction file, with all that a request about it needs.
#[derive(Clone, Copy)]
pub struct Page<'a> {
    pub buffer: &'a Buffer,
    pub live: &'a LiveWorkspace,
    pub project: &'a Project,
    pub open: &'a OpenFile,
}

impl<'a> Page<'a> {
    pub fn file(self) -> &'a File {
        &self.project[self.open.id]
    }

    pub fn lines(self) -> Lines<'a> {
        Lines::as_in(&self.buffer.text, self.text())
    }

    /// The text that offsets count in. A file that is too large to load has only its buffer.
    pub fn text(self) -> &'a str {
        self.file().document().map_or(&self.buffer.text, |document| document.source.text())
    }
}
