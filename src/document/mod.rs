//! One instruction file, from its bytes to the text that Claude Code makes of it.

mod body;
mod dialect;
mod frontmatter;
mod markdown;
mod mentions;
mod outline;
mod repair;
mod yaml;

use std::ops::Range;
use std::sync::{Arc, OnceLock};

pub use frontmatter::{Frontmatter, find_frontmatter};
pub use mentions::{Barrier, CLOSING_PUNCTUATION, Mention, import_token};
pub use outline::Heading;
pub use yaml::{Field, Fields};

use crate::text::{self, Bytes, Chars, Source};

#[derive(Debug)]
pub struct Document {
    /// The file as it is on disk, decoded. Every offset that a document gives out is into this text.
    pub source: Arc<Source>,
    pub frontmatter: Option<Frontmatter>,
    /// The HTML comments outside code, whether or not the client removes them.
    pub comments: Vec<Range<usize>>,
    /// The bytes, kept only if they are not UTF-8.
    undecodable: Option<Vec<u8>>,
    body: body::Body,
    trimmed: Range<usize>,
    chars: Chars,
    headings: OnceLock<Vec<Heading>>,
}

impl Document {
    pub fn parse(bytes: Vec<u8>) -> Self {
        let (content, undecodable) = match String::from_utf8(bytes) {
            Ok(content) => (content, None),
            Err(invalid) => (String::from_utf8_lossy(invalid.as_bytes()).into_owned(), Some(invalid.into_bytes())),
        };
        let frontmatter = find_frontmatter(&content);
        let start = frontmatter.as_ref().map_or(0, |frontmatter| frontmatter.span.end);
        let has_comment = content[start..].contains(markdown::COMMENT_OPEN);
        let scan = if has_comment { markdown::scan(&content, start) } else { markdown::Scan::default() };
        let body = body::Body::new(&content, start, &scan.removed);
        let trimmed = text::js_trimmed_span(body.text(&content));
        Self {
            chars: Chars::of(&body.text(&content)[trimmed.clone()]),
            source: Arc::new(Source::new(content)),
            frontmatter,
            comments: scan.comments,
            undecodable,
            body,
            trimmed,
            headings: OnceLock::new(),
        }
    }

    /// Every `@` token that could be meant as an import, in order, or none if none may matter.
    ///
    /// Parsing Markdown is most of the cost of a file, so `may_matter` is first asked about the text from each `@` to
    /// the next space, wherever that stands. Every token is a start of such a text.
    pub fn mentions(&self, may_matter: impl Fn(&str) -> bool) -> Vec<Mention> {
        let (source, start) = (self.source.text(), self.body_start());
        if mentions::rough_tokens(&source[start..]).any(|token| token.is_none_or(&may_matter)) {
            markdown::scan(source, start).mentions
        } else {
            Vec::new()
        }
    }

    /// What a whole load delivers: without frontmatter and block comments, and trimmed.
    pub fn text(&self) -> &str {
        &self.untrimmed_text()[self.trimmed.clone()]
    }

    /// The length of [`Self::text`].
    pub fn chars(&self) -> Chars {
        self.chars
    }

    pub fn untrimmed_text(&self) -> &str {
        self.body.text(self.source.text())
    }

    /// Where an offset in [`Self::text`] lies in the source.
    pub fn source_offset(&self, offset: usize) -> usize {
        self.body.source_offset(self.trimmed.start + offset)
    }

    pub fn bytes(&self) -> &[u8] {
        self.undecodable.as_deref().unwrap_or(self.source.text().as_bytes())
    }

    pub fn size(&self) -> Bytes {
        Bytes::of(self.bytes())
    }

    pub fn is_utf8(&self) -> bool {
        self.undecodable.is_none()
    }

    /// Where the source goes on after its frontmatter.
    pub fn body_start(&self) -> usize {
        self.frontmatter.as_ref().map_or(0, |frontmatter| frontmatter.span.end)
    }

    /// The values of `paths` in the frontmatter, as the client reads them.
    pub fn paths(&self) -> &[String] {
        let fields = self.frontmatter.as_ref().and_then(|frontmatter| frontmatter.fields.as_ref().ok());
        fields.and_then(|fields| fields.get("paths")).map_or(&[], |field| &field.strings)
    }

    pub fn headings(&self) -> &[Heading] {
        self.headings.get_or_init(|| outline::headings(self.source.text(), self.body_start()))
    }

    /// The headings that start at or after an offset in the source.
    pub fn headings_from(&self, offset: usize) -> &[Heading] {
        let headings = self.headings();
        &headings[headings.partition_point(|heading| heading.span.start < offset)..]
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn any_text_parses_and_maps_back_to_its_source() {
        let pieces: Vec<&str> =
            "<!--|-->|<a_b>|</pre>|</a>|<|\n|\n|\n|\r|\r\n| |  |\t|- |> |1. |[a]: b|@a.md|\\|`|*|中|\u{feff}|---\n|a: |]"
                .split('|')
                .collect();
        let mut random = fastrand::Rng::with_seed(1);
        for _ in 0..20_000 {
            let source: String = (0..random.usize(..14)).map(|_| pieces[random.usize(..pieces.len())]).collect();
            let document = Document::parse(source.clone().into_bytes());
            for (offset, c) in document.text().char_indices().filter(|(_, c)| *c != '\n') {
                assert!(source[document.source_offset(offset)..].starts_with(c), "{source:?}");
            }
            assert!(
                document.mentions(|_| true).iter().all(|it| source[it.span.clone()].starts_with('@')),
                "{source:?}"
            );
            assert!(document.headings().iter().all(|it| source.get(it.span.clone()).is_some()), "{source:?}");
        }
    }

    #[test]
    fn an_alias_bomb_is_refused() {
        let levels: String = (0..40).map(|level| format!("a{0}: &a{0} [*a{level}, *a{level}]\n", level + 1)).collect();
        let fault = yaml::read(&format!("a0: &a0 [x]\n{levels}")).unwrap_err();
        assert!(fault.contains("aliases"), "{fault}");
    }
}
