//! Hooks that only print a file for the model. They are recognised by their spelling and never run.

use std::path::Path;
use std::sync::Arc;

use super::SettingsFile;
use crate::model::{FileId, Reader};
use crate::paths;

pub struct CatHook {
    pub settings: Arc<SettingsFile>,
    pub event: &'static str,
    pub file: FileId,
}

pub(super) fn cat_hooks(reader: &mut Reader, settings: &Arc<SettingsFile>, start: &Path) -> Vec<CatHook> {
    let hooks = settings.values().context_hooks.iter().filter_map(|(event, command)| {
        let file = reader.plain_file(&paths::join(start, printed_file(command)?))?.file()?;
        Some(CatHook { settings: settings.clone(), event, file })
    });
    hooks.collect()
}

/// The one file that a plain `cat` prints, relative to the start folder. Anything more than that gives `None`.
fn printed_file(command: &str) -> Option<String> {
    let word = command.trim().strip_prefix("cat ")?.trim_start();
    let word = word.replace("${CLAUDE_PROJECT_DIR}", ".").replace("$CLAUDE_PROJECT_DIR", ".");
    let (mut path, mut quote) = (String::new(), None);
    let mut chars = word.chars();
    while let Some(c) = chars.next() {
        match (quote, c) {
            (None, '"' | '\'') => quote = Some(c),
            (Some(open), _) if c == open => quote = None,
            (None, '\\') => path.push(chars.next()?),
            (None, _) if c.is_whitespace() || "|&;<>()*?[]{}~#".contains(c) => return None,
            (None | Some('"'), '$' | '`' | '\\') => return None,
            _ => path.push(c),
        }
    }
    (quote.is_none() && !path.starts_with('-')).then_some(path)
}

#[cfg(test)]
mod tests {
    use super::printed_file;

    #[test]
    fn only_a_plain_cat_is_understood() {
        assert_eq!(printed_file(r#"cat "$CLAUDE_PROJECT_DIR"/my\ notes.md"#).as_deref(), Some("./my notes.md"));
        assert_eq!(printed_file("cat 'a b.md'").as_deref(), Some("a b.md"));
        for command in ["cat a.md | head", "cat a.md b.md", "cat $HOME/a.md", "cat *.md", "head a.md", "cat a.md>b"] {
            assert_eq!(printed_file(command), None, "{command}");
        }
    }
}
