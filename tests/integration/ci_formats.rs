//! Annotations, SARIF and the job summary, as GitHub reads them.

use pulldown_cmark::{Event, Options, Parser, TagEnd};
use serde_json::{Value, json};

use crate::sandbox::{Sandbox, text};

/// Lines of 100 characters with their line break, so that a cap of 40,000 falls after line 400.
fn lines(count: usize) -> String {
    (0..count).map(|number| format!("{:.<99}\n", format!("Rule {number} "))).collect()
}

fn annotations(sandbox: &Sandbox, code: i32) -> Vec<String> {
    sandbox.run(&["check", "--format=github"]).exits(code).stdout.lines().map(str::to_owned).collect()
}

fn sarif_run(sandbox: &Sandbox) -> Value {
    sandbox.run(&["check", "--format=sarif"]).json()["runs"][0].take()
}

fn location(result: &Value) -> &Value {
    &result["locations"][0]["physicalLocation"]
}

fn summary(sandbox: &Sandbox, args: &[&str]) -> String {
    sandbox.run(&[&["report", "--format=markdown", "--profile=200k"], args].concat()).exits(0).stdout
}

/// What a reader sees of each table row and paragraph, with ` ¦ ` after a cell. Fails on a link or an HTML element.
fn rendered(markdown: &str) -> Vec<String> {
    let mut shown = String::new();
    for event in Parser::new_ext(markdown, Options::ENABLE_TABLES | Options::ENABLE_STRIKETHROUGH) {
        match event {
            Event::Text(text) | Event::Code(text) => shown += &text,
            Event::End(TagEnd::TableCell) => shown += " ¦ ",
            Event::End(TagEnd::TableHead | TagEnd::TableRow | TagEnd::Paragraph | TagEnd::Heading(_)) => shown += "\n",
            Event::InlineHtml(html) | Event::Html(html) => assert_eq!(&*html, "<!-- -->", "in:\n{markdown}"),
            Event::End(TagEnd::Link | TagEnd::Image) => panic!("a link in:\n{markdown}"),
            _ => {}
        }
    }
    shown.lines().map(|line| line.trim_end_matches(" ¦ ").to_owned()).collect()
}

#[test]
fn an_annotation_points_at_the_cut_and_names_its_place_in_the_log() {
    let sandbox = Sandbox::new(&[("src/CLAUDE.md", &lines(450))]);
    let finding = sandbox.json(&["check"])["findings"][0].take();
    let (message, help) = (text(&finding["message"]), text(&finding["help"]));
    let said = format!("{message}\nhelp: {help}").replace('%', "%25").replace('\n', "%0A");
    assert_eq!(
        annotations(&sandbox, 1),
        [
            format!(
                "::error file=src/CLAUDE.md,line=401,col=1,title=loadlint prefix-only::src/CLAUDE.md:401:1: prefix-only: {said}"
            ),
            "1 error in 1 instruction file on 200k, 1m and 1m-4.6.".into()
        ]
    );
}

#[test]
fn each_severity_has_the_level_that_its_format_knows() {
    let files = [("CLAUDE.md", "See @~/mine.md\n"), ("a/CLAUDE.md", &lines(390)), ("b/CLAUDE.md", &lines(450))];
    let sandbox = Sandbox::new(&files);
    let output = annotations(&sandbox, 1);
    let commands: Vec<&str> = output.iter().filter_map(|line| line.strip_prefix("::")?.split(',').next()).collect();
    assert_eq!(commands, ["error file=b/CLAUDE.md", "warning file=a/CLAUDE.md"]);
    let run = sarif_run(&sandbox);
    let levels: Vec<&str> = run["results"].as_array().unwrap().iter().map(|it| text(&it["level"])).collect();
    assert_eq!(levels, ["error", "warning", "note"]);
}

#[test]
fn the_log_says_when_github_will_not_annotate_everything() {
    let sandbox = Sandbox::new(&[]);
    for folder in 0..10 {
        sandbox.write(format!("{folder}/CLAUDE.md"), "See @./gone.md\n");
    }
    assert_eq!(annotations(&sandbox, 1).len(), 11);
    sandbox.write("10/CLAUDE.md", "See @./gone.md\n");
    let output = annotations(&sandbox, 1);
    assert_eq!(output.iter().filter(|line| line.starts_with("::error ")).count(), 11);
    assert_eq!(output[12], "GitHub annotates the first 10 of each severity. This log has them all.");
}

#[test]
fn paths_count_from_the_top_of_the_repository() {
    let sandbox = Sandbox::new(&[("app/loadlint.toml", ""), ("app/CLAUDE.md", "See @./gone.md\n")]);
    let output = sandbox.run_in("app", &["check", "--format=github"]).exits(1).stdout;
    assert!(output.starts_with("::error file=app/CLAUDE.md,line=1,col=5,"), "{output}");
    let log = sandbox.run_in("app", &["check", "--format=sarif"]).exits(1).json();
    assert_eq!(location(&log["runs"][0]["results"][0])["artifactLocation"]["uri"], "app/CLAUDE.md");
}

