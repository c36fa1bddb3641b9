//! Moving one section into a scoped rule, which is the only kind of split that saves context.

use std::ops::Range;
use std::path::Path;

use super::draft::Original;
use super::layout::{Arrangement, Layout, rules_folder};
use super::pack::Room;
use super::pieces::{misfit_refusal, new_pieces};
use super::sessions::Sessions;
use super::subject::Subject;
use super::verify::{self, Promise};
use super::{Division, Request};
use crate::error::Result;
use crate::paths;
use crate::profile::limits;
use crate::scope::Scope;
use crate::text::{clipped, listed};

/// Moves the section under a heading, with its subsections, into a rule with the requested `paths`.
pub fn scope(subject: &Subject, original: &Original, request: Request, notes: &mut Vec<String>) -> Result<Division> {
    let (site, survey, patterns) = (subject.site, subject.survey, request.paths);
    let room = limits().comfortable(subject.cap()?);
    subject.ensure_rewritable()?;
    let scope = Scope::new(patterns).filter(|scope| !scope.takes_everything()).ok_or_else(|| {
        subject.refusal("--paths takes in every file, which saves no context", "name the files that need the section")
    })?;
    let span = find(subject, original, request.section.unwrap_or_default())?;

    if subject.codex_ends().iter().any(|&end| end > span.start) {
        if subject.is_codex_checked() {
            let cause = "Codex reads this file too, and would lose the section: it reads no rules";
            return Err(subject.refusal(cause, &subject.for_claude_alone()));
        }
        notes.push("Codex reads no rules, so it will no longer receive this section.".into());
    }
    // Patterns count from the folder that holds the rule, so that is the outermost one from which the file loads.
    let base = survey.claude_arrivals(subject.id).map(|delivery| delivery.route.folder).min().ok_or_else(|| {
        subject.refusal("Claude Code never loads it, so it takes no context", "`loadlint show` says why")
    })?;
    if base != subject.project.root {
        notes.push(format!("The patterns count from {}.", subject.project.display(base)));
    }
    let line_end = original.line_end();
    let items = patterns.iter().map(|pattern| format!("  - {}{line_end}", yaml_string(pattern)));
    let layout = Layout {
        arrangement: Arrangement::ScopedRule,
        folder: rules_folder(subject, base)?,
        stem: request.name.unwrap_or_default().into(),
        frontmatter: format!("---{line_end}paths:{line_end}{}---{line_end}{line_end}", items.collect::<String>()),
        room: Room { first: room, rest: room, keep: None },
    };
    let stretches = original.cut(span.clone(), &layout.folder, layout.room);
    let stretches = stretches.map_err(|misfit| misfit_refusal(subject, original, misfit, room))?;
    let spans = vec![0..span.start, span.end..original.text().len()];
    let mut pieces = vec![original.keeping(spans)];
    pieces.extend(new_pieces(subject, original, &layout, &stretches)?);

    let sessions = Sessions::around(site, subject.project, subject.id, Some(&scope))?;
    let is_in_scope = |file: &Path| paths::relative(base, file).is_some_and(|file| scope.matching(&file).is_some());
    let verdict = verify::judge(subject, &sessions, original, pieces, Vec::new(), Promise::Scoped(&is_in_scope))?;
    Ok(Division { arrangement: layout.arrangement, verdict })
}

/// The client ends frontmatter at the first `---`, even inside a value.
fn yaml_string(text: &str) -> String {
    serde_json::Value::from(text).to_string().replace("---", "-\\x2d-")
}

/// `wanted` is a title, with or without its `#` marks. Letter case and markup count only to tell two apart.
fn find(subject: &Subject, original: &Original, wanted: &str) -> Result<Range<usize>> {
    let (sections, source) = (&original.seams.sections, &original.document.source);
    let (marks, title) =
        wanted.trim().split_once(' ').filter(|(marks, _)| marks.chars().all(|c| c == '#')).unwrap_or(("", wanted));
    let loosely = |title: &str| title.replace(['`', '*'], "").trim().to_lowercase();
    let named = |is_it: &dyn Fn(&str) -> bool| -> Vec<usize> {
        let is_level = |index: &usize| marks.is_empty() || marks.len() == usize::from(sections[*index].heading.level);
        (0..sections.len()).filter(is_level).filter(|&index| is_it(&sections[index].heading.title)).collect()
    };
    let exact = named(&|it| it == title.trim());
    let found = if exact.is_empty() { named(&|it| loosely(it) == loosely(title)) } else { exact };
    match found[..] {
        [index] => {
            let next = sections[index + 1..].iter().find(|it| it.heading.level <= sections[index].heading.level);
            Ok(sections[index].start..next.map_or(source.text().len(), |next| next.start))
        }
        [] => {
            let titles = listed(sections.iter().map(|it| format!("\"{}\"", clipped(&it.heading.title))), 20);
            let help = if sections.is_empty() {
                "give the text a heading".into()
            } else {
                format!("its headings are {titles}")
            };
            Err(subject.refusal(&format!("it has no heading \"{}\"", clipped(wanted)), &help))
        }
        _ => {
            let lines = listed(found.iter().map(|&index| source.line_at(sections[index].heading.span.start)), 10);
            let cause = format!("\"{}\" is the heading of lines {lines}", clipped(wanted));
            Err(subject.refusal(&cause, "give its level too, as in `## Title`, or rename one of them"))
        }
    }
}
