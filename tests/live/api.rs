//! Runs a client against a scripted HTTP API on loopback.

use std::io::{BufRead, BufReader, Read, Seek, Write};
use std::net::{Ipv4Addr, TcpListener, TcpStream};
use std::process::Command;
use std::sync::Mutex;
use std::thread;
use std::time::{Duration, Instant};

use serde_json::Value;

use crate::provider;
use crate::support::Result;

pub const DUMMY_KEY: &str = "not-a-key";
const TIME_LIMIT: Duration = Duration::from_secs(120);
const POLL: Duration = Duration::from_millis(3);

pub enum Reply {
    Json(Value),
    /// Server-sent events, each named by its `type`.
    Events(Vec<Value>),
    /// Server-sent events without names, and then `[DONE]`.
    Chunks(Vec<Value>),
    /// One server-sent event without a name.
    Event(Value),
    NotFound,
}

pub struct Api {
    listener: TcpListener,
    pub url: String,
}

impl Api {
    pub fn bind() -> Result<Self> {
        let listener = TcpListener::bind((Ipv4Addr::LOCALHOST, 0))?;
        listener.set_nonblocking(true)?;
        Ok(Self { url: format!("http://{}", listener.local_addr()?), listener })
    }

    /// Answers each request, given its path and JSON body, until `client` exits. Returns what the client printed.
    pub fn serve(self, mut client: Command, answer: impl FnMut(&str, Value) -> Reply + Send) -> Result<String> {
        let mut log = tempfile::tempfile()?;
        let mut child = client.stdout(log.try_clone()?).stderr(log.try_clone()?).spawn()?;
        let answer = Mutex::new(answer);
        let started = Instant::now();
        thread::scope(|scope| -> Result<()> {
            while child.try_wait()?.is_none() {
                if started.elapsed() > TIME_LIMIT {
                    child.kill()?;
                    child.wait()?;
                    return Err(format!("the client was still running after {TIME_LIMIT:?}").into());
                }
                // Clients open connections that they never use, so each gets a thread and may fail.
                match self.listener.accept() {
                    Ok((stream, _)) => drop(scope.spawn(|| exchange(stream, &answer))),
                    Err(_) => thread::sleep(POLL),
                }
            }
            Ok(())
        })?;
        let mut printed = Vec::new();
        log.rewind()?;
        log.read_to_end(&mut printed)?;
        Ok(String::from_utf8_lossy(&printed).trim().to_owned())
    }
}

fn exchange(mut stream: TcpStream, answer: &Mutex<impl FnMut(&str, Value) -> Reply>) -> Result<()> {
    stream.set_nonblocking(false)?;
    stream.set_read_timeout(Some(TIME_LIMIT))?;
    let (path, body) = read_request(&stream)?;
    let reply = match parse(&body) {
        Some(body) => answer.lock().map_err(|_| "the script panicked")?(&path, body),
        None => Reply::NotFound,
    };
    let (status, kind, body) = match reply {
        Reply::Json(value) => ("200 OK", "application/json", value.to_string().into_bytes()),
        Reply::Events(events) if path.ends_with(provider::BEDROCK_STREAM) => {
            ("200 OK", "application/vnd.amazon.eventstream", events.iter().flat_map(provider::bedrock_frame).collect())
        }
        Reply::Events(events) => {
            let frame = |event: &Value| format!("event: {}\ndata: {event}\n\n", event["type"].as_str().unwrap_or(""));
            ("200 OK", "text/event-stream", events.iter().map(frame).collect::<String>().into_bytes())
        }
        Reply::Chunks(chunks) => {
            let frames: String = chunks.iter().map(|chunk| format!("data: {chunk}\n\n")).collect();
            ("200 OK", "text/event-stream", (frames + "data: [DONE]\n\n").into_bytes())
        }
        Reply::Event(event) => ("200 OK", "text/event-stream", format!("data: {event}\n\n").into_bytes()),
        Reply::NotFound => ("404 Not Found", "text/plain", Vec::new()),
    };
    let headers = format!("content-type: {kind}\r\ncontent-length: {}\r\nconnection: close", body.len());
    Ok(stream.write_all(&[format!("HTTP/1.1 {status}\r\n{headers}\r\n\r\n").into_bytes(), body].concat())?)
}

fn parse(body: &[u8]) -> Option<Value> {
    let report = |error: &serde_json::Error| {
        if !body.is_empty() {
            eprintln!("warning: the client sent a request that is not JSON: {error}");
        }
    };
    serde_json::from_slice(body).inspect_err(report).ok()
}

fn read_request(stream: &TcpStream) -> Result<(String, Vec<u8>)> {
    let mut reader = BufReader::new(stream);
    let mut lines = reader.by_ref().lines();
    let request = lines.next().ok_or("no request")??;
    let path = request.split([' ', '?']).nth(1).ok_or("no path")?.to_owned();
    let mut length = 0;
    for line in lines {
        match line?.split_once(':') {
            Some((name, value)) if name.eq_ignore_ascii_case("content-length") => length = value.trim().parse()?,
            Some(_) => {}
            None => break,
        }
    }
    let mut body = vec![0; length];
    reader.read_exact(&mut body)?;
    Ok((path, body))
}
