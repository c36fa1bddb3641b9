//! A small editor that drives `loadlint lsp` over its standard input and output. The benchmark uses it too.

use std::collections::HashMap;
use std::io::{BufRead, BufReader, Read, Write};
use std::path::{Path, PathBuf};
use std::process::{Child, Command, Stdio};
use std::sync::mpsc::{self, Receiver};
use std::time::Duration;

use serde_json::{Value, json};

/// Only a server that hangs takes this long.
const PATIENCE: Duration = Duration::from_secs(120);

pub struct Client {
    server: Child,
    inbox: Receiver<Value>,
    root: PathBuf,
    /// Numbers both requests and versions.
    pub counter: i64,
    /// The latest diagnostics, by URI.
    pub shown: HashMap<String, Vec<Value>>,
    /// All that the server has sent.
    pub received: Vec<Value>,
}

pub fn uri(path: &Path) -> String {
    let is_plain = |byte: u8| byte.is_ascii_alphanumeric() || b"/-._~:".contains(&byte);
    let spell = |byte: u8| if is_plain(byte) { char::from(byte).to_string() } else { format!("%{byte:02X}") };
    format!("file:///{}", loadlint::paths::slashed(path).trim_start_matches('/').bytes().map(spell).collect::<String>())
}

impl Client {
    /// Before `initialize`. Names of files count from `root`.
    pub fn spawn(mut loadlint: Command, root: &Path) -> Self {
        let mut server = loadlint.arg("lsp").stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
        let (mut output, (sender, inbox)) = (BufReader::new(server.stdout.take().unwrap()), mpsc::channel());
        std::thread::spawn(move || {
            let mut header = String::new();
            while output.read_line(&mut header).unwrap() > 0 && output.read_line(&mut header).unwrap() > 0 {
                let mut body = vec![0; header.strip_prefix("Content-Length: ").unwrap().trim().parse().unwrap()];
                if output.read_exact(&mut body).is_err() || sender.send(serde_json::from_slice(&body).unwrap()).is_err()
                {
                    break;
                }
                header.clear();
            }
        });
        Self { server, inbox, root: root.into(), counter: 0, shown: HashMap::new(), received: Vec::new() }
    }

    pub fn start(loadlint: Command, root: &Path) -> Self {
        let mut client = Self::spawn(loadlint, root);
        client.initialize(json!({ "rootUri": uri(root), "capabilities": {} }));
        client
    }

    pub fn initialize(&mut self, params: Value) -> Value {
        let answer = self.request("initialize", params);
        self.notify("initialized", json!({}));
        answer["result"]["capabilities"].clone()
    }

    pub fn uri(&self, name: &str) -> String {
        uri(&loadlint::paths::join(&self.root, name))
    }

    pub fn send_raw(&mut self, bytes: impl AsRef<[u8]>) {
        self.server.stdin.as_mut().unwrap().write_all(bytes.as_ref()).unwrap();
    }

    pub fn send_body(&mut self, body: &str) {
        self.send_raw(format!("Content-Length: {}\r\n\r\n{body}", body.len()));
    }

    pub fn notify(&mut self, method: &str, params: Value) {
        self.send_body(&json!({ "jsonrpc": "2.0", "method": method, "params": params }).to_string());
    }

    fn receive(&mut self) -> Value {
        let message = self.inbox.recv_timeout(PATIENCE).expect("the server says something");
        if message["method"] == "textDocument/publishDiagnostics" {
            let params = &message["params"];
            self.shown
                .insert(params["uri"].as_str().unwrap().into(), params["diagnostics"].as_array().unwrap().clone());
        }
        self.received.push(message.clone());
        message
    }

    /// Gives the whole response.
    pub fn request(&mut self, method: &str, params: Value) -> Value {
        self.counter += 1;
        let id = self.counter;
        self.send_body(&json!({ "jsonrpc": "2.0", "id": id, "method": method, "params": params }).to_string());
        std::iter::repeat_with(|| self.receive()).find(|it| it["id"] == id && it.get("method").is_none()).unwrap()
    }

    /// The result of a request about a place in a file.
    pub fn ask(&mut self, method: &str, name: &str, line: usize, character: usize) -> Value {
        let position = json!({ "line": line, "character": character });
        let range = json!({ "start": position, "end": position });
        let params = json!({ "textDocument": { "uri": self.uri(name) }, "position": position, "range": range });
        let mut response = self.request(&format!("textDocument/{method}"), params);
        assert!(response.get("result").is_some(), "{response}");
        response["result"].take()
    }

    /// Waits until all that was sent is handled. The server publishes before it answers any request.
    pub fn settle(&mut self) {
        self.request("test/nothing", Value::Null);
    }

    pub fn open(&mut self, name: &str, text: &str) {
        let document = json!({ "uri": self.uri(name), "languageId": "markdown", "version": 0, "text": text });
        self.notify("textDocument/didOpen", json!({ "textDocument": document }));
    }

    pub fn change(&mut self, name: &str, text: &str) {
        self.counter += 1;
        let document = json!({ "uri": self.uri(name), "version": self.counter });
        self.notify(
            "textDocument/didChange",
            json!({ "textDocument": document, "contentChanges": [{ "text": text }] }),
        );
    }

    pub fn close(&mut self, name: &str) {
        self.notify("textDocument/didClose", json!({ "textDocument": { "uri": self.uri(name) } }));
    }

    pub fn diagnostics(&mut self, name: &str) -> Vec<Value> {
        self.settle();
        self.shown.get(&self.uri(name)).cloned().unwrap_or_default()
    }

    /// Sends nothing, and waits for the server to publish such diagnostics.
    pub fn await_diagnostics(&mut self, name: &str, are_awaited: impl Fn(&[Value]) -> bool) {
        let uri = self.uri(name);
        while self.receive()["params"]["uri"] != uri || !are_awaited(&self.shown[&uri]) {}
    }

    /// Closes the server's input too.
    pub fn exit_status(mut self) -> Option<i32> {
        self.server.wait().unwrap().code()
    }
}

impl Drop for Client {
    fn drop(&mut self) {
        self.server.kill().ok();
        self.server.wait().ok();
    }
}
