//! Payloads: templates, fixtures, examples, assets and translated copies, which are meant for use elsewhere.
//!
//! A payload's paths and patterns are right where it ends up, so a fix that suits this project would break it.
//! The names of its folders make a file a payload. Evidence that the project itself uses the file then clears it.
//! A finding about a payload is a note, and `--fix` leaves it alone.

use std::borrow::Cow;
use std::ffi::OsStr;
use std::path::Path;

use crate::model::{Project, Survey};
use crate::paths;
use crate::tree::{Listing, Node, Tree};

/// Whether a file is a payload, and so is every file through whose links or imports a client comes to it.
pub fn is_payload(tree: &dyn Tree, survey: &Survey, path: &Path) -> bool {
    let project = survey.project;
    let is_kept_as_payload = |path: &Path| {
        homes(&project.root, path).any(|home| !is_own_work(project, tree.listing(), home, path))
            || tree.listing().is_some_and(|listing| is_a_shipped_copy(project, listing, path))
    };
    let file = project.file_at(path);
    if let Some(id) = file.filter(|&id| survey.is_only_addon(id)) {
        // A skill may well be named `project-template`. What counts is where its `.claude` folder is.
        let mut arrivals = survey.clients.iter().flat_map(|client| client.every_arrival(id));
        return arrivals.all(|delivery| is_kept_as_payload(&delivery.route.folder.join(".claude")));
    }
    let mut arrivals = file.into_iter().flat_map(|id| survey.arrivals(id));
    is_kept_as_payload(claude_folder_of_addon(path).unwrap_or(path))
        && arrivals.all(|delivery| is_kept_as_payload(&delivery.route.entry.path))
}

/// The `.claude` folder of what is placed as a subagent, a command or a skill, whether or not it loads.
fn claude_folder_of_addon(path: &Path) -> Option<&Path> {
    let kind = path.ancestors().skip(1).find(|folder| paths::parent(folder).ends_with(".claude"))?;
    let is_skill =
        kind.ends_with("skills") && lower_case_name(path) == "skill.md" && paths::parent(paths::parent(path)) == kind;
    (is_skill || kind.ends_with("agents") || kind.ends_with("commands")).then(|| paths::parent(kind))
}

/// Whether `path` is the AGENTS.md of a skill, or the translation of a file in the root.
fn is_a_shipped_copy(project: &Project, listing: &Listing, path: &Path) -> bool {
    let exists = |path: &Path| listing.node(path).is_some();
    let is_start = |folder: &Path| project.start_folders.iter().any(|start| start == folder);
    let is_inside = |folder: &&Path| is_below(&project.root, folder) && !is_start(folder);
    path.ancestors().skip(1).take_while(is_inside).any(|folder| {
        // A package may ship a SKILL.md, and its AGENTS.md is still about its code.
        let is_a_package = || exists(&folder.join("src")) && !paths::parent(folder).ends_with("skills");
        let is_in_a_skill = path.ends_with("AGENTS.md") && exists(&folder.join("SKILL.md")) && !is_a_package();
        // A folder that mirrors the root has its README too. Without one, the file may be a guide for translators.
        let is_translated = is_named_after_a_language(folder)
            && path.strip_prefix(folder).is_ok_and(|inside| exists(&project.root.join(inside)))
            && (exists(&folder.join("README.md")) || lower_case_name(folder).contains(['-', '_']));
        is_in_a_skill || is_translated
    })
}

/// Such as `docs/tr` and `i18n/zh-CN`.
fn is_named_after_a_language(folder: &Path) -> bool {
    const HOMES: [&str; 7] = ["doc", "docs", "i18n", "l10n", "locales", "translations", "lang"];
    const LANGUAGES: [&str; 25] = [
        "ar", "bn", "cs", "de", "el", "en", "es", "fa", "fr", "he", "hi", "id", "it", "ja", "ko", "nl", "pl", "pt",
        "ru", "sv", "th", "tr", "uk", "vi", "zh",
    ];
    let name = lower_case_name(folder);
    let (language, region) = name.split_once(['-', '_']).unwrap_or((&name, ""));
    LANGUAGES.contains(&language)
        && (region.len() <= 2 || matches!(region, "hans" | "hant"))
        && HOMES.contains(&&*lower_case_name(paths::parent(folder)))
}

/// Whether `path` lies where payloads are kept, by the names of its folders alone.
pub fn is_among_payloads(root: &Path, path: &Path) -> bool {
    homes(root, path).next().is_some()
}

/// Whether `path` tells an agent how to work in `home`, although that folder has the name of a home of payloads.
fn is_own_work(project: &Project, listing: Option<&Listing>, home: &Path, path: &Path) -> bool {
    let is_start = |folder: &Path| paths::is_within(home, folder) && paths::is_within(folder, path);
    let holds_web_files = listing.and_then(|listing| listing.node(home)).is_some_and(is_part_of_a_site);
    project.start_folders.iter().any(|folder| is_start(folder))
        || (holds_web_files && !paths::parent(paths::parent(home)).ends_with("skills"))
        || (paths::parent(path) == home && is_titled_after(project, home, path))
}

