//! Refusing a job before it runs out of memory.

use sysinfo::{MemoryRefreshKind, ProcessRefreshKind, ProcessesToUpdate, RefreshKind, System};

use crate::{Error, Result};

/// Bytes of memory that this process may still take, under the machine's size, its cgroup's limit (a container,
/// Slurm, systemd) and the limit on its address space (`ulimit -v`).
pub fn limit() -> u64 {
    let physical = physical_room().unwrap_or(u64::MAX);
    if is_granted(physical) {
        return physical;
    }
    let (mut granted, mut refused) = (0, physical);
    while refused - granted > (refused / 64).max(1 << 20) {
        let middle = granted.midpoint(refused);
        *(if is_granted(middle) { &mut granted } else { &mut refused }) = middle;
    }
    granted
}

/// Fails with [`Error::Memory`] if `need` more bytes are past the [`limit`]. A float cannot overflow.
pub fn require(need: f64, job: impl Into<String>, remedy: &'static str) -> Result<()> {
    // Asking the system takes longer than a job this small.
    const ALWAYS_FITS: f64 = 16e6;
    let fits = |bytes: u64| physical_room().is_none_or(|room| bytes <= room) && is_granted(bytes);
    if need <= ALWAYS_FITS || fits(need as u64) {
        Ok(())
    } else {
        Err(Error::Memory { job: job.into(), need: need as u64, limit: limit(), remedy: remedy.into() })
    }
}

/// What is left of the machine's memory and of the cgroup's; `None` if the system does not tell, as without /proc.
fn physical_room() -> Option<u64> {
    let ram = RefreshKind::nothing().with_memory(MemoryRefreshKind::nothing().with_ram());
    let (mut system, own) = (System::new_with_specifics(ram).ok()?, sysinfo::get_current_pid().ok()?);
    let memory = ProcessRefreshKind::nothing().without_tasks().with_memory();
    system.refresh_processes_specifics(ProcessesToUpdate::Some(&[own]), false, memory);
    let process = system.process(own)?;
    let cgroup = process.cgroup_limits().map(|limits| (limits.total_memory, limits.rss));
    let totals = cgroup.into_iter().chain([(system.total_memory(), process.memory())]);
    totals.filter(|&(total, _)| total > 0).map(|(total, used)| total.saturating_sub(used)).min()
}

/// Whether the allocator would hand out so many bytes. Pages that are never touched cost nothing.
fn is_granted(bytes: u64) -> bool {
    let mut block = Vec::<u8>::new();
    let is_granted = usize::try_from(bytes).is_ok_and(|bytes| block.try_reserve_exact(bytes).is_ok());
    std::hint::black_box(&mut block);
    is_granted
}
