//! Arithmetic on paths that never looks at a disk.

use std::ffi::OsStr;
use std::path::{Component, MAIN_SEPARATOR, Path, PathBuf};

use unicode_normalization::UnicodeNormalization;

/// `relative` read from `base`, with `.` and `..` settled by the letter, as Node's `path.resolve` does.
pub fn join(base: &Path, relative: impl AsRef<Path>) -> PathBuf {
    let relative = relative.as_ref();
    let mut path = PathBuf::with_capacity(base.as_os_str().len() + 1 + relative.as_os_str().len());
    path.push(base);
    for component in relative.components() {
        match component {
            Component::CurDir => {}
            Component::ParentDir => drop(path.pop()),
            other => path.push(other),
        }
    }
    path
}

/// `folder.join(name)`, with one allocation rather than two.
pub fn child(folder: &Path, name: impl AsRef<Path>) -> PathBuf {
    let mut path = PathBuf::with_capacity(folder.as_os_str().len() + 1 + name.as_ref().as_os_str().len());
    path.extend([folder, name.as_ref()]);
    path
}

/// The encoded bytes of `path` after `folder` and its separator, if it lies there. Both are normalised.
///
/// `Path::strip_prefix` parses both paths, which is most of the cost of a look-up in a listing.
pub fn below<'a>(folder: &Path, path: &'a Path) -> Option<&'a [u8]> {
    const SEPARATOR: u8 = MAIN_SEPARATOR as u8;
    let folder = folder.as_os_str().as_encoded_bytes();
    match path.as_os_str().as_encoded_bytes().strip_prefix(folder)? {
        [SEPARATOR, rest @ ..] => Some(rest),
        rest if rest.is_empty() || folder.ends_with(&[SEPARATOR]) => Some(rest),
        _ => None,
    }
}

pub fn is_within(folder: &Path, path: &Path) -> bool {
    below(folder, path).is_some()
}

/// `path` with `/` between its parts, on every platform.
pub fn slashed(path: &Path) -> String {
    with_slashes(path.as_os_str().as_encoded_bytes())
}

fn with_slashes(encoded: &[u8]) -> String {
    let text = String::from_utf8_lossy(encoded);
    if MAIN_SEPARATOR == '/' { text.into_owned() } else { text.replace(MAIN_SEPARATOR, "/") }
}

/// `path` from `folder`, with `/`, if it lies there.
pub fn relative(folder: &Path, path: &Path) -> Option<String> {
    below(folder, path).map(with_slashes)
}

/// How output names a path: from the root, or absolute when it lies outside.
pub fn display(root: &Path, path: &Path) -> String {
    match relative(root, path) {
        Some(inside) if inside.is_empty() => ".".into(),
        Some(inside) => inside,
        None => slashed(path),
    }
}

/// The way from `folder` to `path`, with `/` and as many `..` as it takes.
pub fn route(folder: &Path, path: &Path) -> String {
    let shared = folder.components().zip(path.components()).take_while(|(a, b)| a == b).count();
    let up = folder.components().skip(shared).map(|_| Component::ParentDir);
    slashed(&up.chain(path.components().skip(shared)).collect::<PathBuf>())
}

/// The folder that holds `path`; a file system's root holds itself.
pub fn parent(path: &Path) -> &Path {
    path.parent().unwrap_or(path)
}

/// The extension in lower case, or nothing for names such as `Makefile` and `.env`.
pub fn extension(path: &Path) -> Option<String> {
    path.extension().map(|extension| extension.to_string_lossy().to_lowercase())
}

/// A name as the usual disk of macOS compares it: without letter case, and in one Unicode form.
pub fn folded(name: &OsStr) -> Option<String> {
    Some(name.to_str()?.nfd().flat_map(char::to_lowercase).collect())
}

/// Whether some usual disk takes the two names for one.
pub fn is_spelled_like(name: &OsStr, other: &OsStr) -> bool {
    name.eq_ignore_ascii_case(other)
        || (!name.is_ascii() && !other.is_ascii() && folded(name).is_some_and(|name| Some(name) == folded(other)))
}

/// `word` as one argument of a shell line.
pub fn shell_word(word: &str) -> String {
    let is_plain = |c: char| c.is_alphanumeric() || "_-./:@+,".contains(c);
    if word.contains(char::is_control) {
        let escaped: String = word
            .bytes()
            .map(|byte| {
                if is_plain(byte.into()) && byte.is_ascii() {
                    char::from(byte).into()
                } else {
                    format!("\\x{byte:02x}")
                }
            })
            .collect();
        return format!("$'{}{escaped}'", if word.starts_with('-') { "./" } else { "" });
    }
    let word = if word.starts_with('-') { format!("./{word}") } else { word.to_owned() };
    if !word.is_empty() && word.chars().all(is_plain) { word } else { format!("'{}'", word.replace('\'', r"'\''")) }
}

#[cfg(all(test, unix))]
mod tests {
    use super::*;

    #[test]
    fn a_folder_holds_only_whole_names() {
        assert_eq!(relative(Path::new("/a/b"), Path::new("/a/b/c/d")).as_deref(), Some("c/d"));
        assert_eq!(relative(Path::new("/"), Path::new("/a")).as_deref(), Some("a"));
        assert_eq!(relative(Path::new("/a/b"), Path::new("/a/bc")), None);
    }

    #[test]
    fn a_route_leads_back_to_the_path() {
        let (folder, path) = (Path::new("/r/.claude/rules"), Path::new("/r/docs/a.md"));
        assert_eq!(route(folder, path), "../../docs/a.md");
        assert_eq!(join(folder, route(folder, path)), path);
    }

    #[test]
    fn shell_words_are_quoted_when_they_must_be() {
        assert_eq!(shell_word("docs/规则.md"), "docs/规则.md");
        assert_eq!(shell_word("it's $(x).md"), r"'it'\''s $(x).md'");
        assert_eq!(shell_word("a\nb"), r"$'a\x0ab'");
        assert_eq!(shell_word("-rf.md"), "./-rf.md");
    }
}
