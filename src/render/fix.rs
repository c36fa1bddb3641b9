//! What `check --fix` did, or would do.

use std::path::Path;

use super::terminal::Terminal;
use crate::edit::fix::{Held, Plan, Repair};
use crate::paths;
use crate::text::{counted, grouped};

/// Past this many repairs or effects, the rest are counted.
const MOST_LISTED: usize = 50;

pub fn summary(plan: &Plan, root: &Path, is_written: bool, terminal: Terminal) -> String {
    let place = |repair: &Repair| format!("{}:{} ({})", paths::display(root, repair.path()), repair.line, repair.rule);
    let verb = if is_written { "Fixed" } else { "Would fix" };
    let mut lines = match plan.repairs.len() {
        0 if plan.held.is_empty() => vec![(0, "Nothing to fix.".into())],
        0 => Vec::new(),
        count => vec![(0, format!("{verb} {} in {}:", counted(count, "finding"), counted(plan.changes.len(), "file")))],
    };
    lines.extend(at_most(plan.repairs.iter().map(|it| format!("{}: {}", place(it), it.fault))).map(|it| (2, it)));
    lines.extend(at_most(plan.effects.iter().cloned()).map(|line| (0, line)));
    let held = plan.held.iter().map(|Held { repair, reason, split }| {
        let advice = split.as_ref().map(|path| {
            format!(
                " Split it first, then fix again:\n  loadlint split {}",
                paths::shell_word(&paths::display(root, path))
            )
        });
        format!("Held back the fix of {}: {reason}.{}", place(repair), advice.unwrap_or_default())
    });
    lines.extend(at_most(held).map(|line| (0, line)));
    lines.iter().map(|(indent, line)| terminal.paragraph(line, *indent)).collect()
}

fn at_most(lines: impl ExactSizeIterator<Item = String>) -> impl Iterator<Item = String> {
    let more = lines.len().saturating_sub(MOST_LISTED);
    lines.take(MOST_LISTED).chain((more > 0).then(|| format!("… and {} more like these.", grouped(more))))
}
