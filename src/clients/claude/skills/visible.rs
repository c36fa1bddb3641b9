//! The client lets no invisible character into a description, unless an emoji or a script needs it.

use unicode_normalization::char::is_combining_mark;

use crate::text::Columns;

const JOINER: char = '\u{200d}';
const NON_JOINER: char = '\u{200c}';
/// Asks for the emoji form of a character that is otherwise text, as in ⚠️.
const EMOJI_FORM: char = '\u{fe0f}';
const KEYCAP: char = '\u{20e3}';
/// England, Scotland and Wales, which are spelled with invisible tags.
const TAGGED_FLAGS: [&str; 3] = [
    "🏴\u{e0067}\u{e0062}\u{e0065}\u{e006e}\u{e0067}\u{e007f}",
    "🏴\u{e0067}\u{e0062}\u{e0073}\u{e0063}\u{e0074}\u{e007f}",
    "🏴\u{e0067}\u{e0062}\u{e0077}\u{e006c}\u{e0073}\u{e007f}",
];
/// Those of Devanagari, Bengali, Gurmukhi, Gujarati, Oriya, Telugu, Kannada, Malayalam and Sinhala.
const VIRAMAS: [char; 9] =
    ['\u{94d}', '\u{9cd}', '\u{a4d}', '\u{acd}', '\u{b4d}', '\u{c4d}', '\u{ccd}', '\u{d4d}', '\u{dca}'];

/// `text` with one space for each run of invisible characters, and with `<` and `>` escaped.
pub fn one_line(text: &str) -> String {
    let (mut line, mut is_in_gap, mut flag_end) = (String::with_capacity(text.len()), false, 0);
    for (at, c) in text.char_indices() {
        if c == '🏴' {
            flag_end = at + TAGGED_FLAGS.iter().find(|flag| text[at..].starts_with(*flag)).map_or(0, |flag| flag.len());
        }
        let is_removed = is_invisible(c) && at >= flag_end && !is_needed(&line, c, &text[at + c.len_utf8()..]);
        match c {
            _ if is_removed && is_in_gap => {}
            _ if is_removed => line.push(' '),
            '<' => line += "&lt;",
            '>' => line += "&gt;",
            _ => line.push(c),
        }
        is_in_gap = is_removed;
    }
    line
}

pub fn is_invisible(c: char) -> bool {
    c.is_control()
        || matches!(u32::from(c),
            0xad | 0x34f | 0x600..=0x605 | 0x61c | 0x6dd | 0x70f | 0x890..=0x891 | 0x8e2 | 0x115f..=0x1160
            | 0x17b4..=0x17b5 | 0x180b..=0x180f | 0x200b..=0x200f | 0x2028..=0x202e | 0x2060..=0x206f | 0x2800
            | 0x3164 | 0xe000..=0xf8ff | 0xfe00..=0xfe0f | 0xfeff | 0xffa0 | 0xfff0..=0xfffb | 0x110bd | 0x110cd
            | 0x13430..=0x1343f | 0x1bca0..=0x1bca3 | 0x1d173..=0x1d17a | 0xe0000..)
}

fn is_needed(before: &str, c: char, after: &str) -> bool {
    let Some(last) = before.chars().next_back() else { return false };
    let mut following = after.chars();
    let next = following.next().unwrap_or(' ');
    let is_arabic = |c: char| ('\u{600}'..='\u{6ff}').contains(&c) && (c.is_alphabetic() || is_combining_mark(c));
    let is_indic = |c: char| ('\u{900}'..='\u{dff}').contains(&c) && c.is_alphabetic();
    match c {
        EMOJI_FORM => has_emoji_form(last) && (!last.is_ascii() || next == KEYCAP),
        JOINER | NON_JOINER if VIRAMAS.contains(&last) => is_indic(next),
        NON_JOINER => is_arabic(last) && is_arabic(next),
        JOINER if last == EMOJI_FORM || is_emoji(last) => {
            is_emoji(next) || (has_emoji_form(next) && following.next() == Some(EMOJI_FORM))
        }
        _ => false,
    }
}

/// Whether it is drawn as an emoji with no help.
fn is_emoji(c: char) -> bool {
    matches!(u32::from(c), 0x2300..=0x2bff | 0x1f000..=0x1faff) && Columns::of(&c.to_string()) == Columns(2)
}

fn has_emoji_form(c: char) -> bool {
    Columns::of(&format!("{c}{EMOJI_FORM}")) > Columns::of(&c.to_string())
}
