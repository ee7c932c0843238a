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

_BANDS = [f"{low}%" for low in range(0, 101, 10)]
_CHART_SIZE = 600, 260
_CHART_CROP = "30 5 545 230"  # leather leaves wide margins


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
    heights = [count / max(counts) for count in counts]
    chart = leather.Chart()
    chart.add_columns(list(zip(_BANDS, heights, strict=True)))
    chart.add_y_scale(0, 1)
    chart.add_y_axis(ticks=[0], tick_formatter=lambda *_: "")
    svg = ElementTree.Element("svg", viewBox=_CHART_CROP)
    svg.append(chart.to_svg_group(*_CHART_SIZE))
    (columns,) = svg.iterfind(".//g[@class='series columns']")
    for column, count in zip(list(columns), counts, strict=True):
        if count:
            centre = float(column.attrib["x"]) + float(column.attrib["width"]) / 2
            place = {"x": f"{centre:.1f}", "y": column.attrib["y"], "dy": "-.4em"}
            ElementTree.SubElement(columns, "text", place).text = f"{count:,}"
    return Markup(ElementTree.tostring(svg, encoding="unicode"))
