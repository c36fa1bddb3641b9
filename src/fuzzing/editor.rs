//! An editor that sends anything at all to the language server, in an empty scratch project.

use std::path::{Path, PathBuf};

use lsp_server::{Message, Notification, Request};
use serde_json::{Value, json};
use tempfile::TempDir;

use super::project::{CAP, FILES};
use crate::config::CONFIG_FILE;
use crate::lsp::{Frames, Host, Server, uri_of};
use crate::tree::{Git, UserFiles, real_path};

const REQUESTS: [&str; 7] =
    ["codeLens", "inlayHint", "hover", "documentLink", "definition", "completion", "codeAction"];

/// Knows one project, so that no URI in the input can start a walk elsewhere.
struct Scratch {
    root: PathBuf,
    _folder: TempDir,
}

impl Host for Scratch {
    fn marked_root(&self, folder: &Path) -> Option<PathBuf> {
        folder.starts_with(&self.root).then(|| self.root.clone())
    }

    fn may_be_root(&self, _: &Path) -> bool {
        false
    }

    fn git(&self, root: &Path) -> Git {
        Git::new(root, UserFiles { home: self.root.clone(), configs: Vec::new(), attributes: Vec::new() })
    }
}

impl Scratch {
    fn new() -> Self {
        let folder = tempfile::tempdir().unwrap();
        Self { root: real_path(folder.path()).unwrap(), _folder: folder }
    }

    fn document(&self, name: &str, text: &str) -> Value {
        json!({ "uri": uri_of(&self.root.join(name)), "version": 1, "text": text })
    }

    fn notice(&self, method: &str, name: &str, text: &str) -> Message {
        let params = json!({ "textDocument": self.document(name, text), "contentChanges": [{ "text": text }] });
        Notification::new(format!("textDocument/{method}"), params).into()
    }

    fn start(&self) -> [Message; 2] {
        let config = format!("profiles = ['tiny']\ncustom-profiles.tiny.cap = {CAP}");
        let initialize = Request::new(0.into(), "initialize".into(), json!({ "rootUri": uri_of(&self.root) }));
        [initialize.into(), self.notice("didOpen", CONFIG_FILE, &config)]
    }
}

