//! Imports as links, and the completion of their paths.

use std::ops::Range;
use std::path::Path;

use serde_json::{Value, json};

use super::analysis::Page;
use super::editor::Editor;
use super::position::{Position, Span};
use crate::clients::claude::{import_token, limits};
use crate::model::{FileId, is_secret};
use crate::paths;
use crate::render::terminal::is_unsafe;
use crate::text::is_js_space;
use crate::tree::{Kind, Resolved, resolve};

/// A generated file can have far more imports than anyone would click on.
const MOST_LINKS: usize = 2_000;
/// Past this many, the editor is told to ask again once more is typed.
const MOST_COMPLETIONS: usize = 200;
/// The protocol's kinds of completion.
const FILE: u8 = 17;
const FOLDER: u8 = 19;

/// Each import that leads to a file, in order.
fn imports(page: Page) -> Vec<(Range<usize>, FileId)> {
    let mut imports: Vec<_> = page.project.loaders.iter().flat_map(|loader| loader.imports(page.open.id)).collect();
    imports.sort_by_key(|(span, _)| span.start);
    imports.dedup_by_key(|(span, _)| span.start);
    imports
}

pub fn links(editor: &Editor, page: Page) -> Value {
    let lines = page.lines();
    let shown = imports(page).into_iter().take(MOST_LINKS);
    shown
        .map(|(span, file)| json!({ "range": lines.span(&span), "target": editor.uri_of(&page.project[file].path) }))
        .collect()
}

pub fn definition(editor: &Editor, page: Page, position: Position) -> Option<Value> {
    let cursor = page.lines().offset(position);
    let (_, file) = imports(page).into_iter().find(|(span, _)| (span.start..=span.end).contains(&cursor))?;
    Some(json!({ "uri": editor.uri_of(&page.project[file].path), "range": Span::default() }))
}

/// The files and folders that can follow what is typed after an `@`. Nothing outside the project is listed.
pub fn completions(page: Page, position: Position) -> Option<Value> {
    let (text, file, tree) = (page.text(), page.file(), &*page.live.workspace.tree);
    let lines = page.lines();
    let cursor = lines.offset(position);
    let is_in_code = file.document()?.code().iter().any(|code| code.start < cursor && cursor < code.end);
    if is_in_code || !file.is_prose() {
        return None;
    }
    let typed = last_word(&text[lines.content(position.line).start..cursor]).strip_prefix('@')?;
    let (folder, start) = typed.split_at(typed.rfind('/').map_or(0, |slash| slash + 1));
    let found = resolve(tree, true, paths::parent(&file.path), Path::new(&folder.replace("\\ ", " ")));
    let Ok(Resolved::Found(real_folder, Kind::Folder)) = found else { return None };

    let (range, wanted) = (lines.span(&(cursor - start.len()..cursor)), start.replace("\\ ", " ").to_lowercase());
    let mut items = tree.list(&real_folder).ok()?.into_iter().filter_map(|(name, _)| {
        // No import can spell a name with `#`, or with white space other than a space.
        let is_unspellable = |c: char| c == '#' || is_unsafe(c) || (is_js_space(c) && c != ' ');
        let name =
            name.to_str().filter(|name| name.to_lowercase().starts_with(&wanted) && !name.contains(is_unspellable))?;
        let Ok(Resolved::Found(real, kind)) = resolve(tree, true, &real_folder, Path::new(name)) else { return None };
        let is_secret = is_secret(&real, true) || is_secret(&real_folder.join(name), true);
        let (slash, kind) = match kind {
            Kind::Folder => ("/", FOLDER),
            Kind::File if real != file.path && limits().loads_extension_of(Path::new(name)) && !is_secret => ("", FILE),
            _ => return None,
        };
        // A folder's slash is left for the user to type, since that is what makes an editor ask for the next list.
        let token = import_token(&format!("{}{name}", if folder.is_empty() { "" } else { "./" }));
        let spelled = &token[if folder.is_empty() { "@".len() } else { "@./".len() }..];
        let edit = json!({ "range": range, "newText": spelled });
        Some(json!({ "label": format!("{name}{slash}"), "kind": kind, "textEdit": edit }))
    });
    let shown: Vec<Value> = items.by_ref().take(MOST_COMPLETIONS).collect();
    Some(json!({ "isIncomplete": items.next().is_some(), "items": shown }))
}

/// What follows the last white space that has no backslash before it.
fn last_word(line: &str) -> &str {
    let space = line.rmatch_indices(is_js_space).find(|&(at, space)| space != " " || !line[..at].ends_with('\\'));
    space.map_or(line, |(at, space)| &line[at + space.len()..])
}
