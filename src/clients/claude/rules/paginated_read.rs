use super::Facts;
use crate::clients::claude::limits;
use crate::clients::claude::read::{Reading, TokenRange, reading};
use crate::lint::{Command, Finding, as_with_lf};
use crate::rule::Rule;
use crate::text::{Chars, grouped};

pub fn check(facts: &Facts) -> Vec<Finding> {
    let (max_bytes, max_tokens) = (limits().read_bytes, limits().read_tokens);
    let findings = facts.loaded_files().filter_map(|(id, file)| {
        let source = &file.document()?.source;
        let size = as_with_lf(file.size().0, source.text());
        let finding = |message: String, help: &str| Finding::new(Rule::PaginatedRead, &file.path, message, help).sized(size);
        let in_pages = |message: String| {
            let help = "make it smaller. Until then, this lists the Read calls to make";
            finding(message, help).suggesting(Some(Command::Show(facts.project.name(id))))
        };
        let refused = format!("Read refuses this file in one call: it has {} bytes, over the limit of {max_bytes} (256 KiB)", file.size());
        Some(match reading(file) {
            Reading::OneCall | Reading::MaybePages => return None,
            Reading::Pages => in_pages(refused),
            Reading::ProbablyPages => {
                let tokens = TokenRange::of(source.text());
                in_pages(format!("Read probably returns only a first page of this file: it has an estimated {tokens} tokens, over the limit of {max_tokens}"))
            }
            Reading::Unpageable { line } => {
                let (text, start) = (source.line(line), source.line_span(line).start);
                let mut message = format!(
                    "no Read page can hold line {}: its {} characters are an estimated {} tokens, over the limit of {max_tokens}",
                    grouped(line),
                    Chars::of(text),
                    TokenRange::of(text)
                );
                if file.size() > max_bytes {
                    message += &format!("\n{refused}");
                }
                finding(message, "break the line up").at(file, start..start, "too long for a page")
            }
        })
    });
    findings.collect()
}