#[cfg(unix)]
#[test]
fn a_file_name_cannot_end_a_property_or_start_a_command() {
    let sandbox = Sandbox::new(&[
        ("a,line=9::b %0A 规/CLAUDE.md", "See @./gone.md\n"),
        ("c\n::add-mask::x\r\u{1b}[2J/CLAUDE.md", &lines(450)),
    ]);
    let output = annotations(&sandbox, 1);
    let properties: Vec<&str> = output.iter().filter_map(|line| line.strip_prefix("::")?.split("::").next()).collect();
    assert_eq!(
        properties,
        [
            "error file=a%2Cline=9%3A%3Ab %250A 规/CLAUDE.md,line=1,col=5,title=loadlint broken-import",
            r"error file=c%0A%3A%3Aadd-mask%3A%3Ax%0D\u{1b}[2J/CLAUDE.md,line=401,col=1,title=loadlint prefix-only",
        ]
    );
    assert_eq!(output.len(), 3);
    assert!(!output.concat().contains(char::is_control), "{output:?}");
}

#[test]
fn sarif_has_what_code_scanning_requires_even_with_no_findings() {
    let log = Sandbox::new(&[("CLAUDE.md", "Be brief.\n")]).run(&["check", "--format=sarif"]).exits(0).json();
    assert_eq!(log["version"], "2.1.0");
    assert_eq!(log["$schema"], "https://json.schemastore.org/sarif-2.1.0.json");
    assert_eq!(log["runs"][0]["results"], json!([]));
    let driver = &log["runs"][0]["tool"]["driver"];
    assert_eq!(driver["name"], "loadlint");
    let rules = driver["rules"].as_array().unwrap();
    assert_eq!(rules.len(), Sandbox::without_git(&[]).json(&["explain"])["rules"].as_array().unwrap().len());
    for rule in rules {
        for description in ["shortDescription", "fullDescription"] {
            assert!((1..=1024).contains(&text(&rule[description]["text"]).len()), "{rule}");
        }
        assert!(text(&rule["help"]["text"]).starts_with(text(&rule["shortDescription"]["text"])), "{rule}");
    }
}

#[test]
fn a_sarif_result_names_its_rule_and_counts_columns_in_utf16() {
    let run = sarif_run(&Sandbox::new(&[("规 #1%/CLAUDE.md", "\u{feff}# Title\r\n\r\n🦀 @./gone.md\r\n")]));
    let result = &run["results"][0];
    assert_eq!(result["ruleId"], "broken-import");
    assert_eq!(run["tool"]["driver"]["rules"][result["ruleIndex"].as_u64().unwrap() as usize]["id"], "broken-import");
    assert_eq!(run["columnKind"], "utf16CodeUnits");
    assert_eq!(location(result)["artifactLocation"]["uri"], "%E8%A7%84%20%231%25/CLAUDE.md");
    assert_eq!(location(result)["region"], json!({"startLine": 3, "startColumn": 4, "endLine": 3, "endColumn": 14}));
}

#[cfg(unix)]
#[test]
fn sarif_names_the_target_of_a_link_since_code_scanning_cannot_show_a_link() {
    let sandbox = Sandbox::new(&[("docs/big.md", &lines(450))]);
    sandbox.link("src/CLAUDE.md", "../docs/big.md");
    assert_eq!(location(&sarif_run(&sandbox)["results"][0])["artifactLocation"]["uri"], "docs/big.md");
}

#[test]
fn a_fingerprint_outlives_edits_and_tells_findings_apart() {
    let sandbox = Sandbox::new(&[]);
    let fingerprints = |content: &str| -> Vec<Value> {
        sandbox.write("CLAUDE.md", content);
        let run = sarif_run(&sandbox);
        let results = run["results"].as_array().unwrap();
        results.iter().map(|it| it["partialFingerprints"]["primaryLocationLineHash"].clone()).collect()
    };
    let before = fingerprints("@./a.md\n\n@./b.md\n");
    assert_ne!(text(&before[0]), text(&before[1]));
    assert_eq!(fingerprints("# Title\n\nSee @./b.md\n"), before[1..]);
}

