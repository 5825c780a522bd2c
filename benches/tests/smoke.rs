//! The experiments run, and their baselines do the same work as `exact`.

#[test]
fn baselines_reach_the_loss_of_exact() {
    let folder = tempfile::tempdir().unwrap();
    let mut command = std::process::Command::new(env!("CARGO_BIN_EXE_gbt-bench"));
    command.args("finders workloads proposals sparsity cache blocks threads".split(' '));
    command.args(["--scale", "0.001", "--out"]);
    command.arg(folder.path()).args(cfg!(target_os = "linux").then_some("paging"));
    assert!(command.output().unwrap().status.success());
    assert_eq!(
        folder.path().read_dir().unwrap().count(),
        if cfg!(target_os = "linux") { 16 } else { 14 }
    );
    for name in ["sparsity.json", "cache.json"] {
        let runs: serde_json::Value =
            serde_json::from_slice(&std::fs::read(folder.path().join(name)).unwrap()).unwrap();
        let [a, b, exact] = [0, 1, 2].map(|run| runs[run]["outcome"]["loss"][1].as_f64().unwrap());
        assert!(a == b && (a / exact - 1.0).abs() < 0.01, "{name}: {a}, {b} and {exact}");
    }
}
