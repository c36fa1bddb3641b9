//! `report --format html`: what the file holds, and what it must not. `.ci/html` opens it in a browser.

use regex::Regex;
use serde_json::Value;

use crate::sandbox::{Sandbox, prose, scoped, text};

struct Page {
    html: String,
    /// What the script draws.
    maps: Value,
}

impl Page {
    fn of(sandbox: &Sandbox, args: &[&str]) -> Self {
        let html = sandbox.run(&[&["report", "--format", "html"], args].concat()).exits(0).stdout;
        let json = html.split_once("id=\"maps\">").map_or("null", |(_, rest)| rest.split_once("</script>").unwrap().0);
        Self { maps: serde_json::from_str(json).unwrap(), html }
    }

    /// What a reader sees without scripts.
    fn words(&self) -> String {
        let main = self.html.split_once("<main>").unwrap().1.split("<script").next().unwrap();
        let bare = Regex::new("</?(b|strong|span|bdi|code)( [^>]*)?>").unwrap().replace_all(main, "");
        Regex::new(r"(<[^>]*>|\s)+").unwrap().replace_all(&bare, " ").into_owned()
    }

    #[track_caller]
    fn says(&self, phrase: &str) -> &Self {
        assert!(self.words().contains(phrase), "no {phrase:?} in:\n{}", self.words());
        self
    }

    /// Of the first panel.
    #[track_caller]
    fn group(&self, kind: &str) -> &Value {
        self.groups().find(|group| group["kind"] == kind).unwrap()
    }

    fn groups(&self) -> impl Iterator<Item = &Value> {
        self.maps["panels"][0].as_array().unwrap().iter().map(|index| &self.maps["groups"][number(index)])
    }

    /// Each drawn file of the first panel, with its whole path.
    fn files(&self) -> Vec<(String, &Value)> {
        fn walk<'a>(area: &'a Value, folder: &str, files: &mut Vec<(String, &'a Value)>) {
            for part in parts(area) {
                let path = format!("{folder}{}", text(&part["name"]));
                if part["kind"] == "file" { files.push((path, part)) } else { walk(part, &path, files) }
            }
        }
        let mut files = Vec::new();
        self.groups().for_each(|group| walk(group, "", &mut files));
        files
    }

    #[track_caller]
    fn file(&self, path: &str) -> &Value {
        self.files().into_iter().find(|(other, _)| other == path).unwrap().1
    }
}

fn parts(area: &Value) -> &[Value] {
    area["parts"].as_array().map_or(&[], Vec::as_slice)
}

/// An absent figure is zero.
fn number(value: &Value) -> usize {
    value.as_u64().unwrap_or(0) as usize
}

fn grouped(value: &Value) -> String {
    let digits = number(value).to_string();
    let groups: Vec<&str> = digits.as_bytes().rchunks(3).rev().map(|it| std::str::from_utf8(it).unwrap()).collect();
    groups.join(",")
}

#[track_caller]
fn assert_parts_add_up(area: &Value) {
    for key in ["arrives", "lost"].into_iter().filter(|_| !parts(area).is_empty()) {
        let sum: usize = parts(area).iter().map(|part| number(&part[key])).sum();
        assert_eq!(sum, number(&area[key]), "{key} of {}", area["name"]);
    }
    parts(area).iter().for_each(assert_parts_add_up);
}

fn skill(description: &str) -> String {
    format!("---\ndescription: {description}\n---\n# Steps\n\nDo it.\n")
}

