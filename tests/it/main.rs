//! The one integration binary: the real `argogate`, against real programs, on loopback.

// A panic is how a test, or a helper that it calls, fails.
#![allow(
    clippy::expect_used,
    clippy::indexing_slicing,
    clippy::panic,
    clippy::print_stderr,
    clippy::print_stdout,
    clippy::string_slice,
    clippy::unwrap_used
)]

mod admission;
mod authoring;
mod cel_differential;
mod cel_eval;
mod chart;
mod check;
mod cluster;
mod corpus;
mod fix;
mod go_differential;
mod harness;
mod layers;
mod limits;
mod migrate;
mod native_differential;
mod portable;
mod readme;
mod released_binary;
mod remote_components;
mod samples;
mod serve;
#[cfg(target_os = "linux")]
mod soak;
mod sources;
mod stored;
mod training;
