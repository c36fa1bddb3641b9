//! Reads git's objects through one `git cat-file --batch`, which stays open for the next question.

use std::io::{self, BufRead, BufReader, Read, Write};
use std::process::{Child, ChildStdin, ChildStdout, Command, Stdio};

use foldhash::HashMap;

use super::{Allowance, Contents, program};
use crate::text::Bytes;

/// Up to this size, passing over an unwanted object costs less than starting git again.
const MAX_DISCARDED: Bytes = Bytes(1 << 20);
/// This much is kept for the model of an earlier commit, which reads nearly the same objects.
const MAX_KEPT: Bytes = Bytes(8 << 20);
/// Every system's pipes take this much before anyone reads from them.
const LEAST_PIPE_BYTES: usize = 4096;

/// Gives a command for git with these arguments.
pub(super) type Commands<'a> = &'a dyn Fn(&[&str]) -> Command;

#[derive(Default)]
pub(super) struct Objects {
    process: Option<Process>,
    kept: HashMap<String, Vec<u8>>,
    kept_size: Bytes,
}

impl Objects {
    /// Starts git before the first question. If it cannot start, that question says why.
    pub fn start(&mut self, git: Commands) {
        self.process = self.take_process(git).ok();
    }

    pub fn stop(&mut self) {
        self.process = None;
    }

    fn take_process(&mut self, git: Commands) -> io::Result<Process> {
        self.process.take().map_or_else(|| Process::start(git), Ok)
    }

    /// The id of the object that a name such as `HEAD` stands for, if there is one.
    pub fn id(&mut self, git: Commands, name: &str) -> io::Result<Option<String>> {
        let mut process = self.take_process(git)?;
        process.input.write_all(format!("{name}\n").as_bytes())?;
        let header = Header::read(&mut process.output)?;
        if let Some(header) = &header {
            header.pass_over_content(&mut process.output)?;
        }
        self.process = Some(process);
        Ok(header.map(|header| header.id))
    }

    /// The content of each object. A name holds no line break.
    pub fn read(&mut self, git: Commands, names: &[&str], limit: Bytes) -> Vec<io::Result<Contents>> {
        let new_names: Vec<&str> = names.iter().copied().filter(|&name| !self.kept.contains_key(name)).collect();
        let mut batch = Batch { limit, allowance: Allowance::default(), objects: Vec::with_capacity(new_names.len()) };
        while batch.objects.len() < new_names.len() {
            if let Err(cause) = self.ask(git, &new_names[batch.objects.len()..], &mut batch) {
                batch.objects.resize_with(new_names.len(), || Err(io::Error::new(cause.kind(), cause.to_string())));
            }
        }
        let mut new_objects = batch.objects.into_iter();
        let objects = names.iter().filter_map(|&name| match self.kept.get(name) {
            Some(bytes) if Bytes::of(bytes) > limit => Some(Ok(Contents::TooLarge(Bytes::of(bytes)))),
            Some(bytes) => Some(batch.allowance.take(Bytes::of(bytes)).map(|()| Contents::Bytes(bytes.clone()))),
            None => new_objects.next(),
        });
        let objects: Vec<io::Result<Contents>> = objects.collect();
        for (&name, object) in names.iter().zip(&objects) {
            if let Ok(Contents::Bytes(bytes)) = object
                && self.kept_size + Bytes::of(bytes) <= MAX_KEPT
                && !self.kept.contains_key(name)
            {
                self.kept_size += Bytes::of(bytes);
                self.kept.insert(name.to_owned(), bytes.clone());
            }
        }
        objects
    }

    /// Adds these objects to the batch, or only those up to one that is far too large.
    fn ask(&mut self, git: Commands, names: &[&str], batch: &mut Batch) -> io::Result<()> {
        let mut process = self.take_process(git)?;
        let Process { child, input, output } = &mut process;
        let request = names.join("\n") + "\n";
        let mut write = || input.write_all(request.as_bytes()).ok();
        let is_in_step = std::thread::scope(|scope| {
            // If git has stopped, reading says so.
            if request.len() <= LEAST_PIPE_BYTES {
                write();
            } else {
                scope.spawn(write);
            }
            let is_in_step = batch.read(output, names.len());
            if !matches!(is_in_step, Ok(true)) {
                program::stop(child);
            }
            is_in_step
        })?;
        self.process = is_in_step.then_some(process);
        Ok(())
    }
}

pub(super) fn missing() -> io::Error {
    io::Error::new(io::ErrorKind::NotFound, "git does not have this file's content")
}

struct Process {
    child: Child,
    input: ChildStdin,
    output: BufReader<ChildStdout>,
}

impl Process {
    fn start(git: Commands) -> io::Result<Self> {
        let mut command = git(&["cat-file", "--batch"]);
        let mut child = command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::null()).spawn()?;
        let (Some(input), Some(output)) = (child.stdin.take(), child.stdout.take()) else {
            return Err(io::Error::other("git has no pipes"));
        };
        Ok(Self { child, input, output: BufReader::with_capacity(1 << 16, output) })
    }
}

impl Drop for Process {
    fn drop(&mut self) {
        program::stop(&mut self.child);
    }
}

/// The line that git prints before an object's content. A line break follows that content.
struct Header {
    id: String,
    size: Bytes,
}

impl Header {
    /// `None` if git has no such object.
    fn read(output: &mut dyn BufRead) -> io::Result<Option<Self>> {
        let mut line = String::new();
        if output.read_line(&mut line)? == 0 {
            return Err(io::Error::other("`git cat-file` stopped early"));
        }
        let size = line.trim_end().rsplit(' ').next().and_then(|size| size.parse().ok());
        line.truncate(line.find(' ').unwrap_or(0));
        Ok(size.map(|size| Self { id: line, size: Bytes(size) }))
    }

    fn pass_over_content(&self, output: &mut dyn BufRead) -> io::Result<()> {
        io::copy(&mut output.take(self.size.0 + 1), &mut io::sink()).map(drop)
    }
}

struct Batch {
    limit: Bytes,
    allowance: Allowance,
    objects: Vec<io::Result<Contents>>,
}

impl Batch {
    /// Says whether it read all that git will print. The only way not to read a huge object is to stop git.
    fn read(&mut self, output: &mut dyn BufRead, count: usize) -> io::Result<bool> {
        for _ in 0..count {
            let object = match Header::read(output)? {
                None => Err(missing()),
                Some(Header { size, .. }) if size > self.limit.max(MAX_DISCARDED) => {
                    self.objects.push(Ok(Contents::TooLarge(size)));
                    return Ok(false);
                }
                Some(header) if header.size > self.limit => {
                    header.pass_over_content(output)?;
                    Ok(Contents::TooLarge(header.size))
                }
                Some(Header { size, .. }) => {
                    self.allowance.take(size)?;
                    let mut bytes = vec![0; size.0 as usize];
                    output.read_exact(&mut bytes)?;
                    output.read_exact(&mut [0])?;
                    Ok(Contents::Bytes(bytes))
                }
            };
            self.objects.push(object);
        }
        Ok(true)
    }
}
