//! Giving `paths` to one section or to a whole rule, which is the only kind of split that saves context.

use std::ops::Range;

use super::cut::cut;
use super::draft::{Original, Piece};
use super::input::Input;
use super::layout::{Arrangement, Layout, as_rule, real_folder, rules_folder};
use super::names::Naming;
use super::pack::{Room, Stretch};
use super::pieces::{misfit_refusal, new_pieces, pieces};
use super::promise::Promise;
use super::seams::Region;
use super::sessions::Sessions;
use super::{Division, Request, section, verify};
use crate::clients::claude::{ClaudeText, Scope, limits};
use crate::error::{Error, Result};
use crate::paths;
use crate::text::{clipped, listed};

pub fn scope(input: &Input, original: &Original, request: Request, notes: &mut Vec<String>) -> Result<Division> {
    let room = limits().comfortable(input.cap()?);
    input.ensure_rewritable()?;
    if Scope::new(request.paths).is_none_or(|scope| scope.takes_everything()) {
        let cause = "--paths takes in every file, which saves no context";
        return Err(input.refusal(cause, "name the files that need the text"));
    }
    // Patterns count from the folder that holds the rule, so that is the outermost one from which the file loads.
    let rule = as_rule(input).next();
    let arrives_from = input.survey.arrivals(input.id).iter().map(|delivery| delivery.route.folder);
    let base = arrives_from.chain(rule.map(|(folder, _)| folder)).min().ok_or_else(|| {
        input.refusal("Claude Code never loads it, so it takes no context", "`loadlint show` says why")
    })?;
    if base != input.project.root {
        notes.push(format!("The patterns count from {}.", input.project.display(base)));
    }
    let folder = match rule {
        Some((folder, entry)) if folder == base => real_folder(input, paths::parent(&entry.path)),
        _ => rules_folder(input, base),
    }?;
    let line_end = original.line_end;
    let items = request.paths.iter().map(|pattern| format!("  - {}{line_end}", yaml_string(pattern)));
    let paths_key = format!("paths:{line_end}{}", items.collect::<String>());
    let chosen = Naming::chosen(request.name)?;
    let layout = Layout {
        arrangement: Arrangement::ScopedRule,
        folder,
        naming: chosen.unwrap_or(Naming::AfterHeadings { stem: String::new() }),
        frontmatter: format!("---{line_end}{paths_key}---{line_end}{line_end}"),
        room: Room { first: room, rest: room, keep: None },
    };

    let moving = request.section.map(|heading| moving(input, original, heading, rule.is_some())).transpose()?;
    let (arrangement, pieces) = match moving.flatten() {
        Some(moving) => (Arrangement::ScopedRule, move_section(input, original, &layout, &moving)?),
        None if rule.is_some() => (Arrangement::InPlace, scope_in_place(input, original, layout, &paths_key, notes)?),
        None => return Err(not_a_rule(input, "`paths` count only in a rule, and this file is not one")),
    };
    let sessions = Sessions::around(input.project, input.id);
    let promise = Promise::Scoped { base, patterns: request.paths, in_place: arrangement == Arrangement::InPlace };
    Ok(Division { arrangement, verdict: verify::judge(input, &sessions, original, pieces, Vec::new(), promise)? })
}

struct Moving<'o> {
    section: &'o Region,
    /// The section, with whatever governs nothing else.
    whole: &'o Region,
}

/// What moves out for a heading. `None` if that is all of a rule, which then gets its `paths` in place.
fn moving<'o>(input: &Input, original: &'o Original, heading: &str, is_rule: bool) -> Result<Option<Moving<'o>>> {
    let section = section::find(input, original, heading)?;
    let nested = section::with_what_governs_it_alone(original, section);
    let document = original.document;
    let last = document.text().len() - document.text().chars().next_back().map_or(0, char::len_utf8);
    let text = document.source_offset(0)..document.source_offset(last);
    let leaves_text = |region: &&Region| text.start < region.from.start || region.end <= text.end;
    match nested.iter().copied().rfind(leaves_text) {
        _ if is_rule && !leaves_text(&nested[nested.len() - 1]) => Ok(None),
        Some(whole) => Ok(Some(Moving { section, whole })),
        None => Err(not_a_rule(input, "that section is all of the file, which would be left empty")),
    }
}

fn not_a_rule(input: &Input, cause: &str) -> Error {
    let help = "name a part of it with --section, or move the file into .claude/rules and give it --paths there";
    input.refusal(cause, help)
}

