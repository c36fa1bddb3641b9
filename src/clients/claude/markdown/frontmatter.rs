//! The block between `---` on line 1 and the next `---`, wherever that is.

use std::ops::Range;

use super::repair;
use super::yaml::Fields;
use crate::text::{Chars, is_js_space, without_bom};

const FENCE: &str = "---";
/// The client does not parse longer YAML.
const MAX_YAML: Chars = Chars(65_536);

#[derive(Debug)]
pub struct Frontmatter {
    /// All that the client removes, from the start of the file to the first text after the closing fence.
    pub span: Range<usize>,
    /// Between the fences.
    pub yaml: Range<usize>,
    /// The top-level keys, or why the YAML does not parse even after the client's repairs.
    pub fields: Result<Fields, String>,
    /// Whether its length is why it does not parse.
    pub is_too_long: bool,
}

pub fn find_frontmatter(source: &str) -> Option<Frontmatter> {
    let offset_of = |rest: &str| source.len() - rest.len();
    let after_fence = without_bom(source).strip_prefix(FENCE)?;
    let blank = &source[offset_of(after_fence)..offset_of(after_fence.trim_start_matches(is_js_space))];
    let start = offset_of(after_fence) + blank.rfind('\n')? + 1;
    let end = start + source[start..].find(FENCE)?;
    let body = source[end + FENCE.len()..].trim_start_matches(is_js_space);
    let yaml = &source[start..end];
    let is_too_long = yaml.len() > MAX_YAML.0 && Chars::of(yaml) > MAX_YAML;
    let fields = if is_too_long { Err(format!("it is over {MAX_YAML} characters")) } else { repair::parse(yaml) };
    Some(Frontmatter { span: 0..offset_of(body), yaml: start..end, fields, is_too_long })
}
