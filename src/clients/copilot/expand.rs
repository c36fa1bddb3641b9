//! One file that the client found by name, with all that it imports, as the model receives them.

use std::borrow::Cow;
use std::path::Path;

use super::project::{CopilotProject, Import, MAX_HOPS, Source};
use crate::document::Document;
use crate::model::{Content, Delivery, Fate, File, FileId, Files, Limit, Omission, Outcome, Reason, Route, When};
use crate::paths;
use crate::text::{Bytes, Chars, without_bom};

const BOM: char = '\u{feff}';

/// The limits on the imports under one file, besides that on hops.
pub(super) const MAX_IMPORTS: usize = 64;
pub(super) const MAX_IMPORTED: Bytes = Bytes(524_288);

/// The two things that change how a file's text arrives.
#[derive(Clone, Copy, PartialEq)]
pub(super) struct Form {
    when: When,
    is_imported: bool,
}

impl Form {
    pub fn of(when: When, route: &Route) -> Self {
        Self { when, is_imported: !route.importers.is_empty() }
    }

    pub fn text<'d>(self, document: &'d Document) -> Cow<'d, str> {
        let text = document.source.text();
        let text = if self.is_imported { text.trim_end_matches(|c: char| c.is_whitespace() || c == BOM) } else { text };
        // It removes byte order marks wherever they stand.
        let text: Cow<str> = if text.contains(BOM) { text.replace(BOM, "").into() } else { text.into() };
        if self.when == When::Launch {
            return text;
        }
        let entities = [('&', "&amp;"), ('<', "&lt;"), ('>', "&gt;"), ('"', "&quot;"), ('\'', "&apos;")];
        let escape = |text: Cow<'d, str>, &(plain, entity): &(char, &str)| {
            if text.contains(plain) { text.replace(plain, entity).into() } else { text }
        };
        entities.iter().fold(text, escape)
    }
}

pub(super) struct Expansion<'p> {
    pub project: &'p CopilotProject,
    pub files: &'p Files,
    pub source: &'p Source,
    pub start: &'p Path,
    pub when: When,
    pub with_personal: bool,
}

#[derive(Default)]
struct Progress<'p> {
    outcome: Outcome<'p>,
    /// The files that the imports have brought so far.
    imported: Vec<FileId>,
    size: Bytes,
}

impl<'p> Expansion<'p> {
    /// `route` leads to `file`, which is that of the source.
    pub fn run(&self, file: &'p File, route: Route<'p>) -> Outcome<'p> {
        let mut progress = Progress::default();
        let base = if self.when == When::Launch { &self.source.beside } else { paths::parent(&file.path) };
        self.deliver(file, base, route, &mut progress);
        progress.outcome
    }

    fn deliver(&self, file: &'p File, base: &Path, mut route: Route<'p>, progress: &mut Progress<'p>) {
        let reason = match &file.content {
            Content::Text(document) if !without_bom(document.source.text()).trim().is_empty() => {
                let (when, form) = (self.when, Form::of(self.when, &route));
                let usual = Fate::remembered(document, form, || Fate::whole(when, Chars::of(&form.text(document))));
                let (file, route, limit) = (file.id, route.clone(), Limit::None);
                progress.outcome.deliveries.push(Delivery { file, when, route, limit, usual, exceptions: Vec::new() });
                None
            }
            Content::Text(_) => Some(Reason::Empty),
            Content::TooLarge(_) => Some(Reason::TooLarge),
            Content::Unreadable => Some(Reason::NoFile),
        };
        if let Some(reason) = reason {
            let omission = route.importers.is_empty().then(|| Omission::of_entry(route, reason, self.start));
            return progress.outcome.omissions.extend(omission);
        }
        let Some(boundary) = &self.source.boundary else { return };
        let Some(imports) = self.project.imports.get(&(file.id, base.as_os_str().to_owned())) else { return };
        route.importers.push(file.id);
        for import in imports.iter().filter(|import| self.with_personal || !import.reference.is_personal) {
            let Some(target) = import.reference.file().map(|id| &self.files[id]) else {
                self.omit(import, &route, Reason::NoFile, progress);
                continue;
            };
            if Some(target.id) == self.source.entry.file() || progress.imported.contains(&target.id) {
                continue;
            }
            if !paths::is_within(boundary, &target.path) {
                self.omit(import, &route, Reason::External, progress);
            } else if target.document().is_some_and(|document| !document.is_utf8()) {
                self.omit(import, &route, Reason::NotUtf8, progress);
            } else if route.importers.len() > MAX_HOPS {
                self.omit(import, &route, Reason::TooDeep, progress);
            } else if progress.imported.len() == MAX_IMPORTS || progress.size + target.size() > MAX_IMPORTED {
                self.omit(import, &route, Reason::Over(MAX_IMPORTED), progress);
            } else {
                progress.imported.push(target.id);
                progress.size += target.size();
                self.deliver(target, paths::parent(&target.path), route.clone(), progress);
            }
        }
    }

    fn omit(&self, import: &'p Import, route: &Route<'p>, reason: Reason<'p>, progress: &mut Progress<'p>) {
        let Import { reference, span } = import;
        let is_meant = reference.file().is_some() || paths::extension(&reference.path).is_some_and(|it| it == "md");
        let (mention, route) = (Some(span.clone()), route.clone());
        progress.outcome.omissions.push(Omission { reference, mention, is_meant, route, reason, start: self.start });
    }
}
