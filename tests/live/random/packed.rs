//! Trees packed with small files, which try many documents and patterns in one run of the client.

use super::{Dice, markdown, scope};
use crate::support::case::Case;

const SAMPLES: usize = 150;
const SOURCES: &[&str] = &["src/api/main.ts", "app/[id]/view.tsx", "my docs/Makefile", "文档/api/lib.rs", "src/😀.ts"];

pub fn tree(dice: &mut Dice) -> Case {
    let mut case = Case { model: "opus".into(), touch: vec![dice.pick(SOURCES).into()], ..Case::default() };
    case.files.extend(SOURCES.iter().map(|&path| (path.into(), "x\n".into())));
    for sample in 0..SAMPLES {
        let line_end = dice.pick(&["\n", "\n", "\n", "\r\n"]);
        let targets = ["a.md", "my_notes_v2.md", "data.json"].map(|name| format!("docs/{sample}/{name}"));
        let importer = format!(".claude/rules/text-{sample}.md");
        let text = markdown::body(dice, &importer, &targets);
        case.files.extend(targets.map(|path| (path, "x\n".into())));
        case.files.insert(importer, text.replace('\n', line_end).into());
        let scoped = scope::frontmatter(dice, SOURCES) + "x\n";
        case.files.insert(format!(".claude/rules/scope-{sample}.md"), scoped.replace('\n', line_end).into());
    }
    case
}
