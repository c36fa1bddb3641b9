//! The messages of one request: all that the model has been given so far.

use serde_json::Value;

use crate::support::load::When;

#[derive(Clone)]
pub struct Transcript {
    pub model: Value,
    pub system: Value,
    pub messages: Vec<Value>,
}

// The fields serve scripts that react to what a tool returned; observing loads needs only the count.
#[allow(dead_code)]
pub struct ToolResult {
    /// For some models this includes the reminders that the client adds after the call.
    pub text: String,
    pub is_error: bool,
}

impl Transcript {
    pub fn new(request: &mut Value) -> Self {
        let messages = serde_json::from_value(request["messages"].take()).unwrap_or_default();
        Self { model: request["model"].clone(), system: request["system"].take(), messages }
    }

    /// The result of each tool call, in order.
    pub fn tool_results(&self) -> Vec<ToolResult> {
        let blocks = self.messages.iter().filter_map(|message| message["content"].as_array()).flatten();
        blocks
            .filter(|block| block["type"] == "tool_result")
            .map(|block| ToolResult { text: texts(block).join("\n"), is_error: block["is_error"] == true })
            .collect()
    }

    /// Every text. Those before the model's first turn came at launch.
    pub fn texts(&self) -> Vec<(When, &str)> {
        let launch = self.messages.iter().take_while(|message| message["role"] != "assistant").count();
        let when = |index| if index < launch { When::Launch } else { When::Demand };
        let messages = self.messages.iter().enumerate();
        messages.flat_map(|(index, message)| texts(message).into_iter().map(move |text| (when(index), text))).collect()
    }
}

fn texts(value: &Value) -> Vec<&str> {
    match value {
        Value::String(text) => vec![text],
        Value::Array(blocks) => blocks.iter().flat_map(texts).collect(),
        Value::Object(block) => block.get("text").or(block.get("content")).map(texts).unwrap_or_default(),
        _ => Vec::new(),
    }
}
