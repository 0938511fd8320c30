//! The Model Context Protocol: five tools, over streamable HTTP and stdio.

mod bounds;
mod calls;
mod front;
mod handler;
mod history;
mod http;
mod local;
mod schema;
mod text;
mod tools;

pub use front::Front;
pub(crate) use http::routes;
pub use local::Local;
