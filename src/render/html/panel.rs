//! The markup for one profile: the headline, the costs, the place for the treemap, the losses and the skill listing.

use super::Extent;
use super::escape::{self, Text};
use super::view::{Load, View, group_title};
use crate::model::Described;
use crate::render::report::addon_totals::SkillTotal;
use crate::text::{Chars, clipped, counted, grouped};

const MOST_ROWS: usize = 15;
const MOST_SKILL_NAMES: usize = 48;

pub(super) fn panel(view: &View, profiles: &str, extent: &Extent) -> String {
    let skills = view.skills.map(|skills| skill_listing(view, skills, extent)).unwrap_or_default();
    format!(
        "<section class=\"panel\">\n<h2>{} on {}</h2>\n<p class=\"headline\">{}</p>\n{}<div class=\"treemap\"></div>\n\
         {}{}{skills}{}</section>\n",
        view.client.title,
        Text(profiles),
        headline(view, extent),
        costs(view),
        notes(view),
        losses(view, extent),
        largest(view, extent),
    )
}

fn headline(view: &View, extent: &Extent) -> String {
    // The skill listing is counted in columns, so a sum that holds it is not exact.
    let start = match view.skills {
        Some(_) => format!("about <b>{} characters</b> of instructions", rounded(view.start())),
        None => format!("<b>{}</b> of instructions", counted(view.start().0, "character")),
    };
    let verb = |count: usize| if count == 1 { "loses" } else { "lose" };
    let mut losses = Vec::new();
    if !view.losses.is_empty() {
        let is_unknown = view.losses.iter().any(|load| load.fate.whole == Chars(0));
        let amount = if is_unknown { "text".into() } else { counted(view.lost().0, "character") };
        let count = view.losses.len();
        losses.push(format!("<strong>{} {} {amount}</strong>", counted(count, "file"), verb(count)));
    }
    if let Some(skills) = view.skills.filter(|skills| skills.short() > 0) {
        let (count, all) = (skills.short(), counted(skills.descriptions, "skill"));
        let part = match (skills.cut, count) {
            (0, _) => "",
            (cut, _) if cut == count => "part of ",
            _ => "all or part of ",
        };
        let whose = if count == 1 { "its" } else { "their" };
        losses.push(format!("<strong>{} of {all} {} {part}{whose} description</strong>", grouped(count), verb(count)));
    }
    match losses.as_slice() {
        [] if extent.paths.is_empty() => format!("A session starts with {start}, and no file is cut."),
        [] => format!("A session starts with {start}, and no file in the chosen paths is cut."),
        [loss] => format!("A session starts with {start}, and {loss}."),
        _ => format!("A session starts with {start}; {}.", losses.join(", and ")),
    }
}

/// To three significant digits.
fn rounded(chars: Chars) -> Chars {
    let step = 10_usize.pow(chars.0.max(1).ilog10().saturating_sub(2));
    Chars((chars.0 + step / 2) / step * step)
}

fn costs(view: &View) -> String {
    let figure = |title: &str, size: usize, detail: &str| {
        format!("<div><dt>{title}</dt><dd><b>{}</b> {detail}</dd></div>", grouped(size))
    };
    let mut figures = vec![figure(
        "Files at launch",
        view.launch.0,
        &format!("characters in {}", counted(view.launch_files, "file")),
    )];
    if let Some(skills) = view.skills {
        figures.push(figure("Skill listing", skills.used.0, &format!("columns, budget {}", skills.budget)));
    }
    if view.agents > 0 {
        figures.push(figure(
            "Subagent listing",
            view.agent_listing.0,
            &format!("characters for {}", counted(view.agents, "subagent")),
        ));
    }
    if view.output_style > Chars(0) {
        figures.push(figure("Output style", view.output_style.0, "characters at launch"));
    }
    if let Some(touch) = view.touch {
        figures.push(figure(
            "Most that one read adds",
            touch.chars.0,
            &format!("characters in {}", counted(touch.files, "file")),
        ));
    }
    format!("<dl class=\"costs\">{}</dl>\n", figures.concat())
}

/// What the figures and the treemap cannot say.
fn notes(view: &View) -> String {
    let mut notes = Vec::new();
    if let Some(limit) = view.passed_limit {
        notes.push(format!("{} warns about this launch: its limit is {limit} characters.", view.client.title));
    }
    if let Some(touch) = view.touch {
        notes.push(format!("The file whose reading adds the most is {}.", escape::path(&touch.path)));
    }
    if view.personal > Chars(0) {
        notes.push(format!("The costs are for a fresh clone. Personal files here add {} at launch.", view.personal));
    }
    if view.waiting > 0 {
        let files = counted(view.waiting, "file");
        notes
            .push(format!("Not drawn: {files} of skills, commands and subagents, which load only when they are used."));
    }
    super::list("notes", notes)
}

