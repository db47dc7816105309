//! Whether something would fit in this machine's memory.

use std::fs::read_to_string;

use crate::{Error, Result};

/// Refuses `what` if its `bytes` cannot be had, and names the `way_out`.
pub fn check_memory(what: &str, bytes: f64, way_out: &str) -> Result<()> {
    let can_reserve = || Vec::<u8>::new().try_reserve_exact(bytes as usize).is_ok();
    if linux_limit().is_none_or(|limit| bytes <= limit) && can_reserve() {
        return Ok(());
    }
    Err(Error::input(format_args!(
        "{what} would take {:.1} GB, which is more memory than is free; {way_out}",
        bytes / 1e9
    )))
}

/// Linux grants more memory than it has, or than a container may use, and kills the process later.
fn linux_limit() -> Option<f64> {
    let report = read_to_string("/proc/meminfo").ok()?;
    let line = report
        .lines()
        .find_map(|line| line.strip_prefix("MemAvailable:"))?;
    let free = 1024.0 * line.split_whitespace().next()?.parse::<f64>().ok()?;
    let container = read_to_string("/sys/fs/cgroup/memory.max").unwrap_or_default();
    Some(free.min(container.trim().parse().unwrap_or(free)))
}
