//! `--device gpu`, on the machine's GPU or else its software adapter.

use crate::Folder;

#[test]
fn the_gpu_writes_the_same_model_as_the_cpu() {
    let folder = Folder::new();
    for target in ["price", "kind"] {
        let train = format!("train houses.csv --target {target} --n-estimators 5 --subsample 0.8");
        folder.run(&format!("{train} --model cpu.gbt"));
        let mut on_gpu = folder.command(&format!("{train} --model gpu.gbt --device gpu"));
        let output = on_gpu.env("GBT_GPU_SOFTWARE", "1").output().unwrap();
        assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
        assert!(folder.read("gpu.gbt") == folder.read("cpu.gbt"));
    }
}

#[test]
#[cfg(target_os = "linux")]
fn without_a_driver_only_the_gpu_fails() {
    let folder = Folder::new();
    let train = |device: &str| {
        let mut command =
            folder.command(&format!("train houses.csv --target price --device {device}"));
        // The Vulkan loader's own settings, new and old, for the drivers that it may use.
        command.env("VK_DRIVER_FILES", "none.json").env("VK_ICD_FILENAMES", "none.json");
        command.env("GBT_GPU_SOFTWARE", "1").output().unwrap()
    };
    let refused = train("gpu");
    assert_eq!(refused.status.code(), Some(1));
    assert!(String::from_utf8_lossy(&refused.stderr).contains("no GPU was found"));
    assert!(!folder.0.path().join("model.gbt").exists());
    assert!(train("cpu").status.success());
}
