//! Where an axis ends, and the round numbers along it.

use chrono::{DateTime, Datelike, NaiveDate};

use crate::Scale;

const DAY: f64 = 86_400.0;

pub(super) struct Ruler {
    low: f64,
    high: f64,
    /// Positions, each with its label.
    pub ticks: Vec<(f64, String)>,
}

impl Ruler {
    /// A ruler that takes in `low` and `high`, and is `room` characters long.
    pub fn new(scale: &Scale, [low, high]: [f64; 2], room: f64) -> Self {
        if let Scale::Names(names) = scale {
            let ticks = names.iter().enumerate().map(|(at, name)| (at as f64, name.clone()));
            return Self { low: names.len() as f64 - 0.5, high: -0.5, ticks: ticks.collect() };
        }
        let [low, high] =
            if low <= high { [low, high].map(|end| end.clamp(-1e300, 1e300)) } else { [0.0, 1.0] };
        // Ends that rounding alone has parted are one value.
        let is_point = high - low <= 1e-13 * high.abs().max(1e-280);
        let pad = match (is_point, high == 0.0) {
            (false, _) => 0.03 * (high - low),
            (true, false) => 0.1 * high.abs().max(1e-280),
            (true, true) => 1.0,
        };
        let (low, high) = (low - pad, high + pad);
        let about = |count: u32| match scale {
            Scale::Times => times(low, high, count),
            Scale::Counts => numbers(low, high, step((high - low) / f64::from(count)).max(1.0)),
            _ => numbers(low, high, step((high - low) / f64::from(count))),
        };
        let fits = |ticks: &Vec<(f64, String)>| {
            ticks.array_windows().all(|[(left, left_label), (right, right_label)]| {
                let needed = (left_label.len() + right_label.len()) as f64 / 2.0 + 1.5;
                needed <= room * (right - left) / (high - low)
            })
        };
        Self { low, high, ticks: (3..=7).rev().map(about).find(fits).unwrap_or_else(|| about(2)) }
    }

    /// How far along it a position is, from 0 to 1.
    pub fn share(&self, position: f64) -> f64 {
        ((position - self.low) / (self.high - self.low)).clamp(0.0, 1.0)
    }
}

/// The least of 1, 2 and 5 times a power of ten that is at least `least`.
fn step(least: f64) -> f64 {
    let power = 10f64.powi(least.log10().floor() as i32);
    [1.0, 2.0, 5.0]
        .map(|factor| factor * power)
        .into_iter()
        .find(|&step| step >= least)
        .unwrap_or(10.0 * power)
}

fn multiples(low: f64, high: f64, step: f64) -> impl Iterator<Item = f64> {
    ((low / step).ceil() as i64..=(high / step).floor() as i64)
        .map(move |times| times as f64 * step)
}

fn numbers(low: f64, high: f64, step: f64) -> Vec<(f64, String)> {
    let exponent = |number: f64| (number.log10() + 1e-9).floor() as i32;
    let (size, fineness) = (exponent(low.abs().max(high.abs())), exponent(step));
    let (shift, suffix) = match size {
        ..-4 | 12.. => (size, format!("e{size}")),
        6.. if fineness >= 4 => (6, "M".into()),
        4.. if fineness >= 3 => (3, "k".into()),
        _ => (0, String::new()),
    };
    let label = |value: f64| match value {
        0.0 => "0".into(),
        _ => {
            format!("{:.*}{suffix}", (shift - fineness).max(0) as usize, value / 10f64.powi(shift))
        }
    };
    multiples(low, high, step).map(|value| (value, label(value))).collect()
}

fn times(low: f64, high: f64, count: u32) -> Vec<(f64, String)> {
    let (least, moment) =
        ((high - low) / f64::from(count), |at: f64| DateTime::from_timestamp(at as i64, 0));
    let (Some(first), Some(last), true) = (moment(low), moment(high), least >= 1.0) else {
        return numbers(low, high, step(least));
    };
    let units = [1.0, 5.0, 15.0, 60.0, 300.0, 900.0, 3600.0, 10_800.0, 21_600.0, 43_200.0];
    let (positions, shown): (Vec<f64>, _) = match units.into_iter().find(|&unit| unit >= least) {
        Some(unit) => {
            (multiples(low, high, unit).collect(), if unit < 60.0 { 11..19 } else { 5..16 })
        }
        None if least < 20.0 * DAY => {
            (multiples(low, high, DAY * step(least / DAY).max(1.0)).collect(), 0..10)
        }
        None => {
            let months = least / (30.5 * DAY);
            let unit = [1.0, 2.0, 3.0, 6.0].into_iter().find(|&unit| unit >= months);
            let [from, to] =
                [first, last].map(|end| f64::from(end.year() * 12 + end.month0() as i32));
            let start = |month: f64| {
                let date = NaiveDate::from_ymd_opt(
                    (month / 12.0).floor() as i32,
                    month.rem_euclid(12.0) as u32 + 1,
                    1,
                )?;
                Some(date.and_hms_opt(0, 0, 0)?.and_utc().timestamp() as f64)
            };
            let months =
                multiples(from + 1.0, to, unit.unwrap_or(12.0 * step(months / 12.0).max(1.0)));
            (months.filter_map(start).collect(), if unit.is_some() { 0..7 } else { 0..4 })
        }
    };
    let label = |at: f64| Some((at, moment(at)?.to_string().get(shown.clone())?.to_owned()));
    positions.into_iter().filter_map(label).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn labels(scale: Scale, low: f64, high: f64) -> String {
        let ticks = Ruler::new(&scale, [low, high], 36.0).ticks;
        ticks.into_iter().map(|(_, text)| text).collect::<Vec<_>>().join(", ")
    }

    #[test]
    fn labels_are_round_short_and_different() {
        assert_eq!(labels(Scale::Numbers, 0.0, 1.0), "0, 0.2, 0.4, 0.6, 0.8, 1.0");
        assert_eq!(labels(Scale::Numbers, 9e4, 4.2e5), "100k, 200k, 300k, 400k");
        assert_eq!(labels(Scale::Numbers, 1e-7, 4e-7), "1e-7, 2e-7, 3e-7, 4e-7");
        assert_eq!(labels(Scale::Numbers, 1e9, 1e9 + 4.0), "1000000000, 1000000002, 1000000004");
        assert_eq!(labels(Scale::Counts, 1.0, 2.0), "1, 2");
        assert_eq!(labels(Scale::Times, 1.56e9, 1.68e9), "2020, 2021, 2022, 2023");
        assert_eq!(labels(Scale::Times, 0.0, 200.0 * DAY), "1970-01, 1970-03, 1970-05, 1970-07");
    }

    #[test]
    fn any_ends_give_a_ruler() {
        let ends = [f64::MIN, -1e15, -1.0, 0.0, 5e-324, 1e-200, 1.0, 1.0 + 1e-15, 2e9, f64::MAX];
        for scale in [Scale::Numbers, Scale::Counts, Scale::Times] {
            for (low, high) in ends.into_iter().flat_map(|low| ends.map(|high| (low, high))) {
                let ruler = Ruler::new(&scale, [low, high], 36.0);
                assert!(ruler.ticks.len() < 10 && ruler.share(low).is_finite(), "{low} {high}");
            }
        }
    }
}
