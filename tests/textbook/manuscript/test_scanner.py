import json

import pytest

from rbfsym import verify_manuscript

CHAIN = r"""\newcommand{\sq}[1]{\left(#1\right)^2}
\begin{align}
\sq{a+b} &= (a+b)(a+b) && \text{by definition} \\ % 1 = 2
  &= a^2 + ab \nonumber \\
  &\quad + ba + b^2 = a^2 + b^2
\end{align}
and so on:
$$ = b^2 + a^2. $$
"""


@pytest.mark.parametrize(
    "content",
    [CHAIN, CHAIN.replace("\n", "\r\n"), CHAIN.encode("utf-8-sig"), CHAIN.encode("utf-16")],
    ids=["plain", "CRLF", "BOM", "UTF-16"],
)
def test_each_step_is_reported_on_the_line_of_its_sign(verify_text, content):
    findings = [(f.location.line, f.status) for f in verify_text(content).findings]
    assert findings == [(3, "proved"), (4, "proved"), (5, "refuted"), (8, "proved")]


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("a.tex", r"\begin{eqnarray*} 1+1 &=& 2 \end{eqnarray*} \verb|$1=2$| \$1=\$2"),
        ("a.tex", r"\def\be{\begin{equation}}\def\ee{\end{equation}} \be 1+1=2 \ee"),
        ("a.tex", r"\newcommand{\eq}[1]{\begin{gather}#1\end{gather}} \eq{1+1=2}"),
        ("a.tex", r"\begin{equation}\begin{split} 1+1 \\ &= 2 \end{split}\end{equation}"),
        ("a.TEX", r"\(1+1=2\) \end{document} $1=2$"),
        ("a.md", "```python\n$1=2$\n```\n`$1=2$` costs $5 = $6 <!-- $1=2$ -->\n\n$1+1=2$"),
        ("a.md", "```{math}\n:label: sum\n1+1=2\n```"),
        ("a.md", "```{note}\n{math}`1+1=2`\n```"),
        ("a.txt", "$$\n1+1=2\n$$"),
    ],
)
def test_only_mathematics_is_read(list_statuses, name, text):
    assert list_statuses(text, name) == "proved"


def test_unclosed_formula_does_not_hide_the_next(list_statuses):
    text = "\\begin{equation} 1 = \n\n Some more text. \\begin{equation} 1 = 2 \\end{equation}"
    assert list_statuses(text) == "refuted unparsed"


def test_notebook_finding_names_the_cell(verify_text):
    cells = [{"cell_type": kind, "source": ["text\n", "$1=2$"]} for kind in ("code", "markdown")]
    [finding] = verify_text(json.dumps({"cells": cells}), "a.ipynb").findings
    assert (finding.location.cell, finding.location.line) == (2, 2)


def test_includes_are_followed_and_a_missing_one_is_reported(tmp_path, verify_text):
    (tmp_path / "macros.sty").write_text(r"\newcommand{\two}{2}")
    (tmp_path / "part one.tex").write_text("\n$1+1=\\two$")
    report = verify_text(r"\usepackage{macros} \include{part one} \input{figure}")
    [finding] = report.findings
    assert (finding.location.file.name, finding.location.line) == ("part one.tex", 2)
    assert finding.status == "proved"
    assert "figure doesn't exist" in report.warnings[0]


def test_include_outside_the_directory_needs_include_root(tmp_path):
    (tmp_path / "book").mkdir()
    (tmp_path / "shared.tex").write_text("$1+1=2$")
    (tmp_path / "book" / "link.tex").symlink_to(tmp_path / "shared.tex")
    for name in ("../shared", "link"):
        (path := tmp_path / "book" / "main.tex").write_text(rf"\input{{{name}}}")
        with pytest.raises(ValueError, match="outside the manuscript's directory"):
            verify_manuscript(path)
        assert len(verify_manuscript(path, include_root=tmp_path).findings) == 1


@pytest.mark.parametrize(
    ("name", "text", "message"),
    [
        ("a.tex", r"\input{a}", "circular"),
        ("a.tex", r"\def\a{\b\b}\def\b{\a} $\a = 1$", "recursive"),
        ("a.tex", " " * 5_000_001, "limit"),
        ("a.tex", r"\def\a{1}" * 10_001, "macro definitions exceeds the limit"),
        ("a.tex", r"\newcommand{\a}{" * 101, "unclosed `{` exceeds the limit"),
        ("a.tex", "\0", "binary"),
        ("a.docx", "", "unsupported file type '.docx'"),
        ("a.ipynb", "[]", "not a notebook"),
    ],
    ids=lambda value: value[:12],
)
def test_invalid_manuscript_is_refused(verify_text, name, text, message):
    with pytest.raises(ValueError, match=message):
        verify_text(text, name)


def test_untested_decimals_exclude_checked_values_and_references(verify_text):
    text = r"In Section 2.1 and (3.4), $e^{-1} \approx 0.368$, $\eta = 0.02$ and we reach 97.5\%."
    assert [decimal.text for decimal in verify_text(text).untested_decimals] == ["0.02", "97.5%"]
