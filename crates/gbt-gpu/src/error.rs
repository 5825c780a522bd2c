/// Why the GPU could not be used. Training never falls back to the CPU by itself.
#[derive(Clone, Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// No driver offers an adapter that can run compute shaders.
    #[error(
        "no GPU was found: install its Vulkan, Metal or DirectX 12 driver (on Linux also the Vulkan \
         loader, libvulkan1), or set device to cpu"
    )]
    NoAdapter,

    /// The only adapter runs on the CPU, and was not asked for.
    #[error(
        "no GPU was found, only the software adapter `{name}`, which is far slower than the CPU \
         path: install the GPU's driver, set device to cpu, or set GBT_GPU_SOFTWARE=1 to test with it"
    )]
    OnlySoftware {
        /// The adapter.
        name: String,
    },

    /// No adapter has the number that was asked for.
    #[error("GBT_GPU_ADAPTER is `{wanted}`, but the adapters are {}", found.join(", "))]
    UnknownAdapter {
        /// What was asked for.
        wanted: String,
        /// The adapters, each after its number.
        found: Vec<String>,
    },

    /// The device's memory ran out.
    #[error(
        "the data does not fit in the GPU's memory: close other programs that use the GPU, train on \
         fewer rows or columns, or set device to cpu"
    )]
    OutOfMemory,

    /// Something that cannot be divided is larger than a buffer may be.
    #[error(
        "the data does not fit the GPU: {what} takes {bytes} bytes, and a buffer holds {limit}; set \
         device to cpu"
    )]
    TooLarge {
        /// What it is.
        what: &'static str,
        /// Its size.
        bytes: usize,
        /// The size of the largest buffer.
        limit: usize,
    },

    /// The device was reset or removed.
    #[error(
        "the GPU was lost ({reason}): its driver may have been reset, so train again, or set device \
         to cpu"
    )]
    Lost {
        /// What the driver said.
        reason: String,
    },

    /// The driver refused a call, or gave an impossible answer.
    #[error("the GPU failed: update its driver, or set device to cpu. The cause: {reason}")]
    Failed {
        /// What went wrong.
        reason: String,
    },
}

impl Error {
    pub(crate) fn lost(reason: impl ToString) -> Self {
        Self::Lost { reason: reason.to_string() }
    }

    pub(crate) fn failed(reason: impl ToString) -> Self {
        Self::Failed { reason: reason.to_string() }
    }
}

impl From<wgpu::Error> for Error {
    fn from(error: wgpu::Error) -> Self {
        match error {
            wgpu::Error::OutOfMemory { .. } => Self::OutOfMemory,
            other => Self::failed(other),
        }
    }
}
