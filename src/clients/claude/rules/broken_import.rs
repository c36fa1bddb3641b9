//! Imports that lead to no file, where the token plainly names one.

use std::path::Path;

use unicode_normalization::char::is_combining_mark;

use super::{Facts, wording};
use crate::clients::claude::{CLAUDE_LOCAL_MD, ClaudeFile, Import, limits};
use crate::lint::Finding;
use crate::model::{Target, is_secret};
use crate::paths;
use crate::rule::{Rule, Severity};
use crate::text::{clipped, is_js_space};
use crate::tree::{Resolved, resolve};

pub fn check(facts: &Facts) -> Vec<Finding> {
    facts.prose_imports().filter_map(|(_, file, import)| finding(facts, file, import)).collect()
}

fn finding(facts: &Facts, file: &ClaudeFile, import: &Import) -> Option<Finding> {
    let reference = import.reference.as_ref()?;
    let is_broken = match reference.target {
        Target::Special => true,
        Target::Missing | Target::Loop => is_plainly_a_file(facts, file, import),
        _ => false,
    };
    // Other rules report a secret, and a file that the author only spelled wrongly.
    if !is_broken || reference.is_secret || import.intent.is_some() {
        return None;
    }
    let target = facts.project.display(&reference.path);
    let target = clipped(&target);
    let mut severity = Severity::Error;
    let (cause, help) = match reference.target {
        Target::Special => (format!("{target} is not a regular file"), "import a regular file"),
        Target::Loop => (format!("{target} is a link that leads in a circle"), "mend the link"),
        _ if reference.is_personal && (file.is_personal || !is_expected_elsewhere(facts, &reference.path)) => {
            severity = Severity::Note;
            let cause = format!(
                "{target} is not in this checkout, which may be as meant: git ignores it, or it is in a submodule or a \
                 part not checked out"
            );
            (cause, "nothing to do, if the file is meant to be optional")
        }
        _ if target.contains('*') => {
            ("the client does not expand globs".into(), "import each file by name, or move the files to .claude/rules")
        }
        _ => (
            format!("there is no {target}"),
            "add the file (`git add` it, if you have it), correct the path, which counts from this file's folder, or \
             put the text in backticks if it is no import",
        ),
    };
    let message = format!("`{}` imports nothing: {cause}", wording::token(file, import));
    let finding = Finding::new(Rule::BrokenImport, &file.path, message, help);
    Some(finding.at(file, import.mention.span.clone(), "no target").severity(severity).about(target))
}

/// Whether other clones expect a missing file that this one treats as personal.
fn is_expected_elsewhere(facts: &Facts, path: &Path) -> bool {
    let Ok(Resolved::Missing(missing)) = resolve(facts.tree, true, &facts.project.root, path) else { return false };
    !missing.ends_with(CLAUDE_LOCAL_MD) && facts.tree.is_excluded_only_here(&missing)
}

/// Most `@` tokens that lead nowhere are people, packages and decorators, so only clear signs count.
pub fn is_plainly_a_file(facts: &Facts, importer: &ClaudeFile, import: &Import) -> bool {
    const DOCUMENTS: [&str; 8] = ["md", "mdx", "mdc", "markdown", "txt", "rst", "adoc", "asciidoc"];
    const DATA: [&str; 4] = ["json", "yaml", "yml", "toml"];
    let Some(source) = importer.document().map(|document| &document.source) else { return false };
    let written = import.mention.path(source.text(), true);
    // What follows a name in a sentence does not stop it from being one.
    let end = written
        .find(|c: char| !c.is_alphanumeric() && !is_combining_mark(c) && (!c.is_ascii() || ",;:!?)\"'".contains(c)))
        .unwrap_or(written.len());
    let written = written[..end].trim_end_matches(['.', ']']);
    let path = Path::new(written);
    let is_placeholder = written.contains(['<', '>', '{', '}', '$', '[', '@'])
        || ["path/to/", "...", "filename.", "YYYY", "NNN", "XXX", "xxx"].iter().any(|mark| written.contains(mark));
    // As in `curl -d @payload.json`.
    let before = source.text()[..import.mention.span.start].trim_end_matches(' ');
    let previous = before
        .char_indices()
        .rev()
        .take(30)
        .find(|(_, c)| is_js_space(*c))
        .map_or("", |(at, _)| before[at..].trim_start());
    if is_placeholder || (previous.starts_with('-') && previous.ends_with(|c: char| c.is_ascii_alphabetic())) {
        return false;
    }
    // "Never read @secrets.yml, ..." loads nothing, which is as it should be.
    if is_secret(path, false) {
        return false;
    }
    // "Edit @CLAUDE.md" names the file that it stands in.
    if importer.path.ends_with(path) {
        return false;
    }
    let is_explicit =
        ["./", "../", "~/"].iter().any(|start| written.starts_with(start)) && written.contains(char::is_alphanumeric);
    let Some(extension) = paths::extension(path) else { return is_explicit && !written.contains('*') };
    let is_in_known_folder = || {
        let bases = [paths::parent(&importer.path), &facts.project.root];
        let first = written.split_once('/').map(|(first, _)| first).filter(|first| !first.is_empty());
        let listing = facts.tree.listing().zip(first);
        listing.is_some_and(|(listing, first)| bases.iter().any(|base| listing.has_folder(&paths::join(base, first))))
    };
    let is_one_name = !written.contains('/') && written.matches('.').count() == 1;
    // As is `@solana/web3.js`.
    let is_package = extension == "js" && written.matches('/').count() == 1;
    let is_data_file = DATA.contains(&extension.as_str()) && is_one_name && !is_member_access(written);
    if is_explicit {
        return true;
    }
    if written.contains('*') {
        return extension == "md" && is_in_known_folder();
    }
    let is_whole_line = || import.mention.stands_alone(source) && written.contains('/') && !is_package;
    let may_load = || limits().loads_extension_of(path) && !written.starts_with('/');
    DOCUMENTS.contains(&extension.as_str()) || (may_load() && (is_data_file || is_in_known_folder() || is_whole_line()))
}

/// `@response.json` is a decorator or an attribute.
fn is_member_access(written: &str) -> bool {
    written
        .split('.')
        .next()
        .is_some_and(|object| matches!(object, "app" | "req" | "request" | "res" | "resp" | "response" | "self"))
}
