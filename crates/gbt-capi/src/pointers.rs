//! Raw pointers as references, after every check that is possible. `name` is the argument's, for
//! the message. Each `unsafe` function needs its pointer to be null, or valid for `'a`.

use std::ffi::{CStr, CString, c_char};
use std::{ptr, slice};

use crate::status::{Failure, GbtStatus, bad_argument, guard};

fn check<T>(pointer: *const T, count: usize, name: &str) -> Result<(), Failure> {
    let problem = if pointer.is_null() {
        "is NULL"
    } else if !pointer.is_aligned() {
        "is not aligned for its type"
    } else if count.checked_mul(size_of::<T>()).is_none_or(|bytes| bytes > isize::MAX as usize) {
        "is said to be larger than memory"
    } else {
        return Ok(());
    };
    Err(bad_argument(format!("`{name}` {problem}")))
}

/// An empty array may be null.
pub unsafe fn array<'a, T>(start: *const T, count: usize, name: &str) -> Result<&'a [T], Failure> {
    if count == 0 {
        return Ok(&[]);
    }
    // SAFETY: the caller vouches for what `check` cannot see.
    check(start, count, name).map(|()| unsafe { slice::from_raw_parts(start, count) })
}

pub unsafe fn shared<'a, T>(object: *const T, name: &str) -> Result<&'a T, Failure> {
    // SAFETY: the caller vouches for what `check` cannot see.
    check(object, 1, name).map(|()| unsafe { &*object })
}

pub unsafe fn exclusive<'a, T>(object: *mut T, name: &str) -> Result<&'a mut T, Failure> {
    // SAFETY: the caller vouches for what `check` cannot see, and that nothing else uses it.
    check(object, 1, name).map(|()| unsafe { &mut *object })
}

pub unsafe fn text<'a>(start: *const c_char, name: &str) -> Result<&'a str, Failure> {
    // SAFETY: the caller vouches that it ends in NUL.
    let text = check(start, 1, name).map(|()| unsafe { CStr::from_ptr(start) })?;
    text.to_str().map_err(|_| bad_argument(format!("`{name}` is not UTF-8")))
}

pub unsafe fn texts(
    start: *const *const c_char,
    count: usize,
    name: &str,
) -> Result<Vec<String>, Failure> {
    // SAFETY: the caller vouches for the array and for each text in it.
    unsafe { array(start, count, name)?.iter().map(|&one| Ok(text(one, name)?.into())).collect() }
}

/// Copies `values` to the caller's array, which must have just that `length`.
pub unsafe fn fill<T: Copy>(out: *mut T, length: usize, values: &[T]) -> Result<(), Failure> {
    if length != values.len() {
        let needed = values.len();
        return Err(bad_argument(format!("`length` is {length}, but the result has {needed}")));
    }
    if length > 0 {
        check(out, length, "out")?;
        // SAFETY: the caller vouches for the room, which is never gbt's own memory.
        unsafe { ptr::copy_nonoverlapping(values.as_ptr(), out, length) };
    }
    Ok(())
}

/// Sets `*out` to a handle for what `make` makes, or to null if that fails.
pub unsafe fn create<T>(out: *mut *mut T, make: impl FnOnce() -> Result<T, Failure>) -> GbtStatus {
    guard(|| {
        // SAFETY: the caller vouches for the room for one pointer.
        let set = |handle: *mut T| unsafe { fill(out, 1, &[handle]) };
        set(ptr::null_mut())?;
        set(Box::into_raw(Box::new(make()?)))
    })
}

/// Frees a handle from [`create`], unless it is null.
pub unsafe fn destroy<T>(handle: *mut T) {
    if !handle.is_null() {
        // SAFETY: the caller vouches that `create` made it, and that this is its last use.
        drop(unsafe { Box::from_raw(handle) });
    }
}

/// `text` for C, in which it cannot hold NUL.
pub fn c_text(text: &str) -> CString {
    CString::new(text.replace('\0', "\u{fffd}")).unwrap_or_default()
}
