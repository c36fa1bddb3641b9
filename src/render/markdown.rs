//! A report as GitHub-flavoured Markdown, for a job summary.

use super::page::{Block, Column, Page, Table};
use super::terminal::inert;
use crate::text::counted;

/// GitHub refuses a step's summary over 1 MiB.
const MAX_BYTES: usize = 900_000;

pub fn page(page: &Page) -> String {
    let mut text = format!("## {}\n", page.title);
    let mut left_out = 0;
    for block in &page.blocks {
        match block {
            Block::Paragraph(paragraph) if text.len() + paragraph.len() > MAX_BYTES => {}
            Block::Paragraph(paragraph) => text += &format!("\n{}\n", escaped(paragraph)),
            Block::Table(table) => left_out += add_table(&mut text, table),
        }
    }
    if left_out > 0 {
        text += &format!("\nLeft out for size: {}.\n", counted(left_out, "more row"));
    }
    text
}

/// Gives the number of rows for which there was no room.
fn add_table(text: &mut String, table: &Table) -> usize {
    if text.len() > MAX_BYTES {
        return table.rows.len();
    }
    let line = |cells: Vec<String>| format!("| {} |\n", cells.join(" | "));
    let alignment = |kind| if kind == Column::Number { "--:" } else { ":--" };
    *text += &format!("\n### {}\n\n", escaped(&table.title));
    *text += &line(table.columns.iter().map(|(name, _)| (*name).into()).collect());
    *text += &line(table.columns.iter().map(|(_, kind)| alignment(*kind).into()).collect());
    for (index, row) in table.rows.iter().enumerate() {
        if text.len() > MAX_BYTES {
            return table.rows.len() - index;
        }
        let cells = row.iter().zip(&table.columns);
        let cells = cells.map(|(cell, (_, kind))| if *kind == Column::Path { code(cell) } else { escaped(cell) });
        *text += &line(cells.collect());
    }
    text.extend(table.rest.iter().map(|rest| format!("\n{}\n", escaped(rest))));
    0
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
