//! The documents that a run has made, so that a plan or an earlier commit parses only the files that differ.

use std::ffi::OsString;
use std::path::Path;
use std::sync::{Arc, Mutex, PoisonError};

use foldhash::HashMap;

use super::Document;

/// Holds the latest version of each path, and so does not grow as files are edited.
#[derive(Default)]
pub struct Documents(Mutex<HashMap<OsString, Arc<Document>>>);

impl Documents {
    pub fn get(&self, path: &Path, bytes: Vec<u8>) -> Arc<Document> {
        let known = || self.0.lock().unwrap_or_else(PoisonError::into_inner);
        let earlier = known().get(path.as_os_str()).cloned();
        if let Some(document) = earlier.filter(|document| document.bytes() == bytes) {
            return document;
        }
        let document = Arc::new(Document::new(bytes));
        known().insert(path.into(), document.clone());
        document
    }

    pub fn retain(&self, is_needed: impl Fn(&Path) -> bool) {
        self.0.lock().unwrap_or_else(PoisonError::into_inner).retain(|path, _| is_needed(path.as_ref()));
    }

    #[cfg(test)]
    pub fn held(&self) -> usize {
        self.0.lock().unwrap_or_else(PoisonError::into_inner).len()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn what_is_derived_lasts_as_long_as_the_content() {
        let (documents, path) = (Documents::default(), Path::new("a.md"));
        let derived = |content: &str, value: u8| *documents.get(path, content.into()).derived(|| value);
        assert_eq!([derived("one", 1), derived("one", 2), derived("two", 3)], [1, 1, 3]);
        assert_eq!(documents.get(path, "two".into()).derived(|| "another type"), &"another type");
    }

    #[test]
    fn one_derived_value_can_rest_on_another() {
        let document = Document::new(Vec::new());
        assert_eq!(*document.derived(|| u16::from(*document.derived(|| 1_u8)) + 1), 2);
    }
}
