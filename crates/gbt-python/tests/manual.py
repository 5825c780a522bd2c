"""Runs the examples of a Markdown page in order, in a folder laid out as a clone is."""

import functools
import os
import re
import shutil
import subprocess
from pathlib import Path

from markdown_it import MarkdownIt

ROOT = Path(__file__).parents[3]
BUILT = Path(os.environ.get("CARGO_TARGET_DIR", ROOT / "target")) / "debug"

# The READMEs that are a crate's documentation are run by rustdoc.
PAGES = [*ROOT.glob("*.md"), *ROOT.glob("docs/**/*.md")] + [
    readme
    for readme in ROOT.glob("crates/*/README.md")
    if 'include_str!("../README.md")' not in (readme.parent / "src/lib.rs").read_text("utf-8")
]
SPARK_PAGE = ROOT / "docs/spark.md"

# The tests' own build stands in for an optimised one. Any other build or install is a failure.
SHELL = """
set -euo pipefail
cargo() {
    case "$*" in
        "run --release -- "*) gbt "${@:4}" ;;
        "build --release -p gbt-capi") mkdir -p target && ln -s "$BUILT" target/release ;;
        "install --locked --path crates/gbt-cli" | "xtask test") ;;
        *) echo "manual.py has no stand-in for: cargo $*" >&2 && false ;;
    esac
}
pip() { echo "manual.py has no stand-in for: pip $*" >&2 && false; }
cc() { command "${CC:-cc}" -std=c99 -pedantic -Wall -Wextra -Werror "$@"; }
"""

BUILD_C = """
cc -x c -I crates/gbt-capi/include - -L "$BUILT" -Wl,-rpath,"$BUILT" -lgbt_capi -o example
./example
"""


def parse(page):
    return MarkdownIt().enable("table").parse(page.read_text("utf-8"))


def blocks(page):
    """Every block of code, as (language, first line, text)."""
    found = (token for token in parse(page) if token.type in ("fence", "code_block"))
    return [(token.info, token.map[0] + 2, token.content) for token in found]


@functools.cache
def rust_examples():
    """One program with every page's Rust, since linking is slow. Its argument picks an example."""
    arms = "".join(
        f'"{page}:{line}" => {{\n{code}}}\n'
        for page in PAGES
        for language, line, code in blocks(page)
        if language == "rust"
    )
    source = f"""fn main() -> Result<(), Box<dyn std::error::Error>> {{
        match std::env::args().nth(1).unwrap().as_str() {{ {arms} _ => unreachable!() }}
        Ok(())
    }}"""
    program = BUILT / "manual"
    crates = [f"--extern={path.stem[3:]}={path}" for path in BUILT.glob("libgbt*.rlib")]
    flags = ["--edition=2024", "-Dwarnings", "-Aunused-variables", "-Cstrip=symbols"]
    libraries = (path for path in BUILT.glob("build/*/*/out/lib*") if path.suffix != ".rmeta")
    folders = {f"-Ldependency={library.parent}" for library in libraries}
    command = ["rustc", "-", *flags, *crates, *folders, "-o", program]
    subprocess.run(command, input=source, text=True, check=True, cwd=ROOT)
    return program


def run(page, folder, monkeypatch):
    for shown in ("examples", "crates/gbt-capi/include"):
        shutil.copytree(ROOT / shown, folder / shown, ignore=shutil.ignore_patterns("target"))
    monkeypatch.chdir(folder)
    monkeypatch.setenv("PATH", str(BUILT), prepend=os.pathsep)
    monkeypatch.setenv("BUILT", str(BUILT))
    monkeypatch.setenv("GBT_GPU_SOFTWARE", "1")
    variables, examples = {"__name__": "example"}, blocks(page)
    for language, line, code in examples:
        place = f"{page}:{line}"
        print("Running", place)
        match language:
            case "python":
                exec(compile("\n" * (line - 1) + code, page, "exec"), variables)
            case "sh":
                subprocess.run(["bash", "-c", SHELL + code], input=b"", check=True)
            case "rust":
                subprocess.run([rust_examples(), place], check=True)
            case "c":
                subprocess.run(["bash", "-c", SHELL + BUILD_C], input=code.encode(), check=True)
            case "toml":
                name = re.match(r"# (\S+\.toml)\n", code)
                readers = [text for kind, at, text in examples if kind == "sh" and at > line]
                assert name, f"{place} must start with its file's name, as a comment"
                assert any(name[1] in text for text in readers), f"no command reads {place}"
                Path(name[1]).write_text(code, "utf-8")
            case _:
                assert language == "text", f"{place} is in `{language}`, which nothing runs"
