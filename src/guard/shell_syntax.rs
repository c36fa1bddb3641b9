//! Cuts a shell script into pipelines of simple commands, up to the first thing that is more than that.
//!
//! `shlex` gives each word its value. It knows no operators or here-documents, so those are found here.

use std::mem::take;

const ENDS_WORD: [char; 10] = [' ', '\t', '\n', ';', '&', '|', '<', '>', '(', ')'];
const KEYWORDS: [&str; 10] = ["!", "[[", "{", "case", "for", "function", "if", "select", "until", "while"];

/// A word's value, or `None` if the shell would expand it. A leading `~/` stands for the home folder.
pub(super) type Word = Option<String>;

#[derive(Default)]
pub(super) struct Command {
    pub words: Vec<Word>,
    /// The files that `>` gives its standard output to.
    pub targets: Vec<Word>,
    /// The files that `<` opens.
    pub sources: Vec<Word>,
    /// The text of its here-document or here-string.
    pub here_text: Option<Word>,
}

pub(super) struct Pipelines<'a> {
    rest: &'a str,
    words_left: usize,
    /// Where the next here-document starts, once one on this line has been read.
    after_bodies: Option<&'a str>,
}

impl<'a> Pipelines<'a> {
    pub fn new(script: &'a str, max_words: usize) -> Self {
        Self { rest: script, words_left: max_words, after_bodies: None }
    }

    fn pipeline(&mut self) -> Option<Vec<Command>> {
        let (mut pipeline, mut command) = (Vec::new(), Command::default());
        loop {
            self.skip_blanks();
            if self.rest.starts_with('#') {
                self.rest = &self.rest[self.rest.find('\n').unwrap_or(self.rest.len())..];
            } else if self.eat("\n") {
                self.rest = self.after_bodies.take().unwrap_or(self.rest);
                let follows_pipe = !pipeline.is_empty() && command.words.is_empty();
                if !follows_pipe {
                    break;
                }
            } else if self.rest.is_empty() || self.eat("&&") || self.eat(";") {
                break;
            } else if self.eat("||") {
                // What follows may never run.
                self.rest = "";
            } else if self.eat("|") {
                self.words_left = self.words_left.checked_sub(1)?;
                pipeline.push(take(&mut command));
            } else {
                self.part(&mut command)?;
            }
        }
        pipeline.push(command);
        Some(pipeline)
    }

    /// Reads one word or redirect.
    fn part(&mut self, command: &mut Command) -> Option<()> {
        let after_digits = self.rest.trim_start_matches(|c: char| c.is_ascii_digit());
        let mut descriptor = "";
        if after_digits.starts_with(['<', '>']) {
            (descriptor, self.rest) = self.rest.split_at(self.rest.len() - after_digits.len());
        }
        let operators = ["<<<", "<<-", "<<", "<&", "<>", "<", "&>>", "&>", ">>", ">&", ">|", ">"];
        let operator = operators.into_iter().find(|operator| self.eat(operator));
        self.skip_blanks();
        let (written, word) = self.word()?;
        match operator {
            None if command.words.is_empty() && KEYWORDS.contains(&written) => return None,
            None => command.words.push(word),
            Some(">" | ">|") if matches!(descriptor, "" | "1") => command.targets.push(word),
            Some("<" | "<>") => command.sources.push(word),
            Some("<<<") => command.here_text = Some(word),
            Some(operator @ ("<<" | "<<-")) => {
                let body = self.body(&word?, operator == "<<-")?;
                let is_quoted = written.contains(['\'', '"', '\\']);
                if !is_quoted && (body.contains("$(") || body.contains('`')) {
                    return None;
                }
                command.here_text = Some((is_quoted || !body.contains(['$', '\\'])).then_some(body));
            }
            Some(_) => {}
        }
        Some(())
    }

    /// The next word as it is written, and its value. There is none if it runs a command or its quotes are open.
    fn word(&mut self) -> Option<(&'a str, Word)> {
        self.words_left = self.words_left.checked_sub(1)?;
        let (mut quote, mut expands, mut end) = (None, false, self.rest.len());
        let mut chars = self.rest.char_indices();
        while let Some((at, c)) = chars.next() {
            let after = &self.rest[at + c.len_utf8()..];
            match (quote, c) {
                (Some(open), _) if c == open => quote = None,
                (Some('\''), _) => {}
                (_, '\\') => drop(chars.next()),
                (_, '`') => return None,
                (_, '$') if after.starts_with(['(', '[']) => return None,
                (_, '$') if after.starts_with('{') && !is_braced_name(after) => return None,
                (None, '$') if after.starts_with('\'') => return None,
                (_, '$') | (None, '*' | '?' | '[' | '{') => expands = true,
                (None, '\'' | '"') => quote = Some(c),
                (None, _) if ENDS_WORD.contains(&c) => {
                    end = at;
                    break;
                }
                _ => {}
            }
        }
        let (written, rest) = self.rest.split_at(end);
        // The here-document was looked for after the first line break, which turns out to be part of a word.
        if self.after_bodies.is_some() && written.contains('\n') {
            return None;
        }
        self.rest = rest;
        let value = shlex::split(written)?.pop()?;
        let has_other_tilde = value.starts_with('~') && !written.starts_with("~/");
        Some((written, (!expands && !has_other_tilde).then_some(value)))
    }

    fn body(&mut self, delimiter: &str, strips_tabs: bool) -> Option<String> {
        let mut rest = self.after_bodies.or_else(|| Some(self.rest.split_once('\n')?.1))?;
        let mut body = String::new();
        while !rest.is_empty() {
            let (line, after) = rest.split_once('\n').unwrap_or((rest, ""));
            let line = if strips_tabs { line.trim_start_matches('\t') } else { line };
            rest = after;
            if line == delimiter {
                break;
            }
            body.extend([line, "\n"]);
        }
        self.after_bodies = Some(rest);
        Some(body)
    }

    fn skip_blanks(&mut self) {
        while self.eat(" ") || self.eat("\t") || (self.after_bodies.is_none() && self.eat("\\\n")) {}
    }

    fn eat(&mut self, prefix: &str) -> bool {
        let Some(rest) = self.rest.strip_prefix(prefix) else { return false };
        self.rest = rest;
        true
    }
}

impl Iterator for Pipelines<'_> {
    type Item = Vec<Command>;

    fn next(&mut self) -> Option<Self::Item> {
        if self.rest.is_empty() { None } else { self.pipeline() }
    }
}

/// Whether the text starts with `{NAME}`. Other forms can hold quotes and operators of their own.
fn is_braced_name(text: &str) -> bool {
    text[1..].trim_start_matches(|c: char| c.is_ascii_alphanumeric() || c == '_').starts_with('}')
}
