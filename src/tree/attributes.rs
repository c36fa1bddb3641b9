//! The git attributes that change a file as it is checked out.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use super::Contents;
use super::git_config::GitConfig;
use crate::paths;
use crate::text::Bytes;

pub(super) const ATTRIBUTES_FILE: &str = ".gitattributes";
pub(super) const MAX_ATTRIBUTES_FILE: Bytes = Bytes(4 << 20);
pub(super) const NAMES: [&str; 6] = ["text", "crlf", "eol", "ident", "working-tree-encoding", "filter"];

/// Those of one file.
pub(super) struct Attributes {
    pub filter: Option<String>,
    /// It asks for CRLF, `ident` or an encoding.
    is_rewritten: bool,
    /// It is marked as text, so `core.eol` applies.
    is_text: bool,
}

impl Attributes {
    /// Reads what `git check-attr -z` prints for [`NAMES`]: a path, a name and a value for each.
    pub fn parse_all(output: &[u8]) -> Vec<Self> {
        let values: Vec<&[u8]> = output.split(|&byte| byte == 0).skip(2).step_by(3).collect();
        let is_given = |value: &[u8]| !matches!(value, b"unspecified" | b"unset");
        let parse = |&[text, crlf, eol, ident, encoding, filter]: &[&[u8]; NAMES.len()]| Self {
            filter: is_given(filter).then(|| String::from_utf8_lossy(filter).into_owned()),
            is_rewritten: eol == b"crlf" || is_given(ident) || is_given(encoding),
            is_text: is_given(text) || is_given(crlf),
        };
        values.as_chunks().0.iter().map(parse).collect()
    }

    /// Whether a checkout can differ from the blob. Git decides whether it does.
    pub fn converts(&self, config: &GitConfig) -> bool {
        self.filter.is_some() || self.is_rewritten || config.has_autocrlf() || (self.is_text && config.has_crlf_eol())
    }
}

/// A quick test that spares most files a call to git. It says no only if no line of `texts` can convert the file.
pub(super) fn may_convert(config: &GitConfig, texts: &[Contents]) -> impl Fn(&Path) -> bool + use<> {
    let has_crlf_eol = config.has_crlf_eol();
    let converts = |word: &str| {
        word == "eol=crlf"
            || ["ident", "filter", "working-tree-encoding"].iter().any(|name| word.starts_with(name))
            || (has_crlf_eol && (word.starts_with("text") || word.starts_with("crlf")))
    };
    let mut may_convert_any = config.has_autocrlf();
    // From patterns such as `*.bat`, which are most of them.
    let mut endings: Vec<String> = Vec::new();
    for text in texts {
        let Contents::Bytes(bytes) = text else {
            may_convert_any = true;
            continue;
        };
        for line in String::from_utf8_lossy(bytes).lines().filter(|line| !line.starts_with('#')) {
            let mut words = line.split(|c: char| c.is_ascii_whitespace() || c == '"');
            if !words.any(converts) {
                continue;
            }
            match line.split_ascii_whitespace().next().and_then(|pattern| pattern.strip_prefix('*')) {
                Some(ending) if ending.chars().all(|c| c == '.' || c.is_ascii_alphanumeric()) => {
                    endings.push(ending.to_ascii_lowercase());
                }
                _ => may_convert_any = true,
            }
        }
    }
    move |file| {
        let name = file.file_name().unwrap_or_default().to_string_lossy().to_ascii_lowercase();
        may_convert_any || endings.iter().any(|ending| name.ends_with(ending))
    }
}

/// Where the attribute files that apply to `files` would be.
pub(super) fn places(top: &Path, files: &[&Path]) -> BTreeSet<PathBuf> {
    let folders = files.iter().flat_map(|file| file.ancestors().skip(1));
    let folders: BTreeSet<&Path> = folders.filter(|folder| paths::is_within(top, folder)).collect();
    folders.into_iter().map(|folder| folder.join(ATTRIBUTES_FILE)).collect()
}
