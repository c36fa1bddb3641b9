//! Trees of skills and commands, with the settings that bear on their listing.

use std::time::{SystemTime, UNIX_EPOCH};

use serde_json::{Map, Value, json};

use super::{Dice, join};
use crate::support::case::{Case, Content, DEFAULT_MODEL};

const NAMES: &str =
    "a|B|b2|b10|deploy|Deploy-all|deploy_all|deploy.x|re view|é|ex|中文|9|.dot|run|loop|init|help|synced|a:b";
const WORDS: &str = "Use when you deploy. |word |规则，|😀|👩‍💻 |⚠️ |✅️|e\u{301}|— → … |<b>|a & b |한국어 |привет |🇯🇵|1️⃣|ｶﾀ|می‌خواهم |\
                     हिन्दी में |ไทยน้ำ |سلام |\u{200b}|\u{a0}|👍🏽|✓ ★ |কাজ |ｶﾞ";
const ODD_DESCRIPTIONS: &str = "Use when: x|[WIP] x|\"Quoted\" then more|a #b|1.50|true|~|[a, b]|\"\"|'it''s'|a --- b|\
                                >\n  folded\n  text|one\n  two: three|one\n  two|\"a\\tb\\n\"|{a: b}|`x` y|*bold* z";
const KEYS: &str = "disable-model-invocation: true|disable-model-invocation: \"false\"|user-invocable: false|\
                    when_to_use: On <any> request|when_to_use: [a, b]|when-to-use: no|name: other|name: Two Words|\
                    paths: \"**/*.ts\"|paths: [sub/**]|paths: \"**\"|argument-hint: [a] [b]|allowed-tools: Read";
const BODIES: [&str; 6] = ["Body\n", "", "\n\n## A heading\ntext", "#tag\n", "<!-- note -->\nx", "  - item  \r\n"];
const TOUCHED: [&str; 4] = ["x.ts", "sub/y.py", "sub/deep/z.ts", "other/w.md"];
const DAY_IN_MILLISECONDS: u64 = 86_400_000;

/// The same tree on a model with a 200K window and on one with 1M.
pub fn trees(seed: u64) -> [Case; 2] {
    let tree = tree(&mut Dice::new(seed));
    [("200k", DEFAULT_MODEL), ("1m", if seed.is_multiple_of(5) { "claude-opus-4-6[1m]" } else { "opus" })].map(
        |(window, model)| Case { name: format!("random/skills-{seed}-{window}"), model: model.into(), ..tree.clone() },
    )
}

fn tree(dice: &mut Dice) -> Case {
    let mut case = Case { start: dice.pick(&[".", ".", ".", "sub"]).into(), ..Case::default() };
    let mut names = Vec::new();
    let most = dice.pick(&[6, 25, 90]);
    for index in 0..dice.between(1, most) {
        let name = if dice.chance(35) { one_of(dice, NAMES) } else { format!("{}-{index}", one_of(dice, "s|T|é")) };
        let folder = dice.pick(&["", "", "", "", "", "../home", "sub", "sub/deep", "other"]);
        let place = dice.pick(&["skills/_/SKILL.md", "skills/_/SKILL.md", "skills/_/SKILL.md", "commands/_.md"]);
        let place =
            if dice.chance(8) { one_of(dice, "commands/g/_.md|commands/_/SKILL.md|skills/_.md") } else { place.into() };
        case.files.insert(join(folder, &format!(".claude/{}", place.replace('_', &name))), skill(dice).into());
        names.push(name);
    }
    // This comes last, so that a skill with a bundled one's name is never taken for it.
    case.files.insert(".claude/commands/龍.md".into(), "Last".into());
    if dice.chance(15) {
        case.files.insert("shared/SKILL.md".into(), skill(dice).into());
        for name in ["link-1", "link-2"] {
            case.files.insert(format!(".claude/skills/{name}"), Content::Link { link: "../../shared".into() });
        }
    }
    if dice.chance(10) {
        case.files.insert(".gitignore".into(), one_of(dice, "other/|deep|.claude/").into());
    }
    case.files.extend(TOUCHED.map(|path| (path.into(), "x".into())));
    case.touch = dice.several(0, 3, |dice| dice.pick(&TOUCHED).to_owned());
    case.touch.retain(|path| case.start == "." || path.starts_with("sub/"));
    names.extend(["simplify", "security-review"].map(String::from));
    let owner = if dice.chance(30) { "../home" } else { case.start.trim_start_matches('.') };
    case.files.insert(join(owner, ".claude/settings.json"), settings(dice, &names).to_string().into());
    if dice.chance(30) {
        case.files.insert("../home/.claude.json".into(), usage(dice, &names).to_string().into());
    }
    case
}