/// "# Fixtures" and "# internal/template" are about their folders. "# Project template" is not.
fn is_titled_after(project: &Project, folder: &Path, path: &Path) -> bool {
    let document = project.file_at(path).and_then(|id| project[id].document());
    let Some(heading) = document.and_then(|document| document.headings().first()) else { return false };
    let (title, name) = (heading.title.to_lowercase(), lower_case_name(folder));
    let from_root = project.display(folder).to_lowercase();
    (name.ends_with('s') && title.contains(&*name)) || (from_root.contains('/') && title.contains(&from_root))
}

/// The folders above `path` whose names say that they hold payloads.
fn homes<'p>(root: &'p Path, path: &'p Path) -> impl Iterator<Item = &'p Path> {
    // The folders inside `.claude/rules` only sort the rules by topic.
    let is_rules_folder = |folder: &&Path| folder.ends_with("rules") && is_tools_folder(paths::parent(folder));
    let lowest = path.ancestors().find(is_rules_folder).unwrap_or(paths::parent(path));
    let is_entry = is_named_like_instructions(path.file_name().unwrap_or_default());
    let inside = lowest.ancestors().take_while(move |folder| is_below(root, folder));
    inside.filter(move |folder| has_name_of_a_home(folder) || (is_entry && is_installed_skill(folder)))
}

fn has_name_of_a_home(folder: &Path) -> bool {
    /// These count at the end of a longer name too, as in `project-template`.
    const LAST_WORDS: [&str; 7] = ["template", "fixture", "example", "sample", "scaffold", "boilerplate", "testdata"];
    const WHOLE_NAMES: [&str; 7] = ["asset", "starter", "skeleton", "skel", "scaffolding", "test-data", "test_data"];
    let (name, parent) = (lower_case_name(folder), || lower_case_name(paths::parent(folder)));
    let singular = name.trim_matches(['_', '.']).trim_end_matches('s');
    let last_word = singular.rsplit(['-', '_', '.']).next().unwrap_or(singular);
    let is_java_package = name == "example" && matches!(&*parent(), "com" | "org" | "net");
    // As `create-vite/template-react` and `{{cookiecutter.name}}` are.
    let is_generated_from =
        (name.starts_with("template-") && parent().starts_with("create-")) || name.starts_with("{{");
    is_generated_from || WHOLE_NAMES.contains(&singular) || (LAST_WORDS.contains(&last_word) && !is_java_package)
}

/// A skill in `.claude/skills` or the like. A CLAUDE.md or AGENTS.md in it came with the skill.
fn is_installed_skill(folder: &Path) -> bool {
    let skills = paths::parent(folder);
    skills.ends_with("skills") && is_tools_folder(paths::parent(skills))
}

/// Whether a `templates` folder holds the pages of a web application, or an `assets` folder its styles and images.
fn is_part_of_a_site(home: &Node) -> bool {
    let name = home.name.to_string_lossy().to_lowercase();
    let extensions: &[&str] = match name.as_str() {
        "assets" => &["css", "scss", "svg", "png", "jpg", "webp", "woff2"],
        _ if name.ends_with("templates") => &["html", "htm", "twig", "heex", "gohtml", "mjml"],
        _ => return false,
    };
    // A folder with a manifest or with settings for the client is a whole project, whatever else it holds.
    let is_a_project =
        |folder: &Node| ["package.json", ".claude"].iter().any(|name| folder.child(name.as_ref()).is_some());
    let is_web_file =
        |node: &Node| paths::extension(Path::new(&node.name)).is_some_and(|it| extensions.contains(&it.as_str()));
    let holds_web_files = |folder: &Node| !is_a_project(folder) && folder.children().iter().any(is_web_file);
    // Django keeps each application's pages one level down. A folder with its own instructions may be a starter site.
    let has_instructions = |folder: &Node| folder.children().iter().any(|node| is_named_like_instructions(&node.name));
    holds_web_files(home) || home.children().iter().any(|folder| holds_web_files(folder) && !has_instructions(folder))
}

/// Such as `.claude`.
fn is_tools_folder(folder: &Path) -> bool {
    lower_case_name(folder).starts_with('.')
}

/// The two names that templates for any agent use.
fn is_named_like_instructions(name: &OsStr) -> bool {
    name == "CLAUDE.md" || name == "AGENTS.md"
}

fn lower_case_name(path: &Path) -> Cow<'_, str> {
    match path.file_name().unwrap_or_default().to_string_lossy() {
        name if name.bytes().all(|byte| byte.is_ascii() && !byte.is_ascii_uppercase()) => name,
        name => name.to_lowercase().into(),
    }
}

/// Whether `folder` lies below `root`, and is not `root` itself.
fn is_below(root: &Path, folder: &Path) -> bool {
    paths::below(root, folder).is_some_and(|inside| !inside.is_empty())
}
