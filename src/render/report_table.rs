//! A report as a table for the terminal, and the words that its cells use in any format.

use anstyle::Style;

use super::addon_totals;
use super::check::NO_FILES;
use super::report::{Cell, Change, Dropped, ReadClass, Report, Row};
use super::terminal::{BOLD, DIM, PLAIN, RED, Terminal, bar, inert, padding, width};
use crate::clients::clients;
use crate::model::{Status, When};
use crate::text::{Chars, counted, grouped, listed, percent};

pub fn table(terminal: Terminal, report: &Report) -> String {
    if report.files.is_empty() && report.since.as_ref().is_none_or(|since| since.removed.is_empty()) {
        return terminal.paragraph(NO_FILES, 0);
    }
    let header: Vec<(String, Style)> =
        headings(report).into_iter().map(|name| (inert(&name).into_owned(), BOLD)).collect();
    let rows: Vec<Vec<(String, Style)>> = report.rows().map(|row| styled_cells(report, row)).collect();
    let widths: Vec<usize> = (0..header.len())
        .map(|at| rows.iter().chain([&header]).map(|row| width(&row[at].0)).max().unwrap_or(0))
        .collect();
    let others = |gap: usize| widths[1..].iter().map(|width| width + gap).sum::<usize>();
    let gap = if widths[0] + others(2) <= terminal.width { 2 } else { 1 };
    let path_width = widths[0].min(terminal.width.saturating_sub(others(gap))).max("FILE".len());

    let line = |cells: &[(String, Style)]| {
        let (path, style) = &cells[0];
        // A path is never shortened, since people copy it. One that does not fit takes a line of its own.
        let fill =
            if width(path) > path_width { format!("\n{}", padding("", path_width)) } else { padding(path, path_width) };
        let rest = cells.iter().zip(&widths).zip(&header).skip(1).map(|(((text, style), &columns), (heading, _))| {
            let (painted, fill) = (terminal.paint(*style, text), padding(text, columns));
            let is_number = matches!(heading.as_str(), "CHARS" | "BYTES" | "CHANGE");
            padding("", gap) + &if is_number { fill + &painted } else { painted + &fill }
        });
        format!("{}{fill}{}\n", terminal.paint(*style, path), rest.collect::<String>().trim_end())
    };
    let mut text = line(&header);
    for (row, cells) in report.rows().zip(&rows) {
        text += &line(cells);
        let name_width = row.profiles.0.iter().map(|(profile, _)| width(&profile.name)).max().unwrap_or(0);
        for (profile, cell) in row.profiles.0.iter().filter(|(_, cell)| cell.fate.cut.is_some()) {
            let (name, share) = (inert(&profile.name), bar(cell.loaded_chars.0, cell.fate.whole.0));
            text +=
                &format!("  {name}{}  {} {}\n", padding(&name, name_width), terminal.paint(RED, &share), loss(cell));
        }
    }
    text + "\n" + &foot(report).iter().map(|line| terminal.paragraph(line, 0)).collect::<String>()
}

fn styled_cells(report: &Report, row: &Row) -> Vec<(String, Style)> {
    let mut cells: Vec<(String, Style)> =
        cells(report, row).into_iter().map(|text| (inert(&text).into_owned(), PLAIN)).collect();
    let first_profile = cells.len() - 1 - row.profiles.0.len();
    for ((_, style), (_, cell)) in cells[first_profile..].iter_mut().zip(&row.profiles.0) {
        *style = match cell.status {
            _ if cell.fate.loses_text() => RED,
            Status::Whole => PLAIN,
            _ => DIM,
        };
    }
    cells[0].1 = if row.lost() > 0 { BOLD } else { PLAIN };
    cells
}

pub(super) fn headings(report: &Report) -> Vec<String> {
    let sizes = ["FILE", "LOADS", "CHARS", "BYTES"].into_iter().chain(report.since.as_ref().map(|_| "CHANGE"));
    sizes
        .chain(report.launch.0.iter().map(|(profile, _)| profile.name.as_str()))
        .chain(["READ"])
        .map(str::to_owned)
        .collect()
}

/// One text for each of [`headings`].
pub(super) fn cells(report: &Report, row: &Row) -> Vec<String> {
    let or_dash = |text: Option<String>| text.unwrap_or_else(|| "-".into());
    let is_external = row.profiles.0.iter().any(|(_, cell)| cell.status == Status::External);
    let mut cells = vec![
        row.path.clone(),
        if is_external { "?" } else { when(row.when()) }.into(),
        or_dash(row.chars.map(|chars| chars.to_string())),
        or_dash(row.bytes.map(|bytes| bytes.to_string())),
    ];
    cells.extend(report.since.as_ref().map(|_| row.change.map(change).unwrap_or_default()));
    cells.extend(row.profiles.0.iter().map(|(_, cell)| match cell.status {
        Status::Prefix if cell.fate.cut.is_some() => format!("{}%", percent(cell.loaded_chars, cell.fate.whole)),
        other => status(other).into(),
    }));
    cells.push(or_dash(row.read.map(|read| read_class(read).into())));
    cells
}

