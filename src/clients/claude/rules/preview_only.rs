use std::collections::HashSet;

use super::{Facts, wording};
use crate::clients::claude::session::preview;
use crate::clients::claude::settings::CatHook;
use crate::clients::claude::{ClaudeFile, ClaudeText, limits};
use crate::lint::{Command, Finding, as_with_lf};
use crate::model::{FileId, Status};
use crate::rule::Rule;
use crate::text::{Chars, js_trimmed_span};

pub fn check(facts: &Facts) -> Vec<Finding> {
    let mut findings: Vec<Finding> =
        facts.loaded_files().filter_map(|(id, file)| nested_agents(facts, id, file)).collect();
    let mut seen = HashSet::new();
    let hooks = facts.project.starts.iter().flat_map(|start| &start.hooks).filter(|hook| seen.insert(hook.file));
    findings.extend(hooks.filter_map(|hook| cat_hook(facts, hook)));
    findings
}

fn nested_agents(facts: &Facts, id: FileId, file: &ClaudeFile) -> Option<Finding> {
    let previews = facts.survey.arrivals(id).iter().filter(|it| it.usual.status == Status::Preview);
    let fate = previews.map(|delivery| delivery.usual).min_by_key(|fate| fate.loaded)?;
    let (cut, limits) = (fate.cut?, limits());
    // The client counts a header with the file's absolute path too.
    let is_too_large_alone = fate.whole + Chars(file.path.as_os_str().len() + 16) > limits.agents_file_chars;
    let cause = match is_too_large_alone {
        true => format!(
            "a nested AGENTS.md, or an import of one, may have {} characters with its header",
            limits.agents_file_chars
        ),
        false => {
            format!("with the AGENTS.md files before it, one touch passes {} characters", limits.agents_total_chars)
        }
    };
    let message = format!(
        "the model gets only a preview of this file, {} of its {} characters: {cause}",
        fate.loaded, fate.whole
    );
    let (help, command) = match is_too_large_alone {
        true => wording::split_advice(facts, id, "split it into parts that each load whole", Command::Split),
        false => {
            ("shorten these files, or move text into scoped rules, which do not count toward that total".into(), None)
        }
    };
    let finding = Finding::new(Rule::PreviewOnly, &file.path, message, help).suggesting(command);
    Some(
        finding
            .at(file, cut.offset..cut.offset, "the preview stops here")
            .sized(as_with_lf(fate.whole.0, file.document()?.text())),
    )
}

fn cat_hook(facts: &Facts, hook: &CatHook) -> Option<Finding> {
    let (file, limit) = (&facts.project[hook.file], limits().hook_output_chars);
    let text = file.document().map(|document| document.source.text());
    let span = text.map(js_trimmed_span).unwrap_or_default();
    let printed = text.map(|text| &text[span.clone()]);
    let (size, amount) = match printed.map(Chars::of) {
        Some(length) if length <= limit => return None,
        Some(length) => (length.0 as u64, format!("{length} characters")),
        None if file.size().0 == 0 => return None,
        None => (file.size().0, format!("{} bytes", file.size())),
    };
    let message = format!(
        "the {} hook in {} prints this file, {amount}, but hook output over {limit} characters reaches the model only as a preview",
        hook.event,
        facts.project.display(&hook.settings.path)
    );
    let end = span.start + printed.map_or(0, |printed| preview(printed).len());
    let end = end + usize::from(text.is_some_and(|text| text[end..].starts_with('\n')));
    let finding = Finding::new(
        Rule::PreviewOnly,
        &file.path,
        message,
        "import it from CLAUDE.md instead, where it loads whole, or shorten it",
    );
    Some(
        finding
            .at(file, end..end, "the preview stops here")
            .about("hook")
            .sized(as_with_lf(size, printed.unwrap_or_default())),
    )
}