/// The input is used twice: as the texts of open files, and then as raw messages, in which `ROOT` is the project's URI.
///
/// Each request gets one answer, and all that the server writes is well formed.
pub fn lsp(input: &[u8]) {
    let scratch = Scratch::new();
    let input = String::from_utf8_lossy(input);
    let mut messages = Vec::from(scratch.start());
    messages.extend(FILES.iter().zip(input.split('\0')).map(|(name, text)| scratch.notice("didOpen", name, text)));
    let position = json!({ "line": input.len() % 4, "character": input.len() % 7 });
    let range = json!({ "start": { "line": 0, "character": 0 }, "end": position });
    for (name, method) in FILES[..2].iter().flat_map(|name| REQUESTS.map(|method| (name, method))) {
        let params = json!({ "textDocument": scratch.document(name, ""), "position": position, "range": range });
        messages.push(Request::new(1.into(), format!("textDocument/{method}"), params).into());
    }
    let mut frames: Vec<_> = messages.into_iter().map(Ok).collect();
    let root = uri_of(&scratch.root);
    frames.extend(Frames::new(input.as_bytes()).map(|frame| {
        let text = serde_json::to_string(&frame?).unwrap().replace("ROOT", &root);
        Ok(serde_json::from_str(&text).unwrap_or_else(|_| Notification::new("nothing".into(), ()).into()))
    }));

    let before_exit =
        frames.iter().take_while(|it| !matches!(it, Ok(Message::Notification(it)) if it.method == "exit"));
    let questions = before_exit.filter(|frame| matches!(frame, Ok(Message::Request(_)) | Err(_))).count();
    let mut output = Vec::new();
    Server::new(&scratch, &mut output).take(frames).unwrap();
    let output = String::from_utf8(output).unwrap();
    let mut rest = output.as_str();
    let mut answers = 0;
    while let Some((header, after)) = rest.split_once("\r\n\r\n") {
        let (body, next) = after.split_at(header.strip_prefix("Content-Length: ").unwrap().parse().unwrap());
        answers += usize::from(serde_json::from_str::<Value>(body).unwrap().get("method").is_none());
        rest = next;
    }
    assert_eq!((answers, rest), (questions, ""));
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_server_holds_on_a_session_with_any_part_cut_out() {
        let change = r#"{"range":{"start":{"line":9,"character":1},"end":{"line":0,"character":2}},"text":"😀\r"}"#;
        let document = r#""textDocument":{"uri":"ROOT/a/CLAUDE.md","version":2}"#;
        let bodies = [
            format!(r#"{{"method":"textDocument/didChange","params":{{{document},"contentChanges":[{change}]}}}}"#),
            format!(r#"{{"id":"a","method":"textDocument/codeLens","params":{{{document}}}}}"#),
            r#"{"id":2,"method":"shutdown"}"#.into(),
        ];
        let frames = bodies.map(|body| format!("Content-Length: {}\r\n\r\n{body}", body.len())).concat();
        let input = format!("\u{feff}\"@b.md\" 😀\r@\n{frames}\0---\nglobs: a/**\n---\n\0b").into_bytes();
        let mut random = fastrand::Rng::with_seed(1);
        for _ in 0..40 {
            let start = random.usize(..input.len());
            lsp(&[&input[..start], &input[input.len().min(start + random.usize(..30))..]].concat());
        }
    }

    #[test]
    fn the_server_holds_no_more_after_a_long_day() {
        let (scratch, mut output) = (Scratch::new(), std::io::sink());
        std::fs::create_dir_all(scratch.root.join("ignored")).unwrap();
        std::fs::write(scratch.root.join(".gitignore"), "ignored\n").unwrap();
        for number in 0..60 {
            std::fs::write(scratch.root.join(format!("ignored/{number}.md")), "Text.\n").unwrap();
        }
        let mut server = Server::new(&scratch, &mut output);
        let start = scratch.start().into_iter().chain([scratch.notice("didOpen", "CLAUDE.md", "")]);
        server.take(start.map(Ok).collect()).unwrap();
        let held: Vec<usize> = (0..60)
            .map(|number| {
                let (name, text) =
                    (format!("{number}/CLAUDE.md"), format!("@ignored/{number}.md @ignored/no{number}.md"));
                for message in [
                    scratch.notice("didOpen", &name, "@gone.md"),
                    scratch.notice("didChange", "CLAUDE.md", &text),
                    scratch.notice("didClose", &name, ""),
                ] {
                    server.take(vec![Ok(message)]).unwrap();
                }
                server.held()
            })
            .collect();
        assert!(held[0] > 0 && held.iter().all(|&count| count <= held[0]), "{held:?}");
    }

    #[test]
    fn a_burst_of_keystrokes_is_checked_once_and_a_cancelled_request_not_at_all() {
        let (scratch, mut output) = (Scratch::new(), Vec::new());
        let mut messages = Vec::from(scratch.start());
        messages.push(scratch.notice("didOpen", "CLAUDE.md", ""));
        for number in 1..50 {
            messages.push(scratch.notice("didChange", "CLAUDE.md", &format!("@{number}.md")));
            messages.push(Request::new(number.into(), "textDocument/codeLens".into(), ()).into());
            messages.push(Notification::new("$/cancelRequest".into(), json!({ "id": number })).into());
        }
        Server::new(&scratch, &mut output).take(messages.into_iter().map(Ok).collect()).unwrap();
        let output = String::from_utf8(output).unwrap();
        let counts = ["publishDiagnostics", "-32800"].map(|word| output.matches(word).count());
        assert!(counts == [1, 49] && output.contains("49.md"), "{output}");
    }
}
