//! The one line of text that stands for a skill in the listing.

use std::borrow::Cow;
use std::sync::OnceLock;

use yaml_rust2::Yaml;

use super::registry::{Nesting, Skill};
use super::skill_limits;
use super::visible::one_line;
use crate::clients::claude::ClaudeText;
use crate::document::Document;
use crate::model::Origin;
use crate::text::{Chars, is_js_space, js_trim};

/// The description before any cut. That of a subfolder's skill says where it applies.
pub fn of_skill<'p>(skill: &Skill<'p>) -> Cow<'p, str> {
    let note = match skill.nesting {
        None => return description(skill.document, skill.route.origin).into(),
        Some(Nesting { folder, own_name, has_outer_namesake: true }) => format!(
            " (scoped to {folder}/ — use this instead of the unscoped \"{own_name}\" skill when the files being \
             changed are under {folder}/)"
        ),
        Some(Nesting { folder, .. }) => {
            format!(" (from {folder}/.claude/skills — applies when working on files under {folder}/)")
        }
    };
    compose(skill.document, Origin::Skill, &note).into()
}

/// Kept with the document, which can be a skill under one name and a command under another.
#[derive(Default)]
struct Descriptions {
    of_skill: OnceLock<String>,
    of_command: OnceLock<String>,
}

/// The description before any cut.
pub fn description(document: &Document, origin: Origin) -> &str {
    let known = document.derived(Descriptions::default);
    let slot = if origin == Origin::Command { &known.of_command } else { &known.of_skill };
    slot.get_or_init(|| compose(document, origin, ""))
}

fn compose(document: &Document, origin: Origin, note: &str) -> String {
    let own = document.value("description").and_then(|_| as_text(document, "description"));
    let own = own.as_deref().map(js_trim).filter(|text| !text.is_empty()).map(Cow::from);
    let default = if origin == Origin::Command { "Custom command" } else { "Skill" };
    let text = own.or_else(|| first_line(document.body())).unwrap_or(default.into());
    let when_to_use = as_text(document, "when_to_use").map(|more| format!(" - {more}")).unwrap_or_default();
    one_line(&text) + note + &one_line(&when_to_use)
}

/// A value in the frontmatter as JavaScript turns it into text, unless that is empty.
pub(super) fn as_text<'d>(document: &'d Document, key: &str) -> Option<Cow<'d, str>> {
    let field = document.frontmatter()?.fields.as_ref().ok()?.get(key)?;
    let text: Cow<str> = match document.value(key) {
        None if field.is_map => "[object Object]".into(),
        None => field.strings.join(",").into(),
        Some(text) if field.other.is_none() => text.into(),
        Some(scalar) => match Yaml::from_str(scalar) {
            Yaml::Integer(number) => number.to_string().into(),
            other => {
                other.as_f64().map_or(scalar.to_lowercase(), |it| it.to_string().replace("inf", "Infinity")).into()
            }
        },
    };
    (!text.is_empty()).then_some(text)
}

/// The description cut to `cap`, or `None` if it fits.
pub fn cut(description: &str, cap: Chars) -> Option<String> {
    (description.len() > cap.0 && Chars::of(description) > cap)
        .then(|| start_of(description, cap - Chars(1), '\u{fffd}') + "…")
}

/// Half an emoji counts as an invisible character here, and so becomes a space.
fn first_line(body: &str) -> Option<Cow<'_, str>> {
    let line = body.split('\n').map(js_trim).find(|line| !line.is_empty())?;
    let after_marks = line.trim_start_matches('#');
    let is_heading = after_marks.len() < line.len() && after_marks.starts_with(is_js_space);
    let (line, most) = (if is_heading { js_trim(after_marks) } else { line }, skill_limits().fallback_chars);
    Some(if Chars::of(line) > most { (start_of(line, most - Chars(3), '\0') + "...").into() } else { line.into() })
}

/// The client cuts between the halves of an emoji too, and the half that stays arrives as `half`.
fn start_of(text: &str, length: Chars, half: char) -> String {
    let kept = length.prefix(text);
    if Chars::of(kept) < length { format!("{kept}{half}") } else { kept.to_owned() }
}
