//! `querent chat`.

use std::io::{BufRead, IsTerminal, Read};

use querent_agent::jobs::Until;
use querent_agent::text_file::TextFile;
use querent_agent::{
    Answer, Ask, CancellationToken, Database, Error, Events, Querent, Verdict, new_conversation_id,
};
use rustyline::DefaultEditor;
use rustyline::error::ReadlineError;

use super::{ask, feedback, memory};
use crate::config::Config;
use crate::exit::{Exit, Failure};
use crate::output::{self, Format, aside, one_line, progress::Display};

const HELP: &str = "Ask a question, or refine the last one. Say \"Remember that …\" to teach.
/right         Verify the last answer
/wrong [SQL]   Mark it wrong, and give the right query if you know it
/memory        Show what is remembered
/approve ID    Accept a fact that the model proposed
/forget ID     Forget a memory or a lesson
/new           Start another conversation
/quit          Leave, as Ctrl-D does. Ctrl-C stops only the question";
const LINE_BYTES: u64 = 1 << 20;
const RECALLED_TURNS: usize = 100;

struct Chat<'a> {
    config: &'a Config,
    querent: Querent,
    /// Absent when its files changed and did not open.
    database: Option<Database>,
    /// Ends the whole chat.
    cancel: &'a CancellationToken,
    conversation: String,
    last_answer: Option<String>,
    /// A line to handle before another is read.
    waiting: Option<String>,
    /// The worst outcome so far, which a script wants to know.
    exit: Exit,
    /// Absent while it waits for a line on its own thread.
    editor: Option<DefaultEditor>,
}

/// At a terminal, Ctrl-C is the chat's own business.
pub fn is_interactive() -> bool {
    std::io::stdin().is_terminal()
}

pub async fn run(
    conversation: Option<String>,
    config: &Config,
    cancel: &CancellationToken,
) -> Result<Exit, Failure> {
    if config.output.is_some() {
        return Err(Failure::usage("--output holds one result. Use it with `querent ask`"));
    }
    let (querent, source) = (Querent::new(config.settings.clone()), config.source()?);
    let open = async |stop: &CancellationToken| super::open(&querent, source, config, stop).await;
    let database = Some(interruptibly(cancel, open).await?);
    let editor = Some(DefaultEditor::new().map_err(unreadable)?);
    let conversation = conversation.unwrap_or_else(new_conversation_id);
    let mut chat = Chat {
        config,
        querent,
        database,
        cancel,
        conversation,
        last_answer: None,
        waiting: None,
        exit: Exit::Done,
        editor,
    };
    if is_interactive() {
        aside("Ask a question. /help lists the commands.");
    }
    chat.waiting = chat.resume().await?;
    while let Some(line) = match chat.waiting.take() {
        Some(line) => Some(line),
        None => chat.read("> ").await?,
    } {
        if matches!(line.trim(), "/quit" | "/exit") {
            break;
        }
        match interruptibly(cancel, async |stop| chat.handle(line.trim(), stop).await).await {
            Err(failure) if cancel.is_cancelled() => return Err(failure),
            Err(failure) => chat.exit = chat.exit.max(failure.report(config.format)),
            Ok(()) => {}
        }
    }
    if chat.last_answer.is_some() {
        aside(&one_line(&format!("Go on later with --conversation {}", chat.conversation)));
    }
    Ok(if is_interactive() { Exit::Done } else { chat.exit })
}

async fn interruptibly<T>(
    cancel: &CancellationToken,
    work: impl AsyncFnOnce(&CancellationToken) -> T,
) -> T {
    let stop = cancel.child_token();
    let mut work = std::pin::pin!(work(&stop));
    tokio::select! {
        outcome = &mut work => return outcome,
        Ok(()) = tokio::signal::ctrl_c(), if is_interactive() => stop.cancel(),
    }
    work.await
}

/// One line in another encoding must not end the chat.
fn piped_line() -> Result<String, ReadlineError> {
    let mut bytes = Vec::new();
    let mut input = std::io::stdin().lock();
    if input.by_ref().take(LINE_BYTES).read_until(b'\n', &mut bytes)? == 0 {
        return Err(ReadlineError::Eof);
    }
    // What is kept is refused as too long. The rest must not pass for the next question.
    if bytes.len() as u64 == LINE_BYTES && !bytes.ends_with(b"\n") {
        input.skip_until(b'\n')?;
    }
    Ok(TextFile::from_reader(&bytes[..])?.text)
}

fn unreadable(error: impl std::fmt::Display) -> Failure {
    Failure::new(format!("cannot read from the terminal: {error}. Use `querent ask` instead"))
}

