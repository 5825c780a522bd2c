//! Thresholds between gbt, which compares in `f64`, and formats that round their input to `f32`.

/// The largest `f64` that rounds to at most `value`.
pub fn last_rounding_to(value: f32) -> f64 {
    if value == f32::INFINITY {
        return f64::INFINITY;
    }
    // Rounding takes infinity for the power of two after the largest number.
    let widen = |value: f32| f64::from(value).clamp(-(2f64.powi(128)), 2f64.powi(128));
    let middle = widen(value).midpoint(widen(value.next_up()));
    if middle as f32 <= value { middle } else { middle.next_down() }
}

/// The largest `f32` that is at most `threshold`. The two part `f32` inputs alike.
pub fn floor(threshold: f64) -> f32 {
    let nearest = threshold as f32;
    if f64::from(nearest) > threshold { nearest.next_down() } else { nearest }
}

/// The `f32` that can stand for `threshold`: itself, or the one up to whose rounding it reaches.
/// Any other threshold parts numbers that round alike.
pub fn equivalent(threshold: f64) -> Option<f32> {
    let stands_for = |&single: &f32| [single.into(), last_rounding_to(single)].contains(&threshold);
    Some(floor(threshold)).filter(stands_for)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_next_number_rounds_higher() {
        let odd = 1f32.next_up();
        for value in [f32::NEG_INFINITY, f32::MIN, -odd, -1e-45, 0.0, 1.0, odd, 0.1, f32::MAX] {
            let last = last_rounding_to(value);
            assert!(last as f32 == value && last.next_up() as f32 > value, "{value}");
            assert_eq!((equivalent(last), equivalent(last.next_up())), (Some(value), None));
        }
    }
}
