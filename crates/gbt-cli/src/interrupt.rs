//! Ctrl-C. It ends the process at once, unless there is something to keep or to tidy first.
//! Temporary files of rows and results have no names, so they end with the process.

use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering::SeqCst};
use std::sync::{Arc, LazyLock};

use crate::failure::INTERRUPTED;

static ASKED: LazyLock<Arc<AtomicBool>> = LazyLock::new(Arc::default);
static DEFERRALS: AtomicUsize = AtomicUsize::new(0);

pub fn install() {
    let _without_it_ctrl_c_just_ends_the_process = ctrlc::set_handler(|| {
        if ASKED.swap(true, SeqCst) || DEFERRALS.load(SeqCst) == 0 {
            std::process::exit(INTERRUPTED.into());
        }
    });
}

/// Set by a Ctrl-C that was deferred.
pub fn flag() -> Arc<AtomicBool> {
    ASKED.clone()
}

pub fn is_asked() -> bool {
    ASKED.load(SeqCst)
}

/// While it lives, the first Ctrl-C only asks to stop.
pub struct Deferral(());

pub fn defer() -> Deferral {
    DEFERRALS.fetch_add(1, SeqCst);
    Deferral(())
}

impl Drop for Deferral {
    fn drop(&mut self) {
        DEFERRALS.fetch_sub(1, SeqCst);
    }
}
