//! Skills that are too long to return whole after a compaction.

use std::path::{Path, PathBuf};

use super::Facts;
use crate::clients::claude::ClaudeFile;
use crate::clients::claude::session::{KEPT_OF_A_SKILL, cut_by_compaction};
use crate::clients::claude::skills::body::{self, Rendered};
use crate::lint::{Finding, as_with_lf, check_each, quoted_headings};
use crate::model::{Fate, Route};
use crate::rule::Rule;
use crate::text::{grouped, percent};

/// More notes than this would bury the other findings, so they are shown as one.
const MOST_SHOWN_APART: usize = 5;

pub fn check(facts: &Facts) -> Vec<Finding> {
    let findings = check_each(facts.invoked_files(), |(file, route)| finding(facts, file, route));
    let group = (findings.len() > MOST_SHOWN_APART).then_some("also cut, as `loadlint check FILE` shows for each");
    findings.into_iter().map(|finding| Finding { group, ..finding }).collect()
}

/// What a compaction does to a skill that is found at `path`. It is kept with the document.
struct Compaction {
    path: PathBuf,
    fate: Option<Fate>,
}

fn finding(facts: &Facts, file: &ClaudeFile, route: &Route) -> Option<Finding> {
    let document = file.document().filter(|document| !body::is_forked(document))?;
    // The text holds absolute paths. With the shortest that they can be, what is lost here is lost in every checkout.
    let path = route.entry.path.strip_prefix(&facts.project.root).ok()?;
    let fate_now = || cut_by_compaction(&Rendered::new(document, path, Path::new("")));
    let known = document.derived(|| Compaction { path: path.into(), fate: fate_now() });
    let fate = if known.path == path { known.fate? } else { fate_now()? };
    let cut = fate.cut?;
    let mut message = format!(
        "after a compaction, only the first {KEPT_OF_A_SKILL} characters of this skill return ({}%): line {} onward is \
         lost until the skill is invoked again",
        percent(fate.loaded, fate.whole),
        grouped(cut.line)
    );
    let sections = document.headings_from(cut.offset);
    if !sections.is_empty() {
        message += &format!("\nlost: {}", quoted_headings(sections, 3));
    }
    let help =
        "put the rules that must last at the top, and move details to a file that the skill tells the model to read";
    let finding = Finding::new(Rule::CompactedSkill, &file.path, message, help);
    let size = as_with_lf(fate.whole.0, document.source.text());
    Some(finding.at(file, cut.offset..cut.offset, "it stops here, or a little earlier").sized(size))
}
