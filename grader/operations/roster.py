"""Keeping a row for each person who has handed in nothing, and other people's work out of it."""

from collections.abc import Sequence

from msgspec.structs import replace

from grader.gradebook.final_grades import NOTHING_HANDED_IN, is_missing
from grader.gradebook.store import Gradebook, hash_of
from grader.lms.roster import rows_by_owner
from grader.records.results import Record, Result
from grader.records.work import Student, Work
from grader.submissions.download import Download

_NO_WORK = Work(unreadable=NOTHING_HANDED_IN)


def enrol(book: Gradebook, download: Download) -> None:
    """Store the download's roster, and keep a "missing" row for just those who owe work."""
    book.configure("roster", download.roster)
    rows = book.records(with_dropped=True)
    missing = {id_: record for id_, record in rows.items() if is_missing(record.result)}
    present = {id_: record.student for id_, record in rows.items() if id_ not in missing}
    if not missing and not download.absent:
        return
    # Someone who is absent from this download may have handed in before, or within a group.
    rows_of = rows_by_owner(list(present.values()), download.roster, book.outline().name)
    wanted = {}
    for person in (each for each in download.absent if each.id not in rows_of):
        if person.id in present and present[person.id].origin != "files":
            # An LMS gave the same id to somebody else.
            person = replace(person, id=f"roster-{person.id}", own_id=person.id)
        if person.id not in present:
            wanted[person.id] = _missing_row(person)
    # A dropped row keeps its id, so that nobody else inherits the drop.
    wanted |= {id_: missing[id_] for id_ in missing.keys() & book.dropped()}

    # An extension or an override must not vanish with the row that it was given on.
    listed = {person.id for person in download.roster}
    for id_ in filter(book.history, missing.keys() - wanted.keys()):
        person = missing[id_].student
        match rows_of.get(person.own_id or id_):
            case [own] if not own.members:
                book.move_history(id_, own.id)
                book.reindex([own.id])
            case [shared, *_]:
                wanted[id_] = _missing_row(
                    person,
                    f"Their work is in the row {shared.id}, where your decisions on this row do "
                    "not count. Make them again there if they should, and drop this row.",
                )
            case _ if (person.own_id or id_) not in listed:
                wanted[id_] = missing[id_]

    changed = [id_ for id_ in missing | wanted if missing.get(id_) != wanted.get(id_)]
    for id_ in changed:
        if id_ in wanted:
            book.put_work(wanted[id_].work_hash, _NO_WORK)
            book.save(wanted[id_], "")
        else:
            book.sql("DELETE FROM submissions WHERE student = ?", id_)
    book.reindex(changed)


def with_taken_ids(book: Gradebook, download: Download) -> set[Student]:
    """Those whose id names a row of somebody else's, since the roster and an LMS both use it."""
    if not download.roster:  # then no id can clash, so the class need not be read again
        return set()
    enrolled = {person.id: person for person in download.roster if not person.members}
    students = [submission.student for submission in download.submissions]
    rows = book.records([student.id for student in students], with_dropped=True)

    def is_other_person(new: Student, row: Record) -> bool:
        old = row.student
        if is_missing(row.result):
            return bool(new.members) or (new.origin != "files" and not _is_work_of(old, new))
        if (old.origin == "files") == (new.origin == "files") or new.id not in enrolled:
            return False
        if old.origin == "files":
            return not _is_work_of(enrolled[new.id], new)
        return new.handles != old.handles and not _is_work_of(enrolled[new.id], old)

    return {new for new in students if new.id in rows and is_other_person(new, rows[new.id])}


def second_rows(
    book: Gradebook, roster: Sequence[Student], new: Sequence[Student], others: Sequence[Student]
) -> dict[str, list[str]]:
    """Flags for the `others`, by row, whose owner has work in one of the `new` rows too."""
    if not roster or not others:
        return {}
    ids = {student.id for student in new} - book.dropped()
    return {
        row.id: [f"The row {newer} has work by the same person; drop whichever row is wrong."]
        for rows in rows_by_owner([*new, *others], roster, book.outline().name).values()
        if (newer := rows[0].id) in ids
        for row in rows[1:]
    }


def _is_work_of(person: Student, from_lms: Student) -> bool:
    return person.id in rows_by_owner([from_lms], [person], "")


def _missing_row(person: Student, *flags: str) -> Record:
    return Record(person, hash_of(_NO_WORK), Result(unreadable=NOTHING_HANDED_IN, doubts=flags))
