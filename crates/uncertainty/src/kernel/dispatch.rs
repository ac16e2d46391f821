//! Chooses the instructions that a kernel runs on.

/// As `fearless_simd::dispatch!`, but with no copy of the kernel for SSE4.2. That copy would take a
/// quarter of this crate's compile time, and serve only processors without AVX2, which use SSE2.
#[cfg(target_arch = "x86_64")]
macro_rules! vectorised {
    ($level:expr, $simd:ident => $work:expr) => {{
        #[allow(unused_imports, reason = "the caller may have it in scope")]
        use fearless_simd::Simd as _;
        // This passes over any level that the build has switched off.
        match fearless_simd::dispatch!($level, simd => simd.level()) {
            fearless_simd::Level::Avx512($simd) => $simd.vectorize(#[inline(always)] || $work),
            fearless_simd::Level::Avx2($simd) => $simd.vectorize(#[inline(always)] || $work),
            older => {
                let $simd = older.as_sse2().expect("every x86-64 processor has SSE2");
                $simd.vectorize(#[inline(always)] || $work)
            }
        }
    }};
}

#[cfg(not(target_arch = "x86_64"))]
macro_rules! vectorised {
    ($level:expr, $simd:ident => $work:expr) => {
        fearless_simd::dispatch!($level, $simd => $work)
    };
}

pub(super) use vectorised;
