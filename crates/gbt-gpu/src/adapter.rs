//! Choosing among the machine's GPUs.

use wgpu::{Adapter, AdapterInfo, Backend, Backends, DeviceType};

use crate::Error;

/// Which GPU to open, and how much of it to use. None of it changes the model.
#[derive(Clone, Debug)]
pub struct Options {
    /// Whether an adapter that runs on the CPU will do. The default is `GBT_GPU_SOFTWARE=1`.
    pub software: bool,
    /// The adapter's number, from 0 for the best. The default is `GBT_GPU_ADAPTER`.
    pub adapter: Option<String>,
    /// The most bytes in one buffer, if the adapter allows as many.
    pub buffer_bytes: usize,
    /// The most bytes of workgroup memory, likewise.
    pub workgroup_bytes: u32,
    /// The most workgroups along one side of a dispatch, likewise.
    pub grid_side: u32,
    /// About how many workgroups share a level's histograms.
    pub workgroups: usize,
}

impl Default for Options {
    fn default() -> Self {
        let variable = |name| std::env::var_os(name).filter(|value| !value.is_empty());
        Self {
            software: variable("GBT_GPU_SOFTWARE").is_some_and(|value| value == "1"),
            adapter: variable("GBT_GPU_ADAPTER").map(|value| value.to_string_lossy().into_owned()),
            buffer_bytes: usize::MAX,
            // More would leave room for fewer workgroups at a time.
            workgroup_bytes: 32 << 10,
            grid_side: u32::MAX,
            // Several for each unit of the largest GPUs.
            workgroups: 1024,
        }
    }
}

pub(crate) fn find(options: &Options) -> Result<Adapter, Error> {
    let backends = wgpu::Instance::enabled_backend_features();
    if backends.is_empty() {
        return Err(Error::NoAdapter);
    }
    let instance = wgpu::Instance::new(wgpu::InstanceDescriptor {
        flags: wgpu::InstanceFlags::empty().with_env(),
        ..wgpu::InstanceDescriptor::new_without_display_handle_from_env()
    });
    let mut adapters = pollster::block_on(instance.enumerate_adapters(Backends::PRIMARY));
    adapters.sort_by_key(|adapter| rank(&adapter.get_info()));
    let described: Vec<_> = adapters.iter().map(Adapter::get_info).collect();
    Ok(adapters.swap_remove(choose(&described, options)?))
}

/// Lower is better. On Windows a GPU is listed twice, and Vulkan compiles the kernels sooner.
fn rank(adapter: &AdapterInfo) -> (u8, bool) {
    let kind = match adapter.device_type {
        DeviceType::DiscreteGpu => 0,
        DeviceType::IntegratedGpu => 1,
        DeviceType::VirtualGpu | DeviceType::Other => 2,
        DeviceType::Cpu => 3,
    };
    (kind, adapter.backend == Backend::Dx12)
}

pub(crate) fn describe(adapter: &AdapterInfo) -> String {
    format!("{} on {:?}", adapter.name, adapter.backend)
}

fn choose(ranked: &[AdapterInfo], options: &Options) -> Result<usize, Error> {
    if ranked.is_empty() {
        return Err(Error::NoAdapter);
    }
    let wanted = options.adapter.as_deref().unwrap_or("0");
    let Some(number) = wanted.parse().ok().filter(|&number| number < ranked.len()) else {
        let numbered = |(number, adapter)| format!("{number} ({})", describe(adapter));
        let found = ranked.iter().enumerate().map(numbered).collect();
        return Err(Error::UnknownAdapter { wanted: wanted.into(), found });
    };
    let adapter: &AdapterInfo = &ranked[number];
    if adapter.device_type == DeviceType::Cpu && !options.software {
        return Err(Error::OnlySoftware { name: adapter.name.clone() });
    }
    Ok(number)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_best_adapter_is_chosen_and_software_only_when_asked_for() {
        let adapter = |name: &str, kind| AdapterInfo {
            name: name.into(),
            ..AdapterInfo::new(kind, Backend::Vulkan)
        };
        let mut all = [
            adapter("soft", DeviceType::Cpu),
            adapter("built in", DeviceType::IntegratedGpu),
            adapter("card", DeviceType::DiscreteGpu),
        ];
        all.sort_by_key(rank);
        let chosen = |adapters: &[AdapterInfo], software, wanted: Option<&str>| {
            let options =
                Options { software, adapter: wanted.map(Into::into), ..Options::default() };
            choose(adapters, &options)
                .map_or_else(|e| e.to_string(), |at| adapters[at].name.clone())
        };
        assert_eq!(chosen(&all, true, None), "card");
        assert_eq!(chosen(&all, false, Some("1")), "built in");
        assert_eq!(chosen(&all[2..], true, None), "soft");
        assert!(chosen(&all[2..], false, None).contains("only the software adapter `soft`"));
        assert!(chosen(&all, false, Some("3")).contains("are 0 (card on Vulkan), 1 (built in"));
        assert!(chosen(&[], true, None).starts_with("no GPU was found: install"));
    }
}