impl Chat<'_> {
    /// Returns the question that was being answered when the conversation was last cut off.
    async fn resume(&mut self) -> Result<Option<String>, Failure> {
        let turns =
            self.querent.past_turns(&self.config.caller, &self.conversation, RECALLED_TURNS);
        let turns = turns.await?.unwrap_or_default();
        for turn in &turns {
            self.editor
                .iter_mut()
                .for_each(|it| drop(it.add_history_entry(one_line(&turn.question))));
            let id = turn.answer.as_ref().and_then(|it| it["id"].as_str());
            self.last_answer = id.map(str::to_owned).or(self.last_answer.take());
        }
        let Some(last) = turns.last() else { return Ok(None) };
        aside(&one_line(&format!("The last question was: {}", last.question)));
        Ok(last.answer.is_none().then(|| last.question.clone()))
    }

    /// Absent at the end of the input. Jobs run while the person types.
    async fn read(&mut self, prompt: &'static str) -> Result<Option<String>, Failure> {
        let mut editor = self.editor.take().ok_or(Error::Cancelled)?;
        let typing = tokio::task::spawn_blocking(move || {
            let line = if is_interactive() { editor.readline(prompt) } else { piped_line() };
            (editor, line)
        });
        let (stop, events) = (self.cancel.child_token(), Events::ignored());
        let typed = async {
            let _stop_the_jobs = stop.clone().drop_guard();
            self.cancel.run_until_cancelled(typing).await
        };
        let jobs = async {
            if is_interactive() && !self.config.settings.upkeep_budget.is_zero() {
                let source = self.database.as_ref().map(|it| (&self.config.caller, it));
                let _ = self.querent.work(source, Until::Cancelled, &events, &stop).await;
            }
        };
        let (editor, line) =
            tokio::join!(typed, jobs).0.ok_or(Error::Cancelled)?.map_err(unreadable)?;
        let editor = self.editor.insert(editor);
        match line {
            Ok(line) => {
                let _ = editor.add_history_entry(&line);
                Ok(Some(line))
            }
            Err(ReadlineError::Interrupted) => Ok(Some(String::new())),
            Err(ReadlineError::Eof) => Ok(None),
            Err(error) => Err(unreadable(error)),
        }
    }

    async fn handle(&mut self, line: &str, stop: &CancellationToken) -> Result<(), Failure> {
        let (command, rest) = line.split_once(char::is_whitespace).unwrap_or((line, ""));
        let (config, rest) = (self.config, rest.trim());
        match command {
            "" => {}
            "/help" => aside(HELP),
            "/new" => {
                (self.conversation, self.last_answer) = (new_conversation_id(), None);
                aside("This is a new conversation.");
            }
            "/right" => self.judge(Verdict::Right, stop).await?,
            "/wrong" => {
                let sql = (!rest.is_empty()).then(|| rest.to_owned());
                self.judge(Verdict::Wrong { sql }, stop).await?;
            }
            "/memory" => memory::list(&self.querent, self.database.as_ref(), config).await?,
            "/approve" => memory::approve(&self.querent, rest, config).await?,
            "/forget" => memory::forget(&self.querent, rest, config).await?,
            _ if command.starts_with('/') => {
                return Err(Failure::usage(format!("there is no command {command}. See /help")));
            }
            _ => self.answer(line, stop).await?,
        }
        Ok(())
    }

    async fn answer(&mut self, question: &str, stop: &CancellationToken) -> Result<(), Failure> {
        let (config, conversation) = (self.config, Some(self.conversation.clone()));
        let ask = Ask { question: question.to_owned(), conversation, ..Ask::default() };
        // An outdated one is closed first, or closing it would release the new one's locks.
        let database = match self.database.take().filter(|it| !it.is_outdated()) {
            Some(database) => database,
            None => super::open(&self.querent, config.source()?, config, stop).await?,
        };
        let database = &*self.database.insert(database);
        let answer =
            async |events: &_| self.querent.ask(&config.caller, database, &ask, events, stop).await;
        let answer = Display::detailed().during(answer).await?;
        output::answer::show(&answer, config.format)?;
        self.last_answer = Some(answer.id.clone());
        self.exit = self.exit.max(answer.status.into());
        if !is_interactive() {
            ask::upkeep(&self.querent, database, config, stop).await;
        } else if config.format != Format::Json {
            self.decide_on_proposals(&answer).await?;
            output::print("\n")?;
        }
        Ok(())
    }

    async fn decide_on_proposals(&mut self, answer: &Answer) -> Result<(), Failure> {
        for proposal in &answer.proposals {
            let reply = self.read("Remember that? [y/N] ").await?.unwrap_or_default();
            match reply.trim().to_lowercase().as_str() {
                "y" | "yes" => memory::approve(&self.querent, &proposal.id, self.config).await?,
                "" | "n" | "no" => {
                    drop(self.querent.forget_memory(&self.config.caller, &proposal.id).await?)
                }
                _ => {
                    self.waiting = Some(reply);
                    break;
                }
            }
        }
        Ok(())
    }

    async fn judge(&self, verdict: Verdict, stop: &CancellationToken) -> Result<(), Failure> {
        let id = self.last_answer.as_deref();
        let id =
            id.ok_or_else(|| Failure::usage("there is no answer yet. Ask a question first"))?;
        feedback::give(&self.querent, id, verdict, self.database.as_ref(), self.config, stop).await
    }
}
