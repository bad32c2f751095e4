//! How much memory and how many threads a writer uses.

use std::path::Path;

use entaildb_index::build::Workspace;
use entaildb_index::parallel;
use rustix::process::{Resource, getrlimit};
use sysinfo::{ProcessRefreshKind, ProcessesToUpdate, System};

/// What a writer may spend.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Resources {
    /// Bytes of heap. The default is half of what the process may use. Mapped files are not counted.
    pub memory: u64,
    /// Threads at work. The default is one for each core.
    pub threads: usize,
}

impl Resources {
    /// The least `memory` in which a change can be made.
    pub const LEAST_MEMORY: u64 = 16 << 20;

    pub(super) fn workspace(self, folder: &Path) -> Workspace<'_> {
        let memory = self.memory.max(Self::LEAST_MEMORY).try_into().unwrap_or(usize::MAX);
        Workspace { folder, memory, threads: self.threads.clamp(1, memory >> 22).min(256) }
    }
}

impl Default for Resources {
    fn default() -> Self {
        let ulimits = [Resource::As, Resource::Data].map(|resource| getrlimit(resource).current);
        let usable = ulimits.into_iter().chain([memory_of_container()]).flatten().min();
        Resources { memory: usable.unwrap_or(2 << 30) / 2, threads: parallel::cores() }
    }
}

/// The machine's memory, or the limit of this process's control group if that is less.
fn memory_of_container() -> Option<u64> {
    let (mut system, process) = (System::new().ok()?, sysinfo::get_current_pid().ok()?);
    system.refresh_memory();
    system.refresh_processes_specifics(
        ProcessesToUpdate::Some(&[process]),
        false,
        ProcessRefreshKind::nothing(),
    );
    let limits = system
        .process(process)
        .and_then(|it| it.cgroup_limits())
        .or_else(|| system.cgroup_limits());
    Some(limits.map_or(u64::MAX, |limits| limits.total_memory).min(system.total_memory()))
}
