//! The rules of the protocol: which message may come when, and who answers it.

use std::collections::{BTreeMap, HashSet};
use std::io::{self, Write};

use lsp_server::{ErrorCode, Message, Notification, Request, RequestId, Response};
use serde::Deserialize;
use serde::de::DeserializeOwned;
use serde_json::{Value, json};

use super::buffers::Change;
use super::capabilities::Capabilities;
use super::diagnostics::{self, Publication};
use super::editor::Editor;
use super::frames::{Fault, Frame};
use super::{Host, annotations, imports, repairs, uri};

/// A change to one of these is worth a look at once. The server's own looks find the others.
const WATCHED: [&str; 2] = ["**/*.{md,mdc,json,jsonc,toml}", "**/.gitignore"];

#[derive(Clone, Copy)]
pub enum Ending {
    AfterShutdown,
    Abrupt,
}

#[derive(Clone, Copy, PartialEq)]
enum Stage {
    Starting,
    Serving,
    ShutDown,
}

pub struct Server<'a> {
    output: &'a mut dyn Write,
    stage: Stage,
    capabilities: Capabilities,
    editor: Editor<'a>,
    /// What the editor shows now, by URI.
    published: BTreeMap<String, Publication>,
    /// The buffer that was typed in last, if that was since the last check. The editor renews its lenses unasked.
    typed_in: Option<String>,
    requests_sent: i32,
}

type Answer = Result<Value, (ErrorCode, String)>;

impl<'a> Server<'a> {
    pub fn new(host: &'a dyn Host, output: &'a mut dyn Write) -> Self {
        Self {
            output,
            stage: Stage::Starting,
            capabilities: Capabilities::default(),
            editor: Editor::new(host),
            published: BTreeMap::new(),
            typed_in: None,
            requests_sent: 0,
        }
    }

    /// Handles the messages that have arrived, in order. Gives an ending if one of them is `exit`.
    pub fn take(&mut self, frames: Vec<Frame>) -> io::Result<Option<Ending>> {
        let cancelled: HashSet<RequestId> = frames.iter().flatten().filter_map(cancelled_request).collect();
        for frame in frames {
            match frame {
                Ok(Message::Request(Request { id, method, params })) => {
                    let answer = if cancelled.contains(&id) && method.starts_with("textDocument/") {
                        Err((ErrorCode::RequestCanceled, "the request was cancelled".into()))
                    } else {
                        self.publish()?;
                        self.answer(&method, &params)
                    };
                    self.send(match answer {
                        Ok(result) => Response::new_ok(id, result),
                        Err((code, cause)) => Response::new_err(id, code as i32, cause),
                    })?;
                }
                Ok(Message::Notification(Notification { method, params })) => match method.as_str() {
                    "exit" => return Ok(Some(self.ending())),
                    _ if self.stage != Stage::Serving => {}
                    "initialized" => self.watch_files()?,
                    _ => {
                        if let Err((_, cause)) = self.notice(&method, &params) {
                            self.log(&format!("{method} was ignored: {cause}"))?;
                        }
                    }
                },
                Ok(Message::Response(_)) => {}
                Err(fault) => self.refuse(fault)?,
            }
        }
        self.publish()?;
        Ok(None)
    }

    pub fn look_at_disk(&mut self) -> io::Result<()> {
        self.editor.note_disk_may_differ();
        self.publish()
    }

    pub fn ending(&self) -> Ending {
        if self.stage == Stage::ShutDown { Ending::AfterShutdown } else { Ending::Abrupt }
    }

    /// How many things are kept.
    #[cfg(test)]
    pub fn held(&self) -> usize {
        self.editor.held() + self.published.len()
    }

    fn answer(&mut self, method: &str, params: &Value) -> Answer {
        match (self.stage, method) {
            (Stage::Starting, "initialize") => Ok(self.initialize(params)),
            (Stage::Starting, _) => Err((ErrorCode::ServerNotInitialized, "`initialize` must come first".into())),
            (Stage::ShutDown, _) => Err((ErrorCode::InvalidRequest, "the server has shut down".into())),
            (Stage::Serving, "initialize") => Err((ErrorCode::InvalidRequest, "`initialize` came twice".into())),
            (Stage::Serving, "shutdown") => {
                self.stage = Stage::ShutDown;
                Ok(Value::Null)
            }
            (Stage::Serving, _) => self.answer_about_a_file(method, params),
        }
    }

    fn initialize(&mut self, params: &Value) -> Value {
        self.stage = Stage::Serving;
        self.capabilities = Capabilities::of_editor(&params["capabilities"]);
        let mut folders: Vec<String> = folder_uris(&params["workspaceFolders"]).map(String::from).collect();
        if folders.is_empty() {
            let by_path = || params["rootPath"].as_str().map(|path| uri::from_path(path.as_ref()));
            folders.extend(params["rootUri"].as_str().map(String::from).or_else(by_path));
        }
        folders.iter().for_each(|folder| self.editor.add_folder(folder));
        self.capabilities.of_server()
    }

    fn answer_about_a_file(&self, method: &str, params: &Value) -> Answer {
        let editor = &self.editor;
        let uri = || field::<String>(params, "/textDocument/uri");
        let page = || uri().map(|uri| editor.page(&uri));
        let (position, span) = (|| field(params, "/position"), || field(params, "/range"));
        let page_at = || position().and_then(|position| Ok(page()?.map(|page| (page, position))));
        let answer = match method {
            "textDocument/codeLens" => page()?.map(annotations::lenses),
            "textDocument/inlayHint" => page()?.zip(Some(span()?)).map(|(page, span)| annotations::hints(page, span)),
            "textDocument/documentLink" => page()?.map(|page| imports::links(editor, page)),
            "textDocument/hover" => page_at()?.and_then(|(page, at)| annotations::hover(page, at)),
            "textDocument/definition" => page_at()?.and_then(|(page, at)| imports::definition(editor, page, at)),
            "textDocument/completion" => page_at()?.and_then(|(page, at)| imports::completions(page, at)),
            "textDocument/codeAction" => {
                let only: Option<Vec<String>> = field(params, "/context/only")?;
                if !repairs::is_wanted(only.as_deref()) {
                    return Ok(Value::Null);
                }
                repairs::actions(editor, &uri()?, span()?, self.capabilities.takes_versioned_edits)
            }
            _ => return Err((ErrorCode::MethodNotFound, "the server has no such method".into())),
        };
        Ok(answer.unwrap_or_default())
    }

