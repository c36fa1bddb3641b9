//! The table that answers "Who gets what?": files against clients.

use std::cmp::Reverse;

use super::{Report, Row};
use crate::model::{Client, Timing};
use crate::render::page::{Block, Column, Table, gathered};
use crate::text::{counted, grouped, listed};

pub struct WhoGetsWhat<'a> {
    report: &'a Report<'a>,
    /// The earliest to load first, and then the largest.
    rows: Vec<&'a Row<'a>>,
    /// The same, with the files that have equal cells together.
    groups: Vec<(Vec<&'static str>, Vec<&'a Row<'a>>)>,
}

impl<'a> WhoGetsWhat<'a> {
    pub fn of(report: &'a Report) -> Self {
        let mut rows: Vec<&Row> = report.files.iter().filter(|row| !row.is_addon && row.timings.len() > 1).collect();
        rows.sort_by_cached_key(|row| {
            (row.timings.iter().map(|(_, timing)| *timing).min(), Reverse(row.size), &row.path)
        });
        Self { report, groups: gathered(rows.iter().map(|&row| (cells(row), row))), rows }
    }

    /// Nothing where one client is checked, since the other tables then say it all.
    pub fn blocks(&self, most: usize) -> Vec<Block> {
        let Self { report, rows, groups } = self;
        let Some(first) = rows.first() else { return Vec::new() };
        let clients = first.timings.iter().map(|(client, _)| (client.name, Column::Text));
        let columns = [("FILE", Column::Path), ("LIKE IT", Column::Number)].into_iter().chain(clients).collect();

        // This table is the answer, so it gives way later than the lists below it.
        let most = most.saturating_add(3);
        let mut groups =
            if rows.len() > most { groups.clone() } else { rows.iter().map(|&row| (cells(row), vec![row])).collect() };
        let rest: usize = groups.split_off(most.min(groups.len())).iter().map(|(_, rows)| rows.len()).sum();
        let has_groups = groups.iter().any(|(_, rows)| rows.len() > 1);
        let lines = groups.into_iter().map(|(cells, rows)| {
            let alike = if rows.len() > 1 { format!("+{}", grouped(rows.len() - 1)) } else { String::new() };
            [rows[0].path.clone(), alike].into_iter().chain(cells.into_iter().map(String::from)).collect()
        });
        let mut table = Table {
            title: "Who gets what, and when".into(),
            columns,
            is_list: false,
            rows: lines.collect(),
            rest: (rest > 0).then(|| format!("and {}", counted(rest, "more file"))),
        };
        if !has_groups {
            table.columns.remove(1);
            table.rows.iter_mut().for_each(|row| drop(row.remove(1)));
        }

        let mut blocks = vec![Block::Table(table)];
        if !report.unused.is_empty() {
            let titles = listed(report.unused.iter().map(|client| client.title), usize::MAX);
            blocks.push(Block::Paragraph(format!("The project shows no sign of {titles}.")));
        }
        blocks
    }
}

fn cells(row: &Row) -> Vec<&'static str> {
    row.timings.iter().map(|&(client, timing)| cell(row, client, timing)).collect()
}

fn cell(row: &Row, client: &Client, timing: Timing) -> &'static str {
    let mut cells = row.profiles.0.iter().filter(|(profile, _)| profile.client == client);
    if cells.clone().any(|(_, cell)| cell.fate.loses_text()) {
        return "cut";
    }
    if cells.any(|(profile, _)| row.loaded_twice.contains(&profile.name)) {
        return "twice";
    }
    match timing {
        Timing::Launch => "launch",
        Timing::Demand | Timing::Use => "demand",
        Timing::SubfolderLaunch => "subfolder",
        Timing::Never => "-",
    }
}
