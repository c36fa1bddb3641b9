//! The files that a Bash call plainly replaces, with `> FILE` or `tee FILE`.
//!
//! A wrong refusal costs more than a miss here, because `tail-loss` still catches the miss. So the command is followed
//! only while its effect is certain, and whatever comes after that passes.

use std::collections::HashSet;
use std::path::{Path, PathBuf};

use super::shell_syntax::{Command, Pipelines};
use crate::paths;

/// These change neither the shell's folder nor a file that they do not name, so the commands after them can be judged.
const HARMLESS_PROGRAMS: [&str; 10] = ["", ":", "cat", "echo", "ls", "mkdir", "printf", "pwd", "tee", "true"];
/// Past this many words in one call, the rest passes.
const MAX_WORDS: usize = 10_000;
/// Each file gets its own copy of the text, so the files after these pass too.
const MAX_FILES: usize = 100;

#[derive(Debug, PartialEq)]
pub(super) struct Overwrite {
    pub path: PathBuf,
    /// What the file should hold afterwards, if the command spells it out.
    pub text: Option<String>,
}

pub(super) fn overwrites(script: &str, folder: &Path, home: &Path) -> Vec<Overwrite> {
    if !script.contains('>') && !script.contains("tee") {
        return Vec::new();
    }
    let resolve = |word: &str| resolve(word, folder, home);
    let mut found = Vec::new();
    // A file that the script reads may keep its text, as in `cat FILE > copy; cat new copy > FILE`.
    let mut read = HashSet::new();
    for pipeline in Pipelines::new(script, MAX_WORDS) {
        let Some(inputs) = pipeline.iter().map(inputs).collect::<Option<Vec<_>>>() else { break };
        read.extend(inputs.into_iter().flatten().map(resolve));
        let mut piped = None;
        for command in &pipeline {
            let text = printed(command, piped);
            for path in outputs(command).map(resolve) {
                if found.len() < MAX_FILES && !read.contains(&path) {
                    found.push(Overwrite { path, text: text.clone() });
                }
            }
            piped = text;
        }
        if !pipeline.iter().all(|command| program(command).is_some_and(|name| HARMLESS_PROGRAMS.contains(&name))) {
            break;
        }
    }
    found
}

/// The path that a word names in `folder`, where a leading `~/` stands for `home`.
pub(super) fn resolve(word: &str, folder: &Path, home: &Path) -> PathBuf {
    match word.strip_prefix("~/") {
        Some(rest) => paths::join(home, rest),
        None => paths::join(folder, word),
    }
}

/// The name is empty for a redirect that stands alone.
fn program(command: &Command) -> Option<&str> {
    command.words.first().map_or(Some(""), Option::as_deref)
}

/// `None` if the shell would expand one of them.
fn arguments(command: &Command) -> Option<Vec<&str>> {
    command.words.iter().skip(1).map(Option::as_deref).collect()
}

/// The words that may name a file that the command reads, or `None` if it could be any file.
fn inputs(command: &Command) -> Option<Vec<&str>> {
    let mut words = match program(command)? {
        "echo" | "printf" | "tee" => Vec::new(),
        _ => arguments(command)?,
    };
    for source in &command.sources {
        words.push(source.as_deref()?);
    }
    Some(words)
}

fn outputs(command: &Command) -> impl Iterator<Item = &str> {
    let mut files = Vec::new();
    if program(command) == Some("tee") {
        files = arguments(command).unwrap_or_default();
        // Any option may be one that appends.
        if files.iter().any(|word| word.starts_with('-') && *word != "--") {
            files.clear();
        }
    }
    files.into_iter().chain(command.targets.iter().flatten().map(String::as_str))
}

/// What the command prints, where the model wrote all of it.
fn printed(command: &Command, piped: Option<String>) -> Option<String> {
    let input = if command.sources.is_empty() { command.here_text.clone().unwrap_or(piped) } else { None };
    match (program(command)?, &arguments(command)?[..]) {
        ("tee", _) | ("cat", [] | ["-"]) => input,
        ("echo", words) => Some(words.join(" ")),
        ("printf", ["%s\\n" | "%s", words @ ..]) => Some(words.join("\n")),
        ("printf", [format]) => Some(format.replace("\\n", "\n")),
        _ => None,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn replaced(script: &str) -> String {
        let found = overwrites(script, Path::new("/p"), Path::new("/h"));
        found.iter().map(|overwrite| paths::slashed(&overwrite.path)).collect::<Vec<_>>().join(",")
    }

    #[test]
    fn plain_overwrites_are_found() {
        for script in [
            "> a",
            "echo x>a",
            "echo x >| a",
            "echo 2 1> ./a 2>&1",
            "echo a \"$X > b\" > 'a' # > b",
            "echo \\> b \\\n > a",
            "make 2> b < c > \"/p/a\"",
            "cat > a <<'X'\nit's > b\n\"$(\nX",
            "cat <<-X >a\n\t> b\n\tX\ncat a",
            "cat >> b <<X\n> c\nX\n\necho é > a",
            "mkdir -p d &&\n echo x | tee a >> b; cd d",
            "tee a <<< x",
            "echo x > a && echo $(date) > b",
            "echo x > a || true",
        ] {
            assert_eq!(replaced(script), "/p/a", "{script}");
        }
        assert_eq!(replaced("echo | tee 'a b' ~/c > d\\ é"), "/p/a b,/h/c,/p/d é");
    }

    #[test]
    fn appends_and_all_that_is_less_plain_pass() {
        for script in [
            "echo x >> a",
            "echo x | tee -a a",
            "echo x | tee a --append",
            "echo '>' a \">\" a tee a",
            "make 2> a &> a >&2 <> a",
            "cd d && echo x > a",
            "echo x > $a > *.md > ~u/a > '~/a'",
            "sort a > a",
            "sort < ./a | tee a",
            "cat $F > a",
            "mv a b; echo x > a",
            "false || echo x > a",
            "[[ b > a ]]",
            "(( b > a ))",
            "if true; then echo x > a; fi",
            "echo \"$(cat a)\" > a",
            "echo $'\\' > a '",
            "cat <<X > a\n$(cat a)\nX",
            "cat <<X\n> a\n X\necho > a",
            "echo 'x > a",
            "echo x >",
        ] {
            assert_eq!(replaced(script), "", "{script}");
        }
    }
}
