//! Where the text is cut, and what each part carries with it.

use super::{RULE, assert_arrives, loaded, refused, split};
use crate::sandbox::{Sandbox, prose, scoped};

/// The content of each part of a scoped rule with this body, without the frontmatter.
fn parts_of(body: &str) -> Vec<String> {
    let sandbox = Sandbox::new(&[(RULE, &scoped("*.ts", body)), ("a.ts", "")]);
    let contents = split(&sandbox, &[RULE]).into_iter().map(|part| sandbox.read(&part));
    contents.map(|it| it.strip_prefix(&scoped("*.ts", "")).unwrap().trim_start().to_owned()).collect()
}

fn repeated(count: usize, line: impl Fn(usize) -> String) -> String {
    (0..count).map(line).collect()
}

#[test]
fn the_highest_heading_level_that_fits_is_cut() {
    let chapter = prose(20_000).replace("## ", "### ");
    let parts = parts_of(&format!(
        "# Guide\n\n## Build\n\n{chapter}\n## Test\n\n{chapter}\n<!-- why -->\n## Ship\n\n{chapter}"
    ));
    assert_eq!(parts[0], format!("# Guide\n\n## Build\n\n{chapter}"));
    assert_eq!(parts[1], format!("# Guide (continued)\n\n## Test\n\n{chapter}"));
    assert_eq!(parts[2], format!("# Guide (continued)\n\n<!-- why -->\n## Ship\n\n{chapter}"));
}

#[test]
fn a_table_is_cut_between_rows_under_its_header() {
    let header = "| Name | Use |\n|---|---|\n";
    let parts = parts_of(&format!("{header}{}", repeated(2_000, |row| format!("| n{row} | One. Two. Three. |\n"))));
    assert!(parts.len() > 1);
    assert!(parts.iter().all(|part| part.starts_with(header) && part.ends_with("Three. |\n")));
}

#[test]
fn a_repeated_header_keeps_the_target_of_its_link() {
    let table = format!("| [Name](names.md) |\n|---|\n{}", "| One row of the table |\n".repeat(2_000));
    let sandbox = Sandbox::new(&[("pkg/CLAUDE.md", &table), ("pkg/names.md", "")]);
    assert!(
        sandbox.read(&split(&sandbox, &["pkg/CLAUDE.md"])[1]).starts_with("| [Name](../../names.md) |\n|---|\n| One")
    );
}

#[test]
fn a_deep_list_keeps_the_items_around_it() {
    let items = repeated(2_000, |item| format!("      - Item number {item} of the list\n"));
    let parts = parts_of(&format!("1. **Outer** item\n   - Inner @sam item\n\n{items}"));
    assert!(
        parts[1].starts_with("1. **Outer** item (continued)\n\n   - Inner @sam item (continued)\n\n      - Item"),
        "{:.200}",
        parts[1]
    );
}

#[test]
fn one_long_line_is_cut_between_sentences() {
    for sentence in ["Run `a. B` as e.g. Sam does, and **x. Y** too. ", "这是一个很长的句子😀。"] {
        let line = sentence.repeat(90_000 / sentence.chars().count());
        let parts = parts_of(&format!("> {line}\n"));
        let pieces = parts.iter().map(|part| part.strip_prefix("> ").unwrap().trim_end());
        assert!(pieces.clone().all(|piece| piece.ends_with(sentence.trim_end())));
        assert_eq!(pieces.collect::<String>().replace(' ', ""), line.replace(' ', ""));
    }
}

#[test]
fn what_cannot_be_cut_is_refused_by_line() {
    let cases = [
        (
            format!("```\n{}```\n", "# Not a heading.\n\n".repeat(3_000)),
            "line 7 starts 54,007 characters of one code block",
        ),
        (
            format!("| a |\n|---|\n| {} |\n", "One. Two. ".repeat(5_000)),
            "line 9 starts 50,005 characters of one table row",
        ),
        ("x".repeat(50_000), "no break between sentences"),
    ];
    for (block, reason) in cases {
        let sandbox = Sandbox::new(&[(RULE, &scoped("*.ts", &format!("# Title\n\n{block}")))]);
        refused(&sandbox, &[RULE]).says(reason);
    }
}

#[test]
fn imports_and_links_keep_their_targets() {
    let tail = "# End\n\nAsk @sam first.\nSee @docs/a.md. And @../top.md [b](./docs/b.md#x) ![c](<c d.png>) [web](https://example.invalid/x)\n\
                [top](#start) [end](#end) [d][] `[code](x.md)` <img src=\"e.png\">\n";
    let head = "# Start\n\nSee [the end](#end).\n\n[d]: docs/d.md\n\n";
    let body = format!("{head}{0}\n{tail}\n{0}", prose(25_000));
    let files = [("pkg/CLAUDE.md", body.as_str()), ("pkg/docs/a.md", "A."), ("top.md", "Top."), ("pkg/a.ts", "")];
    let sandbox = Sandbox::new(&files);
    for linked in ["pkg/docs/b.md", "pkg/docs/d.md", "pkg/c d.png", "pkg/e.png"] {
        sandbox.write(linked, "");
    }
    assert_eq!(split(&sandbox, &["pkg/CLAUDE.md"]), ["pkg/CLAUDE.md", "pkg/.claude/rules/end.md"]);
    assert!(sandbox.read("pkg/CLAUDE.md").contains("[the end](.claude/rules/end.md#end)"));
    let expected = "# End\n\nAsk @sam first.\nSee @../../docs/a.md. And @../../../top.md [b](../../docs/b.md#x) ![c](<../../c d.png>) [web](https://example.invalid/x)\n\
                    [top](../../CLAUDE.md#start) [end](#end) [d][] `[code](x.md)` <img src=\"../../e.png\">\n";
    assert_eq!(
        sandbox.read("pkg/.claude/rules/end.md"),
        format!("{expected}\n{}\n[d]: ../../docs/d.md\n", prose(25_000))
    );
    assert_arrives(&sandbox, ".", &["pkg/a.ts"], "demand", "A.\nTop.");
}

