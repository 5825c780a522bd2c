//! The kernels, each compiled when it is first needed. They use only 32-bit integers, which every
//! adapter has and all compute alike.

use std::sync::OnceLock;

use gbt_split::{Gradients, Packed, Wide};
use wgpu::ComputePipeline;

use crate::matrix::Form;
use crate::nodes::{IN_ORDER, Side};

/// The rows that one workgroup of the dividing kernel takes.
pub(crate) const RUN_ROWS: u32 = 2048;

/// What a row adds to a cell.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Lanes {
    Narrow,
    Wide,
    /// Wide, and 1 in a third plane.
    Counted,
}

impl Lanes {
    pub fn of(gradients: &Gradients) -> Self {
        match gradients.packed() {
            Packed::Narrow(_) => Self::Narrow,
            Packed::Wide(_) if gradients.unit().rows == 0.0 => Self::Wide,
            Packed::Wide(_) => Self::Counted,
        }
    }

    pub fn planes(self) -> usize {
        if self == Self::Counted { 3 } else { 2 }
    }

    /// The words of workgroup memory that a cell takes.
    fn local_words(self) -> u32 {
        self.planes() as u32 + if self == Self::Narrow { 0 } else { 2 }
    }
}

pub(crate) struct Kernels {
    device: wgpu::Device,
    /// The size of a workgroup that sums.
    pub summing_threads: u32,
    /// The size of any other.
    pub threads: u32,
    workgroup_words: u32,
    sum: [OnceLock<ComputePipeline>; 3],
    divide: OnceLock<ComputePipeline>,
    leaves: OnceLock<ComputePipeline>,
}

impl Kernels {
    pub fn new(device: &wgpu::Device) -> Self {
        let limits = device.limits();
        let most =
            limits.max_compute_invocations_per_workgroup.min(limits.max_compute_workgroup_size_x);
        Self {
            device: device.clone(),
            // Memory allows few such groups at a time, so they must be large to hide its latency.
            summing_threads: 1 << most.min(512).ilog2(),
            threads: 1 << most.min(256).ilog2(),
            workgroup_words: limits.max_compute_workgroup_storage_size / 4,
            sum: Default::default(),
            divide: OnceLock::new(),
            leaves: OnceLock::new(),
        }
    }

    /// How many cells a workgroup can sum in its own memory.
    pub fn local_cells(&self, lanes: Lanes) -> u32 {
        self.workgroup_words / lanes.local_words()
    }

    pub fn sum(&self, lanes: Lanes) -> ComputePipeline {
        let (wide, cells) = (lanes != Lanes::Narrow, self.local_cells(lanes));
        let packed_words = if wide { 4 } else { 2 };
        let constants = [
            ("THREADS", self.summing_threads),
            ("PLANES", lanes.planes() as u32),
            ("LOCAL_CELLS", cells),
            ("LOCAL_WORDS", cells * lanes.local_words()),
            ("PACKED_WORDS", packed_words),
            ("COUNT_BITS", Wide::COUNT_BITS),
        ];
        let compile = || {
            let types = format!("const WIDE = {wide};\nalias Packed = vec{packed_words}<u32>;\n");
            self.compile(
                &constants,
                &[&types, include_str!("lists.wgsl"), include_str!("sum.wgsl")],
            )
        };
        self.sum[lanes as usize].get_or_init(compile).clone()
    }

    pub fn divide(&self) -> ComputePipeline {
        let sources =
            [include_str!("route.wgsl"), include_str!("lists.wgsl"), include_str!("divide.wgsl")];
        self.divide.get_or_init(|| self.compile(&[("THREADS", self.threads)], &sources)).clone()
    }

    pub fn leaves(&self) -> ComputePipeline {
        let sources = [include_str!("route.wgsl"), include_str!("leaves.wgsl")];
        self.leaves.get_or_init(|| self.compile(&[("THREADS", self.threads)], &sources)).clone()
    }

    fn compile(&self, constants: &[(&str, u32)], sources: &[&str]) -> ComputePipeline {
        let shared = [
            ("BYTES", Form::Bytes as u32),
            ("RAGGED", Form::Ragged as u32),
            ("WHOLE", Side::Whole as u32),
            ("LEFT", Side::Left as u32),
            ("IN_ORDER", IN_ORDER),
            ("RUN_ROWS", RUN_ROWS),
        ];
        let declare = |(name, value): &(&str, u32)| format!("const {name} = {value}u;\n");
        let constants: String = shared.iter().chain(constants).map(declare).collect();
        let source = constants + include_str!("shard.wgsl") + &sources.concat();
        let module = self.device.create_shader_module(wgpu::ShaderModuleDescriptor {
            label: None,
            source: wgpu::ShaderSource::Wgsl(source.into()),
        });
        self.device.create_compute_pipeline(&wgpu::ComputePipelineDescriptor {
            label: None,
            layout: None,
            module: &module,
            entry_point: Some("main"),
            // Each kernel writes its workgroup memory before it reads it.
            compilation_options: wgpu::PipelineCompilationOptions {
                constants: &[],
                zero_initialize_workgroup_memory: false,
            },
            cache: None,
        })
    }
}
