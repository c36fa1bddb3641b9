//! What a split starts from: the file, the model of the project as it is now, and the ways to refuse.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use super::draft::Original;
use super::pointers::Pointers;
use crate::clients::claude::{self, ClaudeFile, ClaudeProject, ClaudeText, Import, Obstacle, Surveyed};
use crate::document::Document;
use crate::engine::Site;
use crate::error::{Error, Result};
use crate::lint::{self, Finding};
use crate::model::{Client, ClientSurvey, Content, FileId, Profile, Project, Reach, Request, Survey, Target};
use crate::paths;
use crate::text::{Bytes, Chars};
use crate::tree::{Overlay, Tree};

/// Eight times what the client loads at all, and about a thousand parts.
const MAX_FILE: Bytes = Bytes(32 << 20);

pub struct Opened {
    pub path: PathBuf,
    pub project: Project,
    /// The files that are read even if nothing loads them.
    pub also: Vec<PathBuf>,
    /// A file that the client skips for its size. In `project` a short one with the same imports stands in for it.
    skipped: Option<Document>,
}

impl Opened {
    pub fn read(site: Site, path: &Path) -> Result<Self> {
        let mut also = Vec::new();
        let mut project = build(site, site.tree, &also)?;
        if project.file_at(path).is_none() {
            // A repair of a miswritten import waits for the split of what that import would bring in.
            let intents = claude::project(&project)
                .files()
                .flat_map(|(_, file)| &file.imports)
                .filter_map(|it| it.intent.as_deref());
            also = intents.map(|intent| intent.real_path.clone()).collect();
            project = build(site, site.tree, &also)?;
        }
        let Some(id) = project.file_at(path) else {
            let message = format!("cannot split {}: no client loads it, and nothing imports it", project.display(path));
            return Err(Error::with_help(message, "`loadlint report` lists the instruction files"));
        };
        let skipped = match project[id].content {
            Content::Text(_) => None,
            _ => Some(Document::new(
                site.tree.read_whole(path, MAX_FILE)?.ok_or_else(|| Error::file(path, "no such file"))?,
            )),
        };
        if let Some(document) = &skipped {
            let text = document.source.text();
            let tokens = document
                .mentions(|_| true)
                .into_iter()
                .filter(|it| it.barrier.is_none())
                .map(|it| &text[it.span.clone()]);
            let mut seen = BTreeSet::new();
            let tokens: String = tokens.filter(|it| seen.insert(*it)).flat_map(|token| [token, "\n\n"]).collect();
            let stand_in = format!("{}text\n\n{tokens}", &text[..document.body_start()]);
            project = build(site, &Overlay::new(site.tree, [(path.to_owned(), stand_in.into_bytes())].into()), &also)?;
        }
        Ok(Self { path: path.to_owned(), project, also, skipped })
    }
}

/// Every client is modelled, checked or not, so that a plan can say what becomes of it.
pub fn build(site: Site, tree: &dyn Tree, also: &[PathBuf]) -> Result<Project> {
    let reach = Reach::Everything { start_folders: &site.config.start_folders, is_for_edit: true };
    Site { tree, ..site }.project_for(&Request { reach, also, with_addons: false, ..site.request() })
}

pub struct Input<'a> {
    pub site: Site<'a>,
    pub opened: &'a Opened,
    /// Claude Code's, since parts are made of its rules and imports.
    pub project: &'a ClaudeProject,
    pub survey: &'a ClientSurvey<'a>,
    pub all_surveys: &'a Survey<'a>,
    pub id: FileId,
    pub file: &'a ClaudeFile,
    pub document: &'a Document,
    pub name: String,
    /// Of the whole project.
    pub findings: Vec<Finding>,
}

impl<'a> Input<'a> {
    pub fn new(site: Site<'a>, opened: &'a Opened, all_surveys: &'a Survey<'a>) -> Result<Self> {
        let Surveyed { project, survey } = Surveyed::of(all_surveys);
        let unreadable = || Error::file(&opened.path, "it could not be read");
        let id = project.file_at(&opened.path).ok_or_else(unreadable)?;
        let document = opened.skipped.as_ref().or(project[id].document()).ok_or_else(unreadable)?;
        let (file, name, findings) = (&project[id], project.name(id), site.findings(all_surveys, &[]));
        Ok(Self { site, opened, project, survey, all_surveys, id, file, document, name, findings })
    }

