"""One mistake costs once: a question that fails only through an earlier answer keeps its marks.

The question is asked again with the solution's code in place of that answer. Nothing from that run
is quoted, and it holds no part of the solution to the question being asked.
"""

from collections.abc import Callable, Collection, Mapping, Sequence

from msgspec.structs import replace

from grader.grading.credit import Assessment
from grader.grading.feedback import describe_slip
from grader.records.results import Mark, Verdict
from grader.records.suite import Question, rounded
from grader.runtime.dependencies import points_to

AskAgain = Callable[[str, Mapping[str, str]], Assessment]  # a question, and right code by name


def is_wrong(mark: Mark) -> bool:
    return mark.verdict not in ("correct", "written")


def follow_through(
    questions: Sequence[Question],
    marks: Mapping[str, Mark],
    uses: Mapping[str, Collection[str]],
    ask_again: AskAgain,
) -> dict[str, Mark]:
    """`uses` gives the answers that each answer is built from. Only earlier ones count."""
    revised = dict(marks)
    wrong: list[str] = []  # the answers that are wrong in themselves, the earliest first
    for question in questions:
        if not is_wrong(mark := marks[question.name]):
            continue
        needs = question.probe.needs
        used = {name for need in needs for name in (need, *uses.get(need, ()))}
        if culprits := [name for name in wrong if name in used and name not in needs[:1]]:
            mark = revised[question.name] = _revised(question, mark, culprits, ask_again)
        if is_wrong(mark):
            wrong += [name for name in needs[:1] if name not in wrong]
    return revised


def _revised(question: Question, mark: Mark, culprits: list[str], ask_again: AskAgain) -> Mark:
    right = {name: code for name in culprits if (code := question.earlier.get(name))}
    if right and (again := ask_again(question.name, right)).share * mark.points > mark.score:
        return _credited(question, mark, again, " and ".join(f"`{name}`" for name in right))
    if withheld := [name for name in culprits if question.earlier.get(name) == ""]:
        doubt = f"it may fail only through {withheld[0]}, whose solution could not be put in"
        mark = replace(mark, flag=mark.flag or doubt)
    if len(right) == len(culprits):
        return replace(
            mark, hint=f"{mark.hint} It fails even with a right `{culprits[0]}`.".strip()
        )
    return replace(mark, hint=f"{points_to(culprits)} {mark.hint}".strip())


def _credited(question: Question, mark: Mark, again: Assessment, culprits: str) -> Mark:
    """A new mark. The old one's failing case and hint were caused by the earlier answer."""
    score = rounded(mark.points * again.share)
    fresh = Mark(
        mark.question, mark.digest, "correct", mark.points, mark.points, mark.public_passed
    )
    if again.share == 1:
        hint = f"This fails only through {culprits}, so it keeps its marks. Fix that."
        return replace(fresh, hint=hint)
    own = again.misconception.hint if again.misconception else "It still fails some of the cases."
    verdict: Verdict = "wrong on an edge case" if again.only_edges else "wrong"
    if again.slip:
        verdict, own = "nearly right", describe_slip(question, again.slip).hint
    return replace(
        fresh,
        verdict=verdict,
        score=score,
        hint=f"This was marked with a right {culprits} in place of yours. {own}",
        misconception=again.misconception and again.misconception.name,
    )
