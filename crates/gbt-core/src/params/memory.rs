//! What `memory_limit` and `cache_dir` come to.

use gbt_kernel::paging::{Paging, resident_bytes};
use gbt_kernel::{Limits, thread_count};
use sysinfo::{Pid, Process, ProcessRefreshKind, ProcessesToUpdate, System};

use super::{Params, refusal};
use crate::{Dataset, Error};

/// Data of fewer cells fits any machine, so its memory is not looked at.
const FEW_CELLS: usize = 1 << 22;

impl Params {
    /// How a job with these parameters would divide its memory, if it started now.
    ///
    /// # Errors
    ///
    /// Fails if `memory_limit` is not a size or is too small to work in, or if no file can be made
    /// in a `cache_dir`.
    pub fn paging(&self) -> Result<Paging, Error> {
        self.divide_memory(false)
    }

    /// The same for a job that has read its input, and so needs less room.
    ///
    /// # Errors
    ///
    /// Fails as [`paging`](Self::paging) does.
    pub fn paging_after_input(&self) -> Result<Paging, Error> {
        self.divide_memory(true)
    }

    fn divide_memory(&self, has_input: bool) -> Result<Paging, Error> {
        let given = self.memory_bytes()?;
        let bytes = given.or_else(free_bytes).unwrap_or(usize::MAX / 2);
        let mut paging = Paging::new(bytes, thread_count(self.threads()));
        paging.is_strict = given.is_some();
        if let Some(folders) = self.cache_dir.as_ref().filter(|folders| !folders.is_empty()) {
            paging.folders = folders.iter().map(Into::into).collect();
            (0..folders.len()).try_for_each(|turn| paging.file(turn).map(drop))?;
        }
        paging.check(has_input)?;
        Ok(paging)
    }

    fn memory_bytes(&self) -> Result<Option<usize>, Error> {
        let Some(text) =
            self.memory_limit.as_ref().filter(|text| !text.eq_ignore_ascii_case("auto"))
        else {
            return Ok(None);
        };
        let bytes = parse_size::parse_size(text.trim())
            .map_err(|_| refusal("memory_limit", text, "a size such as 256MiB or 4GB, or auto"))?;
        Ok(Some(bytes.try_into().unwrap_or(usize::MAX)))
    }

    /// What a job on these data sets must keep to.
    pub(crate) fn limits<'d, 'a: 'd>(
        &self,
        sets: impl IntoIterator<Item = &'d Dataset<'a>>,
    ) -> Result<Limits, Error> {
        let cells = |data: &Dataset<'_>| gbt_data::entries(&data.table) + 16 * data.table.rows();
        let is_small = sets.into_iter().map(cells).sum::<usize>() < FEW_CELLS;
        let is_free = is_small && self.memory_limit.is_none() && self.cache_dir.is_none();
        let paging = if is_free { None } else { Some(self.paging_after_input()?) };
        Ok(Limits { threads: self.threads(), paging, ..Limits::default() })
    }
}

/// What this process has, and most of what it could still get, if the system tells.
fn free_bytes() -> Option<usize> {
    let (mut system, ours) = (System::new().ok()?, Pid::from_u32(std::process::id()));
    system.refresh_memory();
    let only_ours = ProcessesToUpdate::Some(&[ours]);
    system.refresh_processes_specifics(only_ours, false, ProcessRefreshKind::nothing());
    // A container may show its limit only at the root of the control groups.
    let groups = [system.process(ours).and_then(Process::cgroup_limits), system.cgroup_limits()];
    // A control group's page cache is given up on demand, so only its own memory counts as taken.
    let rooms = groups.into_iter().flatten().map(|it| it.total_memory.saturating_sub(it.rss));
    let free = usize::try_from(rooms.fold(system.available_memory(), u64::min) / 8 * 7).ok()?;
    (system.total_memory() > 0).then(|| resident_bytes().saturating_add(free))
}
