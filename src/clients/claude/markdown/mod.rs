//! The text that Claude Code makes of a file: without frontmatter and block comments, and with a map back to the source.
//!
//! `frontmatter`, `yaml` and `repair` read the top of the file. `line` and `blocks` divide the rest into blocks. `scan`
//! finds in those the comments that go and the `@` tokens, and `body` joins what is left. Each step is taken at the
//! first need, and its result is kept with the document.

mod blocks;
mod body;
mod frontmatter;
mod line;
mod mentions;
mod repair;
mod scan;
mod yaml;

use std::ops::Range;

pub use self::frontmatter::{Frontmatter, find_frontmatter};
pub use self::mentions::{Barrier, CLOSING_PUNCTUATION, Mention, import_token};
use self::scan::Scan;
pub use self::yaml::{Field, Fields};
use super::scope::Scope;
use crate::document::{COMMENT_OPEN, Document};
use crate::text::{self, Chars};

/// The text without its comments.
struct Text {
    body: body::Body,
    trimmed: Range<usize>,
    chars: Chars,
}

impl Text {
    fn of(document: &Document) -> &Self {
        document.derived(|| {
            let (source, start) = (document.source.text(), document.body_start());
            let has_comment = memchr::memmem::find(&source.as_bytes()[start..], COMMENT_OPEN.as_bytes()).is_some();
            let body = body::Body::new(source, start, if has_comment { &scan_of(document).removed } else { &[] });
            let trimmed = text::js_trimmed_span(body.text(source));
            Self { chars: Chars::of(&body.text(source)[trimmed.clone()]), body, trimmed }
        })
    }
}

fn scan_of(document: &Document) -> &Scan {
    document.derived(|| Scan::of(document.source.text(), document.body_start()))
}

/// A document as Claude Code reads it.
pub trait ClaudeText {
    fn as_document(&self) -> &Document;

    fn frontmatter(&self) -> Option<&Frontmatter> {
        let document = self.as_document();
        document.derived(|| find_frontmatter(document.source.text())).as_ref()
    }

    /// The values of `paths` in the frontmatter.
    fn paths(&self) -> &[String] {
        let fields = self.frontmatter().and_then(|frontmatter| frontmatter.fields.as_ref().ok());
        fields.and_then(|fields| fields.get("paths")).map_or(&[], |field| &field.strings)
    }

    /// The value of a key in the frontmatter as text, if it is a string, a number or a boolean.
    fn value(&self, key: &str) -> Option<&str> {
        let field = self.frontmatter()?.fields.as_ref().ok()?.get(key).filter(|it| !it.is_map && !it.is_list)?;
        let other = field.other.as_deref().filter(|text| !["", "~", "null", "Null", "NULL"].contains(text));
        field.strings.first().map(String::as_str).or(other)
    }

    /// All that follows the frontmatter, comments included.
    fn body(&self) -> &str {
        &self.as_document().source.text()[self.body_start()..]
    }

    /// What its `paths` take in, when it is loaded as a rule or by one.
    fn scope(&self) -> Option<&Scope> {
        self.as_document().derived(|| Scope::new(self.paths())).as_ref()
    }

    /// Where the source goes on after its frontmatter.
    fn body_start(&self) -> usize {
        self.frontmatter().map_or(0, |frontmatter| frontmatter.span.end)
    }

    fn untrimmed_text(&self) -> &str {
        Text::of(self.as_document()).body.text(self.as_document().source.text())
    }

    /// The length of [`Self::untrimmed_text`].
    fn untrimmed_chars(&self) -> Chars {
        let (text, trimmed) = (self.untrimmed_text(), &Text::of(self.as_document()).trimmed);
        Chars::of(&text[..trimmed.start]) + self.chars() + Chars::of(&text[trimmed.end..])
    }

    /// What a whole load delivers.
    fn text(&self) -> &str {
        &self.untrimmed_text()[Text::of(self.as_document()).trimmed.clone()]
    }

    /// The length of [`Self::text`].
    fn chars(&self) -> Chars {
        Text::of(self.as_document()).chars
    }

    /// Where an offset in [`Self::text`] lies in the source.
    fn source_offset(&self, offset: usize) -> usize {
        let text = Text::of(self.as_document());
        text.body.source_offset(text.trimmed.start + offset)
    }

    /// Whether `may_matter` accepts the text from some `@` to the next space, wherever that stands. Every token is a
    /// start of such a text. This parses no Markdown, which is most of the cost of a file.
    fn may_mention(&self, may_matter: impl Fn(&str) -> bool) -> bool {
        struct RoughTokens(Option<Vec<Range<usize>>>);
        let source = self.as_document().source.text();
        let RoughTokens(tokens) =
            self.as_document().derived(|| RoughTokens(mentions::rough_tokens(source, self.body_start()..source.len())));
        tokens.as_ref().is_none_or(|tokens| tokens.iter().any(|token| may_matter(&source[token.clone()])))
    }

    /// Every `@` token that could be meant as an import, in order. It leaves out the blocks in which `may_matter`
    /// accepts nothing, in the sense of [`Self::may_mention`].
    fn mentions(&self, may_matter: impl Fn(&str) -> bool) -> Vec<&Mention> {
        if !self.may_mention(&may_matter) {
            return Vec::new();
        }
        scan_of(self.as_document()).mentions(self.as_document().source.text(), &may_matter)
    }
}

impl ClaudeText for Document {
    fn as_document(&self) -> &Document {
        self
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn any_text_parses_and_maps_back_to_its_source() {
        let pieces: Vec<&str> =
            "<!--|-->|<a_b>|</pre>|</a>|<|\n|\n|\n|\r|\r\n| |  |\t|- |> |1. |-\t|===|```|<?|?>|[a]: b|@a.md|\\|`|*|中|\u{feff}|---\n|a: |]"
                .split('|')
                .collect();
        let mut random = fastrand::Rng::with_seed(1);
        for _ in 0..20_000 {
            let source: String = (0..random.usize(..14)).map(|_| pieces[random.usize(..pieces.len())]).collect();
            let document = Document::new(source.clone().into_bytes());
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
    fn only_the_blocks_that_matter_are_searched() {
        let document = Document::new("@types/node\n\n@sam and @a.md\n".into());
        let starts =
            |may_matter: fn(&str) -> bool| Vec::from_iter(document.mentions(may_matter).iter().map(|it| it.span.start));
        assert_eq!(starts(|token| token.ends_with(".md")), [13, 22]);
        assert_eq!(starts(|_| true), [0, 13, 22]);
    }

    #[test]
    fn an_alias_bomb_is_refused() {
        let levels: String = (0..40).map(|level| format!("a{0}: &a{0} [*a{level}, *a{level}]\n", level + 1)).collect();
        let fault = yaml::read(&format!("a0: &a0 [x]\n{levels}")).unwrap_err();
        assert!(fault.contains("aliases"), "{fault}");
    }
}
