//! What the client tries when frontmatter is not valid YAML.

use super::yaml::{Fields, MERGE_KEY, read};

/// Parses as the client does: as written, or else with its repairs. The fault is that of the text as written.
pub(super) fn parse(yaml: &str) -> Result<Fields, String> {
    read(yaml).or_else(|fault| repairs(yaml).find_map(|repaired| read(&repaired).ok()).ok_or(fault))
}

/// The texts that it tries in turn.
///
/// The first repair quotes no line that ends in CRLF. The second does, unless quoting might change what a value means.
fn repairs(yaml: &str) -> impl Iterator<Item = String> {
    let is_safe =
        |line: &str| !line.starts_with(MERGE_KEY) && needs_quotes(line).is_none_or(|(_, value)| !may_be_syntax(value));
    let second = move || (yaml.contains('\r') && yaml.lines().all(is_safe)).then(|| repair(yaml.lines()));
    std::iter::once(repair(yaml.split('\n'))).chain(std::iter::once_with(second).flatten())
}

/// Quotes top-level values that hold YAML's special characters, and turns indenting tabs into spaces.
fn repair<'a>(lines: impl Iterator<Item = &'a str>) -> String {
    let repair_line = |line: &str| match needs_quotes(line) {
        Some((key, value)) => format!("{key}: \"{}\"\n", value.replace('\\', r"\\").replace('"', "\\\"")),
        None => {
            let unindented = line.trim_start_matches('\t');
            "  ".repeat(line.len() - unindented.len()) + unindented + "\n"
        }
    };
    lines.map(repair_line).collect()
}

/// The key and the value of a line that the client quotes.
fn needs_quotes(line: &str) -> Option<(&str, &str)> {
    let (key, rest) = line.split_once(':').filter(|_| !line.ends_with('\r'))?;
    let value = rest.strip_prefix([' ', '\t'])?.trim();
    let is_simple_key = !key.is_empty() && key.chars().all(|c| c.is_ascii_alphabetic() || matches!(c, '_' | '-'));
    let is_special = value.contains(|c| "{}[]*&#!|>%@`".contains(c)) || value.contains(": ");
    let is_quoted = ['"', '\''].iter().any(|&quote| value.starts_with(quote) && value.ends_with(quote));
    let is_valid = || value.starts_with(['[', '"', '\'']) && read(&format!("{key}: {value}")).is_ok();
    (is_simple_key && is_special && !is_quoted && !is_valid()).then_some((key, value))
}

/// Whether a value looks like a comment, an anchor, an alias, a tag, a map, or the start of something longer.
fn may_be_syntax(value: &str) -> bool {
    let is_name = |name: &str| name.chars().all(|c| c.is_ascii_alphanumeric() || matches!(c, '_' | '-'));
    value.contains(" #")
        || value.starts_with(['#', '&', '!', '|', '>', '"', '\''])
        || value.strip_prefix('*').is_some_and(is_name)
        || (value.starts_with('[') && !value.ends_with(']'))
        || (value.starts_with('{') && read(value).is_ok())
}
