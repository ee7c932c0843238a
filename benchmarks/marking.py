"""The marking app with a class of 30 and a class of 2,000, request by request.

The demo class is graded once, and its results are dealt out again to make up the numbers. Each
synthetic student gets a written answer of their own, so the number of groups grows with the class.
"""

import contextlib
import http.client
import json
import statistics
import subprocess
import sys
import time
from collections.abc import Iterator
from itertools import cycle
from pathlib import Path
from urllib.parse import urlencode, urlsplit

from msgspec.structs import replace

from grader.gradebook import queries
from grader.gradebook.store import open_gradebook
from grader.records.results import Mark
from grader.records.suite import Written
from grader.records.work import Student
from grader.reports import folder

GRADER = Path(sys.executable).with_name("grader")
SIZES, REPEATS = (30, 2000), 101
PROMPT = Written(
    r"Why does the MAP estimate approach the ML estimate $\hat\theta = h/n$ as $n$ grows?",
    r"In $$\theta_{MAP} = \frac{h + a - 1}{n + a + b - 2}$$ the prior adds a **fixed** count.",
)
ANSWERS = (
    r"The prior acts like $a + b - 2$ extra flips, and {} real flips *swamp* them.",
    r"After {} flips the likelihood $\theta^h (1 - \theta)^t$ is much narrower than the prior.",
    "Because the prior goes to zero after {} flips.",
)


def deal_out(demo: Path, results: Path, size: int) -> Path:
    with open_gradebook(demo) as book:
        suite, records = book.finished_suite(), list(book.records().values())
        works = {record.work_hash: book.work(record.work_hash) for record in records}
    why = replace(suite.questions[0], name="why", title="", points=2, cases=(), written=PROMPT)
    results.mkdir()
    with open_gradebook(results, create=True) as book:
        with book.transaction():
            book.use_suite(replace(suite, questions=(*suite.questions, why)))
            for work_hash, work in works.items():
                book.put_work(work_hash, work)
            for n, record, answer in zip(range(size), cycle(records), cycle(ANSWERS)):
                result = record.result
                if result.marks:
                    written = Mark("why", "", "written", 0, 2, answer=answer.format(100 + n))
                    result = replace(result, marks=(*result.marks, written))
                student = Student(str(1000 + n), name=f"Student {n + 1}")
                book.save(record._replace(student=student, result=result), "")
            book.configure("unfinished", False)
            book.reindex(book.records())
        folder.refresh(book)
    return results


@contextlib.contextmanager
def serving(results: Path, *options: str) -> Iterator[str]:
    command = [GRADER, "serve", results, "--port", "0", *options]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as server:
        try:
            yield next(line.strip() for line in server.stdout if line.startswith("http"))
        finally:
            server.terminate()


def seconds(link: str, path: str, form: dict[str, object] | None) -> float:
    address = urlsplit(link)
    headers = {
        "Origin": f"http://{address.netloc}",
        "Content-Type": "application/x-www-form-urlencoded",
    }
    with contextlib.closing(http.client.HTTPConnection(address.netloc)) as connection:
        target = f"{path}{'&' if '?' in path else '?'}{address.query}"
        started = time.perf_counter()
        connection.request("POST" if form else "GET", target, form and urlencode(form), headers)
        response = connection.getresponse()
        body = response.read()
        taken = time.perf_counter() - started
    assert response.status == 200 and not (form and json.loads(body).get("problem")), path
    return taken


def requests(results: Path) -> dict[str, tuple[str, dict[str, object] | None]]:
    with open_gradebook(results) as book:
        group, answer = (
            {"question": name, "group": queries.groups(book, name, 0, 1)[0].key}
            for name in ("coin_likelihood", "why")
        )
    decision = {"score": 1, "comment": "Nearly.", "seen": 10**9}
    return {
        "the questions": ("/", None),
        "the largest group": (f"/mark?{urlencode(group)}", None),
        "a written answer": (f"/mark?{urlencode(answer)}", None),
        "the students": ("/students", None),
        "a search": ("/students?search=student+2", None),
        "one student": ("/student?id=1002", None),
        "the queue": ("/queue", None),
        "marking the largest group": ("/save/mark_group", group | decision),
        "marking a written answer": ("/save/mark_group", answer | decision),
    }


def medians() -> Iterator[tuple[str, float, float]]:
    """Each request's time in the small class and in the large, which take turns."""
    subprocess.run([GRADER, "demo", "--out", "demo"], check=True, capture_output=True)
    demo = next(Path("demo").rglob("gradebook.sqlite")).parent
    small, large = (deal_out(demo, Path(f"marking-{size}"), size) for size in SIZES)
    with serving(small) as few, serving(large) as many:
        of_few, of_many = requests(small), requests(large)
        for what in of_few:
            pairs = [
                (seconds(few, *of_few[what]), seconds(many, *of_many[what])) for _ in range(REPEATS)
            ]
            yield what, *map(statistics.median, zip(*pairs, strict=True))
