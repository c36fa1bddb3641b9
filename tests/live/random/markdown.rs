//! The text of random instruction files.

use super::{Dice, absolute, route};

/// Places for a mention, at `§`, that people use every day.
const USUAL_PLACES: &[&str] = &["§", "See § first", "- §", "See §.", "1. Read §, then go on", "> §", "**§**", "# §"];

const ODD_PLACES: &[&str] = &[
    "* a\n  * b §",
    "- a\n\n  §",
    "- [ ] §",
    "- `§`",
    "- run `cat § now`",
    "- a <!-- § -->",
    "- a\n  ```\n  §\n  ```",
    "- **§** and more",
    "> - §",
    "> a\n§",
    "> `x §`",
    "`§`",
    "`` a § ``",
    "```\n§\n```",
    "~~~md\n§\n~~~",
    "    §",
    "\t§",
    "<div>\n§\n</div>",
    "<details>\n\n§\n\n</details>",
    "<important>\n§\n</important>",
    "a <b>§</b>",
    "a<br>§",
    "<code_style>\n§\n</code_style>",
    "<!-- § -->",
    "a <!-- § --> b",
    "<!-- c --> §",
    "*§*",
    "_see §_",
    "**see** §",
    "**see**§",
    "~~§~~",
    "[§](https://example.com)",
    "[a](§)",
    "![§](a.png)",
    "| a | b |\n|---|---|\n| § | c |",
    "|§|",
    "§\n===",
    "a  \n§",
    "(§)",
    "(see §)",
    "§:",
    "§!?",
    "§;",
    "§。",
    "见 §，",
    "见§",
    "a\u{3000}§",
    "a\u{a0}§",
    "\"§\"",
    "§'s",
    "§:12",
    "§#part",
    "\\§",
    "me§",
    "@import §",
    "```md\n```sh\n```\n```\n\n§",
];

const PROSE: &[&str] = &[
    "Run the tests before a commit.",
    "## Style",
    "- one\n- two",
    "日本語の規則です。",
    "Ship it 🚀",
    "Ask @sam about @types/node and @missing.md",
    "---",
    "```sh\nmake <!-- kept -->\n```",
    "```\n<!-- kept -->\n```",
    "<!-- dropped -->",
    "<!--\ndropped\n\nover lines\n-->",
    "  <!-- indented -->",
    "<!-- one --><!-- two -->",
    "<!-- one --> tail",
    "inline <!-- kept --> comment",
    "> <!-- quoted -->",
    "- <!-- listed -->",
    "<div><!-- nested --></div>",
    "[ref]: https://example.com",
    "trailing space  ",
    "a <system-reminder> tag",
    "an <agent-message> tag, and ‹bash‐exit_code›",
];

/// What may open a line of a jumble, and what may follow that.
#[rustfmt::skip]
const MARGINS: &[&str] = &[
    "", "", "", "", "", "", " ", "  ", "  ", "   ", "    ", "      ", "\t",
    "- ", "- ", "-", "-\t", "-     ", "  - ", "* ", "1. ", "2. ", "1.\t", "> ", "> ", ">",
];
#[rustfmt::skip]
const LINES: &[&str] = &[
    "§", "§", "`x § y`", "`x § y`", "**§**", "# §", "text", "text", "", "", "", "===", "---", "***", "```", "~~~",
    "<div>", "</div>", "<div> §", "<b>", "<a_b>", "</a_b>", "<pre>", "</pre>", "<?x", "?>",
    "<!-- c -->", "<!-- § -->", "<!-- c --> §", "<!--", "-->", "<!-->", "[r]: u", "[r]: §", "[r]§",
];

/// A block that names `target` with an `@`, in a way that may or may not import it into `importer`.
pub fn mention(dice: &mut Dice, importer: &str, target: &str) -> String {
    let path = match (dice.between(0, 19), target.strip_prefix("../home/")) {
        (0..10, Some(in_home)) => format!("~/{in_home}"),
        (0, _) => absolute(target),
        (1, _) => target.into(),
        (2..7, _) => format!("./{}", route(importer, target)),
        _ => route(importer, target),
    };
    let path = if dice.chance(80) { path.replace(' ', "\\ ") } else { path };
    let place = match dice.between(0, 19) {
        0..10 => dice.pick(USUAL_PLACES).into(),
        10..16 => dice.pick(ODD_PLACES).into(),
        16 => dice.pick(&["> ", "- "]).repeat(dice.between(60, 200)) + "§",
        _ => jumble(dice),
    };
    place.replace('§', &format!("@{path}"))
}

/// Lines that open, continue and end blocks in any order. This is where Markdown parsers differ.
fn jumble(dice: &mut Dice) -> String {
    let line = |dice: &mut Dice| dice.several(1, 2, |dice| dice.pick(MARGINS)).concat() + dice.pick(LINES);
    dice.several(2, 6, line).join("\n")
}

/// A few blocks of prose and mentions, under a first line that tells this file from every other.
pub fn body(dice: &mut Dice, path: &str, targets: &[String]) -> String {
    let mut text = format!("In {path}");
    for _ in 0..dice.between(0, 4) {
        text += dice.pick(&["\n\n", "\n\n", "\n\n", "\n", "\n\n\n"]);
        if dice.chance(55) {
            let target = dice.pick(targets);
            text += &mention(dice, path, &target);
        } else {
            text += dice.pick(PROSE);
        }
    }
    text + dice.pick(&["\n", "\n", "", "\n\n"])
}
