//! Random frontmatter, and `paths` patterns that come close to a tree's files.

use super::{Dice, folder_of, name_of};

/// `§` is the `paths` entry.
const LAYOUTS: &[&str] = &[
    "---\ndescription: Some rule\n§\n---\n",
    "---\ndescription: Use when: always\n§\n---\n",
    "---\n§\ndescription: \"a --- b\"\n---\n",
    "---\n# a comment\n§\ntags: [a, b]\n---\n\n",
    "---\n§\nbroken: [a\n---\n",
    "---  \n§\n---  \n",
    "\n---\n§\n---\n",
    "---\n§\n",
    "---\nJust prose between two rules.\n---\n",
    "---\n---\n",
    "---\n§\n...\n---\n",
    "---\n§\n...\nsecond: document\n---\n",
    "---\n<<: {paths: nowhere}\n§\n---\n",
    "---\nbase: &base\n  paths: src\n§\n<<: *base\n---\n",
    "---\npaths: nowhere\n§\n---\n",
    "---\n§\nnote: a\0b\n---\n",
    "---\r§\r---\r",
];

/// `files` are paths from the folder that the patterns are matched in.
pub fn frontmatter(dice: &mut Dice, files: &[&str]) -> String {
    let patterns = dice.several(1, 3, |dice| {
        let file = dice.pick(files);
        pattern(dice, file)
    });
    let quoted: Vec<String> = patterns.iter().map(|pattern| serde_json::Value::from(&**pattern).to_string()).collect();
    let value = match dice.between(0, 19) {
        0..7 => format!("\n  - {}", quoted.join("\n  - ")),
        7 => format!(" [\n  {}\n]", quoted.join(",\n  ")),
        8..10 => format!(" [{}]", quoted.join(", ")),
        10..12 => format!(" {}", quoted[0]),
        12..14 => format!(" '{}'", patterns.join(", ")),
        14..16 => format!(" {}", patterns.join(",")),
        16..18 => format!("\n- {}", patterns.join("\n- ")),
        18 => format!(" >\n  {}", patterns[0]),
        _ => dice.pick(&["", " []", " \"\"", " null", " 7"]).into(),
    };
    let key = if dice.chance(90) { "paths" } else { dice.pick(&["globs", "applyTo", "Paths"]) };
    let layout = if dice.chance(70) { "---\n§\n---\n" } else { dice.pick(LAYOUTS) };
    layout.replace('§', &format!("{key}:{value}"))
}

pub fn pattern(dice: &mut Dice, file: &str) -> String {
    let (name, extension) = (name_of(file), file.rsplit('.').next().unwrap_or(file));
    let folder = Some(folder_of(file)).filter(|folder| !folder.is_empty()).unwrap_or("src");
    let (top, last) = (folder.split('/').next().unwrap_or(folder), name_of(folder));
    let tail: String = name.chars().skip(1).collect();
    dice.pick(&[
        file.into(),
        name.into(),
        folder.into(),
        format!("*.{extension}"),
        format!("**/*.{extension}"),
        format!("**/*.{{{extension},zig}}"),
        format!("{top}/**"),
        format!("{folder}/**"),
        format!("{last}/**"),
        format!("{top}/**/*.{extension}"),
        format!("{top}/**/*"),
        format!("{folder}/*"),
        format!("{folder}/"),
        format!("{{{top},other}}/**"),
        format!("**/{last}/**"),
        format!("*/{name}"),
        format!("/{file}"),
        format!("./{folder}/**"),
        format!("../{folder}/**"),
        format!("!{folder}/**"),
        format!("!{name}"),
        format!("?{tail}"),
        format!("[a-m]{tail}"),
        format!("[!a-m]{tail}"),
        format!("*.@({extension}|zig)"),
        format!("??{tail}"),
        format!("\\w{tail}"),
        format!("\\{name}"),
        format!("[a-z?]{tail}"),
        format!("[a-z\\-]{tail}"),
        file.replace('/', "[_/]"),
        file.replace('/', "[\\\\/]"),
        file.to_uppercase(),
        file.replace('/', "\\"),
        "**".into(),
        "nowhere/**".into(),
    ])
}
