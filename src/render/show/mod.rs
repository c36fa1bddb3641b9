//! One file: why it loads, where it is cut, what is lost, and how to fetch the rest. This file gathers the data,
//! and `human` lays it out.

mod human;
mod listing;
mod patterns;
pub(super) mod sections;

use serde::Serialize;
use unicode_segmentation::UnicodeSegmentation;

use self::patterns::AppliesTo;
use self::sections::Section;
use super::fates::{ByProfile, Cell, ReadClass, text_chars};
use super::here::Here;
use super::lost_lines::{self, LostLine};
use crate::clients::claude::read::{self, Page, TokenRange};
use crate::clients::claude::{self, Behaviour, ScopeMatches};
use crate::model::{Fate, File, FileId, Origin, Profile, Status, Survey, When};
use crate::text::{Bytes, Chars, clipped};
use crate::tree::Tree;
use crate::version::Version;

#[derive(Serialize)]
pub struct Show<'a> {
    path: String,
    chars: Option<Chars>,
    bytes: Bytes,
    graphemes: Option<usize>,
    lines: Option<usize>,
    text_chars: Option<Chars>,
    /// Why it loads, or why it does not.
    reasons: Vec<String>,
    #[serde(flatten)]
    applies_to: AppliesTo,
    sections: Vec<Section>,
    profiles: ByProfile<'a, Loss>,
    /// For a skill, a command or a subagent.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    listing: Vec<listing::Listed>,
    /// The profiles on which it loads at launch, but not for a session in the working folder.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    not_launched_here: Vec<String>,
    /// Whether its fates hold only on the disks that ignore letter case or Unicode form.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    missed_on_linux: bool,
    read: ReadClass,
    /// The Read calls that fetch all of it.
    reads: Vec<Page>,
    /// An estimate of what reading all of it costs.
    tokens: Option<TokenRange>,
    cat_is_preview: bool,
    client: String,
    /// Absent when every Claude Code profile sees the whole file.
    write: Option<WriteRisk>,
    #[serde(skip)]
    version: Version,
    #[serde(skip)]
    is_addon: bool,
}

#[derive(Serialize)]
struct Loss {
    #[serde(flatten)]
    cell: Cell,
    lost_headings: Vec<LostLine>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    lost_entries: Vec<LostLine>,
    /// The Read calls that fetch what is lost.
    reads: Vec<Page>,
    lost_tokens: Option<TokenRange>,
}

#[derive(Serialize)]
struct WriteRisk {
    could_drop_unseen: bool,
    /// Whether the guard, once it is installed, protects the file.
    is_guarded: bool,
    explanation: String,
}

impl<'a> Show<'a> {
    pub fn new(
        survey: &Survey,
        tree: &dyn Tree,
        id: FileId,
        profiles: &'a [Profile],
        here: &Here,
        is_guarded: bool,
    ) -> Self {
        let not_launched_here = here.not_launched(id, profiles);
        let (project, file) = (survey.project, &survey.project[id]);
        let source = file.document().map(|document| &document.source);
        let mut arrivals = survey.of(&claude::CLIENT).every_arrival(id);
        let is_memory = arrivals.any(|delivery| matches!(delivery.route.origin, Origin::Memory | Origin::AgentMemory));
        let profiles = ByProfile::new(profiles, |profile| Loss::of(file, survey.fate(id, profile), is_memory));
        let of_claude = profiles.0.iter().filter(|(profile, _)| *profile.client == claude::CLIENT);
        let short = of_claude.map(|(_, loss)| loss.cell.status).find(|status| *status != Status::Whole);
        let write = short.map(|status| write_risk(project.version, status, is_memory, is_guarded));
        let scopes = ScopeMatches::new(claude::project(project), tree);
        let prose = if file.is_prose() { file.document() } else { None };
        Self {
            applies_to: scopes.map(|scopes| AppliesTo::new(project, &scopes, id)).unwrap_or_default(),
            sections: prose.map(sections::by_size).unwrap_or_default(),
            path: project.name(id),
            chars: source.map(|source| Chars::of(source.text())),
            bytes: file.size(),
            graphemes: source.map(|source| source.text().graphemes(true).count()),
            lines: source.map(|source| source.line_count()),
            text_chars: text_chars(survey, id),
            listing: listing::entries(survey, id),
            is_addon: survey.is_only_addon(id),
            reasons: reasons(survey, id, here),
            not_launched_here,
            missed_on_linux: here.missed_on_linux.contains(&id),
            profiles,
            read: ReadClass::of(file),
            reads: source.map(|source| read::pages(source, 1..=source.line_count())).unwrap_or_default(),
            tokens: source.map(|source| TokenRange::of(source.text())),
            cat_is_preview: read::cat_is_previewed(file.size()),
            client: project.version.to_string(),
            write,
            version: project.version,
        }
    }
}

