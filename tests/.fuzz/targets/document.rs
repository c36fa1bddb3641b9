//! Frontmatter, comments and imports: the text always maps back to the source.
#![no_main]

use loadlint::document::Document;

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let document = Document::parse(bytes.to_vec());
    let source = document.source.text();
    let mut previous = None;
    for (at, c) in document.text().char_indices() {
        let offset = document.source_offset(at);
        let there = source[offset..].chars().next().unwrap();
        assert!(there == c || (c, there) == ('\n', '\r'));
        assert!(previous.replace(offset) < Some(offset));
    }
    for mention in document.mentions(|_| true) {
        assert!(source[mention.span.clone()].starts_with('@'));
        mention.path(source, true);
        mention.stands_alone(&document.source);
    }
    assert!(
        document.comments.iter().all(|span| source[span.clone()].starts_with("<!--") && span.len() >= "<!---->".len())
    );
    assert!(document.headings().iter().all(|heading| source.get(heading.span.clone()).is_some()));
});
