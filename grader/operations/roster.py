"""Keeping a row for each person on the roster who has handed in nothing."""

from msgspec.structs import replace

from grader.gradebook.final_grades import NOTHING_HANDED_IN
from grader.gradebook.store import Gradebook, hash_of
from grader.lms.roster import match
from grader.records.results import Record, Result
from grader.records.work import Work
from grader.submissions.download import Download
from grader.submissions.submission import Submission

_NO_WORK = Work(unreadable=NOTHING_HANDED_IN)


def enrol(book: Gradebook, download: Download) -> None:
    """Store the download's roster, and keep a "missing" row for just those who owe work."""
    if not download.roster:
        return
    book.configure("roster", download.roster)
    rows = book.records(with_dropped=True)
    missing = {id_: r for id_, r in rows.items() if r.result.unreadable == NOTHING_HANDED_IN}
    present = {id_: record.student for id_, record in rows.items() if id_ not in missing}
    # Someone who is absent from this download may have handed in before, or within a group.
    earlier = Download(tuple(Submission(student, ()) for student in present.values()))
    owing = set(download.absent)
    if owing:
        owing &= set(match(earlier, download.roster, book.outline().name).absent)
    wanted = {}
    for person in owing:
        if person.id in present:
            if present[person.id].origin == "files":  # the roster gave that row its id
                continue
            # An LMS gave the same id to somebody else.
            person = replace(person, id=f"roster-{person.id}", own_id=person.id)
        wanted[person.id] = Record(person, hash_of(_NO_WORK), Result(unreadable=NOTHING_HANDED_IN))
    # An override must not vanish because a new roster lacks its student, or changes their id.
    listed = {person.id for person in download.roster}
    for id_, record in missing.items():
        if (record.student.own_id or id_) not in listed and book.history(id_):
            wanted.setdefault(id_, record)
    changed = [id_ for id_ in missing | wanted if missing.get(id_) != wanted.get(id_)]
    for id_ in changed:
        if id_ in wanted:
            book.put_work(wanted[id_].work_hash, _NO_WORK)
            book.save(wanted[id_], "")
        else:
            book.sql("DELETE FROM submissions WHERE student = ?", id_)
    book.reindex(changed)
