//! `loadlint lsp`, driven as an editor drives it.

mod client;
mod diagnostics;
mod features;
mod protocol;
mod workspaces;

use serde_json::{Value, json};

use self::client::Client;
use crate::sandbox::{LOADLINT, Sandbox, text};

const NONE: [&str; 0] = [];

impl Sandbox {
    fn editor(&self) -> Client {
        Client::start(self.command(LOADLINT), &self.root)
    }

    fn editor_with(&self, capabilities: Value) -> Client {
        let mut client = self.uninitialized_editor();
        client.initialize(json!({ "rootUri": client.uri("."), "capabilities": capabilities }));
        client
    }

    fn uninitialized_editor(&self) -> Client {
        Client::spawn(self.command(LOADLINT), &self.root)
    }
}

impl Client {
    /// The rule of each finding on a file.
    fn rules(&mut self, name: &str) -> Vec<String> {
        self.diagnostics(name).iter().filter_map(|it| Some(it["code"].as_str()?.to_owned())).collect()
    }

    fn dimmed(&mut self, name: &str) -> Vec<Value> {
        self.diagnostics(name).into_iter().filter(|it| it["tags"] == json!([1]) && it["severity"] == 4).collect()
    }

    fn lenses(&mut self, name: &str) -> Vec<String> {
        let lenses = self.ask("codeLens", name, 0, 0);
        let describe =
            |lens: &Value| format!("{}: {}", lens["range"]["start"]["line"], text(&lens["command"]["title"]));
        lenses.as_array().unwrap().iter().map(describe).collect()
    }

    fn tell_of_changes_on_disk(&mut self) {
        self.notify("workspace/didChangeWatchedFiles", json!({ "changes": [] }));
    }
}

/// Where a range lies in a text whose lines end in LF or CRLF.
fn offsets(text: &str, range: &Value) -> std::ops::Range<usize> {
    let [start, end] = ["start", "end"].map(|side| {
        let [line, character] = ["line", "character"].map(|key| range[side][key].as_u64().unwrap() as usize);
        let start: usize = text.split_inclusive('\n').take(line).map(str::len).sum();
        start + String::from_utf16(&text[start..].encode_utf16().take(character).collect::<Vec<_>>()).unwrap().len()
    });
    start..end
}