fn losses(view: &View, extent: &Extent) -> String {
    if view.losses.is_empty() {
        return String::new();
    }
    let cells = |load: &Load| {
        let lost = if load.fate.whole == Chars(0) { "all".into() } else { load.lost().to_string() };
        let line = load.fate.cut.map_or(1, |cut| cut.line);
        format!("<td class=\"number loss\">{lost}</td><td class=\"number\">{}</td>", grouped(line))
    };
    let headings = "<th scope=\"col\" class=\"number\">Lost</th><th scope=\"col\" class=\"number\">From line</th>";
    format!(
        "<h3>Lost text</h3>\n<p class=\"aside\">For each file, this is the session that gets the least of it. \
         <code>loadlint show FILE</code> says why it is cut.</p>\n{}",
        table("Lost text", &view.losses, headings, cells, extent)
    )
}

/// The treemap in words, for a reader without scripts.
fn largest(view: &View, extent: &Extent) -> String {
    let tables = view.loads.chunk_by(|a, b| a.group == b.group).map(|loads| {
        let title = group_title(loads[0].group);
        format!("<h3>{title}</h3>\n{}", table(title, loads, "", |_| String::new(), extent))
    });
    format!("<noscript>{}</noscript>\n", tables.collect::<String>())
}

/// A row for each file, with bars on one scale. `headings` and `cells` are the last columns.
fn table(title: &str, loads: &[Load], headings: &str, cells: impl Fn(&Load) -> String, extent: &Extent) -> String {
    let (shown, rest) = loads.split_at(loads.len().min(extent.most(MOST_ROWS)));
    let scale = shown.iter().map(|load| load.fate.whole.0).max().unwrap_or(0);
    let rows = shown.iter().map(|load| {
        let bar = bar(&[("arrives", load.fate.loaded.0), ("lost", load.lost().0)], scale, "");
        let (path, arrives) = (escape::path(load.path), load.fate.loaded);
        format!(
            "<tr><th scope=\"row\">{path}</th><td class=\"share\">{bar}</td><td class=\"number\">{arrives}</td>{}</tr>\n",
            cells(load)
        )
    });
    let headings = format!(
        "<th scope=\"col\">File</th><td class=\"share\"></td><th scope=\"col\" class=\"number\">Arrives</th>{headings}"
    );
    super::table(title, &headings, &rows.collect::<String>()) + &more(rest.len(), "more file")
}

fn more(count: usize, noun: &str) -> String {
    if count == 0 {
        return String::new();
    }
    format!("<p class=\"aside\">And {}, which <code>--all</code> lists.</p>\n", counted(count, noun))
}

/// `parts` are the class and the size of each stretch. The policy allows no `style` attribute, so this is SVG.
fn bar(parts: &[(&str, usize)], scale: usize, on_top: &str) -> String {
    let mut start = 0;
    let stretches = parts.iter().filter(|(_, size)| *size > 0).map(|&(class, size)| {
        start += size;
        format!(
            "<rect class=\"{class}\" x=\"{}\" width=\"{}\" height=\"100%\"/>",
            share(start - size, scale),
            share(size, scale)
        )
    });
    format!("<svg class=\"bar\" aria-hidden=\"true\">{}{on_top}</svg>", stretches.collect::<String>())
}

fn share(part: usize, scale: usize) -> String {
    format!("{:.2}%", 100.0 * part as f64 / scale.max(1) as f64)
}

fn skill_listing(view: &View, skills: SkillTotal, extent: &Extent) -> String {
    let SkillTotal { budget, used, needed, bundled, .. } = skills;
    let scale = needed.max(used).max(budget).0;
    let parts = [("bundled", bundled.0), ("arrives", (used - bundled).0), ("lost", (needed - used).0)];
    let mark = format!("<line x1=\"{0}\" x2=\"{0}\" y1=\"-25%\" y2=\"125%\"/>", share(budget.0, scale));
    let titles = [&format!("{}'s own skills", view.client.title), "This project's", "Lost"];
    let keys =
        parts.into_iter().zip(titles).chain([(("limit", budget.0), "Budget")]).filter(|((_, size), _)| *size > 0);
    let keys =
        keys.map(|((class, size), title)| format!("<i class=\"key {class}\"></i>{title} <b>{}</b>", grouped(size)));
    let overrun = if used > budget { " Names always stay, even past the budget." } else { "" };
    let mut text = format!(
        "<h3>Skill listing</h3>\n<p class=\"aside\">A new user's model gets {} of {}. With all of them, the listing \
         takes {needed} terminal columns, and its budget is {budget}.{overrun}</p>\n<div class=\"budget\">{}</div>\n{}",
        grouped(skills.arriving),
        counted(skills.descriptions, "description"),
        bar(&parts, scale, &mark),
        super::list("keys", keys.collect()),
    );
    for (status, title) in [(Described::Dropped, "Listed by name only"), (Described::Prefix, "Description cut short")] {
        let names: Vec<&str> = view.short_skills.iter().filter(|it| it.1 == status).map(|(name, _)| *name).collect();
        let (shown, rest) = names.split_at(names.len().min(extent.most(MOST_SKILL_NAMES)));
        if !shown.is_empty() {
            let items = shown.iter().map(|name| format!("<bdi>{}</bdi>", Text(&clipped(name))));
            text += &format!("<h4>{title}</h4>\n{}", super::list("names", items.collect()));
            text += &more(rest.len(), "more skill");
        }
    }
    text
}
