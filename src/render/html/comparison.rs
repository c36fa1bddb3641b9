//! "Who gets what": the profiles side by side, and the files against the clients.

use super::escape::{self, Text};
use super::{Extent, Shared, list, names, table};
use crate::model::Status;
use crate::render::page::{Block, Column, Table};
use crate::render::report::Report;
use crate::render::report::clients::WhoGetsWhat;
use crate::text::{counted, grouped};

const MOST_ROWS: usize = 17;

pub(super) fn section(report: &Report, views: &[Shared], extent: &Extent) -> String {
    let (mut files, mut notes) = (String::new(), Vec::new());
    for block in WhoGetsWhat::of(report).blocks(extent.most(MOST_ROWS)) {
        match block {
            Block::Table(table) => files = files_by_client(&table),
            Block::Paragraph(text) => notes.push(Text(&text).to_string()),
        }
    }
    if views.windows(2).all(|pair| pair[0].0.client == pair[1].0.client) {
        notes.push("One client is checked. <code>--all-clients</code> shows what the others would get.".into());
    }
    let missed = report.files.iter().filter(|row| row.missed_on_linux).count();
    if missed > 0 {
        let missed = counted(missed, "file");
        notes.push(format!("On Linux, where letter case and Unicode form matter, a client misses {missed}."));
    }
    // Their paths are absolute, and so may name the user.
    let external = report.files.iter().filter(|row| row.profiles.0.iter().any(|it| it.1.status == Status::External));
    match external.count() {
        0 => {}
        count => notes.push(format!("Outside the project, and so not opened or counted: {}.", counted(count, "file"))),
    }
    format!("<section>\n<h2>Who gets what</h2>\n{}{files}{}</section>\n", profiles(views), list("notes", notes))
}

fn profiles(views: &[Shared]) -> String {
    let headings = ["At launch", "Most that one read adds", "Files that lose text", "Skills that lose text"];
    let headings = headings.map(|title| format!("<th scope=\"col\" class=\"number\">{title}</th>")).concat();
    let loss = |count: usize| match count {
        0 => "<td class=\"number\">none</td>".into(),
        _ => format!("<td class=\"number loss\">{}</td>", grouped(count)),
    };
    let rows = views.iter().map(|(view, profiles)| {
        format!(
            "<tr><th scope=\"row\"><b>{}</b> {}</th><td class=\"number\">{}</td><td class=\"number\">{}</td>{}{}</tr>\n",
            Text(&names(profiles)),
            view.client.title,
            view.start(),
            view.touch.map_or("-".into(), |touch| touch.chars.to_string()),
            loss(view.losses.len()),
            loss(view.skills.map_or(0, |skills| skills.short())),
        )
    });
    table("Profiles", &format!("<th scope=\"col\">Profile</th>{headings}"), &rows.collect::<String>())
}

/// The table of the other formats, with their words.
fn files_by_client(source: &Table) -> String {
    let headings = source.columns.iter().map(|(title, column)| match column {
        Column::Path => "<th scope=\"col\">File</th>".into(),
        Column::Number => "<th scope=\"col\" class=\"number\">Others like it</th>".into(),
        _ => format!("<th scope=\"col\">{title}</th>"),
    });
    let rows = source.rows.iter().map(|row| {
        let cells = row.iter().zip(&source.columns).map(|(cell, (_, column))| match column {
            Column::Path => format!("<th scope=\"row\">{}</th>", escape::path(cell)),
            Column::Number => format!("<td class=\"number\">{}</td>", Text(cell)),
            _ if cell == "-" => "<td class=\"never\">never</td>".into(),
            _ => format!("<td><span class=\"when {0}\">{0}</span></td>", Text(cell)),
        });
        format!("<tr>{}</tr>\n", cells.collect::<String>())
    });
    let rest = source.rest.as_ref().map(|rest| format!("<p class=\"aside\">… {}</p>\n", Text(rest)));
    format!(
        "<h3>When each client gets a file</h3>\n<p class=\"aside\">At the earliest at <b>launch</b> in the root, on \
         <b>demand</b>, or when started in a <b>subfolder</b>. Some session gets the file <b>twice</b>, or <b>cut</b>, \
         where the table says so.</p>\n{}{}",
        table(&source.title, &headings.collect::<String>(), &rows.collect::<String>()),
        rest.unwrap_or_default()
    )
}
