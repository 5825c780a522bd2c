//! Errors and panics as codes and messages.

use std::cell::RefCell;
use std::ffi::{CString, c_char};
use std::panic::{AssertUnwindSafe, catch_unwind};

use crate::pointers::c_text;

/// How a call went. After a failure, `gbt_last_error` has the cause.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[repr(C)]
pub enum GbtStatus {
    /// It succeeded.
    Ok = 0,
    /// A pointer is NULL, a size is wrong, or a name is not one of the choices.
    BadArgument = 1,
    /// A training parameter is unknown, out of range, or does not suit the data.
    BadParameter = 2,
    /// The rows cannot be used, or do not fit the model.
    BadData = 3,
    /// The bytes are not a model, or are damaged.
    BadModel = 4,
    /// The model cannot be read, written in that format, or explained; the message says why.
    Unsupported = 5,
    /// The operating system refused a file or a thread.
    System = 6,
    /// A fault in gbt. The objects involved can still be freed.
    Internal = 7,
}

pub struct Failure(GbtStatus, String);

pub fn bad_argument(message: impl Into<String>) -> Failure {
    Failure(GbtStatus::BadArgument, message.into())
}

/// An error of one of gbt's crates.
pub trait Classify: std::error::Error {
    fn status(&self) -> GbtStatus;
}

impl<E: Classify> From<E> for Failure {
    fn from(error: E) -> Self {
        Self(error.status(), error.to_string())
    }
}

impl Classify for gbt::table::Error {
    fn status(&self) -> GbtStatus {
        GbtStatus::BadData
    }
}

impl<E: Classify> Classify for gbt::model::FileError<E> {
    fn status(&self) -> GbtStatus {
        match self {
            Self::Io { .. } => GbtStatus::System,
            Self::Content { problem, .. } => problem.status(),
        }
    }
}

impl Classify for gbt::model::Error {
    fn status(&self) -> GbtStatus {
        match self {
            Self::Kernel(_) => GbtStatus::System,
            Self::File(error) => error.status(),
            Self::NotAModel | Self::Damaged(_) => GbtStatus::BadModel,
            Self::NewerFormat { .. } => GbtStatus::Unsupported,
            Self::UnknownName { .. } | Self::Rounds { .. } => GbtStatus::BadArgument,
            _ => GbtStatus::BadData,
        }
    }
}

impl Classify for gbt::Error {
    fn status(&self) -> GbtStatus {
        match self {
            Self::Parameter(_) => GbtStatus::BadParameter,
            Self::Validation { problem, .. } => problem.status(),
            Self::Model(error) => error.status(),
            Self::Kernel(_) => GbtStatus::System,
            _ => GbtStatus::BadData,
        }
    }
}

impl Classify for gbt::interop::Error {
    fn status(&self) -> GbtStatus {
        match self {
            Self::File(error) => error.status(),
            Self::CannotImport { .. } | Self::CannotExport { .. } => GbtStatus::Unsupported,
            Self::UnknownFormat(_) => GbtStatus::BadArgument,
            Self::Model(error) => error.status(),
            _ => GbtStatus::BadModel,
        }
    }
}

impl Classify for gbt::explain::Error {
    fn status(&self) -> GbtStatus {
        match self {
            Self::Model(error) => error.status(),
            _ => GbtStatus::Unsupported,
        }
    }
}

thread_local! {
    static LAST_ERROR: RefCell<CString> = RefCell::default();
}

/// Runs the body of an exported function. No panic leaves it.
pub fn guard(body: impl FnOnce() -> Result<(), Failure>) -> GbtStatus {
    let Failure(status, message) = match catch_unwind(AssertUnwindSafe(body)) {
        Ok(Ok(())) => return GbtStatus::Ok,
        Ok(Err(failure)) => failure,
        Err(panic) => {
            let text = panic.downcast_ref::<String>().map(String::as_str);
            let text = text.or(panic.downcast_ref::<&str>().copied()).unwrap_or("no message");
            Failure(GbtStatus::Internal, format!("a fault in gbt: {text}"))
        }
    };
    // A thread that is ending has no storage left, and then the code must do.
    let _ = LAST_ERROR.try_with(|last| last.replace(c_text(&message)));
    status
}

/// The message of this thread's last failure, or "" if it has had none. It is valid until the
/// thread's next failure.
#[unsafe(no_mangle)]
pub extern "C" fn gbt_last_error() -> *const c_char {
    LAST_ERROR.try_with(|last| last.borrow().as_ptr()).unwrap_or(c"".as_ptr())
}