fn one_of(dice: &mut Dice, choices: &str) -> String {
    dice.pick(&choices.split('|').collect::<Vec<_>>()).into()
}

fn skill(dice: &mut Dice) -> String {
    let mut keys = dice.several(0, 2, |dice| one_of(dice, KEYS));
    keys.truncate(dice.between(0, 2));
    if dice.chance(10) {
        keys.push(format!("name: {}", one_of(dice, NAMES)));
    }
    if dice.chance(15) {
        keys.push(format!("description: {}", one_of(dice, ODD_DESCRIPTIONS)));
    } else if dice.chance(90) {
        keys.insert(0, format!("description: {}", prose(dice)));
    }
    let body = if dice.chance(30) { prose(dice) } else { dice.pick(&BODIES).into() };
    let text = if dice.chance(5) { body } else { format!("---\n{}\n---\n{body}", keys.join("\n")) };
    if dice.chance(8) { text.replace('\n', "\r\n") } else { text }
}

fn prose(dice: &mut Dice) -> String {
    let (limit, words) = (dice.pick(&[10, 100, 100, 400, 1_536]), dice.several(1, 3, |dice| one_of(dice, WORDS)));
    let (length, mut text) = (dice.around(limit), String::from("Do "));
    while crate::support::load::units(&text) < length {
        text += &dice.pick(&words);
    }
    text
}

fn settings(dice: &mut Dice, names: &[String]) -> Value {
    let overrides =
        dice.several(1, 4, |dice| (dice.pick(names), json!(one_of(dice, "on|off|name-only|user-invocable-only"))));
    let variable = one_of(dice, "1M_CONTEXT|BUNDLED_SKILLS|CRON|WORKFLOWS");
    let choices = [
        ("skillListingBudgetFraction", json!(dice.pick(&[0.001, 0.003, 0.009, 0.0125, 0.07, 2.0]))),
        ("skillListingMaxDescChars", json!(dice.pick(&[1, 50, 250, 700, 5_000]))),
        ("disableBundledSkills", json!(true)),
        ("disableWorkflows", json!(true)),
        ("skillOverrides", Value::Object(overrides.into_iter().collect())),
        ("env", json!({ format!("CLAUDE_CODE_DISABLE_{variable}"): "1" })),
        ("env", json!({ "SLASH_COMMAND_TOOL_CHAR_BUDGET": dice.between(0, 12_000).to_string() })),
    ];
    Value::Object(choices.into_iter().filter(|_| dice.chance(13)).map(|(key, value)| (key.into(), value)).collect())
}

/// Uses lose weight with age, so these count back from today.
fn usage(dice: &mut Dice, names: &[String]) -> Value {
    let now = SystemTime::now().duration_since(UNIX_EPOCH).unwrap_or_default().as_millis() as u64;
    let uses = dice.several(1, names.len(), |dice| {
        let last = now - dice.pick(&[0, 1, 3, 9, 20, 40, 400]) * DAY_IN_MILLISECONDS;
        (dice.pick(names), json!({ "usageCount": dice.between(1, 30), "lastUsedAt": last }))
    });
    json!({ "skillUsage": uses.into_iter().collect::<Map<_, _>>() })
}
