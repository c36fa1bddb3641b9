//! Where the parts of a file can go, and what makes the client load them there.

use std::path::{Path, PathBuf};

use serde::Serialize;

use super::draft::{Original, Piece};
use super::input::Input;
use super::names::Naming;
use super::need::Need;
use super::pack::Room;
use crate::clients::claude::{
    AGENTS_MD, CLAUDE_FOLDER, CLAUDE_MD, CLOSING_PUNCTUATION, ClaudeFile, Mention, RULES_FOLDER, import_token,
};
use crate::edit::Change;
use crate::edit::change::edited;
use crate::error::Result;
use crate::lint::Edit;
use crate::model::Reference;
use crate::paths;
use crate::text::{Source, line_end};
use crate::tree::{AnyDisk, Kind, Resolved, resolve};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum Arrangement {
    /// Rules beside a rule, with its frontmatter.
    SiblingRules,
    /// Rules of the folder whose CLAUDE.md or AGENTS.md the file is.
    FolderRules,
    /// Files that are imported wherever the original is.
    Imports,
    /// Files that the original imports itself.
    OwnImports,
    /// One section, in a rule with `paths` of its own.
    ScopedRule,
    /// The whole rule, with new `paths`, and rules beside it if it would then be cut.
    InPlace,
}

pub struct Layout {
    pub arrangement: Arrangement,
    /// A real path.
    pub folder: PathBuf,
    pub naming: Naming,
    pub frontmatter: String,
    pub room: Room,
}

/// The layouts worth a try, the most natural first. Only the loader model can say which of them holds.
pub fn candidates(input: &Input, need: &Need, original: &Original) -> Vec<Result<Layout>> {
    let home = paths::parent(&input.file.path);
    let layout = |arrangement, folder: PathBuf, first, rest| {
        let is_folder_rule = arrangement == Arrangement::FolderRules;
        let frontmatter = if is_folder_rule { String::new() } else { original.frontmatter() };
        let is_head = [CLAUDE_MD, AGENTS_MD].iter().any(|name| input.file.path.ends_with(name));
        let stem = if is_folder_rule && is_head { None } else { input.file.path.file_stem() };
        Layout {
            arrangement,
            folder,
            naming: Naming::AfterHeadings { stem: stem.unwrap_or_default().to_string_lossy().into() },
            frontmatter,
            room: Room { first, rest, keep: None },
        }
    };
    let beside = |arrangement| Ok(layout(arrangement, home.to_owned(), need.room, need.room));
    let rule_folders: Vec<Result<PathBuf>> =
        as_rule(input).map(|(_, entry)| real_folder(input, paths::parent(&entry.path))).collect();

    let mut layouts = Vec::new();
    if rule_folders.iter().flatten().any(|folder| folder == home) {
        layouts.push(beside(Arrangement::SiblingRules));
    }
    if let Some(head) = need.heads.first() {
        // An AGENTS.md may keep more than a rule can hold, unless that starves the files after it.
        let mut firsts = vec![need.room, need.rule_room];
        firsts.dedup();
        layouts.extend(
            firsts
                .into_iter()
                .map(|first| Ok(layout(Arrangement::FolderRules, rules_folder(input, head)?, first, need.rule_room))),
        );
    }
    let is_awaited = input.is_awaited();
    let is_imported = rule_folders.is_empty() && importers(input).next().is_some();
    if is_imported && !is_awaited {
        layouts.push(beside(Arrangement::Imports));
    }
    // This one follows every link to the file, and every import of it that is yet to be repaired, at the cost of a hop.
    layouts.push(beside(Arrangement::OwnImports));
    if is_imported && is_awaited {
        layouts.push(beside(Arrangement::Imports));
    }
    let beside_link = rule_folders.into_iter().flatten().find(|folder| folder != home);
    layouts.extend(beside_link.map(|folder| Ok(layout(Arrangement::SiblingRules, folder, need.room, need.rule_room))));
    layouts
}

/// Each place where the client finds the file as a rule: the folder that holds that `.claude`, and the entry there.
pub fn as_rule<'a>(input: &'a Input) -> impl Iterator<Item = (&'a Path, &'a Reference)> {
    let folders = input.project.folders.iter();
    let rules = folders.flat_map(|folder| folder.rules.iter().map(|entry| (folder.path.as_path(), entry)));
    rules.filter(|(_, entry)| entry.file() == Some(input.id))
}

