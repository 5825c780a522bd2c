//! The instruction set, chosen at run time and capped by `GBT_SIMD=scalar|avx2|avx512`.

use std::sync::LazyLock;

pub use fearless_simd::Level;

use crate::Error;

static CHOSEN: LazyLock<Result<Level, String>> = LazyLock::new(|| {
    let cap = std::env::var("GBT_SIMD").unwrap_or_default();
    capped(&cap.to_ascii_lowercase()).ok_or(cap)
});

fn capped(cap: &str) -> Option<Level> {
    let best = Level::new();
    match cap {
        "scalar" => Some(Level::fallback()),
        "avx2" => cfg_select! {
            target_arch = "x86_64" => Some(best.as_avx2().map_or(best, Level::Avx2)),
            _ => Some(best),
        },
        "avx512" | "" => Some(best),
        _ => None,
    }
}

/// The level that kernels run at.
#[inline]
pub fn level() -> Level {
    CHOSEN.as_ref().map_or(Level::fallback(), |level| *level)
}

/// Every level that `GBT_SIMD` can choose on this machine, for holding kernels to a reference.
pub fn levels() -> impl Iterator<Item = Level> {
    ["scalar", "avx2", "avx512"].into_iter().filter_map(capped)
}

pub(crate) fn check() -> Result<(), Error> {
    CHOSEN.clone().map(drop).map_err(Error::UnknownSimdLevel)
}

/// Asks for the cache line at `address`, which need not be valid.
#[inline(always)]
#[allow(unsafe_code, unused_variables)]
pub fn prefetch<T>(address: *const T) {
    // SAFETY: SSE is part of x86-64, and a prefetch never faults.
    #[cfg(target_arch = "x86_64")]
    unsafe {
        std::arch::x86_64::_mm_prefetch::<{ std::arch::x86_64::_MM_HINT_T0 }>(address.cast());
    }
    // SAFETY: `prfm` is part of AArch64, writes nothing and never faults.
    #[cfg(target_arch = "aarch64")]
    unsafe {
        std::arch::asm!("prfm pldl1keep, [{}]", in(reg) address, options(nostack, readonly, preserves_flags));
    }
}
