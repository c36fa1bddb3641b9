//! The settings files that an organisation puts on a machine.

use std::fs;
use std::path::{Path, PathBuf};

/// In rising order of precedence. The first need not exist.
pub(super) fn paths(folder: &Path) -> Vec<PathBuf> {
    let entries = fs::read_dir(folder.join("managed-settings.d")).into_iter().flatten().flatten();
    let visible = entries.filter(|entry| !entry.file_name().as_encoded_bytes().starts_with(b"."));
    let mut paths: Vec<PathBuf> = visible.map(|entry| entry.path()).collect();
    paths.retain(|path| path.extension().is_some_and(|extension| extension == "json"));
    paths.sort();
    paths.insert(0, folder.join("managed-settings.json"));
    paths
}

#[cfg(test)]
mod tests {
    use super::super::SettingsReader;
    use super::*;
    use crate::clients::claude::{CLIENT, verified_version};
    use crate::document::Documents;
    use crate::model::{Reach, Reader, Request};
    use crate::tree::{Disk, Git, UserFiles, real_path};

    /// A case cannot hold managed files. Claude Code 2.1.358 did each of these things with files in its own folder.
    #[test]
    fn managed_files_merge_in_order_and_survive_a_wrong_value() {
        let scratch = tempfile::tempdir().unwrap();
        let root = real_path(scratch.path()).unwrap();
        for (path, json) in [
            (".claude/settings.json", r#"{"claudeMd":"project","permissions":{"deny":["Read(b.md)"]}}"#),
            ("managed-settings.json", r#"{"claudeMd":"first","model":3,"claudeMdExcludes":["**/a.md",1]}"#),
            ("managed-settings.d/10.json", r#"{"claudeMd":"ten","allowManagedPermissionRulesOnly":true}"#),
            ("managed-settings.d/2.json", r#"{"claudeMd":" <!-- two -->\n"}"#),
            ("managed-settings.d/.hidden.json", r#"{"claudeMdExcludes":["**"]}"#),
            ("managed-settings.d/z.txt", r#"{"claudeMd":"text"}"#),
        ] {
            fs::create_dir_all(root.join(path).parent().unwrap()).unwrap();
            fs::write(root.join(path), json).unwrap();
        }
        let user_files = UserFiles { home: root.clone(), configs: Vec::new(), attributes: Vec::new() };
        let (tree, documents) = (Disk::new(Git::new(&root, user_files)), Documents::default());
        let reach = Reach::Session { start: &root, touched: &[] };
        let request = Request::plain(verified_version(), reach);
        let mut reader = Reader::new(&tree, &documents, &request, [&CLIENT].into_iter());
        let mut files = SettingsReader::new(None);
        files.managed = paths(&root);
        let settings = files.start(&mut reader, root.clone()).own;

        assert_eq!(settings.policy().map(|(_, text)| text), Some("<!-- two -->"));
        assert!(settings.excluding(&root.join("a.md")).is_some());
        assert!(settings.excluding(&root.join("b.md")).is_none());
        assert!(settings.denying(&root.join("b.md")).is_none());
    }
}
