//! Beam search under a constraint. A width of one is greedy decoding.

use llama_cpp_2::context::LlamaContext;
use llama_cpp_2::model::LlamaModel;
use llama_cpp_2::token::LlamaToken;

use super::sequences::{MAX_WIDTH, Place, Sequences};
use super::{Job, runtime_error};
use crate::{Candidate, ModelError, Progress, Verdict};

/// How many of the likeliest tokens are offered to the constraint before it is overruled.
const TOKENS_TRIED: usize = 512;
/// A beam this far behind the best, in log-probability, is not worth its share of each step.
const HOPELESS_GAP: f32 = 4.0;
/// With the token before them they make four, which a processor multiplies in one pass.
pub(super) const GUESSED_TOKENS: usize = if super::HAS_GPU { 15 } else { 3 };

pub(super) struct Start {
    pub position: usize,
    pub logits_at: i32,
    pub width: usize,
}

#[derive(Clone)]
struct Beam {
    /// Bytes, because a token may end in the middle of a character.
    text: Vec<u8>,
    log_probability: f32,
    place: Place,
    /// The token that the model has yet to read; none when the reply is over.
    pending: Option<LlamaToken>,
}

impl Beam {
    fn candidate(&self, cut_off: bool) -> Candidate {
        let text = String::from_utf8_lossy(&self.text).into_owned();
        Candidate {
            text,
            log_probability: Some(self.log_probability),
            cut_off,
            tool_calls: Vec::new(),
        }
    }
}

/// Returns the candidates, likeliest first, and the number of tokens written for all of them.
pub(super) fn search(
    model: &LlamaModel,
    context: &mut LlamaContext,
    start: Start,
    job: &Job,
) -> Result<(Vec<Candidate>, u64), ModelError> {
    let mut sequences = Sequences::after(start.position);
    let outcome = run(model, context, &mut sequences, start, job);
    sequences.forget(context)?;
    outcome
}

fn run(
    model: &LlamaModel,
    context: &mut LlamaContext,
    sequences: &mut Sequences,
    start: Start,
    job: &Job,
) -> Result<(Vec<Candidate>, u64), ModelError> {
    let width = start.width.clamp(1, MAX_WIDTH);
    let text = job.request.reply_start.clone().into_bytes();
    let place = Place { sequence: 0, logits_at: start.logits_at };
    let mut live = vec![Beam { text, log_probability: 0.0, place, pending: None }];
    let mut finished: Vec<Beam> = Vec::new();
    let (mut written, mut reported) = (0, 0);

    for _ in 0..job.request.max_tokens {
        if job.cancel.is_cancelled() {
            return Err(ModelError::Cancelled);
        }
        let mut next: Vec<Beam> = live
            .iter()
            .flat_map(|beam| {
                extend(model, context.get_logits_ith(beam.place.logits_at), beam, width, job)
            })
            .collect();
        next.sort_by(|a, b| b.log_probability.total_cmp(&a.log_probability));
        next.truncate(width - finished.len());
        let best =
            next.iter().chain(&finished).map(|it| it.log_probability).fold(f32::MIN, f32::max);
        next.retain(|beam| best - beam.log_probability < HOPELESS_GAP);
        written += next.len() as u64;

        let (going_on, over): (Vec<_>, Vec<_>) =
            next.into_iter().partition(|it| it.pending.is_some());
        finished.extend(over);
        live = going_on;
        reported += report_agreed_text(live.iter().chain(&finished), reported, job);
        if live.is_empty() {
            break;
        }
        let guess = match &live[..] {
            [only] => guessed(model, only, job),
            _ => Vec::new(),
        };
        let mut tips =
            Vec::from_iter(live.iter_mut().filter_map(|it| Some((&mut it.place, it.pending?))));
        sequences.advance(context, &mut tips, guess)?;
    }

    finished.sort_by(|a, b| b.log_probability.total_cmp(&a.log_probability));
    let whole = finished.iter().map(|beam| beam.candidate(false));
    let candidates: Vec<_> = whole.chain(live.iter().map(|beam| beam.candidate(true))).collect();
    if candidates.is_empty() {
        return Err(runtime_error("the model's output is not a number"));
    }
    Ok((candidates, written))
}

