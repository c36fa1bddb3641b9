//! The life cycle, and messages that are not what they should be.

use serde_json::{Value, json};

use crate::sandbox::Sandbox;

#[test]
fn requests_are_refused_before_initialize_and_after_shutdown() {
    let sandbox = Sandbox::new(&[]);
    let mut client = sandbox.uninitialized_editor();
    client.open("CLAUDE.md", "@gone.md\n");
    assert_eq!(client.request("shutdown", Value::Null)["error"]["code"], -32002);
    assert_eq!(client.initialize(json!({ "rootUri": null }))["positionEncoding"], "utf-16");
    assert_eq!(client.request("initialize", json!({}))["error"]["code"], -32600);
    assert_eq!(client.request("textDocument/rename", json!({}))["error"]["code"], -32601);
    assert_eq!(client.request("textDocument/hover", json!({ "position": 1 }))["error"]["code"], -32602);
    assert_eq!(client.request("shutdown", Value::Null).get("result"), Some(&Value::Null));
    client.open("CLAUDE.md", "@gone.md\n");
    assert_eq!(client.request("textDocument/hover", json!({}))["error"]["code"], -32600);
    assert!(client.shown.is_empty());
    client.notify("exit", Value::Null);
    assert_eq!(client.exit_status(), Some(0));
}

#[test]
fn an_end_without_shutdown_has_status_one() {
    let sandbox = Sandbox::new(&[]);
    let [mut told, mut cut_off] = [sandbox.editor(), sandbox.editor()];
    told.notify("exit", Value::Null);
    cut_off.send_raw("Content-Length: 50\r\n\r\n{");
    assert_eq!([told.exit_status(), cut_off.exit_status()], [Some(1), Some(1)]);
    sandbox.run(&["lsp", "--stdio"]).exits(1);
}

#[test]
fn a_bad_message_gets_an_error_and_the_next_one_an_answer() {
    let sandbox = Sandbox::new(&[]);
    let mut client = sandbox.editor();
    let framed = |body: &str| format!("Content-Length: {}\r\n\r\n{body}", body.len()).into_bytes();
    for (bytes, code) in [
        (framed("{"), Some(-32700)),
        (framed(""), Some(-32700)),
        (framed(&"[".repeat(100_000)), Some(-32700)),
        (b"Content-Length: 2\r\n\r\n\xff\xfe".to_vec(), Some(-32700)),
        (b"Content-Length: 99999999999999\r\n\r\n{}".to_vec(), Some(-32700)),
        (b"Content-Length: many\r\n\r\n{}".to_vec(), Some(-32700)),
        (b"Content-Length: 5000\r\n\r\n{}".to_vec(), Some(-32700)),
        (b"Content-Length: 3\r\n\r\n{\"id\":1}".to_vec(), Some(-32700)),
        (framed("[]"), Some(-32600)),
        (framed(r#"{"id":1.5,"method":"shutdown"}"#), Some(-32600)),
        (framed(r#"{"id":77,"result":null}"#), None),
        (framed(r#"{"method":"textDocument/didOpen","params":{"textDocument":3}}"#), None),
        (b"Content-Type: text\r\n\r\n{}".to_vec(), None),
        (vec![b'x'; 1 << 20], None),
    ] {
        client.received.clear();
        client.send_raw(&bytes);
        client.settle();
        let codes: Vec<i64> = client.received.iter().filter_map(|it| it["error"]["code"].as_i64()).collect();
        assert_eq!(codes, Vec::from_iter(code.into_iter().chain([-32601])), "{:.60}", String::from_utf8_lossy(&bytes));
    }
    client.open("CLAUDE.md", "@gone.md\n");
    assert_eq!(client.rules("CLAUDE.md"), ["broken-import"]);
}

#[test]
fn the_editor_is_asked_only_for_what_it_can_do() {
    let sandbox = Sandbox::new(&[]);
    let watching = json!({ "didChangeWatchedFiles": { "dynamicRegistration": true } });
    for (workspace, expected) in [
        (json!({}), None),
        (watching, Some("client/registerCapability")),
        (json!({ "codeLens": { "refreshSupport": true } }), Some("workspace/codeLens/refresh")),
        (json!({ "inlayHint": { "refreshSupport": true } }), Some("workspace/inlayHint/refresh")),
    ] {
        let mut client = sandbox.editor_with(json!({ "workspace": workspace }));
        client.open("CLAUDE.md", "Be brief.\n");
        client.settle();
        let requests = client.received.iter().filter(|message| message.get("id").is_some());
        assert_eq!(Vec::from_iter(requests.filter_map(|it| it["method"].as_str())), Vec::from_iter(expected));
    }
}

#[test]
fn a_change_to_a_range_is_applied_too() {
    let sandbox = Sandbox::new(&[("a.md", "Text.\n")]);
    let mut client = sandbox.editor();
    client.open("CLAUDE.md", "One.\r\n\r\n😀 @gone.md\n");
    assert_eq!(client.rules("CLAUDE.md"), ["broken-import"]);
    let range = json!({ "start": { "line": 2, "character": 4 }, "end": { "line": 2, "character": 8 } });
    let document = json!({ "uri": client.uri("CLAUDE.md"), "version": 7 });
    let changes = json!([{ "range": range, "text": "a" }]);
    client.notify("textDocument/didChange", json!({ "textDocument": document, "contentChanges": changes }));
    assert_eq!(client.rules("CLAUDE.md"), super::NONE);
    assert!(client.received.iter().any(|message| message["params"]["version"] == 7));
}
