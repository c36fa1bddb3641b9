//! The text that the model is given when a skill or a command is invoked with no arguments.

use std::borrow::Cow;

use super::registry::Skill;
use crate::clients::claude::ClaudeText;
use crate::document::Document;
use crate::model::{Delivery, Fate, Limit, Origin, Route, When};
use crate::paths;
use crate::text::Chars;

pub fn deliver<'p>(skill: &Skill<'p>) -> Delivery<'p> {
    let usual = Fate::whole(When::Demand, Chars::of(skill.document.body()));
    Delivery {
        file: skill.file,
        when: When::Demand,
        route: skill.route.clone(),
        limit: Limit::None,
        usual,
        exceptions: Vec::new(),
    }
}

pub fn rendered<'p>(document: &'p Document, route: &Route) -> Cow<'p, str> {
    match route.origin {
        Origin::Skill => {
            let folder = paths::parent(&route.entry.path).display();
            format!("Base directory for this skill: {folder}\n\n{}", document.body()).into()
        }
        _ => document.body().into(),
    }
}
