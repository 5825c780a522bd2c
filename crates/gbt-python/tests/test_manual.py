"""The manual's examples run, and its links lead somewhere."""

import re
import subprocess

import manual
import pytest


def name(page):
    return str(page.relative_to(manual.ROOT))


# test_spark.py runs that page, on the cluster that it has started.
@pytest.mark.parametrize("page", sorted(set(manual.PAGES) - {manual.SPARK_PAGE}), ids=name)
def test_the_examples_run(page, tmp_path, monkeypatch):
    manual.run(page, tmp_path, monkeypatch)


@pytest.mark.parametrize(
    "text",
    [
        "```\ntrue\n```",
        "    true",
        "- ```console\n  true\n  ```",
        "```python\nassert False\n```",
        "```sh\nfalse | true\ntrue\n```",
        "```sh\ncargo bench\ntrue\n```",
        "```c\nint main(void) { return 1; }\n```",
        "```toml\n# unread.toml\n```",
    ],
)
def test_an_example_that_fails_or_cannot_run_is_noticed(text, tmp_path, monkeypatch):
    (page := tmp_path / "page.md").write_text(text)
    with pytest.raises((AssertionError, subprocess.CalledProcessError)):
        manual.run(page, tmp_path, monkeypatch)


def anchors(page):
    tokens = manual.parse(page)
    titles = (tokens[at + 1].content for at, it in enumerate(tokens) if it.type == "heading_open")
    return {re.sub(r"[^\w -]", "", title.lower()).replace(" ", "-") for title in titles}


def test_the_links_lead_somewhere():
    for page in manual.PAGES:
        parts = (part for token in manual.parse(page) for part in token.children or ())
        for link in (part.attrs["href"] for part in parts if part.type == "link_open"):
            path, _, anchor = link.partition("#")
            target = page.parent / path if path else page
            if "://" not in link:
                assert target.exists() and (not anchor or anchor in anchors(target)), (page, link)
