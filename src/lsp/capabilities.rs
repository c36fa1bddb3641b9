//! What the editor and the server tell each other that they can do.

use serde_json::{Value, json};

#[derive(Clone, Copy, Default)]
pub struct Capabilities {
    pub watches_files: bool,
    pub shows_lenses: bool,
    pub refreshes_lenses: bool,
    pub refreshes_hints: bool,
    pub shows_related: bool,
    pub takes_versioned_edits: bool,
}

impl Capabilities {
    pub fn of_editor(stated: &Value) -> Self {
        let has = |path: &str| stated.pointer(path).is_some_and(|value| value == true || value.is_object());
        Self {
            watches_files: has("/workspace/didChangeWatchedFiles/dynamicRegistration"),
            shows_lenses: has("/textDocument/codeLens") || has("/workspace/codeLens"),
            refreshes_lenses: has("/workspace/codeLens/refreshSupport"),
            refreshes_hints: has("/workspace/inlayHint/refreshSupport"),
            shows_related: has("/textDocument/publishDiagnostics/relatedInformation"),
            takes_versioned_edits: has("/workspace/workspaceEdit/documentChanges"),
        }
    }

    /// The answer to `initialize`.
    pub fn of_server(self) -> Value {
        // With the whole text in each change, a message that was lost does no lasting harm.
        const WHOLE_TEXT: u8 = 1;
        json!({
            "capabilities": {
                // The one that every editor must support.
                "positionEncoding": "utf-16",
                "textDocumentSync": { "openClose": true, "change": WHOLE_TEXT, "save": true },
                "codeLensProvider": {},
                // Hints say the same as lenses, for the editors that have none.
                "inlayHintProvider": !self.shows_lenses,
                "hoverProvider": true,
                "documentLinkProvider": {},
                "definitionProvider": true,
                "completionProvider": { "triggerCharacters": ["@", "/"] },
                "codeActionProvider": true,
                "workspace": { "workspaceFolders": { "supported": true, "changeNotifications": true } },
            },
            "serverInfo": { "name": "loadlint", "version": env!("CARGO_PKG_VERSION") },
        })
    }
}
