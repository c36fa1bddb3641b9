//! The page that answers "Why is my context so large?": the cost on each profile, the losses, and the largest files.

use std::cmp::Reverse;

use super::clients::WhoGetsWhat;
use super::cost::profile_table;
use super::{Dropped, Report, Row};
use crate::model::{Status, Timing};
use crate::render::check::NO_FILES;
use crate::render::fates::{ReadClass, read_class, timing};
use crate::render::page::{Block, Column, Page, Table, gathered};
use crate::render::terminal::bar;
use crate::text::{Chars, counted, grouped, listed, percent};

pub fn page(report: &Report, is_complete: bool) -> Page {
    let (who_gets_what, by_timing) = (WhoGetsWhat::of(report), by_timing(report, is_complete));
    let losing =
        Vec::from_iter(report.files.iter().filter(|row| row.profiles.0.iter().any(|(_, cell)| cell.fate.loses_text())));
    Page::fitted("What each model loads", is_complete, |most| {
        if report.files.is_empty() {
            return vec![Block::Paragraph(NO_FILES.into())];
        }
        let (losses, sizes) = (losses(&losing, most), sizes(&by_timing, most, is_complete));
        let is_partial = losses.len() > most || sizes.len() > most || report.files.iter().any(waits_for_use);
        let is_partial = is_partial || losses.iter().chain(&sizes).any(|table| table.rest.is_some());

        let mut blocks = vec![Block::Table(costs(report, most))];
        blocks.extend(cost_notes(report, most).into_iter().map(Block::Paragraph));
        blocks.extend(who_gets_what.blocks(most));
        blocks.extend(losses.into_iter().take(most).chain(sizes.into_iter().take(most)).map(Block::Table));
        blocks.extend(caveats(report, most, is_complete).into_iter().map(Block::Paragraph));
        if is_partial && !is_complete {
            let hint = format!("`loadlint report --all` lists all {}.", counted(report.files.len(), "file"));
            blocks.push(Block::Paragraph(hint));
        }
        blocks
    })
}

fn costs(report: &Report, most: usize) -> Table {
    let headings = report.costs.first().into_iter().flat_map(|(_, cost)| cost.figures());
    let columns = headings.map(|(heading, _)| (heading, Column::Number)).chain([("LOSES TEXT", Column::Text)]);
    let cells = report.costs.iter().enumerate().map(|(index, (profile, cost))| {
        let mut cells = cost.figures().map(|(_, size)| if size == 0 { "-".into() } else { grouped(size) }).to_vec();
        cells[0] = cost.launch.chars.to_string();
        let files = report.files.iter().filter(|row| row.profiles.0[index].1.fate.loses_text()).count();
        let skills = cost.addons.skills.map_or(0, |skills| skills.short());
        let losses = [(files, "file"), (skills, "skill")].into_iter().filter(|(count, _)| *count > 0);
        let losses: Vec<String> = losses.map(|(count, noun)| counted(count, noun)).collect();
        cells.push(if losses.is_empty() { "none".into() } else { losses.join(", ") });
        (cells, *profile)
    });
    profile_table("Characters that a session in the root receives", columns, cells, most)
}

