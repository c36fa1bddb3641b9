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
    let findings = facts.prose_imports().filter(|(.., import)| import.intent.is_none()).filter_map(|(_, file, import)| {
        let reference = import.reference.as_ref().filter(|reference| !reference.is_secret)?;
        let (token, target) = (wording::token(file, import), facts.project.display(&reference.path));
        let target = clipped(&target);
        let (severity, message, help) = match reference.target {
            Target::Special => (Severity::Error, format!("{target} is not a regular file"), "import a regular file"),
            Target::Missing | Target::Loop if !is_plainly_a_file(facts, file, import) => return None,
            Target::Loop => (Severity::Error, format!("{target} is a link that leads in a circle"), "mend the link"),
            Target::Missing if reference.is_personal && (file.is_personal || !is_expected_elsewhere(facts, &reference.path)) => (
                Severity::Note,
                format!("{target} is not in this checkout, which may be as meant: git ignores it, or it is in a submodule or a part not checked out"),
                "nothing to do, if the file is meant to be optional",
            ),
            Target::Missing if target.contains('*') => {
                (Severity::Error, "the client does not expand globs".into(), "import each file by name, or move the files to .claude/rules")
            }
            Target::Missing => (
                Severity::Error,
                format!("there is no {target}"),
                "add the file (`git add` it, if you have it), correct the path, which counts from this file's folder, or put the text in backticks if it is no import",
            ),
            _ => return None,
        };
        let finding = Finding::new(Rule::BrokenImport, &file.path, format!("`{token}` imports nothing: {message}"), help);
        Some(finding.at(file, import.mention.span.clone(), "no target").severity(severity).about(target))
    });
    findings.collect()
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
    match () {
        _ if is_explicit => true,
        _ if written.contains('*') => extension == "md" && is_in_known_folder(),
        _ if DOCUMENTS.contains(&extension.as_str()) => true,
        _ if !limits().loads_extension_of(path) || written.starts_with('/') => false,
        _ => {
            is_data_file
                || is_in_known_folder()
                || (import.mention.stands_alone(source) && written.contains('/') && !is_package)
        }
    }
}

/// `@response.json` is a decorator or an attribute.
fn is_member_access(written: &str) -> bool {
    written
        .split('.')
        .next()
        .is_some_and(|object| matches!(object, "app" | "req" | "request" | "res" | "resp" | "response" | "self"))
}
