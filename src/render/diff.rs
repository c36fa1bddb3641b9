//! Unified diffs: exact for `git apply`, or inert for a terminal.

use std::collections::HashMap;
use std::ops::Range;
use std::path::Path;

use super::terminal::{BOLD, DIM, GREEN, PLAIN, RED, Terminal, inert_with_tabs};
use crate::edit::Change;
use crate::text::{Chars, counted};

const CONTEXT: usize = 3;

/// `name` gives each path from the top of the repository.
pub fn unified(changes: &[Change], name: impl Fn(&Path) -> String) -> String {
    changes.iter().map(|change| of_one(change, &name(&change.path))).collect()
}

fn of_one(change: &Change, name: &str) -> String {
    let (old_name, new_name) = (quoted(&format!("a/{name}")), quoted(&format!("b/{name}")));
    // A tab tells `patch` where a name with spaces ends.
    let tab = if name.contains(' ') { "\t" } else { "" };
    let mut diff = format!("diff --git {old_name} {new_name}\n");
    diff += &match change.before {
        Some(_) => format!("--- {old_name}{tab}\n+++ {new_name}{tab}\n"),
        None => format!("new file mode 100644\n--- /dev/null\n+++ {new_name}{tab}\n"),
    };
    let old: Vec<&str> = change.before.as_deref().unwrap_or_default().split_inclusive('\n').collect();
    let new: Vec<&str> = change.after.split_inclusive('\n').collect();
    for hunk in differences(&old, &new).chunk_by(|a, b| b.0.start - a.0.end <= 2 * CONTEXT) {
        let (first, last) = (&hunk[0], &hunk[hunk.len() - 1]);
        let (above, below) = (first.0.start.min(CONTEXT), (old.len() - last.0.end).min(CONTEXT));
        let range = |start: usize, end: usize| match end + below - (start - above) {
            0 => format!("{start},0"),
            count => format!("{},{count}", start - above + 1),
        };
        diff += &format!("@@ -{} +{} @@\n", range(first.0.start, last.0.end), range(first.1.start, last.1.end));
        let mut shown = first.0.start - above;
        for (removed, added) in hunk {
            push_lines(&mut diff, " ", &old[shown..removed.start]);
            push_lines(&mut diff, "-", &old[removed.clone()]);
            push_lines(&mut diff, "+", &new[added.clone()]);
            shown = removed.end;
        }
        push_lines(&mut diff, " ", &old[shown..shown + below]);
    }
    diff
}

fn push_lines(diff: &mut String, sign: &str, lines: &[&str]) {
    for line in lines {
        diff.extend([sign, line, if line.ends_with('\n') { "" } else { "\n\\ No newline at end of file\n" }]);
    }
}

/// A path as git quotes it.
fn quoted(path: &str) -> String {
    if !path.contains(|c: char| c.is_ascii_control() || matches!(c, '"' | '\\')) {
        return path.to_owned();
    }
    let escape = |c: char| match c {
        '"' | '\\' => format!("\\{c}"),
        _ if c.is_ascii_control() => format!("\\{:03o}", u32::from(c)),
        _ => c.to_string(),
    };
    format!("\"{}\"", path.chars().map(escape).collect::<String>())
}

/// The lines that go, each run with those that take its place.
///
/// Our edits never move text within a file, so the nearest line that both sides share is where they meet again. That
/// takes linear time, which a search for the shortest diff does not.
fn differences(old: &[&str], new: &[&str]) -> Vec<(Range<usize>, Range<usize>)> {
    let shared = |old: &[&str], new: &[&str]| old.iter().zip(new).take_while(|(a, b)| a == b).count();
    let shared_end =
        |old: &[&str], new: &[&str]| old.iter().rev().zip(new.iter().rev()).take_while(|(a, b)| a == b).count();
    let head = shared(old, new);
    let tail = shared_end(&old[head..], &new[head..]);
    let (old, new) = (&old[..old.len() - tail], &new[..new.len() - tail]);
    let (mut found, mut at_old, mut at_new) = (Vec::new(), head, head);
    while at_old < old.len() || at_new < new.len() {
        let (removed, added) = meeting(&old[at_old..], &new[at_new..]);
        let back = shared_end(&old[at_old..at_old + removed], &new[at_new..at_new + added]);
        found.push((at_old..at_old + removed - back, at_new..at_new + added - back));
        let same = shared(&old[at_old + removed..], &new[at_new + added..]);
        (at_old, at_new) = (at_old + removed + same, at_new + added + same);
    }
    found
}

