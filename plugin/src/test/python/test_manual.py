"""The SQL in the manual runs, and its links resolve."""

import re

import pytest
from spark_setup import ROOT

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]


def extract_statements(page):
    for block in re.findall(r"^```sql\n(.*?)^```", page.read_text(), re.DOTALL | re.MULTILINE):
        yield from filter(str.strip, re.split(r";[ ]*(?:--.*)?$", block, flags=re.MULTILINE))


@pytest.mark.parametrize(
    "page", [p for p in PAGES if any(extract_statements(p))], ids=lambda p: p.name
)
def test_statements_succeed_or_fail_as_documented(spark, page, tmp_path):
    for statement in extract_statements(page):
        query = statement.replace("/landing", str(tmp_path))
        expected_error = re.search(r"-- fails: (\w+)", query)
        if expected_error:
            with pytest.raises(Exception, match=rf"\[{expected_error[1]}\]"):
                spark.sql(query).collect()
        else:
            spark.sql(query).collect()


@pytest.mark.parametrize("page", [*PAGES, ROOT / "examples/README.md"], ids=lambda p: p.name)
def test_links_resolve(page):
    links = re.findall(r"\]\((?!https?:|#)([^)#]+)", page.read_text())
    assert [link for link in links if not (page.parent / link).exists()] == []
