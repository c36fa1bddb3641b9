//! The output style that the settings select. Its body arrives whole at launch, and no subagent is given it.

use super::ClaudeText;
use super::session::View;
use super::subagents::definition::string;
use super::subagents::registry::{Candidate, candidates};
use crate::document::Document;
use crate::model::{Delivery, Fate, FileId, Limit, Origin, Route, When};
use crate::text::{Chars, js_trim};

/// The styles that come with the client. These names are matched in any letter case.
pub const BUILT_IN: [&str; 5] = ["default", "Concise", "Explanatory", "Learning", "Proactive"];

pub struct Style<'p> {
    /// What `outputStyle` must be, to the letter.
    pub name: &'p str,
    pub route: Route<'p>,
    file: FileId,
    document: &'p Document,
}

/// Of two with one name, the earlier wins.
pub fn available(view: View<'_>) -> impl Iterator<Item = Style<'_>> {
    candidates(view, Origin::OutputStyle).into_iter().filter_map(|Candidate { route, content }| {
        let (file, document) = content.ok()?;
        let fields = document.frontmatter().and_then(|frontmatter| frontmatter.fields.as_ref().ok());
        let name = fields.and_then(|fields| string(fields.get("name")?)).or(route.entry.path.file_stem()?.to_str())?;
        Some(Style { name, route, file, document })
    })
}

pub fn selected(view: View<'_>) -> Option<Delivery<'_>> {
    let name = view.settings.addons.output_style.as_deref().unwrap_or(BUILT_IN[0]);
    let Style { route, file, document, .. } = available(view).find(|style| style.name == name)?;
    Some(whole_body(file, document, route, When::Launch))
}

/// The text of a style or of a subagent. Comments stay, and nothing is imported.
pub fn body(document: &Document) -> &str {
    js_trim(document.body())
}

pub fn whole_body<'p>(file: FileId, document: &Document, route: Route<'p>, when: When) -> Delivery<'p> {
    let usual = Fate::whole(when, Chars::of(body(document)));
    Delivery { file, when, route, limit: Limit::None, usual, exceptions: Vec::new() }
}
