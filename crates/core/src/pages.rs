//! Hints to the memory system: huge pages for large buffers, and prefetching.
//!
//! Many Linux systems give huge pages only on request. Without them, page faults are most of the
//! time that reading a large file takes.

/// Asks for the `capacity` elements from `start` on to be held in huge pages, as NumPy does for its
/// arrays. It is only a hint, and takes effect where nothing has been written yet.
#[cfg_attr(not(target_os = "linux"), expect(unused_variables))]
pub fn prefer_huge<T>(start: *const T, capacity: usize) {
    #[cfg(target_os = "linux")]
    {
        const PAGE: usize = 4096;
        const WORTH_ASKING: usize = 4 << 20;
        let bytes = capacity.saturating_mul(size_of::<T>());
        if bytes >= WORTH_ASKING {
            // Covering the allocator's whole mapping lets that still grow in place.
            let before = start.addr() % PAGE;
            let first_page = start.cast::<libc::c_void>().cast_mut().wrapping_byte_sub(before);
            #[expect(unsafe_code, reason = "no safe call advises memory that a `Vec` owns")]
            // SAFETY: this advice changes neither the content nor the validity of any memory.
            unsafe {
                libc::madvise(first_page, bytes.saturating_add(before), libc::MADV_HUGEPAGE)
            };
        }
    }
}

/// `len` copies of a value whose bytes are all 0, in huge pages if there are many.
pub fn zeroed<T: Clone>(zero: T, len: usize) -> Vec<T> {
    let values = vec![zero; len];
    prefer_huge(values.as_ptr(), len);
    values
}

/// Asks for `values[index]` to be brought into the cache, without waiting for it. Any index is harmless.
#[inline(always)]
#[cfg_attr(not(target_arch = "x86_64"), expect(unused_variables))]
pub fn prefetch<T>(values: &[T], index: usize) {
    #[cfg(target_arch = "x86_64")]
    {
        use std::arch::x86_64::{_MM_HINT_T1, _mm_prefetch};

        let address = values.as_ptr().wrapping_add(index).cast();
        #[expect(unsafe_code, reason = "stable Rust has no portable prefetch")]
        // SAFETY: every x86-64 processor has SSE, and a prefetch neither reads nor faults.
        unsafe {
            _mm_prefetch::<_MM_HINT_T1>(address);
        }
    }
}
