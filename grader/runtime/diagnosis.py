"""Mistakes that can be named from one answer or one call, with no help from the rubric."""

from collections.abc import Sequence
from typing import Any, NamedTuple

from .calling import FORBIDDEN, Observation
from .loaded import Answer, Loaded
from .probe import Probe
from .values.compare import NUMBERS, SEQUENCES, Difference
from .values.grids import Spot
from .values.objects import Opaque, Raised, unwrapped
from .values.show import short


class Diagnosis(NamedTuple):
    name: str = ""  # stable, so that a report can count it
    problem: str = ""
    hint: str = ""


NOT_ATTEMPTED = "not attempted"


def is_blank(value: Any) -> bool:
    """Whether a variable's value is no answer at all."""
    return value is None or (type(value) is str and not value.strip(" \t\n."))


def diagnose_absence(probe: Probe, loaded: Loaded) -> Diagnosis | None:
    """Why the probe's subject is not there to be graded; None if it is."""
    if not probe.needs:
        return None
    name = probe.needs[0]
    answer = loaded.answers.get(name, Answer())
    if answer.defined and not answer.placeholder:
        if answer.callable or not probe.is_call:
            return None
        hint = f"`{name}` is not a function. Does a later line assign something else to that name?"
        return Diagnosis("not a function", hint=hint)
    if answer.error:
        return Diagnosis("broken definition", hint=f"`{name}` could not be defined. {answer.error}")
    if near := _near_match(name, answer, loaded):
        hint = f"You defined `{near}`. It must be named exactly `{name}`."
        return Diagnosis("misspelt name", hint=hint)
    if answer.placeholder:
        return Diagnosis(
            NOT_ATTEMPTED, hint="The stub is unchanged. Did you hand in the saved file?"
        )
    return Diagnosis("missing", hint=f"Nothing named `{name}` is defined at the top level.")


def _near_match(name: str, answer: Answer, loaded: Loaded) -> str | None:
    import difflib

    others = {other.lower(): other for other in loaded.names if other not in loaded.answers}
    # Beside an untouched stub, a similar name is more often a helper than a misspelling.
    cutoff = 0.85 if answer.placeholder else 0.7
    matches = difflib.get_close_matches(name.lower(), others, n=1, cutoff=cutoff)
    return others[matches[0]] if matches else None


def diagnose_parameters(
    probe: Probe, wanted: Sequence[str], answer: Answer, value: Any
) -> Diagnosis | None:
    """For a failing function: whether its parameters are to blame. Renaming one is harmless."""
    found = answer.parameters
    if not probe.is_call or found is None or tuple(wanted) == found:
        return None
    name = probe.needs[0]
    is_reordered = sorted(found) == sorted(wanted)
    is_refused = type(value) is Raised and value.message.startswith(f"{name}() ")
    if not is_reordered and not is_refused:
        return None
    return Diagnosis(
        "other parameters",
        f"Yours is defined as `{name}({', '.join(found)})`.",
        f"Keep the stub's parameters, in its order: `{name}({', '.join(wanted)})`.",
    )


def diagnose_call(difference: Difference, seen: Observation) -> Diagnosis:
    stage, expected, returned, path = difference
    keys = "".join(f"[{short(key)}]" for key in path if type(key) is not Spot)
    where = ", ".join(filter(None, (keys, *(key.name for key in path if type(key) is Spot))))
    subject = f"At {where}, the result" if path else "The result"
    if type(returned) is Raised:
        return _diagnose_exception(returned, expected)
    if type(expected) is Raised:
        return Diagnosis(
            "no exception",
            f"This call should raise {expected.kinds[0]}, but it returned.",
            "The docstring says which input to refuse.",
        )
    if unwrapped(seen.value) is None:
        return _diagnose_none(seen.printed)
    if stage == "check":
        return Diagnosis(problem=expected)
    if stage == "rule":
        problem = f"At {where}, {expected}." if path else f"{expected[0].upper()}{expected[1:]}."
        return Diagnosis(problem=problem, hint="Compare it with what the docstring asks for.")
    if stage == "unjudged":
        return Diagnosis("wrong type", f"{subject} is not of the form that the docstring asks for.")
    if stage == "keys":
        return _diagnose_keys(subject, expected, returned)
    if stage == "value":
        # Feedback shows both values whole, so only a part of them needs pointing out.
        problem = f"{subject} is {short(returned)}, not {short(expected)}." if path else ""
        return _diagnose_value(problem, returned)
    problem = f"{subject} is {_kind(returned)}, where {_kind(expected)} was expected."
    if type(returned) is str and type(expected) in NUMBERS:
        hint = "Return the number itself, without `str` or formatting."
        return Diagnosis("text instead of a number", problem, hint)
    hint = "Check in the docstring what the function returns."
    return Diagnosis("wrong shape" if stage == "shape" else "wrong type", problem, hint)


def _diagnose_exception(raised: Raised, expected: Any) -> Diagnosis:
    kind = raised.kinds[0]
    if kind == FORBIDDEN:
        return Diagnosis(
            "forbidden function",
            f"It calls `{raised.message}`, which this question does not allow.",
            "Build the answer from the formula. The ready-made function is fine in a scratch cell.",
        )
    if kind == "NotImplementedError":
        return Diagnosis(
            NOT_ATTEMPTED,
            "It reached a `raise NotImplementedError`.",
            "Replace that line of the stub with your own code.",
        )
    instead = f", not {expected.kinds[0]}" if type(expected) is Raised else ""
    return Diagnosis(
        problem=f"It raised {kind}{instead}.",
        hint="Paste the call into your own file, and read the error from its last line up.",
    )


def _diagnose_none(printed: str) -> Diagnosis:
    if printed:
        return Diagnosis(
            "printed instead of returned",
            "It printed something, but returned None.",
            "`print` shows a value to you; `return` hands it to the caller.",
        )
    hint = "Make sure that every path through the function ends in a `return`."
    return Diagnosis("returns nothing", "It returned None.", hint)


def _diagnose_keys(subject: str, expected: Any, returned: Any) -> Diagnosis:
    noun = "keys" if type(expected) is dict else "members"
    missing = frozenset(expected).difference(returned)
    extra = frozenset(returned).difference(expected)
    faults = [
        f"{verb} {noun} {short(keys)}"
        for verb, keys in (("lacks the", missing), ("has the extra", extra))
        if keys
    ]
    return Diagnosis(
        f"missing {noun}" if missing else f"extra {noun}",
        f"{subject} {' and '.join(faults)}.",
        f"The docstring says exactly which {noun} there must be.",
    )


def _diagnose_value(problem: str, returned: Any) -> Diagnosis:
    if returned != returned:
        return Diagnosis("NaN", problem, "NaN comes from 0/0, 0 × log 0 or the log of a negative.")
    if returned in (float("inf"), float("-inf")):
        hint = (
            "Look for a division by 0, the log of 0, or a product too small or large for a float."
        )
        return Diagnosis("infinite", problem, hint)
    return Diagnosis(problem=problem, hint="Work this call out by hand, then follow your code.")


def _kind(value: Any) -> str:
    kind = type(value)
    if kind in NUMBERS:
        return "a single number"
    if kind in SEQUENCES:
        return f"a sequence of {len(value):,} item{'s' * (len(value) != 1)}"
    if kind is Opaque:
        return str(value.description)
    names = {type(None): "None", str: "text", frozenset: "a set", bytes: "bytes"}
    return names.get(kind, f"a {getattr(value, 'type_name', kind.__name__)[:80]}")
