use std::path::Path;

use plotters::prelude::*;

use crate::{Result, Run};

/// AUC by round if the runs have it, and else the time of a round.
pub fn write(path: &Path, title: &str, runs: &[Run]) -> Result {
    let area = SVGBackend::new(path, (760, 440)).into_drawing_area();
    area.fill(&WHITE)?;
    let mut builder = ChartBuilder::on(&area);
    builder.caption(title, ("sans-serif", 22)).margin(16).x_label_area_size(44);
    let font = ("sans-serif", 15);
    let aucs = || runs.iter().flat_map(|run| &run.outcome.auc_by_round).copied();
    if let Some((low, high)) = aucs().reduce(f64::min).zip(aucs().reduce(f64::max)) {
        let mut chart = builder
            .y_label_area_size(64)
            .build_cartesian_2d(1..runs[0].job.rounds, low..high + 0.002)?;
        chart
            .configure_mesh()
            .light_line_style(WHITE)
            .label_style(font)
            .x_desc("Round")
            .y_desc("Held-out AUC")
            .draw()?;
        for (index, run) in runs.iter().enumerate() {
            let style = Palette99::pick([0, 3, 4, 1][index % 4]).stroke_width(2);
            let line = LineSeries::new((1..).zip(run.outcome.auc_by_round.iter().copied()), style);
            let key = move |(x, y)| PathElement::new([(x, y), (x + 18, y)], style);
            chart.draw_series(line)?.label(&run.label).legend(key);
        }
        let mut legend = chart.configure_series_labels();
        legend
            .position(SeriesLabelPosition::LowerRight)
            .label_font(font)
            .background_style(WHITE)
            .draw()?;
    } else {
        let longest = runs.iter().map(|run| run.outcome.seconds_a_round).fold(0.0, f64::max);
        let (last, seconds) = (runs.len() - 1, 0.0..1.05 * longest);
        let mut chart = builder
            .y_label_area_size(170)
            .build_cartesian_2d(seconds, (0..last).into_segmented())?;
        let label = |place: &SegmentValue<usize>| match place {
            SegmentValue::CenterOf(at) => runs[last - at].label.clone(),
            _ => String::new(),
        };
        let mut mesh = chart.configure_mesh();
        mesh.disable_y_mesh().light_line_style(WHITE).label_style(font).x_desc("Seconds a round");
        mesh.y_labels(runs.len()).y_label_formatter(&label).draw()?;
        let bars = runs.iter().rev().enumerate().map(|(at, run)| (at, run.outcome.seconds_a_round));
        chart.draw_series(
            Histogram::horizontal(&chart).style(Palette99::pick(3).filled()).margin(6).data(bars),
        )?;
    }
    Ok(area.present()?)
}
