//! A page of paragraphs and tables that can be printed for a terminal or, by `markdown`, for GitHub.
//!
//! A page holds users' text as it is. Each printer makes it inert in its own way.

use unicode_segmentation::UnicodeSegmentation;

use super::terminal::{BOLD, PLAIN, RED, Terminal, inert, padding, width};

/// What a short page may take, on a terminal of 80 columns or more.
const MAX_LINES: usize = 50;
const USUAL: Terminal = Terminal { width: 80, has_colour: false };
/// The most rows that a short page gives to one list.
const MAX_ROWS: usize = 16;
const GAP: usize = 2;

pub struct Page {
    pub(super) title: &'static str,
    pub(super) blocks: Vec<Block>,
    /// Whether nothing is left out or shortened.
    is_complete: bool,
}

pub(super) enum Block {
    Paragraph(String),
    Table(Table),
}

pub(super) struct Table {
    pub title: String,
    pub columns: Vec<(&'static str, Column)>,
    /// Whether its columns explain themselves, so that a terminal saves the line for their names.
    pub is_list: bool,
    pub rows: Vec<Vec<String>>,
    /// Says what the rows leave out.
    pub rest: Option<String>,
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Column {
    Number,
    Text,
    /// A bar that shows a loss.
    Loss,
    /// A list that takes more lines if there is no room.
    Names,
    /// On a short page it loses its middle if there is no room.
    Path,
}

impl Page {
    /// `blocks` is told how many rows one list may have. Unless the page is complete, it gets as many as fit.
    pub(super) fn fitted(title: &'static str, is_complete: bool, blocks: impl Fn(usize) -> Vec<Block>) -> Self {
        let with = |most| Self { title, blocks: blocks(most), is_complete };
        if is_complete {
            return with(usize::MAX);
        }
        let mut pages = (2..=MAX_ROWS).rev().map(with);
        pages.find(|page| page.for_terminal(USUAL).lines().count() <= MAX_LINES).unwrap_or_else(|| with(1))
    }

    pub fn for_terminal(&self, terminal: Terminal) -> String {
        let mut text = String::new();
        let mut follows_table = false;
        for block in &self.blocks {
            let is_table = matches!(block, Block::Table(_));
            if !text.is_empty() && (is_table || follows_table) {
                text.push('\n');
            }
            follows_table = is_table;
            let lines = match block {
                Block::Paragraph(paragraph) => self.wrapped(terminal, paragraph),
                Block::Table(table) => self.table(terminal, table),
            };
            text.extend(lines.iter().map(|line| format!("{}\n", line.trim_end())));
        }
        text
    }

    fn wrapped(&self, terminal: Terminal, text: &str) -> Vec<String> {
        terminal.wrap(&inert(text), 0).iter().map(|line| self.shortened(line, terminal.width)).collect()
    }

    fn table(&self, terminal: Terminal, table: &Table) -> Vec<String> {
        let header: Vec<String> = table.columns.iter().map(|(name, _)| (*name).to_owned()).collect();
        let rows = (!table.is_list).then_some(&header).into_iter().chain(&table.rows);
        let rows: Vec<Vec<_>> = rows.map(|row| row.iter().map(|cell| inert(cell)).collect()).collect();
        let mut widths: Vec<usize> =
            (0..header.len()).map(|at| rows.iter().map(|row| width(&row[at])).max().unwrap_or(0)).collect();
        let excess = widths.iter().map(|width| width + GAP).sum::<usize>().saturating_sub(terminal.width);
        if let Some(at) = table.columns.iter().position(|(_, kind)| matches!(kind, Column::Names | Column::Path)) {
            widths[at] = widths[at].saturating_sub(excess).max(widths[at].min(12));
        }

        let mut lines: Vec<String> =
            self.wrapped(terminal, &table.title).iter().map(|line| terminal.paint(BOLD, line)).collect();
        for row in &rows {
            let (mut line, mut overflow) = (String::new(), Vec::new());
            for ((cell, &room), (_, kind)) in row.iter().zip(&widths).zip(&table.columns) {
                let text = match kind {
                    Column::Path => self.shortened(cell, room),
                    Column::Names => {
                        overflow = textwrap::wrap(cell, room.max(1));
                        overflow.remove(0).into_owned()
                    }
                    _ => cell.to_string(),
                };
                let fill = padding(&text, room);
                let text = terminal.paint(if *kind == Column::Loss { RED } else { PLAIN }, &text);
                line += &padding("", GAP);
                line += &if *kind == Column::Number { fill + &text } else { text + &fill };
            }
            lines.push(line);
            lines.extend(overflow.iter().map(|names| format!("{:GAP$}{names}", "")));
        }
        lines.extend(table.rest.iter().map(|rest| format!("{:GAP$}{rest}", "")));
        lines
    }

    /// Keeps more of the end than of the start, since a file's name says the most.
    fn shortened(&self, text: &str, room: usize) -> String {
        if self.is_complete || width(text) <= room {
            return text.to_owned();
        }
        let bytes_within = |graphemes: &mut dyn Iterator<Item = &str>, room: usize| -> usize {
            let mut used = 0;
            let fitting = graphemes.take_while(|grapheme| {
                used += width(grapheme);
                used <= room
            });
            fitting.map(str::len).sum()
        };
        let head = bytes_within(&mut text.graphemes(true), room / 4);
        let tail = bytes_within(&mut text.graphemes(true).rev(), room.saturating_sub(room / 4 + 1));
        format!("{}…{}", &text[..head], &text[text.len() - tail..])
    }
}

impl Table {
    /// Removes each column in which no row has anything to say.
    pub fn without_empty_columns(mut self) -> Self {
        for at in (0..self.columns.len()).rev() {
            if self.rows.iter().all(|row| matches!(row[at].as_str(), "" | "-")) {
                self.columns.remove(at);
                self.rows.iter_mut().for_each(|row| drop(row.remove(at)));
            }
        }
        self
    }
}

/// Gathers the values that have equal keys, in the order in which the keys first appear. It is for few keys.
pub(super) fn gathered<K: PartialEq, V>(pairs: impl IntoIterator<Item = (K, V)>) -> Vec<(K, Vec<V>)> {
    let mut groups: Vec<(K, Vec<V>)> = Vec::new();
    for (key, value) in pairs {
        match groups.iter_mut().find(|(other, _)| *other == key) {
            Some((_, values)) => values.push(value),
            None => groups.push((key, vec![value])),
        }
    }
    groups
}
