"""The class report: one offline page that says what to teach again, and whom to look at."""

import base64
import hashlib
from collections.abc import Sequence
from xml.etree import ElementTree

import leather
from markupsafe import Markup

from grader.records.results import FinalGrade
from grader.records.suite import Question
from grader.reports import overview
from grader.reports.pages import asset, feedback_link, template

_BANDS = [f"{low}%" for low in range(0, 101, 10)]
_CHART_SIZE = 600, 260
_CHART_CROP = "30 5 545 230"  # leather leaves wide margins


def report_page(
    title: str,
    questions: Sequence[Question],
    final_grades: Sequence[FinalGrade],
    unattributed: Sequence[str],
) -> str:
    """The report, to be saved beside the `feedback` folder.

    `unattributed` lists the files in the download that belong to no student.
    """
    totals = sorted(grade.total for grade in final_grades if grade.total is not None)
    middle = totals[(len(totals) - 1) // 2 : len(totals) // 2 + 1]
    bands = overview.deciles(final_grades)
    script = asset("report.js")
    return template("report.html").render(
        title=title,
        questions=questions,
        final_grades=final_grades,
        unattributed=unattributed,
        maximum=sum(question.points for question in questions),
        scored=len(totals),
        mean=sum(totals) / len(totals) if totals else None,
        median=sum(middle) / len(middle) if totals else None,
        perfect=bands[-1],
        histogram=_histogram(bands) if any(bands) else None,
        tallies=[overview.tally(question, final_grades) for question in questions],
        mistakes=overview.mistakes(questions, final_grades),
        attention=overview.attention(final_grades),
        needy=[position for position, grade in enumerate(final_grades) if grade.attention],
        rows=[_row(questions, grade) for grade in final_grades],
        script=script,
        script_hash=base64.b64encode(hashlib.sha256(script.encode()).digest()).decode(),
    )


def _row(questions: Sequence[Question], grade: FinalGrade) -> list[object]:
    """A student as report.js reads them. It lays out only the rows on show."""
    student = grade.student
    return [
        student.id,
        student.name or ", ".join(member.name for member in student.members if member.name),
        student.email,
        feedback_link(student.id),
        grade.status,
        grade.attention,
        grade.penalty,
        grade.total,
        [grade.scores.get(question.name) for question in questions],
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
