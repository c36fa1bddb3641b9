//! Finds the listings of skills in a transcript.

use super::Transcript;
use crate::support::listing::Listing;
use crate::support::load::{When, units};

const HEADER: &str = "The following skills are available for use with the Skill tool:\n\n";
/// In the order in which they end the listing at launch.
const BUNDLED: [&str; 13] = [
    "dataviz",
    "update-config",
    "keybindings-help",
    "code-review",
    "simplify",
    "fewer-permission-prompts",
    "loop",
    "claude-api",
    "workflow-authoring",
    "run",
    "plugin-authoring",
    "init",
    "security-review",
];

/// A listing that holds only the client's own skills is left out.
pub fn find(transcript: &Transcript) -> Vec<Listing> {
    let texts = transcript.texts().into_iter();
    let listings = texts.flat_map(|(when, text)| text.split(HEADER).skip(1).map(move |rest| listing(when, rest)));
    listings.filter(|listing| !listing.lines.is_empty()).collect()
}

fn listing(when: When, text: &str) -> Listing {
    let mut lines: Vec<String> = Vec::new();
    for line in text.split('\n').take_while(|line| !line.is_empty() && !line.starts_with('<')) {
        match lines.last_mut() {
            // Only a bundled description has line breaks, and they take no column.
            Some(last) if !line.starts_with("- ") => last.push_str(line),
            _ => lines.push(line.into()),
        }
    }
    let mut bundled = Vec::new();
    if when == When::Launch {
        for name in BUNDLED.iter().rev() {
            bundled.extend(lines.pop_if(|line| line[2..].split(": ").next() == Some(name)));
        }
    }
    Listing { when, lines, bundled: units(&bundled.join("\n")) }
}
