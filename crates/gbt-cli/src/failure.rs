use std::io;

use gbt::FileError;

/// The exit status of a process that Ctrl-C ended.
pub const INTERRUPTED: u8 = 130;

/// Why a command did not succeed.
#[derive(Debug)]
pub enum Failure {
    /// The command line or the config file is wrong.
    Usage(String),
    /// The data, the model or the system is at fault.
    Other(String),
    Interrupted(String),
    /// Whatever reads the output has seen enough.
    ClosedPipe,
}

impl Failure {
    pub fn interrupted() -> Self {
        Self::Interrupted("interrupted".into())
    }

    /// Prints it, and gives the exit status.
    pub fn report(self) -> u8 {
        let (status, message) = match self {
            Self::Usage(message) => (2, format!("error: {message}")),
            Self::Other(message) => (1, format!("error: {message}")),
            Self::Interrupted(message) => (INTERRUPTED, message),
            Self::ClosedPipe => return 0,
        };
        eprintln!("{}", crate::text::printable(&message));
        status
    }
}

impl From<gbt::Error> for Failure {
    fn from(error: gbt::Error) -> Self {
        match error {
            gbt::Error::Parameter(message) => Self::Usage(message),
            other => Self::Other(other.to_string()),
        }
    }
}

impl From<FileError> for Failure {
    fn from(error: FileError) -> Self {
        match error {
            FileError::Other(error) => error.into(),
            FileError::Read(gbt::io::Error::Option { .. }) => Self::Usage(error.to_string()),
            other => Self::Other(other.to_string()),
        }
    }
}

impl From<gbt::model::Error> for Failure {
    fn from(error: gbt::model::Error) -> Self {
        Self::Other(error.to_string())
    }
}

impl From<gbt::interop::Error> for Failure {
    fn from(error: gbt::interop::Error) -> Self {
        Self::Other(error.to_string())
    }
}

impl From<io::Error> for Failure {
    fn from(error: io::Error) -> Self {
        match error.kind() {
            io::ErrorKind::BrokenPipe => Self::ClosedPipe,
            _ => Self::Other(format!("cannot write the output: {error}")),
        }
    }
}
