//! Tunes the C library's allocator for a short-lived program with several threads.

/// By default glibc maps and unmaps each matrix of over 128 KB, and grows a thread's heap a little at
/// a time. The page faults that follow were a third of `inputs rank` on a few hundred inputs.
pub(crate) fn keep_freed_memory() {
    #[cfg(all(target_os = "linux", target_env = "gnu"))]
    #[expect(unsafe_code, reason = "Rust has no safe way to set these")]
    // SAFETY: these settings change only where later allocations are placed.
    unsafe {
        libc::mallopt(libc::M_MMAP_THRESHOLD, 32 << 20);
        libc::mallopt(libc::M_TOP_PAD, 16 << 20);
    }
}
