//! The progress bar.

use std::ops::ControlFlow;
use std::sync::OnceLock;

use gbt::Round;
use indicatif::{ProgressBar, ProgressStyle};

use crate::interrupt::{self, Deferral};
use crate::text::figure;

/// A bar on standard error, if that is a terminal. Once there are rounds to keep, it defers Ctrl-C.
pub struct Progress(ProgressBar, OnceLock<Deferral>);

impl Progress {
    pub fn start() -> Self {
        let bar = ProgressBar::new_spinner().with_message("preparing");
        bar.enable_steady_tick(std::time::Duration::from_millis(100));
        Self(bar, OnceLock::new())
    }

    pub fn update(&self, round: &Round<'_>) -> ControlFlow<()> {
        // A run that goes on from a checkpoint starts at a later round.
        if self.1.get().is_none() {
            self.1.get_or_init(interrupt::defer);
            let style =
                ProgressStyle::with_template("{bar:30} {pos}/{len} rounds, {eta} left  {msg}");
            self.0.set_style(style.expect("the template is valid"));
            self.0.set_length(round.total as u64);
            self.0.set_position(round.index as u64);
            self.0.reset_eta();
        }
        let metric = |curve: &gbt::Curve| {
            format!("valid {} {}", curve.metric, figure(curve.values[round.index]))
        };
        self.0.set_message(round.curves.last().map(metric).unwrap_or_default());
        self.0.inc(1);
        if interrupt::is_asked() { ControlFlow::Break(()) } else { ControlFlow::Continue(()) }
    }
}

impl Drop for Progress {
    fn drop(&mut self) {
        self.0.finish_and_clear();
    }
}