/// What the table of costs cannot say in a cell.
fn cost_notes(report: &Report, most: usize) -> Vec<String> {
    let mut notes = Vec::new();
    let figures = || report.costs.iter().flat_map(|(_, cost)| cost.figures());
    let apart = gathered(figures().filter(|(heading, size)| *size > 0 && !matches!(*heading, "LAUNCH" | "TOUCH")));
    if !apart.is_empty() {
        notes.push(format!("Each session gets {} on top of LAUNCH.", listed(apart.iter().map(|(name, _)| name), 3)));
    }
    let touches = report.costs.iter().filter_map(|(profile, cost)| Some((cost.touch.as_ref()?, &profile.name)));
    let touches = gathered(touches.map(|(touch, name)| ((&touch.path, touch.files), name)));
    for ((path, files), names) in touches.iter().take(most) {
        let on = if touches.len() > 1 { format!(" on {}", listed(names, most)) } else { String::new() };
        let files = counted(*files, "instruction file");
        notes.push(format!("The heaviest TOUCH{on}: reading {path} brings in {files}."));
    }

    let passed = report.costs.iter().filter_map(|(profile, cost)| {
        let (counted, limit) = cost.launch.counted_chars.zip(cost.launch.limit)?;
        (counted > limit).then(|| (profile.client, format!("{limit} on {}", profile.name)))
    });
    for (client, limits) in gathered(passed) {
        notes.push(format!("{} warns about this launch: its limit is {}.", client.title, listed(limits, most)));
    }

    let listings = report.costs.iter().filter_map(|(profile, cost)| Some((cost.addons.skills?, &profile.name)));
    let short = listings.filter(|(skills, _)| skills.short() > 0);
    let short = gathered(short.map(|(skills, name)| ((skills.arriving, skills.descriptions, skills.cut), name)));
    for ((arriving, all, cut), names) in short.into_iter().take(most) {
        let cut = if cut > 0 { format!(" ({} cut)", grouped(cut)) } else { String::new() };
        let (names, all) = (listed(names, most), counted(all, "skill description"));
        notes.push(format!("On {names} the model gets {} of {all}{cut}.", grouped(arriving)));
    }

    let personal = report.costs.iter().map(|(_, cost)| cost.launch.personal_chars).max().unwrap_or_default();
    if personal > Chars(0) {
        notes.push(format!("LAUNCH is for a fresh clone. Personal files here add up to {personal}."));
    }
    notes
}

/// A table for each set of profiles that lose the same text.
fn losses(losing: &[&Row], most: usize) -> Vec<Table> {
    let mut entries = Vec::new();
    for row in losing {
        let cut = row.profiles.0.iter().filter(|(_, cell)| cell.fate.loses_text());
        let alike = cut.map(|(profile, cell)| {
            let needs_subfolder = row.timings.contains(&(profile.client, Timing::SubfolderLaunch));
            ((cell.loaded_chars, cell.fate.whole, cell.first_lost_line, needs_subfolder), &profile.name)
        });
        for ((loaded, whole, line, needs_subfolder), names) in gathered(alike) {
            let place = line.map_or(row.path.clone(), |line| format!("{}:{line}", row.path));
            let (share, lost) = match whole {
                Chars(0) => (0, "all".into()),
                _ => (percent(loaded, whole), (whole - loaded).to_string()),
            };
            let cells = vec![format!("{} {share:>2}%", bar(loaded.0, whole.0)), lost, place];
            entries.push(((needs_subfolder, names), cells));
        }
    }
    let mut groups = gathered(entries);
    groups.sort_by_key(|((needs_subfolder, _), _)| *needs_subfolder);
    let tables = groups.into_iter().map(|((needs_subfolder, names), mut rows)| {
        let condition = if needs_subfolder { ", when started in a subfolder" } else { "" };
        let rest = rows.split_off(most.div_ceil(2).min(rows.len())).len();
        Table {
            title: format!("Loses text on {}{condition}", listed(names, most.max(7))),
            columns: vec![("ARRIVES", Column::Loss), ("LOST", Column::Number), ("FILE:FIRST LOST LINE", Column::Path)],
            is_list: false,
            rows,
            rest: (rest > 0).then(|| format!("and {}", counted(rest, "more file"))),
        }
    });
    tables.collect()
}

/// A time at which files load, the titles of the clients that load them then, and the files with the largest first.
type Group<'a> = ((Timing, Vec<&'static str>), Vec<&'a Row<'a>>);

