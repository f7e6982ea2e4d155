//! Starts both listeners, and drains the webhook's at the end.

use std::sync::Arc;
use std::sync::atomic::Ordering;
use std::time::Duration;

use tokio::net::TcpListener;
use tracing::{info, warn};

use super::server::Server;
use super::{allocator, listener, probes};

/// How long requests in flight get once the listener has closed. The API server's default timeout is no longer.
const FINISH_TIMEOUT: Duration = Duration::from_secs(10);

impl Server {
    /// Serves until `stop` resolves, and then drains.
    ///
    /// The API server goes on using a kept-alive connection after its endpoint is gone, and never retries a broken one.
    /// So for the delay that `stop` gives, everything is still answered, and each answer asks the client to dial
    /// afresh.
    pub async fn run(self: Arc<Self>, webhook: TcpListener, probes: TcpListener, stop: impl Future<Output = Duration>) {
        allocator::keep_freed_blocks();
        tokio::spawn(probes::serve(self.clone(), probes));
        let accepting = tokio::spawn(listener::serve(self.clone(), webhook));
        let drain_delay = stop.await;
        self.is_draining.store(true, Ordering::Relaxed);
        info!(delay = ?drain_delay, "draining");
        tokio::time::sleep(drain_delay).await;
        accepting.abort();
        let _ = accepting.await;
        if tokio::time::timeout(FINISH_TIMEOUT, self.connections.finish_all()).await.is_err() {
            warn!("requests were still in flight at the end");
        }
        info!("stopped");
    }
}