    fn notice(&mut self, method: &str, params: &Value) -> Result<(), (ErrorCode, String)> {
        let uri = || field::<String>(params, "/textDocument/uri");
        let version = || field(params, "/textDocument/version");
        match method {
            "textDocument/didOpen" => self.editor.open(uri()?, version()?, field(params, "/textDocument/text")?),
            "textDocument/didChange" => {
                self.editor.change(&uri()?, version()?, field::<Vec<Change>>(params, "/contentChanges")?);
                self.typed_in = Some(uri()?);
            }
            "textDocument/didClose" => self.editor.close(&uri()?),
            "textDocument/didSave" | "workspace/didChangeWatchedFiles" => self.editor.note_disk_may_differ(),
            "workspace/didChangeWorkspaceFolders" => {
                folder_uris(&params["event"]["removed"]).for_each(|folder| self.editor.remove_folder(folder));
                folder_uris(&params["event"]["added"]).for_each(|folder| self.editor.add_folder(folder));
            }
            _ => {}
        }
        Ok(())
    }

    fn watch_files(&mut self) -> io::Result<()> {
        if !self.capabilities.watches_files {
            return Ok(());
        }
        let registration = json!({
            "id": "files",
            "method": "workspace/didChangeWatchedFiles",
            "registerOptions": { "watchers": WATCHED.map(|glob| json!({ "globPattern": glob })) },
        });
        self.ask("client/registerCapability", json!({ "registrations": [registration] }))
    }

    /// Brings the projects up to date, and sends what differs from what the editor shows.
    fn publish(&mut self) -> io::Result<()> {
        let typed_in = self.typed_in.take();
        if self.stage != Stage::Serving || !self.editor.catch_up() {
            return Ok(());
        }
        let current = diagnostics::publications(&self.editor, self.capabilities.shows_related);
        let earlier = std::mem::take(&mut self.published);
        // Clearing comes first, since the editor may take two spellings of a URI for one.
        for (uri, _) in earlier.iter().filter(|(uri, it)| !current.contains_key(*uri) && !it.diagnostics.is_empty()) {
            self.send_diagnostics(uri, &Publication::default())?;
        }
        for (uri, publication) in &current {
            if earlier.get(uri) != Some(publication) {
                self.send_diagnostics(uri, publication)?;
            }
        }
        self.published = current;

        let is_other_page = |uri: &String| Some(uri) != typed_in.as_ref() && self.editor.page(uri).is_some();
        if self.published.keys().chain(earlier.keys()).any(is_other_page) {
            let Capabilities { shows_lenses, refreshes_lenses, refreshes_hints, .. } = self.capabilities;
            if refreshes_lenses {
                self.ask("workspace/codeLens/refresh", Value::Null)?;
            } else if refreshes_hints && !shows_lenses {
                self.ask("workspace/inlayHint/refresh", Value::Null)?;
            }
        }
        Ok(())
    }

    fn send_diagnostics(&mut self, uri: &str, publication: &Publication) -> io::Result<()> {
        let mut params = json!({ "uri": uri, "diagnostics": publication.diagnostics });
        if let Some(version) = publication.version {
            params["version"] = version.into();
        }
        self.send(Notification { method: "textDocument/publishDiagnostics".into(), params })
    }

    fn log(&mut self, message: &str) -> io::Result<()> {
        const WARNING: u8 = 2;
        self.send(Notification::new("window/logMessage".into(), json!({ "type": WARNING, "message": message })))
    }

    /// No answer of the editor is needed, so none is waited for.
    fn ask(&mut self, method: &str, params: Value) -> io::Result<()> {
        self.requests_sent = self.requests_sent.wrapping_add(1);
        self.send(Request { id: self.requests_sent.into(), method: method.into(), params })
    }

    fn send(&mut self, message: impl Into<Message>) -> io::Result<()> {
        message.into().write(&mut self.output)
    }

    /// `lsp-server` cannot write a response whose id is null.
    fn refuse(&mut self, Fault { id, code, cause }: Fault) -> io::Result<()> {
        let body =
            json!({ "jsonrpc": "2.0", "id": id, "error": { "code": code as i32, "message": cause } }).to_string();
        write!(self.output, "Content-Length: {}\r\n\r\n{body}", body.len())?;
        self.output.flush()
    }
}

/// One value of a message's parameters. One that is absent counts as null.
fn field<T: DeserializeOwned>(params: &Value, pointer: &str) -> Result<T, (ErrorCode, String)> {
    T::deserialize(params.pointer(pointer).unwrap_or(&Value::Null))
        .map_err(|cause| (ErrorCode::InvalidParams, format!("{pointer}: {cause}")))
}

fn folder_uris(folders: &Value) -> impl Iterator<Item = &str> {
    folders.as_array().into_iter().flatten().filter_map(|folder| folder["uri"].as_str())
}

fn cancelled_request(message: &Message) -> Option<RequestId> {
    match message {
        Message::Notification(it) if it.method == "$/cancelRequest" => RequestId::deserialize(&it.params["id"]).ok(),
        _ => None,
    }
}