/// Each file stands under the earliest time at which it loads.
fn by_timing<'a>(report: &'a Report, is_complete: bool) -> Vec<Group<'a>> {
    let shows_addons = is_complete || report.files.iter().all(|row| row.is_addon);
    let rows = report.files.iter().filter(|row| row.bytes.is_some() && (shows_addons || !waits_for_use(row)));
    let mut rows: Vec<&Row> = rows.collect();
    rows.sort_by_key(|row| (Reverse(row.size), &row.path));
    let mut groups = gathered(rows.into_iter().map(|row| {
        let earliest = row.timings.iter().map(|(_, timing)| *timing).min().unwrap_or(Timing::Never);
        let clients = row.timings.iter().filter(|(_, timing)| *timing == earliest);
        ((earliest, clients.map(|(client, _)| client.title).collect::<Vec<_>>()), row)
    }));
    groups.sort_by_key(|((earliest, _), _)| *earliest);
    groups
}

fn sizes(groups: &[Group], most: usize, is_complete: bool) -> Vec<Table> {
    let largest = groups.iter().map(|(_, rows)| rows[0].size.0).max().unwrap_or(0);
    let tables = groups.iter().map(|&((earliest, ref clients), ref rows)| {
        // Every session pays for the launch, so it gets the most room.
        let most = if earliest == Timing::Launch { most } else { most.div_ceil(2) };
        let (shown, rest) = rows.split_at(most.min(rows.len()));
        let total = |rows: &[&Row]| counted(rows.iter().map(|row| row.size.0).sum(), "character");
        let cells = shown.iter().map(|row| {
            let mut cells = vec![bar(row.size.0, largest), row.chars.map_or("-".into(), |_| row.size.to_string())];
            if is_complete {
                cells.extend([row.bytes.unwrap_or_default().to_string(), row.read.map_or("-", read_class).into()]);
            }
            [cells, vec![row.path.clone()]].concat()
        });
        let (text, number) = (Column::Text, Column::Number);
        let columns = match is_complete {
            true => vec![("", text), ("CHARS", number), ("BYTES", number), ("READ", text), ("FILE", Column::Path)],
            false => vec![("", text), ("CHARS", number), ("FILE", Column::Path)],
        };
        let clients = listed(clients, usize::MAX);
        let files = counted(rows.len(), "file");
        let title = match earliest {
            Timing::Never => format!("Never loaded by {clients}: {files}"),
            _ => format!("Loaded by {clients} {}: {} in {files}", timing(earliest), total(rows)),
        };
        Table {
            title,
            columns,
            is_list: !is_complete,
            rows: cells.collect(),
            rest: (!rest.is_empty()).then(|| format!("and {} with {}", counted(rest.len(), "more file"), total(rest))),
        }
    });
    tables.collect()
}

/// A project can have hundreds of skills and subagents, and their text costs nothing until they are used.
fn waits_for_use(row: &Row) -> bool {
    row.is_addon && row.timings.iter().all(|(_, timing)| *timing != Timing::Launch)
}

/// Where the tables do not hold, and what their marks mean.
fn caveats(report: &Report, most: usize, is_complete: bool) -> Vec<String> {
    let mut lines = Vec::new();
    let paths = |is_wanted: &dyn Fn(&Row) -> bool| {
        listed(report.files.iter().filter(|row| is_wanted(row)).map(|row| &row.path), most)
    };
    let missed = paths(&|row| row.missed_on_linux);
    if !missed.is_empty() {
        lines.push(format!("On Linux, where letter case and Unicode form matter, a client misses {missed}."));
    }
    for Dropped { client, start, files } in report.dropped.iter().take(most) {
        lines.push(format!("Started in {start}, {} does not load {} at launch.", client.title, listed(files, most)));
    }
    let external = paths(&|row| row.profiles.0.iter().any(|(_, cell)| cell.status == Status::External));
    if !external.is_empty() {
        lines.push(format!("Outside the project, and so not opened or counted: {external}."));
    }
    let has = |class| is_complete && report.files.iter().any(|row| row.read == Some(class));
    if has(ReadClass::MaybePaged) || has(ReadClass::ProbablyPaged) {
        lines.push("READ: a question mark shows what rests on an estimate of tokens.".into());
    }
    if has(ReadClass::Unpageable) {
        lines.push("READ: \"no page\" means that one line, by estimate, is too long for any page.".into());
    }
    lines
}