/// Loses text in a rule, a nested file, the skill listing and Codex's budget.
fn busy_project() -> Sandbox {
    let sandbox = Sandbox::new(&[
        ("CLAUDE.md", &format!("<!-- for people -->\n\n@docs/style.md\n\n{}", prose(9_000))),
        ("docs/style.md", "# 样式 😀\r\n\r\nShort.\r\n\r\n# More\r\n\r\nText.\r\n"),
        ("AGENTS.md", &prose(20_000)),
        ("web/AGENTS.md", &prose(21_000)),
        ("web/CLAUDE.md", &prose(50_000)),
        ("web/app.ts", ""),
        (".claude/rules/ts.md", &scoped("**/*.ts", &prose(45_000))),
        (".claude/agents/helper.md", "---\nname: helper\ndescription: Helps.\n---\nHelp.\n"),
        (".claude/output-styles/terse.md", "---\nname: terse\n---\nBe terse.\n"),
        (".claude/settings.json", r#"{"outputStyle": "terse"}"#),
    ]);
    for index in 0..12 {
        sandbox.write(format!(".claude/skills/s{index}/SKILL.md"), skill(&"Does a thing. ".repeat(30)));
    }
    sandbox
}

#[test]
fn the_figures_equal_those_of_the_json() {
    let sandbox = busy_project();
    for profile in ["200k", "1m", "codex", "copilot", "opencode"] {
        let json = sandbox.json(&["report", "--profile", profile]);
        let page = Page::of(&sandbox, &["--profile", profile, "--all"]);
        let (launch, addons) = (&json["launch"][profile], &json["addons"][profile]);
        let costs = [
            &launch["chars"],
            &addons["skills"]["used"],
            &addons["agent_listing_chars"],
            &addons["output_style_chars"],
        ];
        assert_eq!(number(&page.group("launch")["arrives"]), costs.into_iter().map(number).sum::<usize>(), "{profile}");
        page.says(&format!("Files at launch {} characters in {} file", grouped(&launch["chars"]), launch["files"]));
        if let Some(touch) = json["heaviest_touch"][profile].as_object() {
            page.says(&format!("Most that one read adds {} characters", grouped(&touch["chars"])));
        }
        if let Some(skills) = addons["skills"].as_object() {
            page.says(&format!(
                "Skill listing {} columns, budget {}",
                grouped(&skills["used"]),
                grouped(&skills["budget"])
            ));
            page.says(&format!("gets {} of {} descriptions", skills["arriving"], skills["descriptions"]));
        }
        for row in json["files"].as_array().unwrap() {
            let (path, fate) = (text(&row["path"]), &row["profiles"][profile]);
            if fate["status"] == "never" {
                assert!(page.files().iter().all(|(drawn, _)| drawn != path), "{profile} {path}");
                continue;
            }
            let area = page.file(path);
            assert_eq!(area["arrives"], fate["loaded_chars"], "{profile} {path}");
            assert_eq!(number(&area["lost"]) > 0, !fate["first_lost_line"].is_null(), "{profile} {path}");
            if number(&area["lost"]) > 0 {
                let cells = [&fate["loaded_chars"], &area["lost"], &fate["first_lost_line"]].map(grouped);
                page.says(&format!("{path} {}", cells.join(" ")));
                assert_eq!(
                    number(&area["arrives"]) + number(&area["lost"]),
                    number(&row["chars"]) - skipped(profile, path)
                );
            }
        }
        page.groups().for_each(assert_parts_add_up);
    }
}

/// The characters on disk that are no part of a whole load: Claude Code drops frontmatter and the last line break.
fn skipped(profile: &str, path: &str) -> usize {
    match (profile, path) {
        ("codex", _) => 0,
        (_, ".claude/rules/ts.md") => scoped("**/*.ts", "\n").len(),
        _ => 1,
    }
}

#[test]
fn the_headline_says_what_is_lost() {
    let sandbox = busy_project();
    let page = Page::of(&sandbox, &[]);
    let lost = grouped(&page.group("demand")["lost"]);
    page.says(&format!(
        "characters of instructions; 2 files lose {lost} characters, and 9 of 12 skills lose their description."
    ));
    page.says("Who gets what").says("web/AGENTS.md never cut").says("Listed by name only s");

    let small = Sandbox::new(&[("CLAUDE.md", "Be brief.\n")]);
    Page::of(&small, &[]).says(
        "Claude Code on 200k, 1m, 1m-4.6 A session starts with 9 characters of instructions, and no file is cut.",
    );
    small.write("big/CLAUDE.md", "a\n".repeat(2_200_000));
    Page::of(&small, &[]).says("and 1 file loses text.").says("big/CLAUDE.md 0 all 1");
}

#[test]
fn sections_are_measured_in_the_text_that_loads_and_the_cut_falls_inside_one() {
    let comment = format!("<!--\n{}\n-->", "c".repeat(5_000));
    let lines = "123456789\n".repeat(3_000);
    let body = format!("## One\n\n{comment}\n\n{lines}\n## Two\n\n{lines}\n## Three\n\nThe end.\n");
    let sandbox = Sandbox::new(&[("web/CLAUDE.md", &format!("---\ntitle: x\n---\n{body}"))]);
    let page = Page::of(&sandbox, &["--profile", "200k"]);
    let section = |name: &str| {
        let found = parts(page.file("web/CLAUDE.md")).iter().find(|part| part["name"] == name).unwrap();
        (number(&found["arrives"]), number(&found["lost"]), text(&found["note"]))
    };
    assert_eq!(section("One"), (30_009, 0, "line 4"));
    assert_eq!(section("Two"), (9_987, 20_022, "line 3,011"));
    assert_eq!(section("Three"), (0, 18, "line 6,014"));
}

#[test]
fn only_the_headings_of_shared_prose_are_quoted() {
    let two = |word: &str| format!("# {word} one\n\nBODY\n\n# {word} two\n\nBODY\n");
    let sandbox = Sandbox::new(&[
        (".gitignore", "CLAUDE.local.md\nmine.md\n"),
        ("CLAUDE.local.md", &two("PERSONAL")),
        ("web/CLAUDE.local.md", &two("PERSONAL")),
        ("mine.md", &two("PERSONAL")),
        (".env", &two("SECRET")),
        ("secrets.txt", &two("SECRET")),
        ("build.py", &two("CODE")),
        (".claude/skills/a/SKILL.md", &skill("DESCRIPTION")),
        (".claude/agents/b.md", "---\nname: b\ndescription: DESCRIPTION\n---\nBODY\n"),
    ]);
    sandbox.write("../home/notes.md", two("OUTSIDE"));
    let imports = format!("@mine.md @.env @secrets.txt @build.py @~/notes.md @{}/notes.md", sandbox.home.display());
    for name in ["CLAUDE.md", "GEMINI.md", "AGENTS.md"] {
        sandbox.write(name, format!("{}\n{imports}\n\n<!--\n# COMMENT\n-->\n\n```\n# CODE\n```\n", two("Shared")));
    }
    let absolute = sandbox.root.join("web");
    for args in [&["--all", "--all-clients"][..], &[absolute.to_str().unwrap()]] {
        let page = Page::of(&sandbox, args);
        let base = sandbox.base.file_name().unwrap().to_str().unwrap();
        for private in ["BODY", "PERSONAL", "SECRET", "CODE", "COMMENT", "DESCRIPTION", "OUTSIDE", "notes.md", base] {
            assert!(!page.html.contains(private), "{private} with {args:?}");
        }
    }
    let page = Page::of(&sandbox, &[]);
    assert_eq!(parts(page.file("CLAUDE.md"))[0]["name"], "Shared two");
    let personal = &sandbox.json(&["report"])["launch"]["200k"]["personal_chars"];
    assert_eq!(&page.group("personal")["arrives"], personal);
    page.says("Outside the project, and so not opened or counted:");
}

#[test]
fn users_text_stays_text() {
    let hostile = "</script><!--<img src=x>\"'&amp;##[error]\u{202e}";
    let heading = format!("# `{hostile}`\n\n{}\n# {}\n\nText.\n", prose(41_000), "long ".repeat(5_000));
    let sandbox = Sandbox::new(&[("AGENTS.md", "Hello.\n"), ("web/CLAUDE.md", &heading)]);
    // Windows allows few of these in a name, and a slash starts a folder everywhere.
    let name = if cfg!(unix) { hostile.replace("</script>", "<script>\n") } else { "&amp;\u{202e}".into() };
    sandbox.write(format!("{name}/CLAUDE.md"), prose(41_000));
    sandbox.write(format!(".claude/skills/{name}/SKILL.md"), skill(&"word ".repeat(400)));
    let page = Page::of(&sandbox, &["--all", "--all-clients"]);
    assert_eq!((page.html.matches("<script").count(), page.html.matches("</script").count()), (2, 2));
    for raw in ["<!--", "<img", "\u{202e}", "##[", &"long ".repeat(20)] {
        assert!(!page.html.contains(raw), "{raw}");
    }
    assert_eq!(parts(page.file("web/CLAUDE.md"))[0]["name"], hostile.replace('\u{202e}', "\\u{202e}"));
    page.says("&amp;amp;").says("\\u{202e}/CLAUDE.md");
}

#[test]
fn the_page_allows_nothing_from_outside_and_is_the_same_on_each_run() {
    let page = Page::of(&busy_project(), &["--all-clients"]);
    assert!(page.html.contains("content=\"default-src 'none'; style-src 'sha256-"));
    for outside in ["unsafe-", "http:", "https:", " src=", " href=", "@import"] {
        assert!(!page.html.contains(outside), "{outside}");
    }
    assert!(page.html == Page::of(&busy_project(), &["--all-clients"]).html);
}

#[test]
fn paths_narrow_the_files_but_not_the_costs() {
    let sandbox = busy_project();
    let (whole, narrow) = (Page::of(&sandbox, &[]), Page::of(&sandbox, &["web"]));
    narrow.says("Only the files in web are drawn").says("1 file loses");
    assert_eq!(narrow.files().iter().map(|(path, _)| path).collect::<Vec<_>>(), ["web/CLAUDE.md"]);
    assert_eq!(narrow.group("launch")["arrives"], whole.group("launch")["arrives"]);
    assert!(Page::of(&sandbox, &["."]).html == whole.html);

    whole.says("Not drawn: 13 files of skills");
    assert_eq!(Page::of(&sandbox, &[".claude/skills"]).group("use")["note"], "12 files");
}

#[test]
fn since_is_refused_and_an_empty_project_says_so() {
    let sandbox = Sandbox::new(&[]);
    let run = sandbox.run(&["report", "--format", "html", "--since", "HEAD"]).exits(2).says("use `--format markdown`");
    assert_eq!(run.stdout, "");
    Page::of(&sandbox, &[]).says("No instruction files");
}

#[test]
fn a_large_project_keeps_its_sums_and_its_losses_in_a_small_page() {
    let sandbox = Sandbox::without_git(&[("z/z/CLAUDE.md", &prose(40_100))]);
    for index in 0..1_700 {
        sandbox.write(format!("p{}/m{index}/CLAUDE.md", index % 10), "Be brief.\n");
    }
    let (page, complete) = (Page::of(&sandbox, &["--profile=200k"]), Page::of(&sandbox, &["--profile=200k", "--all"]));
    assert_eq!((page.files().len() < 1_500, complete.files().len()), (true, 1_701));
    assert_eq!(page.group("demand")["arrives"], complete.group("demand")["arrives"]);
    assert_eq!(page.file("z/z/CLAUDE.md")["lost"], complete.file("z/z/CLAUDE.md")["lost"]);
    assert_parts_add_up(page.group("demand"));
    assert!(page.html.len() < 150_000, "{}", page.html.len());
}
