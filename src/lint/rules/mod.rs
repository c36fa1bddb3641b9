//! A file for each rule, with its reference text in `docs/`.

mod broken_import;
mod codex_budget;
mod dead_exclude;
mod dead_scope;
mod external_import;
mod garbled_text;
mod import_cycle;
mod inert_import;
mod launch_total;
mod near_cap;
mod over_budget;
mod oversized_launch;
mod paginated_read;
mod prefix_only;
mod preview_only;
mod prohibition;
mod scope_ignored;
mod scope_leak;
mod secret_import;
mod skipped_file;
mod swallowed_text;
mod tail_loss;
mod unloaded_file;
mod wording;

pub(super) use secret_import::drop_findings_in_secrets;

use super::{Facts, Finding};

type Check = fn(&Facts) -> Vec<Finding>;

/// Rules that name the profiles of each finding themselves.
const FOR_ANY_LOADER: &[Check] = &[
    tail_loss::check,
    prefix_only::check,
    oversized_launch::check,
    inert_import::check_codex,
    unloaded_file::check_codex,
    garbled_text::check,
    over_budget::check,
    launch_total::check,
    near_cap::check,
];

/// Rules whose findings hold for Claude Code whatever the model.
const FOR_CLAUDE: &[Check] = &[
    secret_import::check,
    preview_only::check,
    skipped_file::check,
    broken_import::check,
    inert_import::check,
    paginated_read::check,
    unloaded_file::check,
    swallowed_text::check,
    scope_ignored::check,
    scope_leak::check,
    dead_scope::check,
    dead_exclude::check,
    external_import::check,
    import_cycle::check,
];

pub(super) fn run(facts: &Facts) -> Vec<Finding> {
    let mut findings: Vec<Finding> = FOR_ANY_LOADER.iter().flat_map(|check| check(facts)).collect();
    if facts.claude_profiles().next().is_some() {
        findings.extend(FOR_CLAUDE.iter().flat_map(|check| check(facts)).map(|it| it.on(facts.claude_profiles())));
    }
    findings
}
