"""The class report: one offline page that says what to teach again, and whom to look at."""

import base64
import hashlib
from collections.abc import Sequence
from xml.etree import ElementTree

import leather
from markupsafe import Markup

from grader.outputs import overview
from grader.outputs.pages import asset, feedback_link, template
from grader.records.results import Standing
from grader.records.suite import Question

_BANDS = [f"{low}–{low + 9}" for low in range(0, 100, 10)] + ["100"]
_CHART_WIDTH, _CHART_HEIGHT = 560, 270


def report_page(
    title: str,
    questions: Sequence[Question],
    standings: Sequence[Standing],
    unattributed: Sequence[str],
) -> str:
    """The report, to be saved beside the `feedback` folder.

    `unattributed` lists the files in the download that belong to no student.
    """
    totals = sorted(standing.total for standing in standings if standing.total is not None)
    middle = totals[(len(totals) - 1) // 2 : len(totals) // 2 + 1]
    bands = overview.deciles(standings)
    script = asset("report.js")
    return template("report.html").render(
        title=title,
        questions=questions,
        standings=standings,
        unattributed=unattributed,
        maximum=sum(question.points for question in questions),
        scored=len(totals),
        mean=sum(totals) / len(totals) if totals else None,
        median=sum(middle) / len(middle) if totals else None,
        perfect=bands[-1],
        histogram=_histogram(bands) if any(bands) else None,
        tallies=[overview.tally(question, standings) for question in questions],
        mistakes=overview.mistakes(questions, standings),
        attention=overview.attention(standings),
        needy=[position for position, standing in enumerate(standings) if standing.attention],
        rows=[_row(questions, standing) for standing in standings],
        script=script,
        script_hash=base64.b64encode(hashlib.sha256(script.encode()).digest()).decode(),
    )


def _row(questions: Sequence[Question], standing: Standing) -> list[object]:
    """A student as report.js reads them. It lays out only the rows on show."""
    student = standing.student
    return [
        student.id,
        student.name or ", ".join(member.name for member in student.members if member.name),
        student.email,
        feedback_link(student.id),
        standing.status,
        standing.attention,
        standing.penalty,
        standing.total,
        [standing.scores.get(question.name) for question in questions],
    ]


def _histogram(bands: Sequence[Sequence[int]]) -> Markup:
    """The distribution of totals as inline SVG, with each column's count above it."""
    counts = [len(band) for band in bands]
    chart = leather.Chart()
    chart.add_columns(list(zip(_BANDS, counts, strict=True)))
    chart.add_y_scale(0, max(counts) * 1.08)
    chart.add_y_axis(ticks=[0], tick_formatter=lambda *_: "")
    svg = ElementTree.Element("svg", viewBox=f"0 0 {_CHART_WIDTH} {_CHART_HEIGHT}")
    svg.append(chart.to_svg_group(_CHART_WIDTH, _CHART_HEIGHT))
    (columns,) = svg.iterfind(".//g[@class='series columns']")
    for column, count in zip(list(columns), counts, strict=True):
        if count:
            centre = float(column.attrib["x"]) + float(column.attrib["width"]) / 2
            place = {"x": f"{centre:.1f}", "y": column.attrib["y"], "dy": "-.4em"}
            ElementTree.SubElement(columns, "text", place).text = f"{count:,}"
    return Markup(ElementTree.tostring(svg, encoding="unicode"))
