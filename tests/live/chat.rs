//! A scripted API that speaks OpenAI's chat completions.

use std::process::Command;

use serde_json::{Value, json};

use crate::api::{Api, Reply};
use crate::support::Result;

/// Has the model make `calls`, one a turn, and then stop. A call is the name of a tool and its arguments.
///
/// Gives one request more than there are calls: that of the launch, and then the one that follows each call.
/// `client` must have `api.url`, with `/v1` added, as its base address.
pub fn converse(api: Api, client: Command, calls: &[(&str, Value)]) -> Result<Vec<Value>> {
    let mut requests = Vec::new();
    let printed = api.serve(client, |path, request| {
        if path != "/v1/chat/completions" {
            return Reply::NotFound;
        }
        // A request without tools is a side job, such as finding a title.
        if request["tools"].as_array().is_none_or(Vec::is_empty) {
            return answer(None, 0);
        }
        let turn = messages(&request, "tool").count();
        requests.truncate(turn);
        requests.push(request);
        answer(calls.get(turn), turn)
    })?;
    if requests.len() != calls.len() + 1 {
        return Err(format!("the client sent {} of {} requests: {printed}", requests.len(), calls.len() + 1).into());
    }
    Ok(requests)
}

/// The text of each message of a request that has this role.
pub fn messages<'r>(request: &'r Value, role: &'r str) -> impl Iterator<Item = String> + 'r {
    let all = request["messages"].as_array().into_iter().flatten();
    all.filter(move |message| message["role"] == role).map(|message| match &message["content"] {
        Value::Array(parts) => parts.iter().filter_map(|part| part["text"].as_str()).collect(),
        content => content.as_str().unwrap_or_default().to_owned(),
    })
}

fn answer(call: Option<&(&str, Value)>, turn: usize) -> Reply {
    let (delta, reason) = match call {
        Some((name, arguments)) => {
            let function = json!({ "name": name, "arguments": arguments.to_string() });
            let call = json!({ "index": 0, "id": format!("call_{turn}"), "type": "function", "function": function });
            (json!({ "role": "assistant", "tool_calls": [call] }), "tool_calls")
        }
        None => (json!({ "role": "assistant", "content": "Done." }), "stop"),
    };
    let chunk = |delta: Value, reason: Option<&str>| {
        json!({
            "id": format!("scripted_{turn}"),
            "object": "chat.completion.chunk",
            "created": 1,
            "model": "scripted",
            "choices": [{ "index": 0, "delta": delta, "finish_reason": reason }],
            "usage": { "prompt_tokens": 1, "completion_tokens": 1, "total_tokens": 2 },
        })
    };
    Reply::Chunks(vec![chunk(delta, None), chunk(json!({}), Some(reason))])
}
