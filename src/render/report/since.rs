//! The page that answers "What did this change for the agent?".

use std::cmp::Reverse;

use super::changes::{Effect, Loss};
use super::cost::profile_table;
use super::{Report, Since};
use crate::model::Timing;
use crate::render::fates::timing;
use crate::render::page::{Block, Column, Page, Table, gathered};
use crate::text::{counted, grouped, listed};

pub fn page(report: &Report, since: &Since, is_complete: bool) -> Page {
    let commit = &since.commit[..since.commit.len().min(12)];
    let lists = lists(report, since);
    Page::fitted("What changed for the agent", is_complete, |most| {
        let costs = costs(since, most);
        if costs.is_none() && lists.is_empty() {
            return vec![Block::Paragraph(format!("Nothing changed for the agent since commit {commit}."))];
        }
        let unchanged = if costs.is_none() { " The launch and the heaviest touch cost the same." } else { "" };
        let mut blocks = vec![Block::Paragraph(format!("Since commit {commit}, in characters.{unchanged}"))];
        blocks.extend(costs.map(Block::Table));
        // More kinds of change say more than more rows of one kind.
        let most_lists = if most == 1 { 6 } else { most.saturating_add(6) };
        let mut left_out: usize = lists.iter().skip(most_lists).map(|(_, rows)| rows.len()).sum();
        for (title, rows) in lists.iter().take(most_lists) {
            let (shown, rest) = rows.split_at(most.min(rows.len()));
            left_out += rest.len();
            let table = Table {
                title: if rest.is_empty() {
                    title.clone()
                } else {
                    format!("{title}: {}", counted(rows.len(), "file"))
                },
                columns: vec![("CHANGE", Column::Number), ("BEFORE → NOW", Column::Text), ("FILE", Column::Path)],
                is_list: true,
                rows: shown.to_vec(),
                rest: None,
            };
            blocks.push(Block::Table(table.without_empty_columns()));
        }
        if left_out > 0 {
            blocks.push(Block::Paragraph(format!("Add --all for {}.", counted(left_out, "more change"))));
        }
        blocks
    })
}

/// `None` if every figure is the same.
fn costs(since: &Since, most: usize) -> Option<Table> {
    let (_, first, _) = since.costs.iter().find(|(_, before, after)| before.figures() != after.figures())?;
    let mut columns = vec![("LAUNCH NOW", Column::Number)];
    columns.extend(first.figures().map(|(heading, _)| (heading, Column::Number)));
    let cells = since.costs.iter().map(|(profile, before, after)| {
        let changes = before.figures().into_iter().zip(after.figures());
        let changes = changes.map(|((_, then), (_, now))| if then == now { "-".into() } else { signed(then, now) });
        ([after.launch.chars.to_string()].into_iter().chain(changes).collect(), *profile)
    });
    Some(profile_table("Change in cost (TOUCH is the most that reading one file adds)", columns, cells, most))
}

/// One change, as a row under a title.
#[derive(PartialEq)]
struct Line {
    /// The lists that matter most have the lowest.
    rank: (u8, Timing),
    title: String,
    /// The rows that matter most have the highest.
    weight: usize,
    amount: String,
    detail: String,
}

fn lists(report: &Report, since: &Since) -> Vec<(String, Vec<Vec<String>>)> {
    let mut lines = Vec::new();
    for of_file in since.changes.chunk_by(|a, b| a.path == b.path) {
        // Clients that count a file differently can still agree on how much it changed.
        for (mut line, profiles) in gathered(of_file.iter().map(|it| (Line::of(it.effect), it.profiles.as_slice()))) {
            line.title += &audience(since, &profiles.concat());
            lines.push((line, &of_file[0].path));
        }
    }
    let is_unloaded = |timings: &[(_, Timing)]| timings.iter().all(|(_, timing)| *timing == Timing::Never);
    for row in report.files.iter().filter(|row| row.is_changed() && row.bytes.is_some() && is_unloaded(&row.timings)) {
        let (title, rank) = ("New or edited, but never loaded".into(), (3, Timing::Never));
        lines.push((Line { rank, title, weight: row.size.0, amount: String::new(), detail: String::new() }, &row.path));
    }
    lines.sort_by_key(|(line, _)| (line.rank, Reverse(line.weight)));
    gathered(lines.into_iter().map(|(line, path)| (line.title, vec![line.amount, line.detail, path.clone()])))
}

