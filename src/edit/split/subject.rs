//! The file to split as the project has it now.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use super::draft::Original;
use super::pointers::Pointers;
use crate::document::Document;
use crate::edit::Site;
use crate::error::{Error, Result};
use crate::lint::{self, Facts, Finding};
use crate::load::{Channel, Survey, fit};
use crate::paths;
use crate::profile::{self, Profile};
use crate::project::{Content, File, FileId, Import, Obstacle, Project, Request, Target};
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
            let intents = project.files().flat_map(|(_, file)| &file.imports).filter_map(|it| it.intent.as_deref());
            also = intents.map(|intent| intent.real_path.clone()).collect();
            project = build(site, site.tree, &also)?;
        }
        let Some(id) = project.file_at(path) else {
            let message = format!("cannot split {}: no client loads it, and nothing imports it", project.display(path));
            return Err(Error::with_help(message, "`loadlint report` lists the instruction files"));
        };
        let skipped = match project[id].content {
            Content::Text(_) => None,
            _ => Some(Document::parse(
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

/// Codex is modelled even when it is not checked, so that a plan can say what becomes of it.
pub fn build(site: Site, tree: &dyn Tree, also: &[PathBuf]) -> Result<Project> {
    let request = site.selection.request(site.config, also);
    Project::build(tree, &Request { codex: true, ..request }).or_else(|_| Project::build(tree, &request))
}

pub struct Subject<'a> {
    pub site: Site<'a>,
    pub opened: &'a Opened,
    pub project: &'a Project,
    pub survey: &'a Survey<'a>,
    pub id: FileId,
    pub file: &'a File,
    pub document: &'a Document,
    pub name: String,
    pub profiles: Vec<Profile>,
    /// Of the whole project.
    pub findings: Vec<Finding>,
}

impl<'a> Subject<'a> {
    pub fn new(site: Site<'a>, opened: &'a Opened, survey: &'a Survey<'a>) -> Result<Self> {
        let project = &opened.project;
        let unreadable = || Error::file(&opened.path, "it could not be read");
        let id = project.file_at(&opened.path).ok_or_else(unreadable)?;
        let document = opened.skipped.as_ref().or(project[id].document()).ok_or_else(unreadable)?;
        let facts = Facts::new(site.tree, survey, site.config, site.selection);
        let findings = lint::lint(&facts);
        let (file, name, profiles) = (&project[id], project.name(id), facts.profiles);
        Ok(Self { site, opened, project, survey, id, file, document, name, profiles, findings })
    }

    pub fn is_skipped(&self) -> bool {
        self.opened.skipped.is_some()
    }

    pub fn is_payload(&self, path: &Path) -> bool {
        lint::is_payload(self.site.tree, self.survey, path)
    }

    pub fn refusal(&self, cause: &str, help: &str) -> Error {
        Error::with_help(format!("cannot split {}: {cause}", self.name), help)
    }

    pub fn command(&self, options: &str) -> String {
        format!("  loadlint split {} {options}", paths::shell_word(&self.name))
    }

    pub fn ensure_rewritable(&self) -> Result<()> {
        let (cause, help) = match () {
            _ if !self.document.is_utf8() => ("it is not UTF-8, and a rewrite would damage it", "save it as UTF-8"),
            _ if self.file.is_personal => (
                "it is personal, ignored by git or in a submodule, and parts go only where this repository tracks them",
                "divide it by hand, into files that are as private as it is",
            ),
            _ if !self.file.is_prose() => (
                "it is not Markdown, and parts of it would not stand alone",
                "import a shorter extract, or name the file without `@` so that the model reads what it needs",
            ),
            _ => return Ok(()),
        };
        Err(self.refusal(cause, help))
    }

    /// The smallest cap among the profiles that are checked.
    pub fn cap(&self) -> Result<Chars> {
        self.profiles.iter().filter_map(Profile::cap).min().ok_or_else(|| self.no_use_to_codex(""))
    }

    /// Each place where Codex's budget ends in this file, or its end where all of it fits.
    pub fn codex_ends(&self) -> Vec<usize> {
        let length = self.document.source.text().len();
        let rooms = self.survey.arrivals(self.id).iter().filter_map(|delivery| match delivery.channel {
            Channel::Codex { room, .. } => Some((delivery, room)),
            _ => None,
        });
        let codex = profile::built_in().iter().map(profile::BuiltIn::profile).find(Profile::is_codex);
        let ends = rooms.zip(codex.iter().cycle()).map(|((delivery, room), codex)| match self.is_skipped() {
            true => length.min(room.0 as usize),
            false => fit(self.project, delivery, codex).cut.map_or(length, |cut| cut.offset),
        });
        ends.collect()
    }

    /// Whether a miswritten import means this file.
    pub fn is_awaited(&self) -> bool {
        let mut imports = self.project.files().flat_map(|(_, file)| &file.imports);
        imports.any(|import| import.intent.as_ref().is_some_and(|intent| intent.real_path == self.file.path))
    }

    pub fn is_cut_for_codex(&self) -> bool {
        self.codex_ends().iter().any(|&end| end < self.document.source.text().len())
    }

    pub fn is_codex_checked(&self) -> bool {
        self.profiles.iter().any(Profile::is_codex)
    }

    pub fn no_use_to_codex(&self, preamble: &str) -> Error {
        self.refusal(
            &format!("{preamble}a split does nothing for Codex, which follows no imports, reads no rules, and has one budget for all its files"),
            "shorten the file, or raise `project_doc_max_bytes` in .codex/config.toml",
        )
    }

    pub fn for_claude_alone(&self) -> String {
        let least = self.profiles.iter().filter(|it| !it.is_codex()).min_by_key(|it| it.cap());
        let name = paths::shell_word(least.map_or("200k", |profile| &profile.name));
        format!("shorten the file. If only Claude Code matters here, add `--profile {name}`")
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