fn guessed(model: &LlamaModel, beam: &Beam, job: &Job) -> Vec<LlamaToken> {
    // A recurrent model cannot forget a wrong guess.
    let guesser =
        job.request.guesser.as_ref().filter(|_| !model.is_recurrent() && !model.is_hybrid());
    let Some((guesser, text)) = guesser.zip(str::from_utf8(&beam.text).ok()) else {
        return Vec::new();
    };
    let mut tokens = model.vocab().tokenize(guesser.guess(text).as_bytes(), false, false);
    tokens.truncate(GUESSED_TOKENS);
    tokens
}

/// The likeliest ways to go on that the constraint accepts.
fn extend(model: &LlamaModel, logits: &[f32], beam: &Beam, width: usize, job: &Job) -> Vec<Beam> {
    let vocabulary = model.vocab();
    let constraint = job.request.constraint.as_deref();
    let judged = |(token, log_probability): (LlamaToken, f32)| {
        let mut next = beam.clone();
        next.log_probability += log_probability;
        let verdict = if vocabulary.is_eog(token) {
            let may_end =
                constraint.is_none_or(|it| it.may_end(&String::from_utf8_lossy(&next.text)));
            if may_end { Verdict::Complete } else { Verdict::Reject }
        } else if vocabulary.is_control(token) {
            Verdict::Reject
        } else {
            next.text.extend(vocabulary.token_to_piece(token, false, None));
            constraint
                .map_or(Verdict::Continue, |it| it.judge(&String::from_utf8_lossy(&next.text)))
        };
        let ends = verdict == Verdict::Complete || vocabulary.is_eog(token);
        next.pending = (!ends).then_some(token);
        (next, verdict)
    };
    let ranked = likeliest(logits);
    let accepted = ranked.iter().copied().map(judged).filter(|(_, it)| *it != Verdict::Reject);
    let mut extended: Vec<Beam> = accepted.map(|(next, _)| next).take(width).collect();
    if extended.is_empty() {
        // A wrong name gets a clear error later, which beats a reply that stops dead.
        extended.extend(ranked.first().map(|top| judged(*top).0));
    }
    extended
}

fn likeliest(logits: &[f32]) -> Vec<(LlamaToken, f32)> {
    let top = logits.iter().copied().fold(f32::MIN, f32::max);
    let log_total = top + logits.iter().map(|logit| (logit - top).exp()).sum::<f32>().ln();
    let mut ranked: Vec<_> =
        (0..).zip(logits).map(|(token, logit)| (LlamaToken(token), logit - log_total)).collect();
    let by_probability = |a: &(LlamaToken, f32), b: &(LlamaToken, f32)| b.1.total_cmp(&a.1);
    if ranked.len() > TOKENS_TRIED {
        ranked.select_nth_unstable_by(TOKENS_TRIED, by_probability);
        ranked.truncate(TOKENS_TRIED);
    }
    ranked.sort_unstable_by(by_probability);
    ranked
}

/// Reports the new text that every beam shares, and returns its length.
fn report_agreed_text<'a>(beams: impl Iterator<Item = &'a Beam>, from: usize, job: &Job) -> usize {
    let tails = beams.map(|beam| beam.text.get(from..).unwrap_or_default());
    let agreed = tails.reduce(|a, b| &a[..a.iter().zip(b).take_while(|(x, y)| x == y).count()]);
    let text = whole_characters(agreed.unwrap_or_default());
    if !text.is_empty() {
        (job.report)(Progress::Text(text.to_owned()));
    }
    text.len()
}

fn whole_characters(bytes: &[u8]) -> &str {
    bytes.utf8_chunks().next().map_or("", |chunk| chunk.valid())
}
