//! A fault is an error that says what to do.

use std::ops::ControlFlow;

use gbt_core::{Booster, Params, Trainer};

use super::samples::Sample;
use super::{DEVICES, on_device, options, train_on};
use crate::{Device, Options};

#[track_caller]
fn assert_fails<T>(result: Result<T, impl ToString>, expected: &str) {
    let message = result.err().expect("it should fail").to_string();
    assert!(message.contains(expected), "`{message}` lacks `{expected}`");
}

#[test]
fn a_device_that_is_lost_during_training() {
    let (device, sample) = (Device::open_with(&options()).unwrap(), Sample::dense(500, 4));
    let params = Params::new().n_estimators(5);
    let trainer = on_device(&device, Trainer::new(&params)).on_round(|_| {
        device.0.device.destroy();
        ControlFlow::Continue(())
    });
    assert_fails(trainer.train(&sample.data()), "the GPU was lost");
    assert_fails(train_on(&device, &params, &sample.data()), "the GPU was lost");
}

#[test]
fn a_histogram_that_no_buffer_holds() {
    let device = Device::open_with(&Options { buffer_bytes: 4096, ..options() }).unwrap();
    let trained = train_on(&device, &Params::new().n_estimators(1), &Sample::dense(500, 4).data());
    assert_fails(trained, "the data does not fit the GPU: a histogram takes");
}

#[test]
fn adaboost_for_more_than_two_classes() {
    let params = Params::new().booster(Booster::AdaBoost).n_estimators(2);
    assert_fails(
        train_on(&DEVICES[0], &params, &Sample::dense(500, 4).classes(3).data()),
        "AdaBoost",
    );
}
