//! Reads messages from a stream, and finds the next one after anything that is not a message.
//!
//! `lsp-server` has a reader too, but it stops at the first fault and reserves as much memory as a header asks for.
//!
//! No valid body holds a line that ends in `Content-Length: 12`, because a JSON string cannot hold a line break. So such
//! a line always starts a new message, even where an earlier header promised more bytes.

use std::io::{BufRead, Read};

use lsp_server::{ErrorCode, Message};
use serde::Deserialize;
use serde_json::Value;

use crate::text::Bytes;

/// Sixteen times the largest instruction file that a client loads.
const MAX_MESSAGE: Bytes = Bytes(64 << 20);
/// Between messages, only so much of a line's end is kept.
const MAX_HEADER: usize = 256;

pub type Frame = Result<Message, Fault>;

/// What is wrong with something that should have been a message.
pub struct Fault {
    /// Null unless it could be read.
    pub id: Value,
    pub code: ErrorCode,
    pub cause: String,
}

impl Fault {
    fn unreadable(cause: String) -> Self {
        Self { id: Value::Null, code: ErrorCode::ParseError, cause }
    }
}

pub struct Frames<R> {
    input: R,
    /// The line that is being read. The end of a bad body is put back here, since it may be the start of a header.
    line: Vec<u8>,
}

impl<R: BufRead> Frames<R> {
    pub fn new(input: R) -> Self {
        Self { input, line: Vec::new() }
    }

    /// Reads up to the blank line after a length header, and gives that header's value. `None` at the end of the input.
    fn headers(&mut self) -> Option<String> {
        let mut length = None;
        loop {
            while !self.line.ends_with(b"\n") {
                self.line.drain(..self.line.len().saturating_sub(MAX_HEADER));
                read_line(&mut self.input, MAX_HEADER, &mut self.line)?;
            }
            let line = std::mem::take(&mut self.line);
            if length.is_some() && line.trim_ascii().is_empty() {
                return length;
            }
            length = stated_length(&line).or(length);
        }
    }

    /// Stops early at the header of another message.
    fn body(&mut self, length: usize) -> Option<Vec<u8>> {
        let mut body = Vec::new();
        while body.len() < length {
            let start = body.len();
            read_line(&mut self.input, length - start, &mut body)?;
            if body.ends_with(b"\n") && stated_length(&body[start..]).is_some_and(|it| it.parse::<u64>().is_ok()) {
                break;
            }
        }
        Some(body)
    }
}

impl<R: BufRead> Iterator for Frames<R> {
    type Item = Frame;

    fn next(&mut self) -> Option<Frame> {
        let Some(length) = self.headers()?.parse().ok().filter(|&length| Bytes(length) <= MAX_MESSAGE) else {
            return Some(Err(Fault::unreadable(format!("Content-Length must be a number of at most {MAX_MESSAGE}"))));
        };
        let body = self.body(length as usize)?;
        Some(match serde_json::from_slice(&body) {
            Ok(value) => message(&value),
            Err(cause) => {
                self.line = end_of(&body).to_vec();
                Err(Fault::unreadable(format!("the message is not JSON: {cause}")))
            }
        })
    }
}

/// Adds at most `limit` bytes, up to a line break. `None` if the input has ended or failed.
fn read_line(input: &mut impl BufRead, limit: usize, text: &mut Vec<u8>) -> Option<()> {
    (input.take(limit as u64).read_until(b'\n', text).ok()? > 0).then_some(())
}

fn end_of(text: &[u8]) -> &[u8] {
    &text[text.len().saturating_sub(MAX_HEADER)..]
}

/// The value of the length header in which a line ends.
fn stated_length(line: &[u8]) -> Option<String> {
    let line = String::from_utf8_lossy(end_of(line)).to_ascii_lowercase();
    Some(line.rsplit_once("content-length:")?.1.trim().to_owned())
}

fn message(value: &Value) -> Frame {
    let id = value.get("id").filter(|id| id.is_number() || id.is_string());
    match Message::deserialize(value) {
        // A request with an id that `lsp-server` cannot hold would pass for a notification, and get no answer.
        Ok(Message::Notification(_)) if id.is_some() => {}
        Ok(message) if value.is_object() => return Ok(message),
        _ => {}
    }
    let cause = "the message is no request, response or notification of the protocol".into();
    Err(Fault { id: id.cloned().unwrap_or_default(), code: ErrorCode::InvalidRequest, cause })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_next_message_is_found_whatever_length_the_last_one_stated() {
        let body = r#"{"method":"a","params":"Content-Length: 1"}"#;
        for stated in
            (0..body.len() * 4).map(|it| it.to_string()).chain(["-1", "x", "", &"9".repeat(30)].map(From::from))
        {
            let input = format!("Content-Length: {stated}\r\n\r\n{body}content-length: 14\r\n\r\n{{\"method\":\"b\"}}");
            let frames: Vec<Frame> = Frames::new(input.as_bytes()).collect();
            assert_eq!((frames.len(), frames[0].is_ok()), (2, stated == body.len().to_string()), "{stated}");
            assert!(matches!(&frames[1], Ok(Message::Notification(it)) if it.method == "b"), "{stated}");
        }
    }
}
