"""Times training from files within a memory limit, against memory and XGBoost's external memory.

    cargo build --release && python benches/large.py --rows 2e6,2e7

Each run is a process of its own, and its time includes reading. It fails if gbt's two models differ
by a byte. It needs NumPy, pyarrow and, for its own run, XGBoost.
"""

import argparse
import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from pathlib import Path

FILE_ROWS = 500_000


def write(folder: Path, rows: int, kind: str) -> None:
    import pyarrow as pa
    from pyarrow import csv, parquet
    from sample import sample

    for number, first in enumerate(range(0, rows, FILE_ROWS)):
        x, y = sample(number, min(FILE_ROWS, rows - first))
        table = pa.table({f"x{at}": column for at, column in enumerate(x.T)} | {"y": y})
        path = folder / f"{number:05}.{kind}"
        if kind == "csv":
            csv.write_csv(table, path)
        else:
            parquet.write_table(table, path, use_dictionary=False)


def train_xgboost(folder: Path, rounds: int, kind: str) -> None:
    import xgboost
    from pyarrow import csv, parquet

    class Files(xgboost.DataIter):
        def reset(self) -> None:
            self.left = sorted(folder.iterdir())

        def next(self, input_data: Callable[..., None]) -> bool:
            if not self.left:
                return False
            table = (csv.read_csv if kind == "csv" else parquet.read_table)(self.left.pop(0))
            input_data(data=table.drop_columns("y"), label=table["y"].to_numpy())
            return True

    with tempfile.TemporaryDirectory() as cache:
        files = Files(cache_prefix=f"{cache}/pages")
        files.reset()
        data = xgboost.ExtMemQuantileDMatrix(files)
        xgboost.train({"objective": "binary:logistic"}, data, rounds)
        del data


def measure(command: list[str | Path]) -> str:
    start = time.perf_counter()
    child = subprocess.Popen(command, stdout=subprocess.DEVNULL)
    _, status, usage = os.wait4(child.pid, 0)
    if status:
        sys.exit(f"{command} failed")
    mib = usage.ru_maxrss / (1 << 20 if sys.platform == "darwin" else 1 << 10)
    return f"{time.perf_counter() - start:9.1f}{mib:9.0f}"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rows", default="2e6,2e7")
    parser.add_argument("--rounds", type=int, default=50)
    parser.add_argument("--limit", default="256MiB")
    parser.add_argument("--format", choices=["parquet", "csv"], default="parquet")
    parser.add_argument("--runs", default="paged,memory,xgboost")
    parser.add_argument("--gbt", default="target/release/gbt")
    parser.add_argument("--out", type=Path, default=Path("target/bench"))
    # A child inherits its parent's peak memory, so the parent does no large job itself.
    parser.add_argument("--job", nargs=2, help=argparse.SUPPRESS)
    args = parser.parse_args()
    if args.job:
        job = {"write": write, "xgboost": train_xgboost}[args.job[0]]
        return job(args.out, int(args.job[1]), args.format)

    print(f"{'Rows':>10}  {'Run':<10}{'Seconds':>9}{'MiB':>9}")
    for rows in (int(float(rows)) for rows in args.rows.split(",")):
        folder = args.out / f"{rows}-{args.format}"
        child = [sys.executable, __file__, "--out", folder, "--format", args.format, "--job"]
        if not folder.exists():
            folder.mkdir(parents=True)
            measure([*child, "write", str(rows)])
        train = [args.gbt, "train", folder, "--target=y", "--preset=xgboost"]
        train.append(f"--n-estimators={args.rounds}")
        models = {run: args.out / f"{run}.gbt" for run in ("paged", "memory")}
        commands = {
            "paged": [*train, "--model", models["paged"], "--memory-limit", args.limit],
            "memory": [*train, "--model", models["memory"]],
            "xgboost": [*child, "xgboost", str(args.rounds)],
        }
        runs = args.runs.split(",")
        for run in runs:
            print(f"{rows:10}  {run:<10}{measure(commands[run])}", flush=True)
        if len({path.read_bytes() for run, path in models.items() if run in runs}) > 1:
            sys.exit("the models differ")


if __name__ == "__main__":
    main()