/// The real path of a folder's `.claude/rules`, which need not exist yet.
pub fn rules_folder(input: &Input, base: &Path) -> Result<PathBuf> {
    real_folder(input, &base.join(CLAUDE_FOLDER).join(RULES_FOLDER))
}

pub fn real_folder(input: &Input, folder: &Path) -> Result<PathBuf> {
    let (tree, root) = (input.site.tree, &input.project.root);
    let stored = AnyDisk::new(tree).stored_path(folder);
    if stored != folder {
        let [folder, stored] = [folder, &stored].map(|path| input.project.display(path));
        let cause = format!("its parts belong in {folder}, which is spelled {stored} here, and Linux misses that");
        return Err(input.refusal(&cause, &format!("rename it to {folder} with `git mv`, then split again")));
    }
    let can_be_made = |real: &Path| real.ancestors().find_map(|up| tree.kind(up).ok()?) == Some(Kind::Folder);
    let fault = match resolve(tree, true, root, folder.strip_prefix(root).unwrap_or(folder)) {
        Ok(Resolved::Found(real, Kind::Folder)) => return Ok(real),
        Ok(Resolved::Missing(real)) if can_be_made(&real) => return Ok(real),
        Ok(Resolved::Outside(_)) => "leads outside the project".into(),
        Ok(_) => "is not a folder and cannot become one".into(),
        Err(cause) => format!("cannot be read ({cause})"),
    };
    let cause = format!("its parts belong in {}, which {fault}", input.project.display(folder));
    Err(input.refusal(&cause, "make that a folder inside the project, then split again"))
}

/// The other files that import this one, each with its first import of it.
fn importers<'a>(input: &'a Input) -> impl Iterator<Item = (&'a ClaudeFile, &'a Mention)> {
    input.project.files().filter(|(id, _)| *id != input.id).filter_map(|(_, file)| {
        let imports = file.imports.iter().filter(|it| it.reference.as_ref().and_then(|it| it.file()) == Some(input.id));
        Some((file, &imports.min_by_key(|import| !import.mention.is_prose)?.mention))
    })
}

impl Layout {
    /// The imports with which the original ends.
    pub fn own_imports(&self, original: &Original, pieces: &[Piece]) -> String {
        let imported = if self.arrangement == Arrangement::OwnImports { &pieces[1..] } else { &[] };
        tokens(original.path, imported).join(original.line_end)
    }

    /// Has whatever imports the original import its parts too, right after it.
    pub fn importer_changes(&self, input: &Input, pieces: &[Piece]) -> Result<Vec<Change>> {
        if self.arrangement == Arrangement::OwnImports {
            return Ok(Vec::new());
        }
        let changes = importers(input).map(|(file, mention)| {
            let name = input.project.display(&file.path);
            let Some(document) = file.document().filter(|it| it.is_utf8() && !input.site.tree.is_personal(&file.path))
            else {
                let cause = format!("{name} imports it, and cannot be rewritten: git ignores it, or it is not UTF-8");
                return Err(input.refusal(&cause, &format!("take the import out of {name} until the file is split")));
            };
            let text = document.source.text();
            let edit = more_imports(&document.source, mention, &tokens(&file.path, &pieces[1..]));
            Ok(Change { path: file.path.clone(), before: Some(text.to_owned()), after: edited(text, [&edit]) })
        });
        changes.collect()
    }
}

fn tokens(importer: &Path, pieces: &[Piece]) -> Vec<String> {
    pieces.iter().map(|piece| import_token(&paths::route(paths::parent(importer), &piece.path))).collect()
}

/// An import on a line of its own is followed by more such lines, and one in a sentence by more words.
fn more_imports(source: &Source, mention: &Mention, tokens: &[String]) -> Edit {
    let (text, span) = (source.text(), mention.span.clone());
    let line = source.line_span(source.line_at(span.start));
    let markers = text[line.start..span.start].trim_start_matches('\u{feff}');
    let (at, separator) = if mention.stands_alone(source) {
        (line.end.max(span.end), format!("{}{markers}", line_end(text)))
    } else {
        (span.start + text[span].trim_end_matches(CLOSING_PUNCTUATION).len(), " ".into())
    };
    Edit { span: at..at, text: tokens.iter().flat_map(|token| [separator.as_str(), token]).collect() }
}
