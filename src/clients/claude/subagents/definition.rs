//! One subagent's file, as the client reads it.

use std::collections::HashSet;
use std::fmt;

use super::hooks;
use super::tools::{Tools, words};
use crate::clients::claude::ClaudeText;
use crate::clients::claude::markdown::{Field, Fields};
use crate::document::Document;
use crate::text::{Chars, js_trim};

const LONGEST_NAME: Chars = Chars(256);

#[derive(Clone, Copy)]
pub struct Definition<'p> {
    pub name: &'p str,
    description: &'p str,
    document: &'p Document,
    fields: &'p Fields,
}

/// Why the client does not register a file.
pub enum Flaw<'p> {
    NoFrontmatter,
    InvalidYaml(&'p str),
    /// This key is missing, empty or not a string.
    NoText(&'static str),
    ColonInName,
    HyphenBeforeName,
    LongName,
    Hooks(String),
}

impl fmt::Display for Flaw<'_> {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::NoFrontmatter => write!(f, "it has no frontmatter that starts on line 1"),
            Self::InvalidYaml(fault) => write!(f, "its frontmatter is not valid YAML ({fault})"),
            Self::NoText(key) => write!(f, "its frontmatter has no `{key}` that is text"),
            Self::ColonInName => write!(f, "its `name` holds a colon"),
            Self::HyphenBeforeName => write!(f, "its `name` starts with a hyphen"),
            Self::LongName => write!(f, "its `name` is longer than {LONGEST_NAME} characters"),
            Self::Hooks(cause) => write!(f, "{cause}"),
        }
    }
}

impl<'p> Definition<'p> {
    pub fn read(document: &'p Document) -> Result<Self, Flaw<'p>> {
        let frontmatter = document.frontmatter().ok_or(Flaw::NoFrontmatter)?;
        let fields = frontmatter.fields.as_ref().map_err(|fault| Flaw::InvalidYaml(fault))?;
        let text = |key| fields.get(key).and_then(string).ok_or(Flaw::NoText(key));
        let (name, description) = (text("name")?, text("description")?);
        if name.contains(':') {
            return Err(Flaw::ColonInName);
        }
        if name.starts_with('-') {
            return Err(Flaw::HyphenBeforeName);
        }
        if Chars::of(name) > LONGEST_NAME {
            return Err(Flaw::LongName);
        }
        let yaml = &document.source.text()[frontmatter.yaml.clone()];
        struct HooksFault(Option<String>);
        match fields.get("hooks").and_then(|field| document.derived(|| HooksFault(hooks::fault(field, yaml))).0.clone())
        {
            Some(cause) => Err(Flaw::Hooks(cause)),
            None => Ok(Self { name, description, document, fields }),
        }
    }

    /// What follows its name in the listing. `has_memory` adds the tools that keep the memory.
    pub fn listed_text(&self, has_memory: bool) -> String {
        format!("{} (Tools: {})", self.description.replace("\\n", "\n"), Tools::of(self.fields, has_memory))
    }

    pub fn has_tool(&self, name: &str, has_memory: bool) -> bool {
        Tools::of(self.fields, has_memory).has(name)
    }

    pub fn omits_launch_files(&self) -> bool {
        self.document.value("omitClaudeMd").is_some_and(|value| value.eq_ignore_ascii_case("true"))
    }

    pub fn model(&self) -> Option<&'p str> {
        self.fields.get("model").and_then(string).map(js_trim).filter(|model| !model.is_empty())
    }

    pub fn memory_scope(&self) -> Option<&'p str> {
        self.document.value("memory")
    }

    /// The names under `skills`, each once.
    pub fn preloads(&self) -> Vec<&'p str> {
        let (mut names, mut seen) = (self.fields.get("skills").map(words).unwrap_or_default(), HashSet::new());
        names.retain(|name| seen.insert(*name));
        names
    }
}

/// The value, if it is a string that is not empty.
pub fn string(field: &Field) -> Option<&str> {
    field.strings.first().map(String::as_str).filter(|text| !field.is_list && !text.is_empty())
}
