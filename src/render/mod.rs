//! Results into text. The structs that JSON is made from live here, apart from the model's own types.

pub mod check;
pub mod context;
pub mod diagnostic;
pub mod diff;
mod excerpt;
mod fates;
pub mod fix;
pub mod github;
pub mod here;
pub mod html;
mod lost_lines;
pub mod markdown;
pub mod page;
pub mod profiles;
pub mod reference;
pub mod report;
pub mod sarif;
pub mod show;
pub mod split;
pub mod terminal;

use serde::Serialize;

/// One JSON object with the schema's version first.
pub fn json(body: &impl Serialize) -> String {
    #[derive(Serialize)]
    struct Versioned<'a, T> {
        schema: u32,
        #[serde(flatten)]
        body: &'a T,
    }
    json_document(&Versioned { schema: 1, body })
}

fn json_document(document: &impl Serialize) -> String {
    let text = serde_json::to_string_pretty(document).expect("output structs have string keys");
    // JSON allows these as they are, but a terminal or a CI log would act on them.
    let is_active = |c: char| !c.is_ascii_whitespace() && terminal::is_unsafe(c);
    let text = if text.contains("##[") { text.replace("##[", "##\\u005b") } else { text };
    let mut safe = String::with_capacity(text.len() + 1);
    for c in text.chars() {
        if is_active(c) {
            safe += &format!("\\u{:04x}", u32::from(c));
        } else {
            safe.push(c);
        }
    }
    safe + "\n"
}
