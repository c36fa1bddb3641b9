//! What the user is told about the files that depend on the one that is split.

use std::path::PathBuf;

use super::{Place, Referrers};
use crate::edit::split::input::Input;
use crate::text::listed;

const MAX_LISTED: usize = 5;

impl Referrers {
    pub(in crate::edit::split) fn notes(&self, input: &Input) -> Vec<String> {
        let names = |files: &[PathBuf]| listed(files.iter().map(|file| input.project.display(file)), MAX_LISTED);
        let mut notes = Vec::new();
        if !self.links_left.is_empty() {
            let links = self.links_left.iter().zip(&self.reasons_left);
            let links = listed(links.map(|(place, reason)| format!("{} ({reason})", place.display(input))), MAX_LISTED);
            notes.push(format!("These links lead to a heading that moves, and are not updated: {links}."));
        }
        if !self.unsearched.is_empty() {
            let files = names(&self.unsearched);
            notes.push(format!(
                "These files are too large or cannot be read, so they were not searched for this file's name: {files}."
            ));
        }
        if !self.aliases.is_empty() {
            let verbs = if self.aliases.len() == 1 {
                "is a link to this file, and loses"
            } else {
                "are links to this file, and lose"
            };
            notes.push(format!(
                "{} {verbs} the text that moves. A tool that reads only such a link no longer gets that text.",
                names(&self.aliases)
            ));
        }
        if input.is_payload(&input.file.path) {
            notes.push("This file looks like a template, fixture or example for another project. Whatever ships it must ship every part.".into());
        }
        if !self.copies.is_empty() {
            let copies = names(&self.copies);
            notes.push(format!("This file has an identical copy that is meant for another project and is not changed: {copies}. If they must stay the same, make the same change there."));
        }
        if !self.mentioned_by.is_empty() {
            let places = listed(self.mentioned_by.iter().map(|place| place.display(input)), MAX_LISTED);
            notes.push(format!(
                "Comments, messages or plain text name this file, and may mean text that moves: {places}."
            ));
        }
        notes
    }
}

impl Place {
    fn display(&self, input: &Input) -> String {
        format!("{}:{}", input.project.display(&self.path), self.line)
    }
}
