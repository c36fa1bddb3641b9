//! Nested AGENTS.md files and hooks' output of which the model gets only a preview.

use std::path::Path;

use super::{Facts, wording};
use crate::clients::claude::session::HookOutput;
use crate::clients::claude::settings::CatHook;
use crate::clients::claude::{ClaudeFile, ClaudeText, limits};
use crate::lint::{Command, Finding, as_with_lf};
use crate::model::{FileId, Status};
use crate::rule::{Rule, Severity};
use crate::text::{Bytes, Chars, listed};

const MOST_NAMED: usize = 10;

pub fn check(facts: &Facts) -> Vec<Finding> {
    let mut findings: Vec<Finding> =
        facts.loaded_files().filter_map(|(id, file)| nested_agents(facts, id, file)).collect();
    for start in &facts.project.starts {
        findings.extend(start.hooks.iter().filter_map(|hook| cat_hook(facts, &start.folder, hook)));
    }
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

fn cat_hook(facts: &Facts, start: &Path, hook: &CatHook) -> Option<Finding> {
    let (project, limit) = (facts.project, limits().hook_output_chars);
    let outputs = [false, true].into_iter().map(|with_personal| HookOutput::of(project, start, hook, with_personal));
    let output = outputs.into_iter().find(|output| output.deliveries.iter().any(|it| it.usual.loses_text()))?;
    let losing: Vec<_> = output.deliveries.iter().filter(|delivery| delivery.usual.loses_text()).collect();
    // A file that the client loads anyway loses nothing.
    let lost: Vec<_> = losing.iter().copied().filter(|delivery| !facts.survey.launches_whole(delivery.file)).collect();
    let first = lost.first().unwrap_or(&losing[0]);
    let file = &project[first.file];

    let files = output.deliveries.iter().map(|delivery| &project[delivery.file]);
    let (size, amount) = if files.clone().all(|file| file.document().is_some()) {
        let length = Chars::of(&output.text);
        (as_with_lf(length.0, &output.text) as u64, format!("{length} characters"))
    } else {
        let bytes: Bytes = files.map(|file| file.size()).sum();
        (bytes.0, format!("{bytes} bytes"))
    };
    let is_alone = output.deliveries.len() == 1;
    let printed = if is_alone { "this file".into() } else { format!("{} files", output.deliveries.len()) };
    let mut message = format!(
        "the {} hook in {} prints {printed}, {amount}, but hook output over {limit} characters reaches the model only as a preview",
        hook.event.name(),
        project.display(&hook.settings.path)
    );
    if lost.len() > 1 {
        let others = lost[1..].iter().map(|delivery| project.name(delivery.file));
        message += &format!("\nthe model gets nothing of {}", listed(others, MOST_NAMED));
    }
    let help = match (lost.is_empty(), is_alone) {
        (true, _) => "the client loads this file whole at launch anyway, so the hook need not print it",
        (false, true) => "import it from CLAUDE.md instead, where it loads whole, or shorten it",
        (false, false) => "import the files from CLAUDE.md instead, where they load whole, or print fewer",
    };
    let end = first.usual.cut.map_or(0, |cut| cut.offset);
    let mut finding = Finding::new(Rule::PreviewOnly, &file.path, message, help).sized(size);
    finding.related = lost.iter().skip(1).map(|delivery| project[delivery.file].path.clone()).collect();
    if lost.is_empty() {
        finding = finding.severity(Severity::Note);
    }
    let label =
        if first.usual.loaded == Chars(0) { "the preview stops before this file" } else { "the preview stops here" };
    finding = finding.at(file, end..end, label);
    // With several files, the one in which the preview stops can change while the cause stays.
    Some(match is_alone {
        true => finding.about("hook"),
        false => finding.about(format!("hook {}", hook.operands.join(" "))).owned_by(&hook.settings.path),
    })
}
