//! The tools that a definition gives its subagent.

use std::collections::HashSet;
use std::fmt;

use crate::clients::claude::markdown::{Field, Fields};

const MEMORY_TOOLS: [&str; 3] = ["Write", "Edit", "Read"];

pub(super) struct Tools<'p> {
    /// `None` allows all.
    allowed: Option<Vec<&'p str>>,
    disallowed: Vec<&'p str>,
}

impl<'p> Tools<'p> {
    pub fn of(fields: &'p Fields, has_memory: bool) -> Self {
        let named = |key| fields.get(key).map(words).filter(|names| !names.contains(&"*"));
        let mut allowed = named("tools");
        if has_memory && let Some(allowed) = &mut allowed {
            let missing: Vec<&str> = MEMORY_TOOLS.into_iter().filter(|tool| !allowed.contains(tool)).collect();
            allowed.extend(missing);
        }
        Self { allowed, disallowed: named("disallowedTools").unwrap_or_default() }
    }

    /// An entry such as `Skill(x)` gives or takes the whole tool.
    pub fn has(&self, tool: &str) -> bool {
        let names_it = |entries: &[&str]| entries.iter().any(|entry| entry.split('(').next() == Some(tool));
        self.allowed.as_deref().is_none_or(names_it) && !names_it(&self.disallowed)
    }
}

/// As the listing shows them. An empty list is shown as all tools, although it gives none.
impl fmt::Display for Tools<'_> {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let allowed = self.allowed.as_deref().unwrap_or_default();
        let taken: HashSet<&str> = self.disallowed.iter().copied().collect();
        let left: Vec<&str> = allowed.iter().copied().filter(|tool| !taken.contains(tool)).collect();
        match (allowed, &self.disallowed[..]) {
            ([], []) => write!(f, "All tools"),
            ([], disallowed) => write!(f, "All tools except {}", disallowed.join(", ")),
            _ if left.is_empty() => write!(f, "None"),
            _ => write!(f, "{}", left.join(", ")),
        }
    }
}

/// The entries of a string or a list. Commas and spaces part them, except within brackets.
pub(super) fn words(field: &Field) -> Vec<&str> {
    let entries = field.strings.iter().flat_map(|text| {
        let mut is_in_brackets = false;
        text.split(move |c| {
            is_in_brackets = c == '(' || (is_in_brackets && c != ')');
            !is_in_brackets && matches!(c, ',' | ' ')
        })
    });
    entries.map(str::trim).filter(|entry| !entry.is_empty()).collect()
}
