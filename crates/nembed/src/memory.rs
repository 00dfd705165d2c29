//! Refusing a job before it runs out of memory.

use crate::{Error, Result};

/// Bytes of memory that this process may use: the machine's, or its container's where that is less.
pub fn limit() -> u64 {
    use sysinfo::{MemoryRefreshKind, RefreshKind, System};
    let ram = RefreshKind::nothing().with_memory(MemoryRefreshKind::nothing().with_ram());
    let system = System::new_with_specifics(ram);
    let container = system.cgroup_limits().map(|limits| limits.total_memory);
    [Some(system.total_memory()), container]
        .into_iter()
        .flatten()
        .filter(|&bytes| bytes > 0)
        .min()
        .unwrap_or(u64::MAX)
}

/// Fails with [`Error::Memory`] if `need` bytes are more than [`limit`]. A float cannot overflow.
pub fn require(need: f64, job: impl Into<String>, remedy: &'static str) -> Result<()> {
    // Asking the system takes longer than a job this small.
    const ALWAYS_FITS: f64 = 16e6;
    if need <= ALWAYS_FITS {
        return Ok(());
    }
    let limit = limit();
    if need <= limit as f64 {
        Ok(())
    } else {
        Err(Error::Memory { job: job.into(), need: need as u64, limit, remedy })
    }
}
