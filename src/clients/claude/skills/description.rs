//! The one line of text that stands for a skill in the listing.

use std::borrow::Cow;

use super::skill_limits;
use crate::clients::claude::ClaudeText;
use crate::document::Document;
use crate::model::Origin;
use crate::text::{Chars, is_js_space, js_trim};

/// Kept with the document. A skill and a command differ only where the file gives nothing to go by.
struct Descriptions {
    of_skill: String,
    of_command: Option<String>,
}

/// The description before any cut.
pub fn description(document: &Document, origin: Origin) -> &str {
    let own = document.value("description").map(js_trim).filter(|text| !text.is_empty());
    let (body, when_to_use) = (document.body(), document.value("when_to_use").filter(|text| !text.is_empty()));
    let known = document.derived(|| {
        let text = own.map(Cow::from).or_else(|| first_line(body));
        let line = |default: &str| {
            let text = text.as_deref().unwrap_or(default);
            one_line(&when_to_use.map_or(text.into(), |more| format!("{text} - {more}")))
        };
        Descriptions { of_skill: line("Skill"), of_command: text.is_none().then(|| line("Custom command")) }
    });
    match &known.of_command {
        Some(text) if origin == Origin::Command => text,
        _ => &known.of_skill,
    }
}

/// The description cut to `cap`, or `None` if it fits.
pub fn cut(description: &str, cap: Chars) -> Option<String> {
    (description.len() > cap.0 && Chars::of(description) > cap).then(|| start_of(description, cap - Chars(1)) + "…")
}

fn first_line(body: &str) -> Option<Cow<'_, str>> {
    let line = body.split('\n').map(js_trim).find(|line| !line.is_empty())?;
    let after_marks = line.trim_start_matches('#');
    let is_heading = after_marks.len() < line.len() && after_marks.starts_with(is_js_space);
    let (line, most) = (if is_heading { js_trim(after_marks) } else { line }, skill_limits().fallback_chars);
    Some(if Chars::of(line) > most { (start_of(line, most - Chars(3)) + "...").into() } else { line.into() })
}

/// The client cuts between the halves of an emoji too, and the half that stays arrives as U+FFFD.
fn start_of(text: &str, length: Chars) -> String {
    let kept = length.prefix(text);
    if Chars::of(kept) < length { format!("{kept}\u{fffd}") } else { kept.to_owned() }
}

fn one_line(text: &str) -> String {
    let (mut line, mut is_in_gap) = (String::with_capacity(text.len()), false);
    for c in text.chars() {
        let is_invisible = c.is_control() || matches!(c, '\u{200b}' | '\u{2028}' | '\u{2029}' | '\u{feff}');
        match c {
            _ if is_invisible && is_in_gap => {}
            _ if is_invisible => line.push(' '),
            '<' => line += "&lt;",
            '>' => line += "&gt;",
            _ => line.push(c),
        }
        is_in_gap = is_invisible;
    }
    line
}
