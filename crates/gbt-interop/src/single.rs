//! Thresholds between gbt, which compares in `f64`, and formats that round their input to `f32`.

/// The largest `f64` that rounds to at most `value`.
pub fn last_rounding_to(value: f32) -> f64 {
    // Rounding takes infinity for the power of two after the largest number.
    let widen = |value: f32| f64::from(value).clamp(-(2f64.powi(128)), 2f64.powi(128));
    let middle = widen(value).midpoint(widen(value.next_up()));
    if middle as f32 <= value { middle } else { middle.next_down() }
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
        }
    }
}
