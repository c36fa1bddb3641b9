//! How the client keeps a file's text from passing for its own tags. It does so after any cut.

use std::borrow::Cow;

use crate::text::is_js_space;

const REMINDER_TAG: &str = "system-reminder";
/// Tags that the client itself sends, as far as they were found by trying.
const CLIENT_TAGS: [&str; 18] = [
    REMINDER_TAG,
    "bash-input",
    "bash-stderr",
    "bash-stdout",
    "command-args",
    "command-message",
    "command-name",
    "function-results",
    "local-command-caveat",
    "local-command-stderr",
    "local-command-stdout",
    "persisted-output",
    "task-notification",
    "teammate-message",
    "tick",
    "tool-use-error",
    "total-tokens",
    "user-prompt-submit-hook",
];

/// The client spoils the `<` of anything that could pass for one of its own tags.
pub(super) fn defuse_tags(text: &str) -> Cow<'_, str> {
    let is_word = |c: char| c.is_ascii_alphanumeric() || matches!(c, '_' | '-');
    replace_brackets(text, &['<', '＜'], "<\\", |after| {
        let name = after.trim_start_matches(|c: char| !is_word(c) && !matches!(c, '<' | '>' | '\\' | '＜'));
        let name = name.split(|c| !is_word(c)).next().unwrap_or_default();
        CLIENT_TAGS.contains(&name.to_ascii_lowercase().replace('_', "-").as_str())
    })
}

/// In a nested AGENTS.md it looks for one tag only, and spoils it another way.
pub(super) fn defuse_reminders(text: &str) -> Cow<'_, str> {
    replace_brackets(text, &['<'], "&lt;", |after| {
        let name = after.trim_start_matches(is_js_space);
        let name = name.strip_prefix('/').unwrap_or(name).trim_start_matches(is_js_space);
        name.split_at_checked(REMINDER_TAG.len()).is_some_and(|(name, rest)| {
            name.eq_ignore_ascii_case(REMINDER_TAG)
                && !rest.starts_with(|c: char| c.is_ascii_alphanumeric() || c == '_')
        })
    })
}

fn replace_brackets<'t>(
    text: &'t str,
    brackets: &[char],
    replacement: &str,
    opens_tag: impl Fn(&str) -> bool,
) -> Cow<'t, str> {
    let (mut defused, mut copied) = (String::new(), 0);
    for (at, bracket) in text.match_indices(brackets).filter(|(at, bracket)| opens_tag(&text[at + bracket.len()..])) {
        defused.extend([&text[copied..at], replacement]);
        copied = at + bracket.len();
    }
    if copied == 0 { text.into() } else { (defused + &text[copied..]).into() }
}