#[test]
fn crlf_and_a_byte_order_mark_survive() {
    let content = format!("\u{feff}{}", scoped("*.ts", &format!("# T\n\n{}", prose(80_000)))).replace('\n', "\r\n");
    let sandbox = Sandbox::new(&[(RULE, &content), ("a.ts", "")]);
    for part in split(&sandbox, &[RULE]).iter().map(|part| sandbox.read(part)) {
        assert_eq!(part.matches('\n').count(), part.matches("\r\n").count());
    }
    assert!(content.starts_with(&sandbox.read(RULE)));
    assert_eq!(loaded(&sandbox, ".", &["a.ts"]).len(), 3);
}

#[test]
fn comments_survive_and_take_no_room() {
    let comment = format!("<!--\n{}-->", "# Old\n\n".repeat(9_000));
    let parts = parts_of(&format!("{0}\n{comment}\n\n{0}", prose(25_000)));
    assert_eq!(parts.len(), 2);
    assert!(parts.concat().contains(&comment));
}

#[test]
fn a_suppression_follows_the_finding_that_it_covers() {
    let body = format!("<!-- loadlint-ignore broken-import -->\n@gone.md\n\n{}\n@later.md\n", prose(60_000));
    let sandbox = Sandbox::new(&[("pkg/CLAUDE.md", &body)]);
    split(&sandbox, &["pkg/CLAUDE.md"]);
    assert_eq!(sandbox.findings(&[]), [""; 0]);
}

#[test]
fn the_plan_shows_control_characters_as_text() {
    let body = prose(60_000).replace("## Section", "## \u{1b}[2J\u{7}Section");
    let run = Sandbox::new(&[("pkg/CLAUDE.md", &body)]).run(&["split", "pkg/CLAUDE.md"]).exits(0);
    assert!(!run.stdout.contains(['\u{1b}', '\u{7}']));
    run.says(r"\u{1b}[2J");
}

#[test]
fn every_part_says_what_its_list_is() {
    let list = repeated(700, |item| format!("- Command number {item} of the list, which goes on for a while\n"));
    let cases = [
        ("**Never run any of these:**\n\n", "", "**Never run any of these:**\n\n- Command"),
        ("Never run the commands\nbelow.\n", "", "Never run the commands below. (continued)\n\n- Command"),
        ("**Forbidden**\n\nAll of it.\n\n```\nrm\n```\n\n", "", "**Forbidden** (continued)\n\n- Command"),
        ("禁止执行：\n\n", "", "禁止执行：\n\n- Command"),
        ("Never:\n\nOn staging:\n- a\n\nLive:\n", "", "Never:\n\nLive:\n\n- Command"),
        ("Always:\n- a\nNever:\n", "", "Never:\n\n- Command"),
        ("<a><never>\n", "</never></a>\n", "<a>\n<never>\n- Command"),
        ("<never>Avoid\n\n", "at all times.</never>\n", "<never>\n\nAvoid (continued)\n\n- Command"),
        (
            "<details>\n<summary>Banned</summary>\n\n",
            "</details>\n",
            "<details>\n\n<summary>Banned</summary> (continued)\n\n- Command",
        ),
    ];
    for (before, after, opening) in cases {
        let parts = parts_of(&format!("{before}{list}{after}"));
        assert!(parts[1].starts_with(opening), "{:.200}", parts[1]);
        assert!(parts.iter().all(|part| part.matches('<').count() == 2 * part.matches("</").count()), "{before}");
    }
}

#[test]
fn an_import_in_a_wrapper_stays_as_live_or_as_dead_as_it_was() {
    let list = repeated(350, |item| format!("- Command number {item} of the list, which goes on for a while\n"));
    for (gap, files) in [("", 2), ("\n", 3)] {
        let body = format!("<rules>\n## A\n{list}{gap}{list}- @a.md\n</rules>\n");
        let sandbox = Sandbox::new(&[("pkg/CLAUDE.md", &body), ("pkg/a.md", "A.")]);
        split(&sandbox, &["pkg/CLAUDE.md"]);
        assert_eq!(loaded(&sandbox, ".", &["pkg/a.ts"]).len(), files);
    }
}

#[test]
fn parts_are_of_a_like_size() {
    let (small, large) = (prose(3_500).replace("## ", "### "), prose(35_500).replace("## ", "### "));
    for large in [large.clone(), large.lines().filter(|line| line.starts_with('-')).collect::<Vec<_>>().join("\n")] {
        let parts = parts_of(&format!("## Small\n\n{small}\n## Large\n\n{large}"));
        assert_eq!(parts.len(), 2);
        assert!(parts[0].len().abs_diff(parts[1].len()) < 2_000, "{} and {}", parts[0].len(), parts[1].len());
    }
}
