"""What each page shows. No page reads the whole class, so its size does not slow them."""

import time
from typing import Any
from zoneinfo import ZoneInfo

from flask import abort, current_app, g, redirect, request, url_for

from grader.errors import UsageError
from grader.gradebook import queries
from grader.gradebook.final_grades import group_key
from grader.gradebook.store import Gradebook
from grader.records.behaviour import describe
from grader.records.folders import content_hash
from grader.records.listing import code_files, shortened, source_lines
from grader.records.suite import Question
from grader.records.work import Student
from grader.reports.feedback import answer_cards
from grader.reports.folder import unattributed_files
from grader.runtime.cells import Cell
from grader.web import access, snippets

PAGE = 12  # rows in a list
_OPEN_FOR = 300  # seconds for which an answer counts as open


class OpenAnswers:
    """Which answer each marker has open, so that two are not sent to the same one."""

    def __init__(self) -> None:
        self._latest: dict[str, tuple[str, str, float]] = {}

    def note(self, marker: str, question: str, key: str) -> None:
        self._latest[marker] = question, key, time.monotonic()

    def others(self, marker: str, question: str) -> dict[str, str]:
        """The other markers on this question, by the key of the group that each has open."""
        return {
            key: name
            for name, (where, key, since) in self._latest.copy().items()
            if name != marker and where == question and time.monotonic() - since < _OPEN_FOR
        }


def home(book: Gradebook) -> dict[str, Any]:
    return {"progress": queries.progress(book), "students": queries.count_students(book, "")}


def mark(book: Gradebook) -> dict[str, Any]:
    question = _question()
    name, open_answers = question.name, current_app.config["OPEN_ANSWERS"]
    if "group" not in request.args:  # give the page an address that always means the same answers
        abort(redirect(url_for("mark", question=name, group=_chosen_group(book, name))))
    group = queries.group(book, name, request.args["group"])
    if group is None:
        raise UsageError(f"No answer to {name} is in this group now. Choose the question again.")
    open_answers.note(g.marker, name, group.key)

    rank = queries.rank(book, name, group.key)
    members = queries.members(book, name, group.key, offset("from"), PAGE)
    sample = next((s for s in members if s.id == request.args.get("sample")), group.student)
    is_by_hand = group.mark.verdict == "written"
    _, work_hash, result = book.record(sample.id)
    work = book.work(work_hash, ".py")
    code = [] if is_by_hand else snippets.answer_code(work, question.probe.needs)
    if question.probe.is_program and not is_by_hand:
        code = [cell.source for cell in work.cells]
    score, hint = (d.score, d.comment) if (d := group.decision) else (group.mark.score, "")
    hides_names = bool(request.cookies.get("grader-hide-names"))
    has_rubric = question.probe.needs and not question.tests  # an imported one has tests instead
    is_new_mistake = has_rubric and not group.mark.misconception and score < question.points
    return {
        "question": question,
        "progress": queries.progress(book)[name],
        "group": group,
        "by_hand": is_by_hand,
        "rank": rank,
        "groups": queries.groups(book, name, rank - rank % PAGE, PAGE),
        "members": members,
        "sample": sample,
        "mark": next(mark for mark in result.marks if mark.question == name),
        "code": "\n\n".join(cell.source for cell in shortened(Cell(None, each) for each in code)),
        "misconception": is_new_mistake and snippets.misconception(question, code, score, hint),
        "items": queries.items(book, name),
        "others": open_answers.others(g.marker, name),
        "describe": describe,
        "hides_names": hides_names,
        "who": _pseudonym if hides_names else _name,
    }


def _chosen_group(book: Gradebook, question: str) -> str:
    """A given student's group, the one at a given position, or else the next to be marked."""
    if "student" in request.args:
        grade = book.final_grade(request.args["student"])
        return next((group_key(grade, m) for m in grade.result.marks if m.question == question), "")
    if "at" not in request.args and (key := next_free(book, question, "")):
        return key
    return next((group.key for group in queries.groups(book, question, offset("at"), 1)), "")


def next_free(book: Gradebook, question: str, after: str) -> str | None:
    """The next group with no decision, if possible one that no other marker has open."""
    taken = current_app.config["OPEN_ANSWERS"].others(g.marker, question)
    free = queries.next_undecided(book, question, after, skip=taken)
    return free or queries.next_undecided(book, question, after)


def students(book: Gradebook) -> dict[str, Any]:
    search = request.args.get("search", "")
    return {
        "search": search,
        "grades": queries.students(book, search, offset("from"), PAGE),
        "count": queries.count_students(book, search),
    }


def student(book: Gradebook) -> dict[str, Any]:
    id_ = request.args["id"]
    grade, policy = book.final_grade(id_), book.late_policy()
    files = code_files(book.work(book.record(id_).work_hash, ".py"))
    lines = {(f, c.number): source_lines(c.source) for f, cells in files.items() for c in cells}
    return {
        "grade": grade,
        "outdated": [  # comments on a line that new work has changed or moved
            c
            for c in grade.comments
            if lines.get((c.file, c.cell), [])[c.line - 1 : c.line] != [c.code]
        ],
        "answers": answer_cards(g.suite.questions, grade),
        "files": files,
        "file": request.args.get("file") or next(iter(files), ""),
        "history": book.history(id_),
        "policy": policy,
        "due": policy and grade.due and grade.due.astimezone(ZoneInfo(policy.zone)),
    }


def queue(book: Gradebook) -> dict[str, Any]:
    progress = queries.progress(book)
    return {
        "entries": queries.queue(book, offset("from"), PAGE),
        "progress": progress,
        "unmarked": [q for q in g.suite.questions if q.written and progress[q.name].groups_left],
        "unattributed": unattributed_files(book),
        "policy": book.late_policy(),
    }


def markers(book: Gradebook) -> dict[str, Any]:
    access.require_owner()
    address = current_app.config["ADDRESS"]
    return {"links": {name: access.link(address, t) for name, t in access.markers(book).items()}}


PAGES = {"/": home} | {f"/{v.__name__}": v for v in (mark, students, student, queue, markers)}


def _question() -> Question:
    name = request.args["question"]
    found: list[Question] = [question for question in g.suite.questions if question.name == name]
    return found[0] if found else abort(404, f"There is no question {name!r}.")


def offset(name: str) -> int:
    """A position in a list, from the address. The cap keeps it within SQLite's integers."""
    return min(max(0, request.args.get(name, 0, int)), 10**9)


def _name(student: Student) -> str:
    return student.name or student.id


def _pseudonym(student: Student) -> str:
    return f"Student {content_hash(student.id.encode(errors='replace'))[:5]}"
