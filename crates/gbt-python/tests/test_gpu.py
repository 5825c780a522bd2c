"""`device="gpu"`, on the machine's GPU or else its software adapter."""

import multiprocessing
import pickle
import subprocess
import sys

import pytest
import scipy.sparse

import gbt


@pytest.fixture(autouse=True)
def software_will_do(monkeypatch):
    monkeypatch.setenv("GBT_GPU_SOFTWARE", "1")


def model_bytes(device, x, y, **params):
    estimator = gbt.Regressor(n_estimators=4, device=device, **params)
    return pickle.dumps(estimator.fit(x, y).model_)


def test_the_gpu_gives_the_same_bytes_as_the_cpu(sample):
    x, y = sample

    def squared_error(y, margin):
        return margin - y, 1 + 0 * y

    for rows, params in [(scipy.sparse.csr_matrix(x), {}), (x, {"objective": squared_error})]:
        assert model_bytes("gpu", rows, y, **params) == model_bytes("cpu", rows, y, **params)


def test_an_adapter_that_is_not_there_is_an_error(sample, monkeypatch):
    monkeypatch.setenv("GBT_GPU_ADAPTER", "99")
    with pytest.raises(ValueError, match="GBT_GPU_ADAPTER is `99`, but the adapters are 0"):
        model_bytes("gpu", *sample)


@pytest.mark.skipif(sys.platform != "linux", reason="other systems do not fork after using a GPU")
def test_a_child_forked_after_training_on_the_gpu_trains(sample):
    expected = model_bytes("gpu", *sample)
    with multiprocessing.get_context("fork").Pool(1) as pool:
        assert pool.apply_async(model_bytes, ("cpu", *sample)).get(60) == expected


@pytest.mark.skipif(sys.platform != "linux", reason="it reads /proc")
def test_the_cpu_path_loads_no_driver():
    script = """
import gbt
gbt.Regressor(n_estimators=1).fit([[0], [1]], [0, 1]).predict([[0]])
assert "vulkan" not in open("/proc/self/maps").read()
"""
    subprocess.run([sys.executable, "-c", script], check=True)
