//! Text in a skill that the client replaces or runs, where what stands around it shows that the author meant neither.

use std::collections::HashSet;
use std::ops::Range;
use std::sync::LazyLock;

use regex_automata::meta::Regex;

use super::Facts;
use crate::clients::claude::skills::{active, body};
use crate::clients::claude::{ClaudeFile, ClaudeText};
use crate::document::Document;
use crate::lint::{Finding, check_each};
use crate::rule::{Rule, Severity};
use crate::text::{clipped, counted, grouped, listed};

pub fn check(facts: &Facts) -> Vec<Finding> {
    check_each(facts.invoked_files(), |(file, _)| replaced_text(file).into_iter().chain(commands_in_examples(file)))
}

/// What a `$1` is, if it is not an argument of the skill.
#[derive(Clone, Copy)]
enum Literal {
    AwkField,
    ShellParameter,
    SqlParameter,
    Price,
}

/// Each pattern matches a stretch of text in which a `$1` has this meaning.
const CONTEXTS: [(Literal, &str); 6] = [
    (Literal::AwkField, r#"awk(?: +-[Fv] *(?:'[^'\n]*'|"[^"\n]*"|[^ '"\n])+)* +'[^'`]*'"#),
    // A function, up to the first line that closes a brace.
    (Literal::ShellParameter, r"(?m)^[ \t]*(?:function +)?[A-Za-z_][A-Za-z0-9_]* *\(\) *\{\r?\n[^`]*?\n[ \t]*\}"),
    (Literal::ShellParameter, r#"(?:dirname|basename) +"?\$0|local +[A-Za-z0-9_]+="?\$[0-9]"#),
    (
        Literal::Price,
        r"\$[0-9](?:-[0-9]+)?(?: ?/ ?(?:mo|month|hr|hour|day|yr|year|GB)| [mb]illion)(?:[^A-Za-z0-9/_-]|$)",
    ),
    // A skill that takes arguments may well put them in a script or a query, so these two count only in the others.
    (Literal::ShellParameter, r"(?m)^#!/[^\n]*sh[^`]*"),
    (Literal::SqlParameter, r"(?:WHERE|VALUES|ORDER BY) [^\n`]*"),
];
const CONTEXTS_DESPITE_ARGUMENTS: usize = 4;

/// The awk programs that the client leaves alone. Its exact test is not known, so this errs on the wide side.
const SPARED_AWK: &str = r"^awk(?: +-F *[^ ]+)? +' *\{ *print[ ,$0-9]*;? *\} *'$";

fn compiled(pattern: &str) -> Regex {
    Regex::new(pattern).expect("the tests compile every pattern")
}

/// Each numbered argument that is meant as something else, in order.
fn literals(document: &Document) -> Vec<(usize, Literal)> {
    static PATTERNS: LazyLock<[Regex; CONTEXTS.len()]> = LazyLock::new(|| CONTEXTS.map(|(_, it)| compiled(it)));
    static SPARED: LazyLock<Regex> = LazyLock::new(|| compiled(SPARED_AWK));
    let (source, arguments) = (document.source.text(), active::numbered_arguments(document));
    if arguments.is_empty() {
        return Vec::new();
    }
    let count = if takes_arguments(document) { CONTEXTS_DESPITE_ARGUMENTS } else { CONTEXTS.len() };
    let mut meanings = vec![None; arguments.len()];
    // The first context that holds an argument decides, so it is written last.
    for (&(literal, _), pattern) in CONTEXTS.iter().zip(PATTERNS.iter()).take(count).rev() {
        for span in pattern.find_iter(source).map(|found| found.range()) {
            let index = |offset| arguments.partition_point(|&at| at < offset);
            let is_spared = matches!(literal, Literal::AwkField) && SPARED.is_match(&source[span.clone()]);
            meanings[index(span.start)..index(span.end)].fill(if is_spared { None } else { Some(literal) });
        }
    }
    arguments.iter().zip(meanings).filter_map(|(&at, meaning)| Some((at, meaning?))).collect()
}

fn takes_arguments(document: &Document) -> bool {
    document.source.text().contains("argument-hint:")
        || document.body().contains("$ARGUMENTS")
        || !body::argument_names(document).is_empty()
}

fn replaced_text(file: &ClaudeFile) -> Option<Finding> {
    let document = file.document()?;
    let (source, literals) = (document.source.text(), document.derived(|| literals(document)));
    let &(at, literal) = literals.first()?;
    let written = &source[at..at + 2];
    let meaning = match literal {
        Literal::AwkField => "a field of awk",
        Literal::ShellParameter => "a parameter of the shell",
        Literal::SqlParameter => "a parameter of the query",
        Literal::Price => "a price",
    };
    let words = counted(usize::from(source.as_bytes()[at + 1] - b'0') + 1, "word");
    let message = format!(
        "`{written}` is {meaning} here, but the client puts an argument in its place whenever the skill is invoked \
         with {words} or more{}",
        other_lines(document, literals.iter().map(|(at, _)| *at))
    );
    let help = format!("write `\\{written}`, which reaches the model as `{written}`");
    let finding = Finding::new(Rule::MangledSkill, &file.path, message, help).about("arguments");
    let finding = finding.at(file, at..at + 2, "replaced").sized(literals.len());
    // Arguments can be given to any skill, but seldom are to one that asks for none.
    Some(if takes_arguments(document) { finding } else { finding.severity(Severity::Note) })
}

fn commands_in_examples(file: &ClaudeFile) -> Option<Finding> {
    let document = file.document()?;
    struct Shown(Vec<Range<usize>>);
    let source = document.source.text();
    let Shown(commands) = document.derived(|| Shown(commands_only_shown(document)));
    let first = commands.first()?;
    let place = if document.is_in_comment(first.start) { "a comment" } else { "an example" };
    let command = source[first.clone()].trim_matches(['!', '`']).trim();
    let message = format!(
        "the client runs `{}` whenever the skill is invoked, although it stands in {place}. If it fails or needs \
         approval, the model gets none of the skill{}",
        clipped(command.lines().next().unwrap_or_default()),
        other_lines(document, commands.iter().map(|command| command.start))
    );
    let help = "put a space between the `!` and the backticks, or move the text to a file that the skill tells the \
                model to read";
    let finding = Finding::new(Rule::MangledSkill, &file.path, message, help).about("commands");
    Some(finding.at(file, first.clone(), "runs").sized(commands.len()))
}

/// The commands that stand in a comment or an example.
fn commands_only_shown(document: &Document) -> Vec<Range<usize>> {
    let mut commands = active::commands(document);
    if commands.is_empty() {
        return commands;
    }
    let examples = document.code().iter().filter(|code| is_example(&document.source.text()[(*code).clone()]));
    let example_starts: HashSet<usize> = examples.map(|code| code.start).collect();
    commands.retain(|command| {
        // A fence that opens with `!` is the command itself, and not an example around it.
        let is_around = |code: Range<usize>| code.start < command.start && example_starts.contains(&code.start);
        document.is_in_comment(command.start) || document.code_at(command.start).is_some_and(is_around)
    });
    commands
}

/// Whether a piece of code shows how to write a skill. A plain fence around a command is a usual way to frame its output.
fn is_example(code: &str) -> bool {
    const SIGNS: [&str; 6] =
        ["\nallowed-tools:", "\nargument-hint:", "\ndescription:", "\n```!", "!`command`", "!`cmd`"];
    let is_span = code.starts_with("``") && !code.starts_with("```");
    is_span || SIGNS.iter().any(|sign| code.contains(sign))
}

/// Names the lines of all offsets but the first.
fn other_lines(document: &Document, offsets: impl Iterator<Item = usize>) -> String {
    let mut lines: Vec<usize> = offsets.map(|offset| document.source.line_at(offset)).collect();
    lines.dedup();
    match &lines[..] {
        [] | [_] => String::new(),
        [_, line] => format!("\nalso on line {}", grouped(line)),
        [_, others @ ..] => format!("\nalso on lines {}", listed(others.iter().map(grouped), 5)),
    }
}
