//! Turns a prompt into tokens, through the model's own chat template.
//!
//! Messages hold users' text and stored values. Only the template may write control tokens, so
//! any that a message spells out are broken up first.

use llama_cpp_2::model::LlamaModel;
use llama_cpp_2::token::LlamaToken;
use minijinja::syntax::SyntaxConfig;
use minijinja::{Environment, ErrorKind, Value};

use super::EmbeddedError;
use crate::tools::as_plain_text;
use crate::{Message, ModelError, Prompt, Role};

pub(super) struct Template<'model> {
    model: &'model LlamaModel,
    chat: Option<Environment<'static>>,
    control_words: Vec<String>,
}

pub(super) struct Tokens {
    pub all: Vec<LlamaToken>,
    /// How many of the first tokens come from the prompt's stable part.
    pub stable: usize,
}

impl<'model> Template<'model> {
    pub fn of(model: &'model LlamaModel) -> Result<Self, ModelError> {
        let vocabulary = model.vocab();
        let spell = |token| {
            String::from_utf8_lossy(&vocabulary.token_to_piece(token, true, None)).into_owned()
        };
        let tokens = (0..vocabulary.n_tokens()).map(LlamaToken);
        let control_words = tokens
            .filter(|token| vocabulary.is_control(*token))
            .map(spell)
            .filter(|word| word.chars().count() > 1)
            .collect();

        let source = model.chat_template(None).ok().and_then(|it| it.to_string().ok());
        let chat = source.map(environment).transpose().map_err(template_error)?.map(|mut chat| {
            for (name, token) in [("bos_token", vocabulary.bos()), ("eos_token", vocabulary.eos())]
            {
                chat.add_global(name, if token.0 < 0 { String::new() } else { spell(token) });
            }
            chat
        });
        Ok(Self { model, chat, control_words })
    }

    pub fn chats(&self) -> bool {
        self.chat.is_some()
    }

    pub fn tokenize(&self, prompt: &Prompt, reply_start: &str) -> Result<Tokens, ModelError> {
        let (stable, whole) = match prompt {
            Prompt::Completion { stable, rest } => {
                (self.defused(stable), self.defused(&format!("{stable}{rest}")))
            }
            Prompt::Chat { stable, rest } => {
                // What two different questions render alike is the stable part, in any template.
                let asking = |text| self.render(&[stable, &[Message::user(text)][..]].concat());
                let (one, other) = (asking("a")?, asking("b")?);
                let shared = one.chars().zip(other.chars()).take_while(|(a, b)| a == b);
                (shared.map(|(c, _)| c).collect(), self.render(&[&stable[..], rest].concat())?)
            }
        };
        let all = self.tokens(&(whole + reply_start));
        let stable = self.tokens(&stable);
        // The last token may merge with what follows it.
        let stable = shared_length(&stable[..stable.len().saturating_sub(1)], &all);
        Ok(Tokens { all, stable })
    }

    fn tokens(&self, text: &str) -> Vec<LlamaToken> {
        let vocabulary = self.model.vocab();
        let mut tokens = vocabulary.tokenize(text.as_bytes(), false, true);
        if vocabulary.should_add_bos() && tokens.first() != Some(&vocabulary.bos()) {
            tokens.insert(0, vocabulary.bos());
        }
        tokens
    }

    fn render(&self, messages: &[Message]) -> Result<String, ModelError> {
        let defuse = |it: &Message| Message::new(it.role, self.defused(&it.content));
        let mut messages: Vec<Message> = as_plain_text(messages).iter().map(defuse).collect();
        let Some(chat) = &self.chat else {
            return Ok(messages.iter().map(|it| format!("{}\n\n", it.content)).collect());
        };
        let render = |messages: &[Message]| {
            let messages: Vec<Value> = messages.iter().map(message_value).collect();
            chat.get_template("chat")?.render(minijinja::context! {
                messages, add_generation_prompt => true, enable_thinking => false,
            })
        };
        let rendered = render(&messages).or_else(|error| match &mut messages[..] {
            // Some templates have no system role.
            [system, user, ..] if system.role == Role::System => {
                user.content = format!("{}\n\n{}", system.content, user.content);
                render(&messages[1..])
            }
            _ => Err(error),
        });
        rendered.map_err(template_error)
    }

    fn defused(&self, text: &str) -> String {
        let mut text = text.replace('\0', " ");
        for word in &self.control_words {
            if text.contains(word.as_str()) {
                let (first, rest) = word.split_at(word.ceil_char_boundary(1));
                text = text.replace(word, &format!("{first} {rest}"));
            }
        }
        text
    }
}

pub(super) fn shared_length(one: &[LlamaToken], other: &[LlamaToken]) -> usize {
    one.iter().zip(other).take_while(|(a, b)| a == b).count()
}

fn message_value(message: &Message) -> Value {
    let role = match message.role {
        Role::System => "system",
        Role::User | Role::Tool => "user",
        Role::Assistant => "assistant",
    };
    minijinja::context! { role, content => message.content.as_str() }
}

/// Jinja as Hugging Face's templates expect it.
fn environment(source: String) -> Result<Environment<'static>, minijinja::Error> {
    let mut environment = Environment::new();
    environment.set_syntax(SyntaxConfig::builder().trim_blocks(true).lstrip_blocks(true).build()?);
    environment.set_unknown_method_callback(minijinja_contrib::pycompat::unknown_method_callback);
    environment.add_function("raise_exception", |message: String| {
        Err::<Value, _>(minijinja::Error::new(ErrorKind::InvalidOperation, message))
    });
    environment.add_template_owned("chat", source)?;
    Ok(environment)
}

fn template_error(error: minijinja::Error) -> ModelError {
    EmbeddedError::Template(error.to_string()).into()
}
