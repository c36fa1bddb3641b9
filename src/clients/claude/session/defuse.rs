//! How the client keeps a file's text from passing for its own tags. It does so after any cut.

use std::borrow::Cow;

use crate::text::is_js_space;

const REMINDER_TAG: &str = "system-reminder";
/// Tags that the client itself sends, as far as they were found by trying.
const CLIENT_TAGS: [&str; 24] = [
    REMINDER_TAG,
    "agent-message",
    "bash-exit-code",
    "bash-input",
    "bash-stderr",
    "bash-stdout",
    "command-args",
    "command-message",
    "command-name",
    "coordinator-relay",
    "cross-session-message",
    "function-results",
    "local-command-caveat",
    "local-command-stderr",
    "local-command-stdout",
    "persisted-output",
    "remote-review",
    "sandbox-violations",
    "task-notification",
    "teammate-message",
    "tick",
    "tool-use-error",
    "total-tokens",
    "user-prompt-submit-hook",
];

/// Any tag whose name starts with this and a colon is the client's too.
const NAMESPACE: &str = "antml";
/// No name above is longer.
const MAX_NAME_BYTES: usize = 32;

// The characters that the client takes for `<`, `>`, `-` and `:`.
const OPENING: &str = "<\u{2c2}\u{1438}\u{16b2}\u{2039}\u{226a}\u{226e}\u{227a}\u{2280}\u{22d6}\u{22d8}\u{2329}\
    \u{276c}\u{276e}\u{2770}\u{27e8}\u{27ea}\u{2991}\u{2993}\u{29fc}\u{2a79}\u{2aa1}\u{2aa6}\u{2af7}\u{3008}\u{fe3d}\
    \u{fe3f}\u{fe64}\u{ff1c}";
const CLOSING: &str = ">\u{2c3}\u{1433}\u{203a}\u{226f}\u{227b}\u{2281}\u{22d7}\u{232a}\u{276d}\u{276f}\u{2771}\
    \u{27e9}\u{29fd}\u{3009}\u{fe40}\u{fe65}\u{ff1e}";
const HYPHENS: &str = "-_\u{2cd}\u{2d7}\u{58a}\u{5be}\u{640}\u{7fa}\u{1400}\u{1806}\u{2010}\u{2011}\u{2012}\u{2013}\
    \u{2014}\u{2015}\u{2017}\u{203f}\u{2040}\u{2043}\u{2054}\u{207b}\u{208b}\u{2212}\u{2796}\u{2e17}\u{2e1a}\u{2e3a}\
    \u{2e3b}\u{2e40}\u{2e5d}\u{301c}\u{3030}\u{30a0}\u{30fc}\u{fe31}\u{fe32}\u{fe33}\u{fe34}\u{fe4d}\u{fe4e}\u{fe4f}\
    \u{fe58}\u{fe63}\u{ff0d}\u{ff3f}\u{ff70}";
const COLONS: &str = ":\u{2d0}\u{2f8}\u{589}\u{5c3}\u{703}\u{704}\u{16ec}\u{1803}\u{1809}\u{205a}\u{2236}\u{a4fd}\
    \u{a789}\u{fe13}\u{fe30}\u{fe55}\u{ff1a}";

/// The client spoils the `<` of anything that could pass for one of its own tags.
pub(super) fn defuse_tags(text: &str) -> Cow<'_, str> {
    if text.is_ascii() && !text.contains('<') {
        return text.into();
    }
    let is_bracket = |c: char| c == '<' || (!c.is_ascii() && OPENING.contains(c));
    replace_brackets(text, is_bracket, "<\\", |after| {
        let is_filler = |c: char| !is_word(c) && c != '\\' && !is_bracket(c) && !CLOSING.contains(c);
        starts_with_client_name(after.trim_start_matches(is_filler))
    })
}

fn is_word(c: char) -> bool {
    c.is_ascii_alphanumeric() || matches!(c, '_' | '-')
}

fn starts_with_client_name(text: &str) -> bool {
    let mut name = String::new();
    for (at, c) in text.char_indices().filter(|&(_, c)| !is_invisible(c)) {
        if name == NAMESPACE && COLONS.contains(c) {
            return true;
        }
        match c {
            _ if name.len() > MAX_NAME_BYTES => break,
            _ if c.is_ascii_alphabetic() => name.push(c.to_ascii_lowercase()),
            _ if HYPHENS.contains(c) => name.push('-'),
            _ => break,
        }
        if !text[at + c.len_utf8()..].starts_with(is_word) && CLIENT_TAGS.contains(&name.as_str()) {
            return true;
        }
    }
    false
}

/// The control characters, joiners and accents that the client passes over within a name.
#[rustfmt::skip]
fn is_invisible(c: char) -> bool {
    matches!(u32::from(c),
        0..=0x8 | 0xb..=0xc | 0xe..=0x1f | 0x7f..=0x9f | 0xad | 0x300..=0x344 | 0x346..=0x36f | 0x483..=0x489
        | 0x591..=0x5bd | 0x5bf | 0x5c1..=0x5c2 | 0x5c4..=0x5c5 | 0x5c7 | 0x600..=0x605 | 0x610..=0x61a | 0x61c
        | 0x64b..=0x65f | 0x670 | 0x6d6..=0x6dd | 0x6df..=0x6e4 | 0x6e7..=0x6e8 | 0x6ea..=0x6ed | 0x70f | 0x890..=0x891
        | 0x8e2 | 0x115f..=0x1160 | 0x17b4..=0x17b5 | 0x180b..=0x180f | 0x1ab0..=0x1aff | 0x1dc0..=0x1dff
        | 0x200b..=0x200f | 0x2028..=0x202e | 0x2060..=0x206f | 0x20d0..=0x20ff | 0x3099..=0x309a | 0x3164
        | 0xfe00..=0xfe0f | 0xfe20..=0xfe2f | 0xfeff | 0xffa0 | 0xfff0..=0xfffb | 0xe0000..=0xe01ff
    )
}

/// In a nested AGENTS.md it looks for one tag only, and spoils it another way.
pub(super) fn defuse_reminders(text: &str) -> Cow<'_, str> {
    replace_brackets(
        text,
        |c| c == '<',
        "&lt;",
        |after| {
            let name = after.trim_start_matches(is_js_space);
            let name = name.strip_prefix('/').unwrap_or(name).trim_start_matches(is_js_space);
            name.split_at_checked(REMINDER_TAG.len()).is_some_and(|(name, rest)| {
                name.eq_ignore_ascii_case(REMINDER_TAG)
                    && !rest.starts_with(|c: char| c.is_ascii_alphanumeric() || c == '_')
            })
        },
    )
}

fn replace_brackets<'t>(
    text: &'t str,
    is_bracket: impl Fn(char) -> bool,
    replacement: &str,
    opens_tag: impl Fn(&str) -> bool,
) -> Cow<'t, str> {
    let (mut defused, mut copied) = (String::new(), 0);
    for (at, bracket) in text.match_indices(is_bracket).filter(|(at, bracket)| opens_tag(&text[at + bracket.len()..])) {
        defused.extend([&text[copied..at], replacement]);
        copied = at + bracket.len();
    }
    if copied == 0 { text.into() } else { (defused + &text[copied..]).into() }
}