/// Whom a change concerns: nothing for everyone, and a client's name for all of its profiles.
fn audience(since: &Since, names: &[String]) -> String {
    if names.len() == since.costs.len() {
        return String::new();
    }
    let mut words = Vec::new();
    for (client, own) in gathered(since.costs.iter().map(|(profile, ..)| (profile.client, &profile.name))) {
        let concerned: Vec<&str> = own.iter().filter(|name| names.contains(name)).map(|name| name.as_str()).collect();
        words.extend(if concerned.len() == own.len() { vec![client.title] } else { concerned });
    }
    format!(" ({})", listed(words, 7))
}

impl Line {
    fn of(effect: Effect) -> Self {
        let line = |rank, title: &str, (then, now): (usize, usize), detail: String| Self {
            rank,
            title: title.into(),
            weight: then.abs_diff(now),
            amount: signed(then, now),
            detail,
        };
        let bare =
            |rank, title| Self { amount: String::new(), ..line((rank, Timing::Launch), title, (0, 0), "".into()) };
        // Skills and their kin cost nothing until they are used, so they come last.
        let rank = |rank, loads| (if loads == Timing::Use { rank + 10 } else { rank }, loads);
        match effect {
            Effect::Cut { loads, before, after } => {
                let lost = |loss: Option<Loss>| loss.map_or(0, |loss| loss.lost_chars.0);
                let place = |loss: Option<Loss>| {
                    loss.map_or("whole".into(), |it| format!("cut at line {}", it.first_lost_line))
                };
                let title = match lost(after).cmp(&lost(before)) {
                    std::cmp::Ordering::Greater => "More text is lost",
                    std::cmp::Ordering::Less => "Less text is lost",
                    std::cmp::Ordering::Equal => "The cut moves",
                };
                let detail = if before.map(|it| it.first_lost_line) == after.map(|it| it.first_lost_line) {
                    place(after)
                } else {
                    match before.zip(after) {
                        Some((then, now)) => format!("cut at line {} → {}", then.first_lost_line, now.first_lost_line),
                        None => format!("{} → {}", place(before), place(after)),
                    }
                };
                let condition =
                    if loads == Timing::SubfolderLaunch { format!(" {}", timing(loads)) } else { String::new() };
                line((0, loads), &format!("{title}{condition}"), (lost(before), lost(after)), detail)
            }
            Effect::DescriptionDropped => bare(1, "The skill's description drops out of the listing"),
            Effect::DescriptionCut => bare(1, "The skill's description is now cut"),
            Effect::DescriptionReturned => bare(5, "The skill's description returns to the listing"),
            Effect::Moves { loaded, loads, chars } => {
                let title = format!("Now loads {}, no longer {}", timing(loads), timing(loaded));
                Self { amount: chars.to_string(), ..line((2, loads), &title, (0, chars.0), String::new()) }
            }
            Effect::Starts { loads, chars } => {
                line(rank(3, loads), &format!("Now loads {}", timing(loads)), (0, chars.0), String::new())
            }
            Effect::Stops { loaded, chars } => {
                line(rank(3, loaded), &format!("No longer loads {}", timing(loaded)), (chars.0, 0), String::new())
            }
            Effect::Scope { before, after, added, removed } => {
                let (title, amount) = match (added, removed) {
                    (0, 0) => ("Scope is rewritten, and takes in the same files", String::new()),
                    (_, 0) => ("Scope widens", format!("+{}", grouped(added))),
                    (0, _) => ("Scope narrows", format!("-{}", grouped(removed))),
                    _ => ("Scope shifts", format!("+{} -{}", grouped(added), grouped(removed))),
                };
                let detail = format!("{} → {}", grouped(before), counted(after, "file"));
                Self { amount, ..line((4, Timing::Launch), title, (0, added + removed), detail) }
            }
            Effect::Edited { loads, before, after } => {
                let (rank, title) = match loads {
                    Timing::Launch => ((3, loads), "Edited, and loads at launch"),
                    Timing::Use => (rank(6, loads), "Edited skills, commands and subagents"),
                    _ => ((6, Timing::Demand), "Edited, and not part of a launch in the root"),
                };
                line(rank, title, (before.0, after.0), String::new())
            }
        }
    }
}

fn signed(before: usize, after: usize) -> String {
    format!("{}{}", if after < before { '-' } else { '+' }, grouped(before.abs_diff(after)))
}
