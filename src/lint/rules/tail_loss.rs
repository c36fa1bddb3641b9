use std::rc::Rc;

use super::wording;
use crate::lint::rewrite::{CONFIRMATION, Loss};
use crate::lint::{Facts, Finding, Place, Rewrite, Unseen, ending_id, new_confirmations, version_id};
use crate::load::Status;
use crate::paths;
use crate::rule::{Rule, Severity};
use crate::text::{grouped, listed};

/// Fewer than this is an edit to a last line, such as a date.
const LEAST_WORDS: usize = 10;

pub fn check(facts: &Facts) -> Vec<Finding> {
    facts.rewrites.iter().filter_map(|rewrite| finding(facts, rewrite)).collect()
}

fn finding(facts: &Facts, rewrite: &Rewrite) -> Option<Finding> {
    let (ending, version) = (ending_id(&rewrite.before), version_id(rewrite.before.bytes()));
    if new_confirmations(&rewrite.before, &rewrite.after).any(|id| id == ending)
        || facts.config.accept_tail_loss.contains(&version)
    {
        return None;
    }
    // Each profile has its own tail: a model with a large cap may have dropped little of what a small one never saw.
    let mut losses: Vec<(&Unseen, Rc<Loss>)> = Vec::new();
    for unseen in &rewrite.unseen {
        let known = losses.iter().find(|(other, _)| other.from == unseen.from).map(|(_, loss)| loss.clone());
        losses.push((unseen, known.unwrap_or_else(|| rewrite.loss(unseen.from).into())));
    }
    losses.retain(|(_, loss)| loss.lost_words * 2 > loss.words && loss.lost_words >= LEAST_WORDS);
    let (unseen, loss) = losses.iter().min_by_key(|(unseen, _)| (unseen.profile.is_codex(), unseen.from))?;

    let source = &rewrite.before.source;
    let part = match unseen.status {
        Status::Skipped => "the earlier version was over 4 MiB, so none of it loaded".into(),
        _ => format!(
            "lines {} to {} of the earlier version",
            grouped(source.line_at(unseen.from)),
            grouped(source.line_count())
        ),
    };
    let mut message = format!(
        "this change drops {}% of the text that never reached the model on {} ({part})",
        loss.lost_words * 100 / loss.words,
        listed(
            losses.iter().filter(|(other, _)| other.from == unseen.from).map(|(it, _)| &it.profile.name),
            usize::MAX
        )
    );
    let mut gone = rewrite
        .before
        .headings_from(unseen.from)
        .iter()
        .filter(|heading| {
            let next = loss.lost_lines.partition_point(|line| line.end <= heading.span.start);
            loss.lost_lines.get(next).is_some_and(|line| line.start < heading.span.end)
        })
        .peekable();
    if rewrite.is_prose && gone.peek().is_some() {
        message += &format!("\nlost: {}", wording::headings(gone, 8));
    }
    let confirmation = match rewrite.is_prose {
        true => format!("add this line at the end of the file:\n  <!-- {CONFIRMATION} {ending} -->"),
        false => format!("add this to loadlint.toml:\n  accept-tail-loss = [\"{version}\"]"),
    };
    // The command must work from any folder, and a name such as `[id]` must not restore other files.
    let magic = if rewrite.git_path.contains(['*', '?', '[', '\\', ':', '!', '^']) { ":(top,literal)" } else { ":/" };
    let help = format!(
        "a model that saw only the start may have rewritten the file. This brings the earlier version back, in place of your edits to it:\n  \
         git restore --source={} --staged --worktree -- {}\nIf the text is meant to go, {confirmation}",
        &rewrite.commit[..rewrite.commit.len().min(12)],
        paths::shell_word(&format!("{magic}{}", rewrite.git_path))
    );
    let end = rewrite.after.source.text().trim_end().len();
    let finding =
        Finding::new(Rule::TailLoss, &rewrite.path, message, help).on(losses.iter().map(|(it, _)| &it.profile));
    let label = rewrite.is_prose.then(|| "the file now ends here".into());
    let finding =
        Finding { place: Some(Place { source: rewrite.after.source.clone(), span: end..end, label }), ..finding };
    let is_doubtful = unseen.profile.is_codex() && !facts.selection.is_sure_of_codex(facts.tree);
    Some(if is_doubtful { finding.severity(Severity::Warning) } else { finding })
}
