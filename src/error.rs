//! Why a command could not do its job. Every one of these ends in exit status 2.

use std::fmt::Display;
use std::io;
use std::ops::Range;
use std::path::{Path, PathBuf};

pub type Result<T> = std::result::Result<T, Error>;

#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error("{}: {cause}", path.display())]
    File { path: PathBuf, cause: String },

    /// A fault at a known place in a file that we parse.
    #[error("{}: {cause}", path.display())]
    Syntax { path: PathBuf, text: String, span: Range<usize>, cause: String, help: Option<String> },

    #[error("{message}")]
    Refused { message: String, help: Option<String> },

    #[error("cannot write the output: {0}")]
    Output(#[from] io::Error),
}

impl Error {
    pub fn file(path: &Path, cause: impl Display) -> Self {
        Self::File { path: path.to_owned(), cause: cause.to_string() }
    }

    pub fn refused(message: impl Into<String>) -> Self {
        Self::Refused { message: message.into(), help: None }
    }

    pub fn with_help(message: impl Into<String>, help: impl Into<String>) -> Self {
        Self::Refused { message: message.into(), help: Some(help.into()) }
    }

    pub fn help(&self) -> Option<&str> {
        match self {
            Self::Syntax { help, .. } | Self::Refused { help, .. } => help.as_deref(),
            Self::File { .. } | Self::Output(_) => None,
        }
    }
}

/// What to tell someone who wrote `unknown` where one of `known` belongs.
pub fn suggest<'a>(unknown: &str, known: impl IntoIterator<Item = &'a str>) -> String {
    const LOOKS_LIKE_A_TYPO: f64 = 0.8;
    let known: Vec<&str> = known.into_iter().collect();
    let unknown: String = unknown.chars().take(100).flat_map(char::to_lowercase).collect();
    let scored = known.iter().map(|name| (strsim::jaro_winkler(&unknown, name), name));
    match scored.max_by(|a, b| a.0.total_cmp(&b.0)) {
        Some((score, name)) if score >= LOOKS_LIKE_A_TYPO => format!("did you mean `{name}`?"),
        _ => format!("use one of: {}", known.join(", ")),
    }
}
