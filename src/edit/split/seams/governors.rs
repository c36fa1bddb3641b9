//! How far a heading or a lead-in reaches: which later block is the first that it does not govern.

/// A block, as far as it matters to what came before it.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Block {
    Heading(u8),
    Paragraph(Tone),
    ListOrTable,
    /// A line such as `---`.
    Divider,
    Other,
}

/// What shows that a paragraph introduces something.
#[derive(Clone, Copy, Default, PartialEq)]
pub(super) struct Tone {
    /// One line, all in bold or a `<summary>`, which people write in place of a heading.
    is_label: bool,
    pub has_colon: bool,
}

impl Tone {
    pub fn of(paragraph: &str) -> Self {
        let paragraph = paragraph.trim();
        let words = without_closing_markup(paragraph);
        let is_between = |open: &str, close: &str| {
            let inside =
                paragraph.trim_end_matches([':', '：']).strip_prefix(open).and_then(|it| it.strip_suffix(close));
            inside.is_some_and(|inside| !inside.contains(close) && !inside.contains('\n'))
        };
        let marks =
            [("**", "**"), ("__", "__"), ("<b>", "</b>"), ("<strong>", "</strong>"), ("<summary>", "</summary>")];
        Self {
            is_label: marks.iter().any(|(open, close)| is_between(open, close)) && !words.ends_with(['.', '。']),
            has_colon: words.ends_with([':', '：']),
        }
    }

    pub fn introduces(self) -> bool {
        self.is_label || self.has_colon
    }

    /// How far a paragraph of this tone reaches, if it introduces the block right below it.
    pub fn reach_over(self, next: Block) -> Option<Reach> {
        match next {
            Block::Divider => None,
            Block::Heading(level) => self.has_colon.then_some(Reach::Section(level - 1)),
            Block::Paragraph(next) if self.has_colon && next.has_colon => Some(Reach::LeadIns),
            Block::Paragraph(_) if self.has_colon => Some(Reach::Paragraphs),
            _ if self.has_colon => Some(Reach::Blocks),
            _ if self.is_label => Some(Reach::NextLabel),
            Block::ListOrTable => Some(Reach::Blocks),
            Block::Paragraph(_) | Block::Other => None,
        }
    }
}

fn without_closing_markup(mut text: &str) -> &str {
    loop {
        text = text.trim_end_matches(['*', '_', ' ', '\t', '\\']);
        match text.strip_suffix('>').and_then(|rest| rest.rsplit_once("</")) {
            Some((before, name)) if name.chars().all(|c| c.is_alphanumeric() || matches!(c, '_' | '-')) => {
                text = before
            }
            _ => return text,
        }
    }
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Reach {
    /// Up to the next heading of this level or a higher one.
    Section(u8),
    /// Lists, tables and code, up to the next paragraph.
    Blocks,
    /// Paragraphs, up to the next one that introduces something itself.
    Paragraphs,
    /// Further lead-ins with their lists, as "Never:" governs "In staging:" and "In production:".
    LeadIns,
    NextLabel,
}

impl Reach {
    pub fn ends_at(self, block: Block) -> bool {
        match (self, block) {
            (Self::Section(own), Block::Heading(level)) => level <= own,
            (Self::Section(_), _) | (_, Block::ListOrTable | Block::Other) => false,
            (_, Block::Heading(_) | Block::Divider) | (Self::Blocks, Block::Paragraph(_)) => true,
            (Self::Paragraphs, Block::Paragraph(tone)) => tone.introduces(),
            (Self::LeadIns, Block::Paragraph(tone)) => !tone.has_colon,
            (Self::NextLabel, Block::Paragraph(tone)) => tone.is_label,
        }
    }
}
