//! Makes the scripted API stand in for every provider that Claude Code can be switched to.
//!
//! A case chooses a provider with its `CLAUDE_CODE_USE_*` variable. All of them are always pointed at loopback and given
//! dummy credentials, so that the client looks for no others, on disk or from a metadata service.

use std::process::Command;

use serde_json::{Value, json};

use crate::api::DUMMY_KEY;

const ADDRESSES: [&str; 6] = [
    "ANTHROPIC_AWS_BASE_URL",
    "ANTHROPIC_BEDROCK_BASE_URL",
    "ANTHROPIC_BEDROCK_MANTLE_BASE_URL",
    "ANTHROPIC_FOUNDRY_BASE_URL",
    "ANTHROPIC_VERTEX_BASE_URL",
    "AWS_ENDPOINT_URL",
];
const CREDENTIALS: [&str; 7] = [
    "ANTHROPIC_AWS_API_KEY",
    "ANTHROPIC_AWS_WORKSPACE_ID",
    "ANTHROPIC_FOUNDRY_API_KEY",
    "ANTHROPIC_VERTEX_PROJECT_ID",
    "AWS_ACCESS_KEY_ID",
    "AWS_SECRET_ACCESS_KEY",
    "GOOGLE_CLOUD_PROJECT",
];
const OPTIONS: [(&str, &str); 8] = [
    ("CLAUDE_CODE_SKIP_ANTHROPIC_AWS_AUTH", "1"),
    ("CLAUDE_CODE_SKIP_BEDROCK_AUTH", "1"),
    ("CLAUDE_CODE_SKIP_MANTLE_AUTH", "1"),
    ("CLAUDE_CODE_SKIP_VERTEX_AUTH", "1"),
    ("AWS_EC2_METADATA_DISABLED", "true"),
    ("METADATA_SERVER_DETECTION", "none"),
    ("AWS_REGION", "us-east-1"),
    ("CLOUD_ML_REGION", "global"),
];
pub const BEDROCK_STREAM: &str = "/invoke-with-response-stream";

pub fn point_at(client: &mut Command, url: &str) {
    client.envs(ADDRESSES.map(|name| (name, url))).envs(CREDENTIALS.map(|name| (name, DUMMY_KEY))).envs(OPTIONS);
}

/// The path of Anthropic's API that does the same as a provider's.
pub fn plain_path(path: &str) -> &str {
    if path.contains("/count-tokens") {
        "/v1/messages/count_tokens"
    } else if path.ends_with(BEDROCK_STREAM) || path.ends_with(":streamRawPredict") {
        "/v1/messages"
    } else {
        path
    }
}

/// One event in the binary framing of an AWS event stream.
pub fn bedrock_frame(event: &Value) -> Vec<u8> {
    const HEADERS: &[u8] = b"\x0b:event-type\x07\x00\x05chunk\x0d:message-type\x07\x00\x05event";
    const LENGTHS_AND_CHECKSUMS: usize = 16;
    let payload = json!({ "bytes": base64(event.to_string().as_bytes()) }).to_string();
    let lengths = [LENGTHS_AND_CHECKSUMS + HEADERS.len() + payload.len(), HEADERS.len()];
    let mut frame = lengths.map(|length| (length as u32).to_be_bytes()).concat();
    frame.extend(crc32(&frame).to_be_bytes());
    frame.extend([HEADERS, payload.as_bytes()].concat());
    frame.extend(crc32(&frame).to_be_bytes());
    frame
}

fn crc32(bytes: &[u8]) -> u32 {
    let shift = |crc: u32, _| if crc & 1 == 1 { (crc >> 1) ^ 0xEDB8_8320 } else { crc >> 1 };
    !bytes.iter().fold(!0, |crc, &byte| (0..8).fold(crc ^ u32::from(byte), shift))
}

fn base64(bytes: &[u8]) -> String {
    const DIGITS: &[u8] = b"ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";
    let digits = bytes.chunks(3).flat_map(|chunk| {
        let bits = (0..3).fold(0, |bits, index| bits << 8 | usize::from(*chunk.get(index).unwrap_or(&0)));
        (0..4).map(move |index| if index <= chunk.len() { DIGITS[bits >> (18 - 6 * index) & 63] } else { b'=' })
    });
    digits.map(char::from).collect()
}