pub(super) fn when(when: When) -> &'static str {
    match when {
        When::Launch => "launch",
        When::Demand => "demand",
        When::Never => "never",
    }
}

pub(super) fn status(status: Status) -> &'static str {
    match status {
        Status::Whole => "whole",
        Status::Prefix => "prefix",
        Status::Preview => "preview",
        Status::Skipped => "skipped",
        Status::Never => "never",
        Status::External => "external",
    }
}

fn read_class(read: ReadClass) -> &'static str {
    match read {
        ReadClass::OneCall => "1 call",
        ReadClass::MaybePaged => "1 call?",
        ReadClass::ProbablyPaged => "paged?",
        ReadClass::Paged => "paged",
        ReadClass::Unpageable => "no page",
    }
}

/// How much arrives of a file that is cut, and where the loss begins.
pub(super) fn loss(cell: &Cell) -> String {
    match (cell.status, cell.first_lost_line) {
        (Status::Never, _) => "dropped: the files above it use up the budget".into(),
        (_, Some(line)) => {
            format!("{} of {} characters, lost from line {}", cell.loaded_chars, cell.fate.whole, grouped(line))
        }
        (other, None) => status(other).into(),
    }
}

fn change(change: Change) -> String {
    match change {
        Change { is_new: true, .. } => "new".into(),
        Change { chars: 0, bytes: 0, .. } => String::new(),
        Change { chars: 0, bytes, .. } => format!("{} B", signed(bytes)),
        Change { chars, .. } => signed(chars),
    }
}

fn signed(number: i64) -> String {
    format!("{}{}", if number < 0 { '-' } else { '+' }, grouped(number.unsigned_abs()))
}

/// The launch totals, and what the table's marks mean.
pub(super) fn foot(report: &Report) -> Vec<String> {
    let mut lines = Vec::new();
    for client in clients() {
        let totals: Vec<_> = report.launch.0.iter().enumerate().filter(|(_, (it, _))| it.client == client).collect();
        let Some(&(index, (_, total))) = totals.first() else { continue };
        let earlier = report.since.as_ref().map(|since| total.chars.0 as i64 - since.launch.0[index].1.chars.0 as i64);
        let change =
            earlier.filter(|change| *change != 0).map(|change| format!(" ({})", signed(change))).unwrap_or_default();
        let personal = if total.personal_chars > Chars(0) {
            format!(" in a fresh clone. Personal files here have {}", total.personal_chars)
        } else {
            String::new()
        };
        lines.push(format!(
            "{} loads {}{change} in {} at launch{personal}.",
            client.title,
            counted(total.chars.0, "character"),
            counted(total.files, "file")
        ));
        let limits =
            totals.iter().filter_map(|(_, (profile, total))| Some(format!("{} on {}", total.limit?, profile.name)));
        lines.extend(total.limit.map(|_| format!("It warns past {}.", listed(limits, usize::MAX))));
        let passing = totals.iter().filter(|(_, (_, total))| {
            total.limit.is_some_and(|limit| total.chars.max(total.counted_chars.unwrap_or_default()) > limit)
        });
        lines.extend(passing.filter_map(|(_, (profile, total))| {
            let counted = total.counted_chars.filter(|&counted| counted != total.chars)?;
            Some(format!(
                "On {} it counts {counted} of them: outer white space counts, while the output of hooks and a file that it warns about by itself do not.",
                profile.name
            ))
        }));
    }
    lines.extend(addon_totals::sentences(&report.addons));
    let left_out = report.files.len() - report.rows().count();
    if left_out > 0 {
        lines.push(format!(
            "The table leaves out {} of skills, commands, subagents and styles. To see them, name a folder that holds only such files.",
            counted(left_out, "file")
        ));
    }
    let missed: Vec<&str> =
        report.files.iter().filter(|row| row.missed_on_linux).map(|row| row.path.as_str()).collect();
    if !missed.is_empty() {
        lines.push(format!(
            "On Linux, where letter case and Unicode form matter, a client misses {}.",
            listed(missed, 20)
        ));
    }
    for Dropped { client, start, files } in &report.dropped {
        lines.push(format!("Started in {start}, {} does not load {} at launch.", client.title, listed(files, 20)));
    }
    if let Some(since) = &report.since {
        lines.push(format!("CHANGE is in characters, since commit {}.", &since.commit[..since.commit.len().min(12)]));
        let removed = since.removed.iter().map(|row| format!("{} (-{})", row.path, row.chars.unwrap_or_default()));
        lines.extend((!since.removed.is_empty()).then(|| format!("No longer loaded: {}.", listed(removed, 20))));
    }
    if report.files.iter().any(|row| row.bytes.is_none()) {
        lines.push("An external file is reached by a link or an import from the project, and is not opened.".into());
    }
    let has = |classes: &[ReadClass]| report.rows().any(|row| row.read.is_some_and(|read| classes.contains(&read)));
    if has(&[ReadClass::MaybePaged, ReadClass::ProbablyPaged]) {
        lines.push("READ: a question mark shows what rests on an estimate of tokens.".into());
    }
    if has(&[ReadClass::Unpageable]) {
        lines.push("READ: \"no page\" means that one line, by estimate, is too long for any page.".into());
    }
    lines
}
