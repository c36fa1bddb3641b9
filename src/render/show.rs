//! One file: why it loads, where it is cut, what is lost, and how to fetch the rest.

use serde::Serialize;
use unicode_segmentation::UnicodeSegmentation;

use super::context::{LostLine, lost_entries, lost_lines, some_lines};
use super::here::Here;
use super::report::{ByProfile, Cell, ReadClass, text_chars};
use super::report_words::{loss, status};
use super::show_listing;
use super::show_parts::{self, AppliesTo, Section};
use super::terminal::{BOLD, GREEN, RED, Terminal, bar, inert, padding, width};
use crate::clients::claude::read::{self, Page, TokenRange};
use crate::clients::claude::{self, Behaviour, ScopeMatches, limits};
use crate::model::{Fate, File, FileId, Origin, Profile, Status, Survey, When};
use crate::text::{Bytes, Chars, clipped, counted, grouped, listed};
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
    listing: Vec<show_listing::Entry>,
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
        let claude = profiles
            .0
            .iter()
            .filter(|(profile, _)| *profile.client == claude::CLIENT)
            .map(|(_, loss)| loss.cell.status);
        let write = claude
            .into_iter()
            .find(|status| *status != Status::Whole)
            .map(|status| write_risk(project.version, status, is_memory, is_guarded));
        let scopes = ScopeMatches::new(claude::project(project), tree);
        let prose = if file.is_prose() { file.document() } else { None };
        Self {
            applies_to: scopes.map(|scopes| AppliesTo::new(project, &scopes, id)).unwrap_or_default(),
            sections: prose.map(show_parts::sections).unwrap_or_default(),
            path: project.name(id),
            chars: source.map(|source| Chars::of(source.text())),
            bytes: file.size(),
            graphemes: source.map(|source| source.text().graphemes(true).count()),
            lines: source.map(|source| source.line_count()),
            text_chars: text_chars(survey, id),
            listing: show_listing::entries(survey, id),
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

    pub fn human(&self, terminal: Terminal) -> String {
        let section = |title: &str, body: String| format!("\n{}\n{body}", terminal.paint(BOLD, &inert(title)));
        let mut text =
            format!("{}\n{}", terminal.paint(BOLD, &inert(&self.path)), terminal.paragraph(&self.sizes(), 2));
        text += &section("Loading", self.reasons.iter().map(|reason| terminal.paragraph(reason, 2)).collect());
        if let Some((title, body)) = self.applies_to.human(terminal) {
            text += &section(&title, body);
        }

        if !self.listing.is_empty() {
            text += &section("In the listing", show_listing::human(terminal, &self.listing));
        }

        let name_width = self.profiles.0.iter().map(|(profile, _)| width(&profile.name)).max().unwrap_or(0);
        let shares = self.profiles.0.iter().map(|(profile, Loss { cell, .. })| {
            let share = terminal.paint(
                if cell.status == Status::Whole { GREEN } else { RED },
                &bar(cell.loaded_chars.0, cell.fate.whole.0),
            );
            let words = if cell.fate.cut.is_some() { loss(cell) } else { status(cell.status).into() };
            format!("  {}{}  {share} {words}\n", inert(&profile.name), padding(&profile.name, name_width))
        });
        text += &section("Received", shares.collect());

        let losing: Vec<_> = self.profiles.0.iter().filter(|(_, loss)| loss.cell.fate.cut.is_some()).collect();
        for same in losing.chunk_by(|a, b| a.1.cell.fate.cut == b.1.cell.fate.cut) {
            let names = listed(same.iter().map(|(profile, _)| &profile.name), usize::MAX);
            text += &section(&format!("Lost on {names}"), same[0].1.human(terminal));
        }
        if self.sections.len() > 1 {
            let rows = show_parts::human_sections(&self.sections, self.chars.unwrap_or_default());
            text += &section("Largest sections, in characters", rows);
        }
        text += &section("Reading it again", self.rereading().iter().map(|line| terminal.paragraph(line, 2)).collect());
        if self.reads.len() > 1 && losing.is_empty() {
            text += &(terminal.paragraph("To fetch it in pages:", 2) + &read_calls(terminal, &self.reads));
        }
        let overwriting = self.write.as_ref().map(|risk| terminal.paragraph(&risk.explanation, 2));
        text + &overwriting
            .map(|body| section(&format!("Write, in Claude Code {}", self.client), body))
            .unwrap_or_default()
    }

    fn sizes(&self) -> String {
        let (Some(chars), Some(graphemes), Some(lines), Some(text)) =
            (self.chars, self.graphemes, self.lines, self.text_chars)
        else {
            return format!("{} bytes. Over 4 MiB, so it was not read.", self.bytes);
        };
        let sizes = [
            counted(chars.0, "character"),
            counted(self.bytes.0 as usize, "byte"),
            counted(graphemes, "grapheme"),
            counted(lines, "line"),
        ];
        let what = match self.is_addon {
            true => "in its body, comments included",
            false => "once frontmatter, comments and outer white space are gone",
        };
        format!("{}\n{text} {what}", sizes.join(", "))
    }

    fn rereading(&self) -> Vec<String> {
        let limits = limits();
        let mut lines = vec![match self.read {
            ReadClass::OneCall => "One Read fetches all of it.".into(),
            ReadClass::MaybePaged => {
                format!("One Read may not fetch all of it: the limit is {} tokens.", limits.read_tokens)
            }
            ReadClass::ProbablyPaged => {
                format!("Read probably returns only a first page: the limit is {} tokens.", limits.read_tokens)
            }
            ReadClass::Paged => {
                format!("Read refuses it without offset and limit: it is over {} bytes.", limits.read_bytes)
            }
            ReadClass::Unpageable => {
                format!("Read cannot page it: one line is, by estimate, over {} tokens.", limits.read_tokens)
            }
        }];
        let again = if Behaviour::RepeatedReadCosts.is_in(self.version) {
            "each time it is read"
        } else {
            "the first time it is read"
        };
        lines.extend(self.tokens.map(|tokens| format!("It costs an estimated {tokens} tokens {again}.")));
        lines.push(match self.cat_is_preview {
            true => format!(
                "`cat` returns only a {}-character preview: it is over {} bytes.",
                limits.preview_chars, limits.bash_output_bytes
            ),
            false => "`cat` returns all of it.".into(),
        });
        lines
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
        let headings = document.headings_from(cut.offset).iter().filter(|_| file.is_prose()).map(|heading| LostLine {
            line: source.line_at(heading.span.start),
            text: format!("{} {}", "#".repeat(heading.level.into()), clipped(&heading.title)),
        });
        loss.lost_headings = headings.collect();
        loss.lost_entries = if is_memory { lost_lines(source, cut.line) } else { Vec::new() };
        loss.reads = read::pages(source, cut.line..=source.line_count());
        loss.lost_tokens = Some(TokenRange::of(&source.text()[source.line_span(cut.line).start..]));
        loss
    }

    fn human(&self, terminal: Terminal) -> String {
        let headings =
            self.lost_headings.iter().map(|heading| format!("line {}: {}", grouped(heading.line), heading.text));
        let lost = if self.lost_entries.is_empty() {
            some_lines(terminal, headings, 2)
        } else {
            lost_entries(terminal, &self.lost_entries, 2)
        };
        let cost = self.lost_tokens.map(|tokens| format!(", at an estimated {tokens} tokens")).unwrap_or_default();
        lost + &terminal.paragraph(&format!("To fetch it{cost}:"), 2) + &read_calls(terminal, &self.reads)
    }
}

fn read_calls(terminal: Terminal, pages: &[Page]) -> String {
    let calls = pages.iter().map(|page| {
        let doubt = if page.fits { "" } else { " (this one line may be too long for a page)" };
        format!("Read offset={} limit={}{doubt}", page.offset, page.limit)
    });
    some_lines(terminal, calls, 4)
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
    reasons.extend(show_listing::condition(survey, id));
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