fn move_section(input: &Input, original: &Original, layout: &Layout, moving: &Moving) -> Result<Vec<Piece>> {
    let span = moving.whole.span();
    let stretches =
        cut(original, Stretch { from: moving.whole.from, to: moving.whole.to() }, &layout.folder, layout.room);
    let stretches = stretches.map_err(|misfit| misfit_refusal(input, original, misfit, layout.room.rest))?;
    let mut pieces = vec![original.keeping(vec![0..span.start, span.end..original.text().len()])];
    pieces.extend(new_pieces(input, original, layout, &stretches, Some(moving.section))?);
    Ok(pieces)
}

/// A rule with `paths` loads on demand, under the cap, so a large one is divided too.
fn scope_in_place(
    input: &Input,
    original: &Original,
    mut layout: Layout,
    paths_key: &str,
    notes: &mut Vec<String>,
) -> Result<Vec<Piece>> {
    let mut routes = input.survey.arrivals(input.id).iter().map(|delivery| &delivery.route);
    if let Some(route) = routes.find(|route| !route.origin.is_rule()) {
        let other = route.importers.last().map_or(&route.entry.path, |&importer| &input.project[importer].path);
        let other = input.project.display(other);
        let cause = format!("it also loads through {other}, and on that route `paths` do not count");
        return Err(input.refusal(&cause, &format!("take that import or link out of {other} first")));
    }
    if let Some(scope) = input.file.scope() {
        let old = listed(scope.entries.iter().map(|entry| format!("`{}`", clipped(&entry.written))), 5);
        notes.push(format!("The new patterns replace {old}."));
    }
    let (opening, body_start) = with_paths(input, original, paths_key)?;
    layout.frontmatter = opening.trim_start_matches('\u{feff}').trim_end().to_owned() + &original.line_end.repeat(2);
    if let Naming::AfterHeadings { stem } = &mut layout.naming {
        *stem = original.path.file_stem().unwrap_or_default().to_string_lossy().into();
    }
    let stretches = cut(original, original.whole(), &layout.folder, layout.room);
    let stretches = stretches.map_err(|misfit| misfit_refusal(input, original, misfit, layout.room.rest))?;
    if stretches.len() == 1 && matches!(layout.naming, Naming::Chosen(_)) {
        notes.push("No file is new, so --name is not used.".into());
    }
    let mut pieces = pieces(input, original, &layout, &stretches)?;
    pieces[0].spans[0].start = body_start;
    pieces[0].frontmatter = opening;
    Ok(pieces)
}

/// The start of the file with these `paths` in its frontmatter, and where the rest of the file goes on from.
fn with_paths(input: &Input, original: &Original, paths_key: &str) -> Result<(String, usize)> {
    let (text, line_end, body_start) = (original.text(), original.line_end, original.body().start);
    let Some(frontmatter) = original.document.frontmatter() else {
        return Ok((format!("{}---{line_end}{paths_key}---{line_end}{line_end}", &text[..body_start]), body_start));
    };
    if let Err(fault) = &frontmatter.fields {
        let cause = format!("its frontmatter is not valid YAML ({fault}), so `paths` there would not count");
        return Err(input.refusal(&cause, "mend the frontmatter. `loadlint check` may say how"));
    }
    let old = paths_lines(text, frontmatter.yaml.clone());
    Ok(([&text[..old.start], paths_key, &text[old.end..body_start]].concat(), body_start))
}

/// The lines of the key `paths` and its value, or the end of the frontmatter if it has none.
fn paths_lines(text: &str, yaml: Range<usize>) -> Range<usize> {
    let is_key =
        |line: &str| line.split_once(':').is_some_and(|(key, _)| key.trim_end().trim_matches(['"', '\'']) == "paths");
    let lines = || text[yaml.clone()].split_inclusive('\n');
    let start = yaml.start + lines().take_while(|line| !is_key(line)).map(str::len).sum::<usize>();
    let mut end = start;
    let mut read = start;
    for (index, line) in text[start..yaml.end].split_inclusive('\n').enumerate() {
        read += line.len();
        if index == 0 || line.starts_with([' ', '\t', '-', ']']) {
            end = read;
        } else if !line.starts_with(['#', '\r', '\n']) {
            break;
        }
    }
    start..end
}

/// The client ends frontmatter at the first `---`, even inside a value.
fn yaml_string(text: &str) -> String {
    serde_json::Value::from(text).to_string().replace("---", "-\\x2d-")
}
