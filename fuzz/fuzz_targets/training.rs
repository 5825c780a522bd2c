//! See [`gbt_fuzz::training::check`].
#![no_main]

libfuzzer_sys::fuzz_target!(init: gbt_fuzz::init(), |input: &[u8]| gbt_fuzz::training::check(input));
