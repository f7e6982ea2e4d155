//! Keeps the memory of large reviews in the process.

/// A review of a large Application has up to a few megabytes.
const KEPT_BLOCK_BYTES: usize = 4 << 20;

/// glibc gives free memory back to the kernel once there is twice as much as the largest mapped block freed so far:
/// see `M_MMAP_THRESHOLD` in mallopt(3). Without this, a sixth of a large review's time goes into page faults. The block
/// is never written, so it takes no memory.
pub(super) fn keep_freed_blocks() {
    drop(std::hint::black_box(Vec::<u8>::with_capacity(KEPT_BLOCK_BYTES)));
}
