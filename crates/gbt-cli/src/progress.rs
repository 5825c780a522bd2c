//! The progress bar, and Ctrl-C.

use std::ops::ControlFlow;
use std::sync::atomic::{AtomicBool, Ordering::SeqCst};

use gbt::Round;
use indicatif::{ProgressBar, ProgressStyle};

use crate::failure::INTERRUPTED;
use crate::summary::figure;

/// Whether there are rounds that Ctrl-C should keep.
static BOOSTING: AtomicBool = AtomicBool::new(false);
static STOP: AtomicBool = AtomicBool::new(false);

/// A bar on standard error, if that is a terminal.
pub struct Progress(ProgressBar);

impl Progress {
    /// From here on, Ctrl-C ends training after the round in hand. A second one ends the process.
    pub fn start() -> Self {
        let _without_it_ctrl_c_just_ends_the_process = ctrlc::set_handler(|| {
            if STOP.swap(true, SeqCst) || !BOOSTING.load(SeqCst) {
                std::process::exit(INTERRUPTED.into());
            }
        });
        let bar = ProgressBar::new_spinner().with_message("preparing");
        bar.enable_steady_tick(std::time::Duration::from_millis(100));
        Self(bar)
    }

    pub fn update(&self, round: &Round<'_>) -> ControlFlow<()> {
        if round.index == 0 {
            BOOSTING.store(true, SeqCst);
            let style =
                ProgressStyle::with_template("{bar:30} {pos}/{len} rounds, {eta} left  {msg}");
            self.0.set_style(style.expect("the template is valid"));
            self.0.set_length(round.total as u64);
            self.0.reset_eta();
        }
        let metric = |curve: &gbt::Curve| {
            format!("valid {} {}", curve.metric, figure(curve.values[round.index]))
        };
        self.0.set_message(round.curves.last().map(metric).unwrap_or_default());
        self.0.inc(1);
        if self.interrupted() { ControlFlow::Break(()) } else { ControlFlow::Continue(()) }
    }

    pub fn interrupted(&self) -> bool {
        STOP.load(SeqCst)
    }
}

impl Drop for Progress {
    fn drop(&mut self) {
        self.0.finish_and_clear();
    }
}
