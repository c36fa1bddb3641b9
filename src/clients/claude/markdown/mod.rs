//! The text that Claude Code makes of a file: without frontmatter and block comments, and with a map back to the source.

mod blocks;
mod body;
mod frontmatter;
mod line;
mod mentions;
mod repair;
mod scan;
mod yaml;

use std::ops::Range;
use std::sync::OnceLock;

pub use self::frontmatter::{Frontmatter, find_frontmatter};
pub use self::mentions::{Barrier, CLOSING_PUNCTUATION, Mention, import_token};
pub use self::yaml::{Field, Fields};
use super::scope::Scope;
use crate::document::{COMMENT_OPEN, Document};
use crate::text::{self, Chars};

/// Kept with each document, so that it is worked out once.
struct Parse {
    frontmatter: Option<Frontmatter>,
    scope: Option<Scope>,
    text: OnceLock<Text>,
    /// See [`mentions::rough_tokens`].
    rough_tokens: OnceLock<Option<Vec<Range<usize>>>>,
    mentions: OnceLock<Vec<Mention>>,
}

impl Parse {
    fn of(document: &Document) -> &Self {
        document.derived(|| {
            let frontmatter = find_frontmatter(document.source.text());
            let scope = Scope::new(paths_in(frontmatter.as_ref()));
            Self { frontmatter, scope, text: OnceLock::new(), rough_tokens: OnceLock::new(), mentions: OnceLock::new() }
        })
    }
}

/// The text without its comments. It is worked out on first use, because a skill never needs it.
struct Text {
    body: body::Body,
    trimmed: Range<usize>,
    chars: Chars,
}

impl Text {
    fn of(document: &Document) -> &Self {
        let parse = Parse::of(document);
        parse.text.get_or_init(|| {
            let (source, start) = (document.source.text(), document.body_start());
            let scan = source[start..].contains(COMMENT_OPEN).then(|| scan::scan(source, start));
            let body = body::Body::new(source, start, scan.as_ref().map_or(&[], |scan| &scan.removed));
            if let Some(scan) = scan {
                parse.mentions.get_or_init(|| scan.mentions);
            }
            let trimmed = text::js_trimmed_span(body.text(source));
            Self { chars: Chars::of(&body.text(source)[trimmed.clone()]), body, trimmed }
        })
    }
}

fn paths_in(frontmatter: Option<&Frontmatter>) -> &[String] {
    let fields = frontmatter.and_then(|frontmatter| frontmatter.fields.as_ref().ok());
    fields.and_then(|fields| fields.get("paths")).map_or(&[], |field| &field.strings)
}

/// A document as Claude Code reads it.
pub trait ClaudeText {
    fn as_document(&self) -> &Document;

    fn frontmatter(&self) -> Option<&Frontmatter> {
        Parse::of(self.as_document()).frontmatter.as_ref()
    }

    /// The values of `paths` in the frontmatter.
    fn paths(&self) -> &[String] {
        paths_in(self.frontmatter())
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
        Parse::of(self.as_document()).scope.as_ref()
    }

    /// Where the source goes on after its frontmatter.
    fn body_start(&self) -> usize {
        self.frontmatter().map_or(0, |frontmatter| frontmatter.span.end)
    }

    fn untrimmed_text(&self) -> &str {
        Text::of(self.as_document()).body.text(self.as_document().source.text())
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

    /// Every `@` token that could be meant as an import, in order. It may be empty if `may_matter` accepts none.
    ///
    /// Parsing Markdown is most of the cost of a file. So `may_matter` is first asked about the text from each `@` to
    /// the next space, wherever that stands. Every token is a start of such a text.
    fn mentions(&self, may_matter: impl Fn(&str) -> bool) -> &[Mention] {
        let (source, start) = (self.as_document().source.text(), self.body_start());
        let tokens = Parse::of(self.as_document()).rough_tokens.get_or_init(|| mentions::rough_tokens(source, start));
        if tokens.as_ref().is_some_and(|tokens| !tokens.iter().any(|token| may_matter(&source[token.clone()]))) {
            return &[];
        }
        // A file with comments needs one scan for both its text and its tokens.
        Text::of(self.as_document());
        Parse::of(self.as_document()).mentions.get_or_init(|| scan::scan(source, start).mentions)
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
    fn an_alias_bomb_is_refused() {
        let levels: String = (0..40).map(|level| format!("a{0}: &a{0} [*a{level}, *a{level}]\n", level + 1)).collect();
        let fault = yaml::read(&format!("a0: &a0 [x]\n{levels}")).unwrap_err();
        assert!(fault.contains("aliases"), "{fault}");
    }
}
