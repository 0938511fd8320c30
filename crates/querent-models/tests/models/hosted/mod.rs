mod anthropic;
mod errors;
mod openai;
mod parameters;
mod retries;
mod server;
mod settings;
