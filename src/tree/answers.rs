//! Questions to git whose answers hold for a whole run. Each is asked once, and can be asked before it is needed.

use std::collections::HashMap;
use std::ffi::OsString;
use std::io;
use std::process::{Child, Command, Output, Stdio};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use super::program;

/// By the arguments of the command.
#[derive(Default)]
pub(super) struct Answers(Mutex<HashMap<Vec<OsString>, Answer>>);

enum Answer {
    Awaited(Child),
    Known(Arc<Output>),
}

impl Answers {
    /// Lets git work while we do. If it cannot start, [`Self::get`] says why.
    pub fn start(&self, mut command: Command) {
        let (question, mut answers) = (question(&command), self.lock());
        if !answers.contains_key(&question)
            && let Ok(child) = command.stdout(Stdio::piped()).stderr(Stdio::piped()).spawn()
        {
            answers.insert(question, Answer::Awaited(child));
        }
    }

    pub fn get(&self, mut command: Command) -> io::Result<Arc<Output>> {
        let question = question(&command);
        let answer = self.lock().remove(&question);
        let output = match answer {
            Some(Answer::Known(output)) => output,
            Some(Answer::Awaited(child)) => Arc::new(child.wait_with_output()?),
            None => Arc::new(command.output()?),
        };
        self.lock().insert(question, Answer::Known(output.clone()));
        Ok(output)
    }

    /// Ends the processes whose answers were not needed after all.
    pub fn stop(&self) {
        for (_, answer) in self.lock().drain() {
            if let Answer::Awaited(mut child) = answer {
                program::stop(&mut child);
            }
        }
    }

    fn lock(&self) -> MutexGuard<'_, HashMap<Vec<OsString>, Answer>> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl Drop for Answers {
    fn drop(&mut self) {
        self.stop();
    }
}

fn question(command: &Command) -> Vec<OsString> {
    command.get_args().map(OsString::from).collect()
}