impl Loss {
    fn of(file: &File, fate: Fate, is_memory: bool) -> Self {
        let mut loss = Self {
            cell: fate.into(),
            lost_headings: Vec::new(),
            lost_entries: Vec::new(),
            reads: Vec::new(),
            lost_tokens: None,
        };
        let Some((document, cut)) = file.document().zip(fate.cut) else { return loss };
        let source = &document.source;
        if file.is_prose() {
            let headings = document.headings_from(cut.offset).iter().map(|heading| LostLine {
                line: source.line_at(heading.span.start),
                text: format!("{} {}", "#".repeat(heading.level.into()), clipped(&heading.title)),
            });
            loss.lost_headings = headings.collect();
        }
        if is_memory {
            loss.lost_entries = lost_lines::from(source, cut.line);
        }
        loss.reads = read::pages(source, cut.line..=source.line_count());
        loss.lost_tokens = Some(TokenRange::of(&source.text()[source.line_span(cut.line).start..]));
        loss
    }
}

fn reasons(survey: &Survey, id: FileId, here: &Here) -> Vec<String> {
    const MOST_ROUTES: usize = 8;
    let (project, mut reasons) = (survey.project, Vec::new());
    for survey in &survey.clients {
        let (loader, is_claude) = (survey.loader, *survey.client() == claude::CLIENT);
        reasons.extend(survey.every_arrival(id).take(MOST_ROUTES).map(|delivery| {
            let moment = match delivery.when {
                _ if !is_claude => survey.client().title,
                When::Launch => "At launch",
                _ => "On demand",
            };
            format!("{moment}: {}.", loader.why_loaded(project, delivery))
        }));
        let of_addon = || survey.addon_omissions.iter().find(|omission| omission.reference.file() == Some(id));
        let why_not = match survey.absence(id).or_else(of_addon) {
            _ if survey.every_arrival(id).next().is_some() => continue,
            Some(omission) => loader.why_not(project, omission),
            None if is_claude => claude::project(project).why_passed_over(id),
            None => continue,
        };
        reasons.push(format!("{} never loads it: {why_not}.", survey.client().title));
    }
    reasons.extend(listing::condition(survey, id));
    for (survey, _) in here.dropped().filter(|(_, files)| files.contains(&id)) {
        let omission = survey.omissions.iter().find(|it| it.start == here.folder && it.reference.file() == Some(id));
        let why =
            omission.map(|omission| format!(": {}", survey.loader.why_not(project, omission))).unwrap_or_default();
        reasons.push(format!(
            "Not at launch when {} starts in {}{why}.",
            survey.client().title,
            project.display(here.folder)
        ));
    }
    if here.missed_on_linux.contains(&id) {
        reasons.push("Not so on Linux, where a name on the way to it differs in letter case or Unicode form.".into());
    }
    reasons.dedup();
    reasons
}

fn write_risk(version: Version, status: Status, is_memory: bool, is_guarded: bool) -> WriteRisk {
    let guard = match is_guarded {
        true => "`loadlint guard install` refuses such a Write.",
        false => "The guard does not protect this file, unless you add it to `guard.paths` in loadlint.toml.",
    };
    let (could_drop_unseen, explanation) = match status {
        Status::Prefix if is_memory => {
            (true, format!("Not measured for a MEMORY.md: assume that a Write could drop the unseen part. {guard}"))
        }
        Status::Prefix if Behaviour::WriteNeedsFullRead.is_in(version) => (
            false,
            format!(
                "Refused after the prefix, until one full Read. After a compaction, though, a Write can still drop the unseen part. {guard}"
            ),
        ),
        Status::Prefix => (
            true,
            format!(
                "A Write could drop the unseen part: a Read of any few lines lets it through, until {}. {guard}",
                Behaviour::WriteNeedsFullRead.since()
            ),
        ),
        _ if Behaviour::OverwritesUnread.is_in(version) => (
            true,
            format!(
                "A Write could drop the unseen part: newer models may overwrite a file that they never read. {guard}"
            ),
        ),
        _ => (false, "Refused until the model has read the file.".into()),
    };
    WriteRisk { could_drop_unseen, is_guarded, explanation }
}
