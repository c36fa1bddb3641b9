//! The width that the client gives to text, which for a few scripts is not that of a terminal.

use unicode_segmentation::UnicodeSegmentation;
use unicode_width::UnicodeWidthChar;

use crate::text::Columns;

/// An emoji takes two columns however many parts it has. Other characters count one by one, with no ligatures.
pub fn width(text: &str) -> Columns {
    if text.is_ascii() {
        return Columns(text.len());
    }
    let of_cluster = |cluster: &str| {
        let is_emoji = cluster.contains(|c| matches!(u32::from(c), 0xfe0f | 0x1f1e6..=0x1f1ff | 0x1f3fb..=0x1f3ff))
            || (cluster.contains('\u{200d}') && cluster.starts_with(|c| c >= '\u{2300}'));
        Columns(if is_emoji { 2 } else { cluster.chars().map(of_character).sum() })
    };
    text.graphemes(true).map(of_cluster).sum()
}

fn of_character(c: char) -> usize {
    match u32::from(c) {
        // Vowel signs of Indian scripts and half-width sound marks, which a terminal draws on the letter before.
        0x9be | 0xb3e | 0xbbe | 0xcc0 | 0xcc2 | 0xcc7..=0xccb | 0xd3e | 0xdcf | 0xff9e | 0xff9f => 1,
        _ => c.width().unwrap_or_default(),
    }
}
