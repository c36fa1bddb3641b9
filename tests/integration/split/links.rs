//! Which links in the text that moves are given a new path.

use super::split;
use crate::sandbox::Sandbox;

/// What becomes of `body` when its section moves from the root to `.claude/rules`.
fn moved(body: &str) -> String {
    let content = format!("# Top\n\nText.\n\n## UI\n\n{body}");
    let names = ["src/a.ts", "docs/style.md", "docs/a b.md", "docs/规则.md", "docs/f(1).md", "main.js", "logo.png"];
    let files: Vec<_> = names.into_iter().map(|name| (name, "")).chain([("CLAUDE.md", content.as_str())]).collect();
    let sandbox = Sandbox::new(&files);
    let parts = split(&sandbox, &["CLAUDE.md", "--section", "UI", "--paths", "src/**"]);
    sandbox.read(&parts[1]).split_once("## UI\n\n").unwrap().1.to_owned()
}

/// `§` marks each place where the way back to the root must appear.
#[track_caller]
fn assert_moves(marked: &str) {
    assert_eq!(moved(&marked.replace('§', "")), marked.replace('§', "../../"));
}

#[test]
fn every_spelling_of_an_existing_path_is_retargeted() {
    assert_moves(
        "[a](§docs/a%20b.md) [b](<§docs/a b.md> \"T\") [c](§docs/style.md?plain=1#x 'T') [d](§docs/) ![e](§logo.png)\n\
         [f](§docs/%E8%A7%84%E5%88%99.md) [g](§docs/f(1).md) [h](§docs/f\\(1\\).md) [![i](§logo.png)](§docs) [j]\n\
         <a class=x HREF='§docs/style.md'><img\nsrc=§logo.png></a>\n\n[j]: <§docs/a b.md>\n",
    );
}

#[test]
fn what_only_looks_like_a_link_stays() {
    assert_moves(
        "Call handlers[name](req) or load[0](src). [a](gone.md) [b](../gone.md) [c](/docs/style.md) [d](mailto:a)\n\n\
         <script src=\"main.js\"></script>\n\n<example>\n<img src=\"logo.png\">\n</example>\n\n    [e](main.js)\n\n\
         `<img src=\"logo.png\">`\n",
    );
}

#[test]
fn wrappers_hold_links_and_code() {
    assert_moves(
        "<rules>\nRead [a](§docs/style.md), not `[b](docs/style.md)`.\n```\n[c](docs/style.md)\n\n[d](docs/style.md)\n```\n\
         <never_do>Skip [e](§docs/style.md)</never_do>\n\n    <rule>\n        [f](§main.js) [g]\n    </rule>\n\
         [g]: §docs/style.md\n</rules>\n",
    );
}

#[test]
fn a_footnote_is_no_definition_but_may_hold_links() {
    assert_moves("One[^1], two[^2].\n\n[^1]: docs\n\n[^2]: [a](§docs/style.md)\n\n    And [b](§main.js).\n");
}

#[test]
fn links_to_the_file_itself_follow_their_heading() {
    let text =
        moved("[a](CLAUDE.md#ui) [b](./CLAUDE.md#top) [c](/CLAUDE.md#top) [d](CLAUDE.md)\n\n### Top\n\n[e](#top-1)\n");
    let expected = "[a](#ui) [b](../../CLAUDE.md#top) [c](../../CLAUDE.md#top) [d](../../CLAUDE.md)\n\n### Top\n\n";
    assert!(text.starts_with(expected), "{text}");
}