#[test]
fn text_in_a_sarif_message_makes_no_link_or_placeholder() {
    let message = |heading: &str| {
        let sandbox = Sandbox::new(&[("src/CLAUDE.md", &format!("{}\n# `{heading}`\n", lines(450)))]);
        sandbox.commit_all();
        sandbox.write("src/CLAUDE.md", lines(100));
        let log = sandbox.run(&["check", "--since=main", "--format=sarif"]).exits(1).json();
        text(&log["runs"][0]["results"][0]["message"]["text"]).to_owned()
    };
    for (heading, written) in [("[a](1)", r"\[a\](1)"), (r"\[a\](1)", r"\\\[a\\\](1)"), ("{0} [ab]", "{{0}} [ab]")] {
        let message = message(heading);
        assert!(message.contains(written), "{message}");
    }
}

#[test]
fn the_summary_puts_losses_and_changes_first() {
    let sandbox = Sandbox::new(&[("CLAUDE.md", &lines(2)), ("a/CLAUDE.md", &lines(1)), ("old/CLAUDE.md", &lines(3))]);
    sandbox.write("z/CLAUDE.md", lines(5));
    sandbox.commit_all();
    let base = sandbox.git(&["rev-parse", "HEAD"]);
    sandbox.write("CLAUDE.md", lines(14));
    sandbox.write("z/CLAUDE.md", lines(4));
    sandbox.write("src/CLAUDE.md", lines(450));
    sandbox.git(&["rm", "--quiet", "old/CLAUDE.md"]);
    let shown = rendered(&summary(&sandbox, &["--since=main"]));
    assert_eq!(shown[1], format!("Since commit {}, in characters.", &base[..12]));
    assert_eq!(
        shown[3..].iter().filter(|line| !line.starts_with("CHANGE")).collect::<Vec<_>>(),
        [
            "PROFILE ¦ LAUNCH NOW ¦ LAUNCH",
            "200k ¦ 1,399 ¦ +1,200",
            "More text is lost",
            "+5,000 ¦ whole → cut at line 401 ¦ src/CLAUDE.md",
            "Edited, and loads at launch",
            "+1,200 ¦ CLAUDE.md",
            "Now loads on demand",
            "+44,999 ¦ src/CLAUDE.md",
            "No longer loads on demand",
            "-299 ¦ old/CLAUDE.md",
            "Edited, and not part of a launch in the root",
            "-100 ¦ z/CLAUDE.md",
        ]
    );
}

#[test]
fn the_summary_of_nothing_says_so() {
    assert_eq!(
        rendered(&summary(&Sandbox::new(&[]), &[])),
        ["What each model loads", "No instruction files found (CLAUDE.md, .claude/rules, AGENTS.md)."]
    );
}

#[cfg(unix)]
#[test]
fn file_names_stay_text_in_the_summary() {
    let names = [r"`a``|b\|c", "<img src=x>", "[a](b) *c* ~~d~~ &amp;", "www.example.com @sam #1 $x$ :tada:", "e\n# f"];
    for name in names {
        let (path, shown_path) = (format!("{name}/CLAUDE.md"), format!("{}/CLAUDE.md", name.replace('\n', r"\n")));
        let sandbox = Sandbox::new(&[(&path, &lines(1))]);
        let row = rendered(&summary(&sandbox, &[])).pop().unwrap();
        assert_eq!(row, format!("██████████ ¦ 99 ¦ {shown_path}"));

        sandbox.commit_all();
        sandbox.git(&["rm", "--quiet", "-r", "."]);
        let markdown = summary(&sandbox, &["--since=main"]);
        assert_eq!(rendered(&markdown).last().unwrap(), &format!("-99 ¦ {shown_path}"));

        // In a sentence GitHub links these by itself, which CommonMark does not.
        sandbox.write(&path, lines(1));
        sandbox.write(format!("{name}/a.ts"), "");
        let markdown = summary(&sandbox, &[]);
        let sentence = markdown.lines().find(|line| line.starts_with("The heaviest")).unwrap();
        assert!(rendered(sentence)[0].contains(&name.replace('\n', r"\n")), "{sentence}");
        assert!(!["www.", "@sam", "#1"].iter().any(|link| sentence.contains(link)), "{sentence}");
    }
}

#[cfg(unix)]
#[test]
fn the_summary_keeps_within_githubs_limit_and_keeps_the_loss() {
    let sandbox = Sandbox::new(&[("z/CLAUDE.md", &lines(450))]);
    let folder = vec!["|".repeat(250); 3].join("/");
    for number in 0..700 {
        sandbox.write(format!(".claude/rules/{folder}/{number}.md"), "Be brief.\n");
    }
    let markdown = summary(&sandbox, &["--all"]);
    assert!(markdown.len() < 1 << 20);
    let shown = rendered(&markdown);
    assert!(shown.iter().any(|row| row.ends_with(" ¦ z/CLAUDE.md:401")));
    let listed = shown.iter().filter(|row| row.contains(" ¦ .claude/rules/")).count();
    assert!(shown.contains(&format!("Left out for size: {} more rows.", 701 - listed)));
}
