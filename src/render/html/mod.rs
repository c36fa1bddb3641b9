//! `report --format html`: one file that shows where a session's context goes, and needs no server or network.
//!
//! Every sentence, figure and table is written here, so the page reads without scripts. The script adds only the choice
//! of a profile and the treemap, which it lays out from a block of JSON.
//!
//! People paste the file into chats. Of the project it holds names, sizes and the headings of shared prose, and each of
//! those passes through [`escape`].

mod areas;
mod comparison;
mod escape;
mod panel;
mod sections;
mod view;

use base64::prelude::{BASE64_STANDARD, Engine};
use serde::Serialize;

use self::areas::Area;
use self::escape::Text;
use self::sections::Divider;
use self::view::View;
use super::check::NO_FILES;
use super::page::gathered;
use super::report::Report;
use crate::model::{Profile, Survey};
use crate::text::listed;

const MOST_SECTIONS_OF_A_FILE: usize = 60;
const STYLE: &str = include_str!("page.css");
const SCRIPT: &str = include_str!("page.js");

/// The stripes that mark lost text in each bar.
const STRIPES: &str = "<svg class=\"patterns\" aria-hidden=\"true\"><pattern id=\"stripes\" width=\"6\" height=\"6\" \
    patternUnits=\"userSpaceOnUse\" patternTransform=\"rotate(45)\"><rect width=\"6\" height=\"6\"/>\
    <rect class=\"stripe\" width=\"2\" height=\"6\"/></pattern></svg>";

/// How the command line narrows or widens the page.
pub struct Extent {
    /// The PATHs, from the root.
    pub paths: Vec<String>,
    /// Whether to draw and list everything, however large the page gets.
    pub is_complete: bool,
}

impl Extent {
    fn most(&self, usual: usize) -> usize {
        if self.is_complete { usize::MAX } else { usual }
    }
}

/// A view, with the profiles that share it.
type Shared<'a> = (View<'a>, Vec<&'a Profile>);

pub fn page(report: &Report, survey: &Survey, extent: &Extent) -> String {
    let mut divider = Divider::new(survey.project, extent.most(MOST_SECTIONS_OF_A_FILE));
    let views = report
        .costs
        .iter()
        .enumerate()
        .map(|(index, (profile, _))| (View::new(report, survey, index, extent, &mut divider), *profile));
    let views: Vec<Shared> = gathered(views);
    let folder = survey.project.root.file_name().unwrap_or_default().to_string_lossy();
    let title = format!("What the model receives from {}", Text(&folder));
    let content = if report.files.is_empty() && extent.paths.is_empty() {
        format!("<p class=\"headline\">{}</p>\n", Text(NO_FILES))
    } else {
        let panels: String = views.iter().map(|(view, it)| panel::panel(view, &names(it), extent)).collect();
        [chooser(&views), panels, comparison::section(report, &views, extent), maps(&views)].concat()
    };
    let narrowed = match extent.paths.as_slice() {
        [] => String::new(),
        paths => format!(
            "<p class=\"aside\">Only the files in {} are drawn and listed. The costs are those of the whole project.</p>",
            listed(paths.iter().map(|path| escape::path(path)), 5)
        ),
    };
    let policy = format!(
        "default-src 'none'; style-src '{}'; script-src '{}'; base-uri 'none'; form-action 'none'; \
         require-trusted-types-for 'script'",
        digest(STYLE),
        digest(SCRIPT)
    );
    format!(
        r#"<!doctype html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta http-equiv="Content-Security-Policy" content="{policy}">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta name="color-scheme" content="light dark">
<title>{title}</title>
<style>{STYLE}</style>
</head>
<body>
{STRIPES}
<main>
<header><h1>{title}</h1>{narrowed}</header>
{content}</main>
<footer>Made by loadlint {version}, for Claude Code {client}. Sizes are in characters (UTF-16 code units), not tokens.
Of the project, this page holds only names, sizes and headings.</footer>
<script type="module">{SCRIPT}</script>
</body>
</html>
"#,
        version = env!("CARGO_PKG_VERSION"),
        client = Text(&report.client),
    )
}

/// How a Content-Security-Policy names the one script or style sheet that it allows.
fn digest(source: &str) -> String {
    format!("sha256-{}", BASE64_STANDARD.encode(hmac_sha256::Hash::hash(source.as_bytes())))
}

fn names(profiles: &[&Profile]) -> String {
    profiles.iter().map(|profile| profile.name.as_str()).collect::<Vec<_>>().join(", ")
}

/// Hidden until the script runs. Without it, the panels stand one below the other.
fn chooser(views: &[Shared]) -> String {
    let choices = views.iter().enumerate().map(|(index, (view, profiles))| {
        format!(
            "<label><input type=\"radio\" name=\"profile\" autocomplete=\"off\"{}><b>{}</b> <span>{}</span></label>",
            if index == 0 { " checked" } else { "" },
            Text(&names(profiles)),
            view.client.title,
        )
    });
    format!("<fieldset id=\"chooser\" hidden><legend>Profile</legend>{}</fieldset>\n", choices.collect::<String>())
}

/// The script's input. Profiles mostly agree, so each group of areas is written once and the panels point to it.
fn maps(views: &[Shared]) -> String {
    #[derive(Default, Serialize)]
    struct Maps<'a> {
        groups: Vec<&'a Area>,
        /// For each panel, indexes into `groups`.
        panels: Vec<Vec<usize>>,
    }
    let mut maps = Maps::default();
    for (view, _) in views {
        let indexes = view.groups.iter().map(|group| {
            maps.groups.iter().position(|known| *known == group).unwrap_or_else(|| {
                maps.groups.push(group);
                maps.groups.len() - 1
            })
        });
        maps.panels.push(indexes.collect());
    }
    format!("<script type=\"application/json\" id=\"maps\">{}</script>\n", escape::json(&maps))
}

/// `items` are markup.
fn list(class: &str, items: Vec<String>) -> String {
    if items.is_empty() {
        return String::new();
    }
    format!("<ul class=\"{class}\"><li>{}</li></ul>\n", items.join("</li><li>"))
}

/// `headings` and `rows` are markup. In a narrow window the table scrolls, and the page does not.
fn table(title: &str, headings: &str, rows: &str) -> String {
    format!(
        "<div class=\"table\"><table aria-label=\"{}\">\n<thead><tr>{headings}</tr></thead>\n<tbody>\n{rows}</tbody></table></div>\n",
        Text(title)
    )
}
