//! REST, the OpenAI-compatible API and MCP: thin adapters over the agent's facade.
//!
//! This crate is internal to Querent, and its API may change in any release.

mod app;
pub mod auth;
mod error;
mod extract;
mod failures;
mod identity;
mod inference;
pub mod limits;
mod listen;
pub mod mcp;
mod multipart;
pub mod observe;
mod openai;
mod queries;
mod rest;
mod router;
mod settings;
mod sse;
mod stall;
mod transfers;
mod turns;
mod web;
mod work;

pub use app::{App, StartError};
pub use listen::Listener;
pub use settings::ServerSettings;
