//! One file's text, as any reader of Markdown sees it.
//!
//! A [`Document`] knows nothing of any client. What a client makes of it is computed by that client and stored with the
//! document ([`Document::derived`]). [`Documents`] hands out the same document for as long as a file's bytes stay the
//! same, so nothing is parsed twice.

mod nesting;
mod outline;
mod store;

use std::any::Any;
use std::ops::Range;
use std::sync::{Arc, OnceLock};

pub use self::outline::{COMMENT_CLOSE, COMMENT_OPEN, Heading, comments_in};
pub use self::store::Documents;
use crate::text::{Bytes, Chars, Source};

#[derive(Debug)]
pub struct Document {
    /// The file as it is on disk, decoded. Every offset that a document gives out is into this text.
    pub source: Arc<Source>,
    /// The bytes, kept only if they are not UTF-8.
    undecodable: Option<Vec<u8>>,
    source_chars: OnceLock<Chars>,
    outline: OnceLock<outline::Outline>,
    derived: Derived,
}

/// A list that only grows, with at most one slot for each type.
#[derive(Debug, Default)]
struct Derived(OnceLock<Box<(Box<dyn Any + Send + Sync>, Derived)>>);

impl Document {
    pub fn new(bytes: Vec<u8>) -> Self {
        let (content, undecodable) = match String::from_utf8(bytes) {
            Ok(content) => (content, None),
            Err(invalid) => (String::from_utf8_lossy(invalid.as_bytes()).into_owned(), Some(invalid.into_bytes())),
        };
        Self {
            source: Arc::new(Source::new(content)),
            undecodable,
            source_chars: OnceLock::new(),
            outline: OnceLock::new(),
            derived: Derived::default(),
        }
    }

    /// The one value of type `T` that belongs to this document. `compute` makes it at the first call.
    pub fn derived<T: Any + Send + Sync>(&self, compute: impl FnOnce() -> T) -> &T {
        let mut list = &self.derived;
        loop {
            let (slot, rest) = &**list.0.get_or_init(|| Box::new((Box::new(OnceLock::<T>::new()), Derived::default())));
            match slot.downcast_ref::<OnceLock<T>>() {
                Some(slot) => return slot.get_or_init(compute),
                None => list = rest,
            }
        }
    }

    pub fn bytes(&self) -> &[u8] {
        self.undecodable.as_deref().unwrap_or(self.source.text().as_bytes())
    }

    pub fn size(&self) -> Bytes {
        Bytes::of(self.bytes())
    }

    /// The length of the whole file.
    pub fn source_chars(&self) -> Chars {
        *self.source_chars.get_or_init(|| Chars::of(self.source.text()))
    }

    pub fn is_utf8(&self) -> bool {
        self.undecodable.is_none()
    }

    pub fn headings(&self) -> &[Heading] {
        &self.outline().headings
    }

    /// The headings that start at or after an offset in the source.
    pub fn headings_from(&self, offset: usize) -> &[Heading] {
        let headings = self.headings();
        &headings[headings.partition_point(|heading| heading.span.start < offset)..]
    }

    /// The HTML comments outside code.
    pub fn comments(&self) -> &[Range<usize>] {
        &self.outline().comments
    }

    /// The code blocks and code spans, with their backticks.
    pub fn code(&self) -> &[Range<usize>] {
        &self.outline().code
    }

    pub fn is_in_comment(&self, offset: usize) -> bool {
        span_at(self.comments(), offset).is_some()
    }

    /// The code block or code span that holds an offset.
    pub fn code_at(&self, offset: usize) -> Option<Range<usize>> {
        span_at(self.code(), offset)
    }

    fn outline(&self) -> &outline::Outline {
        self.outline.get_or_init(|| outline::Outline::of(self.source.text()))
    }
}

/// `spans` are in order, and do not overlap.
fn span_at(spans: &[Range<usize>], offset: usize) -> Option<Range<usize>> {
    let next = spans.get(spans.partition_point(|span| span.end <= offset))?;
    next.contains(&offset).then(|| next.clone())
}
