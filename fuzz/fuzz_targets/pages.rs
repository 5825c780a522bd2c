//! See [`gbt_fuzz::pages::check`].
#![no_main]

libfuzzer_sys::fuzz_target!(init: gbt_fuzz::init(), |input: &[u8]| gbt_fuzz::pages::check(input));
