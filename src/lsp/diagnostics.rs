//! Findings, errors and lost text as diagnostics, for each file that the editor should show them on.

use std::collections::{BTreeMap, HashMap};
use std::path::{Path, PathBuf};

use serde::Serialize;
use serde_json::{Value, json};

use super::buffers::Buffer;
use super::editor::{Editor, OpenProject};
use super::position::{Lines, Span};
use crate::config::CONFIG_FILE;
use crate::error::Error;
use crate::lint::Finding;
use crate::lint::baseline::BASELINE_FILE;
use crate::paths;
use crate::render::terminal::inert;
use crate::rule::Severity;

const ERROR: u8 = 1;
const WARNING: u8 = 2;
const INFORMATION: u8 = 3;
/// Editors draw no squiggle for it, and leave it out of their list of problems.
const HINT: u8 = 4;
/// The tag for text to dim.
const UNNECESSARY: u8 = 1;
const MOST_RELATED: usize = 20;

#[derive(Clone, PartialEq, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Diagnostic {
    pub range: Span,
    severity: u8,
    #[serde(skip_serializing_if = "Option::is_none")]
    code: Option<&'static str>,
    source: &'static str,
    message: String,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    tags: Vec<u8>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    related_information: Vec<Value>,
}

impl Diagnostic {
    fn new(range: Span, severity: u8, message: &str) -> Self {
        let message = message.split('\n').map(inert).collect::<Vec<_>>().join("\n");
        let (tags, related_information) = Default::default();
        Self { range, severity, code: None, source: "loadlint", message, tags, related_information }
    }

    /// `lines` are those of the finding's file.
    pub fn of_finding(finding: &Finding, lines: &Lines) -> Self {
        let severity = match finding.severity {
            Severity::Error => ERROR,
            Severity::Warning => WARNING,
            Severity::Note => HINT,
        };
        let range = lines.visible_span(&finding.place.as_ref().map_or(0..0, |place| place.span.clone()));
        let message = format!("{}\nhelp: {}", finding.message, finding.full_help());
        Self { code: Some(finding.rule.name()), ..Self::new(range, severity, &message) }
    }
}

/// What the editor is told of one file.
#[derive(Default, PartialEq)]
pub struct Publication {
    /// Of the buffer, if the file is open.
    pub version: Option<i64>,
    pub diagnostics: Vec<Diagnostic>,
}

/// By URI: each file with a diagnostic, and each open instruction file.
pub fn publications(editor: &Editor, shows_related: bool) -> BTreeMap<String, Publication> {
    let mut buffers: HashMap<&Path, Vec<&Buffer>> = HashMap::new();
    let mut all: BTreeMap<String, Publication> = BTreeMap::new();
    for buffer in editor.buffers() {
        let (real, named) = (&buffer.location.real, &buffer.location.named);
        buffers.entry(real).or_default().push(buffer);
        if named != real {
            buffers.entry(named).or_default().push(buffer);
        }
        if let Some(diagnostics) = of_open_file(editor, &buffer.uri) {
            all.insert(buffer.uri.clone(), Publication { version: Some(buffer.version), diagnostics });
        }
    }
    for project in editor.projects() {
        let is_own = |path: &Path| editor.project_of(path).is_some_and(|owner| std::ptr::eq(owner, project));
        let mut add = |path: &Path, diagnostics: Vec<Diagnostic>, is_always_shown: bool| {
            let targets = match buffers.get(path) {
                _ if !is_own(path) => return,
                Some(buffers) => buffers.iter().map(|buffer| (buffer.uri.clone(), Some(buffer.version))).collect(),
                None if is_always_shown || editor.is_in_a_folder(path) => vec![(editor.uri_of(path), None)],
                None => return,
            };
            for (uri, version) in targets {
                let publication = all.entry(uri).or_insert(Publication { version, diagnostics: Vec::new() });
                publication.diagnostics.extend_from_slice(&diagnostics);
            }
        };
        let mut findings: Vec<&Finding> = project.analysis.findings.iter().collect();
        findings.sort_by_key(|finding| finding.path.as_os_str());
        for findings in findings.chunk_by(|a, b| a.path == b.path) {
            let buffer = buffers.get(findings[0].path.as_path()).map_or("", |buffers| &buffers[0].text);
            let lines = Lines::as_in(buffer, text_of(project, findings));
            let diagnostics = findings.iter().map(|finding| Diagnostic {
                related_information: if shows_related { related(editor, finding) } else { Vec::new() },
                ..Diagnostic::of_finding(finding, &lines)
            });
            add(&findings[0].path, diagnostics.collect(), false);
        }
        let (workspace, analysis) = (&project.live.workspace, &project.analysis);
        let problems = analysis.project.iter().flat_map(|project| workspace.problems(project));
        for (error, is_failure) in analysis.failure.iter().map(|it| (it, true)).chain(problems.map(|it| (it, false))) {
            let (path, diagnostic) = of_error(workspace.tree.root(), error);
            add(&path, vec![diagnostic], is_failure);
        }
    }
    all
}