    pub fn is_skipped(&self) -> bool {
        self.opened.skipped.is_some()
    }

    pub fn is_payload(&self, path: &Path) -> bool {
        lint::is_payload(self.site.tree, self.all_surveys, path)
    }

    pub fn refusal(&self, cause: &str, help: &str) -> Error {
        Error::with_help(format!("cannot split {}: {cause}", self.name), help)
    }

    /// The refusal of a split that is of no use to the one client that needs it.
    pub fn no_use_to(&self, client: &Client, preamble: &str) -> Error {
        self.refusal(&format!("{preamble}a split does nothing for {}", unhelped(client)), client.advice_when_cut)
    }

    /// The refusal of a split that would harm another client.
    pub fn harm(&self, cause: &str) -> Error {
        let name = paths::shell_word(self.tightest().map_or("200k", |profile| &profile.name));
        self.refusal(cause, &format!("shorten the file. If only Claude Code matters here, add `--profile {name}`"))
    }

    pub fn command(&self, options: &str) -> String {
        format!("  loadlint split {} {options}", paths::shell_word(&self.name))
    }

    pub fn ensure_rewritable(&self) -> Result<()> {
        let (cause, help) = if !self.document.is_utf8() {
            ("it is not UTF-8, and a rewrite would damage it", "save it as UTF-8")
        } else if self.file.is_personal {
            (
                "it is personal, ignored by git or in a submodule, and parts go only where this repository tracks them",
                "divide it by hand, into files that are as private as it is",
            )
        } else if !self.file.is_prose() {
            (
                "it is not Markdown, and parts of it would not stand alone",
                "import a shorter extract, or name the file without `@` so that the model reads what it needs",
            )
        } else {
            return Ok(());
        };
        Err(self.refusal(cause, help))
    }

    /// The checked profile of Claude Code with the least cap.
    pub fn tightest(&self) -> Result<&'a Profile> {
        let project = &self.opened.project;
        let least = project.checked_profiles(&claude::CLIENT).min_by_key(|profile| profile.cap);
        least.ok_or_else(|| match project.profiles.first() {
            Some(other) => self.no_use_to(other.client, ""),
            None => self.refusal("no profile is checked", "name one with --profile"),
        })
    }

    pub fn cap(&self) -> Result<Chars> {
        Ok(self.tightest()?.cap.unwrap_or(Chars(usize::MAX)))
    }

    /// Whether a miswritten import means this file.
    pub fn is_awaited(&self) -> bool {
        let mut imports = self.project.files().flat_map(|(_, file)| &file.imports);
        imports.any(|import| import.intent.as_ref().is_some_and(|intent| intent.real_path == self.file.path))
    }

    pub fn original(&self) -> Original<'a> {
        let modelled = self.file.document().unwrap_or(self.document).source.text();
        let reported: BTreeSet<usize> =
            self.findings.iter().filter(|it| it.path == self.file.path).map(Finding::offset).collect();
        let paths = self.file.imports.iter().filter(|import| counts_from_folder(import, modelled, &reported));
        let tokens: BTreeSet<&str> = paths.map(|import| &modelled[import.mention.span.clone()]).collect();
        let text = self.document.source.text();
        let mentions = self
            .document
            .mentions(|_| true)
            .into_iter()
            .filter(|it| it.barrier.is_none() && tokens.contains(&text[it.span.clone()]));
        let pointers =
            Pointers::of(self.site.tree, &self.file.path, self.document, mentions.map(|mention| mention.span.start));
        Original::new(&self.file.path, self.document, pointers)
    }
}

/// Names a client that a split does not help, with the reason where that is simple.
pub fn unhelped(client: &Client) -> String {
    let reason = if client.follows_imports { "" } else { ", which would read none of the new parts" };
    format!("{}{reason}", client.title)
}

/// Whether a token is a relative path. Most that lead nowhere are people and packages, which must stay as they are.
fn counts_from_folder(import: &Import, text: &str, reported: &BTreeSet<usize>) -> bool {
    let Some(reference) = &import.reference else { return false };
    let written = import.mention.path(text, true);
    let is_from_root = import.intent.as_ref().is_some_and(|it| it.obstacles.contains(&Obstacle::FromRoot));
    let is_a_path = !matches!(reference.target, Target::Missing | Target::Folder)
        || reference.is_personal
        || written.starts_with('.')
        || reported.contains(&import.mention.span.start);
    is_a_path && !is_from_root && !written.starts_with(['/', '~'])
}
