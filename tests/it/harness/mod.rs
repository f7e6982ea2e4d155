//! What the integration tests share: programs, a control plane, Argo CD, certificates and a running server.

mod argocd;
mod certificates;
pub mod cluster;
mod crds;
pub mod http;
mod isolation;
mod process;
mod programs;
mod server;
mod tests;
mod webhooks;

use std::fmt::Display;
use std::net::{Ipv4Addr, SocketAddr, TcpListener};
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicU32, Ordering};
use std::time::{Duration, Instant};

pub use argocd::ArgoCd;
pub use certificates::{Authority, Leaf};
pub use cluster::Cluster;
pub use crds::Crds;
pub use isolation::in_own_network;
pub use process::{Output, Process, Run};
pub use programs::{argogate, helm3, program};
pub use server::{Metrics, Server};

/// How long anything may take before a test gives up: far more than a slow, busy machine needs.
pub const PATIENCE: Duration = Duration::from_secs(180);

/// A path in the repository.
pub fn repository(path: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join(path)
}

/// A path in the optional folder of third-party data beside the repository. With `None` the running test has been
/// announced as left out, which is no failure. These are other people's files: never apply `corpus` to a cluster.
pub fn shared(path: &str) -> Option<PathBuf> {
    let found = repository("../shared").join(path);
    if found.exists() {
        return Some(found);
    }
    programs::announce_left_out(&format!("there is no ../shared/{path}"));
    None
}

/// The folders directly inside `folder`, in order. There must be some.
pub fn folders_in(folder: &Path) -> Vec<PathBuf> {
    let entries = std::fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path());
    let mut folders: Vec<_> = entries.filter(|path| path.is_dir()).collect();
    assert!(!folders.is_empty(), "{folder:?} has no folders");
    folders.sort();
    folders
}

/// Writes a file and its parent folders.
pub fn write(path: impl AsRef<Path>, contents: impl AsRef<[u8]>) -> PathBuf {
    let path = path.as_ref();
    std::fs::create_dir_all(path.parent().unwrap()).unwrap();
    std::fs::write(path, contents).unwrap();
    path.to_owned()
}

/// [`write`] for a file that can be run.
pub fn write_script(path: impl AsRef<Path>, contents: impl AsRef<[u8]>) -> PathBuf {
    let path = write(path, contents);
    std::fs::set_permissions(&path, std::os::unix::fs::PermissionsExt::from_mode(0o755)).unwrap();
    path
}

/// Polls until `attempt` succeeds. Past [`PATIENCE`] it fails with the last error.
#[track_caller]
pub fn eventually<T, E: Display>(what: &str, mut attempt: impl FnMut() -> Result<T, E>) -> T {
    let start = Instant::now();
    loop {
        match attempt() {
            Ok(value) => return value,
            Err(error) => assert!(start.elapsed() < PATIENCE, "gave up waiting for {what}: {error}"),
        }
        std::thread::sleep((start.elapsed() / 10).clamp(Duration::from_millis(2), Duration::from_millis(500)));
    }
}

/// Polls until `condition` holds.
#[track_caller]
pub fn until(what: &str, mut condition: impl FnMut() -> bool) {
    eventually(what, || condition().then_some(()).ok_or("it never happened"));
}

/// A loopback address that nothing listens on.
///
/// Ports come from below the ephemeral range, so that no outgoing connection takes one while its server restarts.
pub fn free_address() -> SocketAddr {
    const FIRST: u32 = 12_000;
    const COUNT: u32 = 20_000;
    static TAKEN: AtomicU32 = AtomicU32::new(0);
    let start = std::process::id().wrapping_mul(7_919) % COUNT;
    (0..COUNT)
        .map(|_| FIRST + (start + TAKEN.fetch_add(1, Ordering::Relaxed)) % COUNT)
        .map(|port| SocketAddr::from((Ipv4Addr::LOCALHOST, u16::try_from(port).unwrap())))
        .find(|address| TcpListener::bind(address).is_ok())
        .expect("a free port")
}
