//! A report as GitHub-flavoured Markdown, for a job summary.

use super::check::NO_FILES;
use super::report::{Report, Row};
use super::report_table::{cells, foot, headings};
use super::terminal::{bar, inert};
use crate::text::{counted, grouped};

/// GitHub refuses a step's summary over 1 MiB.
const MAX_TABLE_BYTES: usize = 900_000;

pub fn report(report: &Report) -> String {
    let mut text = String::from("## What each model loads\n\n");
    if report.files.is_empty() {
        text += NO_FILES;
        text += "\n";
        if report.since.as_ref().is_none_or(|since| since.removed.is_empty()) {
            return text;
        }
    } else {
        text += &table(report);
    }
    text + &foot(report).iter().map(|line| format!("\n{}\n", escaped(line))).collect::<String>()
}

fn table(report: &Report) -> String {
    let line = |cells: Vec<String>| format!("| {} |\n", cells.join(" | "));
    let headings = headings(report);
    let alignment =
        headings.iter().map(|name| if matches!(name.as_str(), "CHARS" | "BYTES" | "CHANGE") { "--:" } else { ":--" });
    let mut text =
        line(headings.iter().map(|name| escaped(name)).collect()) + &line(alignment.map(str::to_owned).collect());
    // What changed is what a reviewer came for, so it must not be what the size limit leaves out.
    let mut rows: Vec<&Row> = report.rows().collect();
    rows.sort_by_key(|row| (row.lost() == 0, !row.is_changed()));
    for (index, row) in rows.iter().enumerate() {
        if text.len() > MAX_TABLE_BYTES {
            return format!("{text}\nLeft out for size: {}.\n", counted(rows.len() - index, "more file"));
        }
        let mut cells = cells(report, row);
        cells[0] = code(&row.path);
        let first_profile = cells.len() - 1 - row.profiles.0.len();
        for (text, (_, cell)) in cells[first_profile..].iter_mut().zip(&row.profiles.0) {
            if let Some(cut) = cell.fate.cut {
                *text = format!(
                    "{} **{text}**, lost from line {}",
                    bar(cell.loaded_chars.0, cell.fate.whole.0),
                    grouped(cut.line)
                );
            } else if cell.fate.loses_text() {
                *text = format!("**{text}**");
            }
        }
        text += &line(cells);
    }
    text
}

/// A code span for a table cell, in which nothing links, mentions or ends the cell.
fn code(text: &str) -> String {
    let text = inert(text).replace('|', "\\|");
    let longest_run = text.split(|c| c != '`').map(str::len).max().unwrap_or(0);
    let (fence, pad) = ("`".repeat(longest_run + 1), if longest_run > 0 { " " } else { "" });
    format!("{fence}{pad}{text}{pad}{fence}")
}

/// Text in which nothing is markup, a link or a mention.
fn escaped(text: &str) -> String {
    let escape = |c: char| match c {
        // Mail addresses, mentions and issue numbers are found after escapes are read, so only a break stops them.
        '@' | '#' => format!("{c}<!-- -->"),
        _ if "\\`*_[]<>|&~!$:".contains(c) => format!("\\{c}"),
        _ => c.to_string(),
    };
    inert(text).chars().map(escape).collect::<String>().replace("www.", "www\\.")
}