/// How many lines each side has before the nearest that both have. An empty line proves nothing.
fn meeting(old: &[&str], new: &[&str]) -> (usize, usize) {
    let (mut in_old, mut in_new): (HashMap<&str, usize>, HashMap<&str, usize>) = Default::default();
    for distance in 0..old.len().max(new.len()) {
        let [from_old, from_new] = [old, new].map(|lines| lines.get(distance).filter(|line| !line.trim().is_empty()));
        if let Some(line) = from_old {
            in_old.entry(line).or_insert(distance);
            if let Some(&added) = in_new.get(line) {
                return (distance, added);
            }
        }
        if let Some(line) = from_new {
            in_new.entry(line).or_insert(distance);
            if let Some(&removed) = in_old.get(line) {
                return (removed, distance);
            }
        }
    }
    (old.len(), new.len())
}

/// A diff for people to read.
pub fn shown(diff: &str, terminal: Terminal) -> String {
    diff.lines().map(|line| painted(line, terminal)).collect()
}

/// The same with only the two ends of each long run of lines, each cut to the terminal's width.
pub fn abridged(diff: &str, terminal: Terminal) -> String {
    const ENDS: (usize, usize) = (10, 2);
    let lines: Vec<&str> = diff.lines().collect();
    let short = |line: &&str| match Chars(terminal.width.max(40) - 1).prefix(line) {
        head if head.len() < line.len() => painted(&format!("{head}…"), terminal),
        _ => painted(line, terminal),
    };
    let runs = lines.chunk_by(|a, b| a.bytes().next() == b.bytes().next()).map(|run| {
        match run.len().checked_sub(ENDS.0 + ENDS.1).filter(|&hidden| hidden > 2) {
            None => run.iter().map(short).collect::<String>(),
            Some(hidden) => {
                let gap = terminal.paint(DIM, &format!("  … {}", counted(hidden, "more line"))) + "\n";
                run[..ENDS.0].iter().map(short).chain([gap]).chain(run[ENDS.0 + hidden..].iter().map(short)).collect()
            }
        }
    });
    runs.collect()
}

fn painted(line: &str, terminal: Terminal) -> String {
    let style = match line.bytes().next() {
        Some(b'+') => GREEN,
        Some(b'-') => RED,
        Some(b'@') => DIM,
        Some(b'd') => BOLD,
        _ => PLAIN,
    };
    terminal.paint(style, &inert_with_tabs(line)) + "\n"
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn differences_turn_the_old_lines_into_the_new() {
        let mut random = fastrand::Rng::with_seed(5);
        for _ in 0..2_000 {
            let mut lines =
                || (0..random.usize(..12)).map(|_| ["a", "b", "c", ""][random.usize(..4)]).collect::<Vec<_>>();
            let (old, new) = (lines(), lines());
            let (mut rebuilt, mut copied) = (Vec::<&str>::new(), 0);
            for (removed, added) in differences(&old, &new) {
                assert!(!removed.is_empty() || !added.is_empty());
                rebuilt.extend(old[copied..removed.start].iter().chain(&new[added]));
                copied = removed.end;
            }
            rebuilt.extend(&old[copied..]);
            assert_eq!(rebuilt, new, "from {old:?}");
        }
    }
}
