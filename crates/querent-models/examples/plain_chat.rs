//! The embedded runtime with none of Querent's help, so that a benchmark can lend it to another tool.
//!
//! `plain_chat MODEL.gguf FOLDER` reads a JSON list of `{role, content}` from each line of standard
//! input, and writes `{text, warm_up_ms}` on a line: the greedy reply up to its first `;`, and the
//! time that went on reading new system messages. Those are the cached prefix, kept in FOLDER.

use std::error::Error;
use std::sync::Arc;
use std::time::Instant;

use querent_models::embedded::{self, EmbeddedConfig};
use querent_models::{Constraint, Message, Prompt, Reporter, Request, Verdict};
use serde::Deserialize;
use serde_json::json;
use tokio_util::sync::CancellationToken;

const CONTEXT_TOKENS: usize = 8192;
const REPLY_TOKENS: usize = 256;
const PREFIX_CACHE_BYTES: u64 = 2 << 30;

#[derive(Deserialize)]
struct Turn {
    role: String,
    content: String,
}

struct UntilSemicolon;

impl Constraint for UntilSemicolon {
    fn judge(&self, reply: &str) -> Verdict {
        if reply.contains(';') { Verdict::Complete } else { Verdict::Continue }
    }

    fn may_end(&self, _: &str) -> bool {
        true
    }
}

fn stable_and_rest(turns: Vec<Turn>) -> (Vec<Message>, Vec<Message>) {
    let (mut stable, mut rest) = (Vec::new(), Vec::new());
    for Turn { role, content } in turns {
        match role.as_str() {
            "system" => stable.push(Message::system(content)),
            "assistant" => rest.push(Message::assistant(content)),
            _ => rest.push(Message::user(content)),
        }
    }
    (stable, rest)
}

#[tokio::main(flavor = "current_thread")]
async fn main() -> Result<(), Box<dyn Error>> {
    let arguments = Vec::from_iter(std::env::args().skip(1));
    let [gguf, folder] = &arguments[..] else {
        return Err("usage: plain_chat MODEL.gguf FOLDER".into());
    };
    let config = EmbeddedConfig {
        name: gguf.clone(),
        gguf: gguf.into(),
        context_tokens: CONTEXT_TOKENS,
        threads: std::env::var("QUERENT_THREADS").ok().map(|it| it.parse()).transpose()?,
        prefix_folder: folder.into(),
        prefix_cache_bytes: PREFIX_CACHE_BYTES,
    };
    let (unheard, cancel): (Reporter, _) = (Arc::new(drop), CancellationToken::new());
    let model = embedded::load(config, Arc::clone(&unheard), &cancel).await?;
    let mut prefix = Vec::new();
    for line in std::io::stdin().lines() {
        let ((stable, rest), started) =
            (stable_and_rest(serde_json::from_str(&line?)?), Instant::now());
        if stable != prefix {
            prefix.clone_from(&stable);
            let prompt = Prompt::Chat { stable: stable.clone(), rest: vec![Message::user("?")] };
            model.complete(Request::new(prompt, 1), Arc::clone(&unheard), &cancel).await?;
        }
        let warm_up_ms = started.elapsed().as_secs_f64() * 1e3;
        let mut request = Request::new(Prompt::Chat { stable, rest }, REPLY_TOKENS);
        request.constraint = Some(Arc::new(UntilSemicolon));
        let reply = model.complete(request, Arc::clone(&unheard), &cancel).await?;
        let text = reply.candidates.first().map(|it| it.text.as_str()).unwrap_or_default();
        println!("{}", json!({"text": text, "warm_up_ms": warm_up_ms}));
    }
    Ok(())
}