/// The text of the file that some findings are about.
fn text_of<'a>(project: &'a OpenProject, findings: &[&'a Finding]) -> &'a str {
    let placed = findings.iter().find_map(|finding| Some(&finding.place.as_ref()?.source));
    let read = || {
        let files = project.analysis.project.as_ref()?;
        Some(&files[files.file_at(&findings[0].path)?].document()?.source)
    };
    placed.or_else(read).map_or("", |source| source.text())
}

fn related(editor: &Editor, finding: &Finding) -> Vec<Value> {
    let location = |path: &Path| json!({ "uri": editor.uri_of(path), "range": Span::default() });
    let shown = finding.related.iter().take(MOST_RELATED);
    shown.map(|path| json!({ "location": location(path), "message": "the same cause affects this file" })).collect()
}

/// What only an open instruction file is given. It does not depend on which findings are accepted.
fn of_open_file(editor: &Editor, uri: &str) -> Option<Vec<Diagnostic>> {
    let page = editor.page(uri)?;
    let lines = page.lines();
    // Neovim has no line after the final line break, and leaves the last line bright if a range ends there.
    let text_end = page.text().trim_end_matches(['\r', '\n']).len();
    let dimmed = page.open.lost.iter().map(|lost| {
        let span = lost.span.start.min(text_end)..lost.span.end.min(text_end);
        Diagnostic { tags: vec![UNNECESSARY], ..Diagnostic::new(lines.span(&span), HINT, &lost.label) }
    });
    // Without this, a file with no findings would look clean.
    let unchecked = editor.project_of(&page.file().path)?.analysis.failure.as_ref().map(|error| {
        let name = page.project.display(&of_error(&page.project.root, error).0);
        let message = format!("findings are not shown until the error in {name} is fixed");
        Diagnostic::new(lines.visible_span(&(0..0)), INFORMATION, &message)
    });
    Some(dimmed.chain(unchecked).collect())
}

/// Also gives the file to show it on.
fn of_error(root: &Path, error: &Error) -> (PathBuf, Diagnostic) {
    let (path, range, mut message) = match error {
        Error::Syntax { path, text, span, cause, .. } => {
            (path.clone(), Lines::new(text).visible_span(span), cause.clone())
        }
        Error::File { path, cause } if paths::is_within(root, path) => (path.clone(), Span::default(), cause.clone()),
        // Such an error starts with the name of its file.
        _ => {
            let message = error.to_string();
            let name = if message.starts_with(BASELINE_FILE) { BASELINE_FILE } else { CONFIG_FILE };
            (root.join(name), Span::default(), message)
        }
    };
    message.extend(error.help().map(|help| format!("\nhelp: {help}")));
    (path, Diagnostic::new(range, ERROR, &message))
}
