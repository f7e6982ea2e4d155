//! The admission webhook: TLS, routes, limits and draining.
//!
//! A review goes through `listener`, `route`, `body`, `dispatch` and `handler`, which calls the engine and writes the `answer`.

mod allocator;
mod answer;
mod body;
mod connections;
mod deadline;
mod denial;
mod dispatch;
mod handler;
mod in_flight;
mod listener;
mod probes;
mod reload;
mod review;
mod route;
mod run;
mod server;
mod tls;

pub use listener::Address;
pub use reload::{Files, Reloader};
pub use server::{Limits, Server};
pub use tls::TlsFiles;

#[cfg(test)]
mod tests;
