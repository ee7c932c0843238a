"""Mistakes that can be named from one answer or one call, with no help from the rubric."""

import re
from collections import Counter
from collections.abc import Sequence
from typing import Any, NamedTuple

from .calling import FORBIDDEN, Observation
from .loaded import Answer, Loaded
from .probe import Probe
from .values.compare import NUMBERS, SEQUENCES, Difference
from .values.grids import Location
from .values.objects import Opaque, Raised, unwrapped
from .values.show import short


class Diagnosis(NamedTuple):
    name: str = ""  # stable, so that a report can count it
    problem: str = ""
    hint: str = ""


NOT_ATTEMPTED = "not attempted"
BY_HAND = "Work this call out by hand, then follow your code."
_NONE = "None is what `print`, a list's `sort` or `append`, and a function without `return` give."

# Python's errors, in a beginner's terms. The first pattern found in the error's last line is used.
_ERRORS = {
    r"name '(true|false|none)' is not": "Python spells `True`, `False` and `None` with a capital.",
    r"name '(math|re|os|np|pd|plt)' is not": "`{}` has not been imported at that point.",
    r"^NameError: name '(\w+)'": "`{}` is unknown there. Is it misspelt, or not imported?",
    r"^UnboundLocalError.*?'(\w+)'": "`{}` is read before this function has given it a value.",
    r"^(Type|Attribute)Error.*NoneType": f"A value on that line is None. {_NONE}",
    r"(method|function)' object is not (subs|iter)": "Calling a function needs round brackets.",
    r"'(\w+)' object is not callable": "Round brackets call what stands before them, and here its "
    "type is `{}`. Look for a missing `*`, `()` for `[]`, or a variable with a function's name.",
    r"'(int|float)' object is not iterable": "That line needs a collection, but has one number.",
    r"'(\w+)' object cannot be interpreted as an integer": "That needs `int`, but gets `{}`.",
    r"for \^: ": "In Python a power is `**`, not `^`.",
    r"(?:type.*:|instances of|concatenate) '?(\w+)(?:' and '| \(not .)(\w+)": "That line mixes "
    "`{}` and `{}`. Which of the two did you not mean?",
    r"'(\w+)' object has no attribute '(\w+)'": "The type there is `{}`, which has no `{}`.",
    r"assignment index out of range": "Assigning to an index cannot lengthen a list; `append` can.",
    r"^IndexError.* of range": "The last index is `len(...) - 1`, and an empty sequence has none.",
    r"^KeyError": "That key is not there at that moment. Is it spelt right, and stored first?",
    r"^ZeroDivisionError": "On this input, that line divides by 0.",
    r"^RecursionError": "Either the calls never reach a base case, or this input needs a loop.",
    r"^OverflowError": "A number there is too large for its type.",
}


def diagnose_absence(probe: Probe, loaded: Loaded) -> Diagnosis | None:
    """Why the name that the question asks for cannot be graded, or None if it can."""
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
        hint = f"You defined `{near}`. If that is your answer, name it exactly `{name}`."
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


def diagnose(
    probe: Probe,
    parameters: Sequence[str],
    answer: Answer,
    difference: Difference,
    seen: Observation,
) -> Diagnosis:
    """What one failing case shows. `parameters` are those that the stub gave the function."""
    if wrong_parameters := _diagnose_parameters(probe, parameters, answer, seen):
        return wrong_parameters
    found = diagnose_call(difference, seen)
    if type(seen.value) is Raised:
        return found
    if probe.is_variable:
        if unwrapped(seen.value) is None:
            return Diagnosis("is None", "It is None.", _NONE)
        return found._replace(hint=found.hint.replace(BY_HAND, "Check the lines that lead to it."))
    if not probe.is_call or probe.repeat or not seen.ended_at:
        return found
    problem = f"{found.problem}\nIt ended at {seen.ended_at}.".lstrip()
    if seen.single_pass:
        hint = f"See {seen.single_pass}. Every path leaves this loop in its first pass."
        return Diagnosis("returns in a loop's first pass", problem, hint)
    return found._replace(problem=problem)


def _diagnose_parameters(
    probe: Probe, wanted: Sequence[str], answer: Answer, seen: Observation
) -> Diagnosis | None:
    """Renaming a parameter is harmless. Reordering them, or changing their number, is not."""
    found = answer.parameters
    if not probe.is_call or found is None or tuple(wanted) == found:
        return None
    name, value = probe.needs[0], seen.value
    is_reordered = sorted(found) == sorted(wanted)
    is_refused = type(value) is Raised and value.message.startswith(f"{name}() ")
    if not is_reordered and (not is_refused or seen.traceback):
        return None
    return Diagnosis(
        "other parameters",
        f"Yours is defined as `{name}({', '.join(found)})`.",
        f"Keep the stub's parameters, in its order: `{name}({', '.join(wanted)})`.",
    )


def diagnose_call(difference: Difference, seen: Observation) -> Diagnosis:
    """What the difference itself shows, whatever kind of question it is."""
    stage, expected, returned, path = difference
    keys = "".join(f"[{short(key)}]" for key in path if type(key) is not Location)
    where = ", ".join(filter(None, (keys, *(key.name for key in path if type(key) is Location))))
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
        return _diagnose_none(seen)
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
        return _diagnose_value(problem, expected, returned)
    problem = f"{subject} is {_kind(returned)}, where {_kind(expected)} was expected."
    if type(returned) is str and type(expected) in NUMBERS:
        hint = "Give the value itself, without quotes, `str` or formatting."
        return Diagnosis("text instead of a number", problem, hint)
    if type(returned) in SEQUENCES and type(expected) in SEQUENCES:
        return _diagnose_length(problem, expected, returned)
    hint = "Check what kind of value the question asks for."
    return Diagnosis("wrong shape" if stage == "shape" else "wrong type", problem, hint)


def _diagnose_exception(raised: Raised, expected: Any) -> Diagnosis:
    kind = raised.kinds[0]
    if kind == FORBIDDEN:
        return Diagnosis(
            "forbidden function",
            f"It calls `{raised.message.removeprefix('builtins.')}`, which is not allowed here.",
            "Work the answer out without it. The ready-made function is fine in a scratch cell.",
        )
    if kind == "NotImplementedError":
        return Diagnosis(
            NOT_ATTEMPTED,
            "It reached a `raise NotImplementedError`.",
            "Replace that line of the stub with your own code.",
        )
    instead = f", not {expected.kinds[0]}" if type(expected) is Raised else ""
    problem = f"It raised {kind}{instead}."
    for pattern, hint in _ERRORS.items():
        if found := re.search(pattern, raised.last_line):
            return Diagnosis("", problem, hint.format(*found.groups()))
    hint = "Paste the call into your own file, and read the error from its last line up."
    return Diagnosis("", problem, hint)


def _diagnose_none(seen: Observation) -> Diagnosis:
    if seen.printed and (not seen.ended_at or "print(" in seen.ended_at):
        hint = "`print` shows a value to you; `return` hands it to the caller."
        return Diagnosis("printed instead of returned", "It printed, but returned None.", hint)
    hint = "A function gives None when it ends without reaching a `return` with a value."
    is_passed_on = re.search(r"return (?!None)", seen.ended_at)
    return Diagnosis("returns nothing", "It returned None.", _NONE if is_passed_on else hint)


def _diagnose_length(problem: str, expected: Any, returned: Any) -> Diagnosis:
    right, given = (Counter(map(short, items)) for items in (expected, returned))
    if given < right:
        return Diagnosis("missing items", problem, f"Why is {min(right - given)} left out?")
    if right < given:
        return Diagnosis("extra items", problem, f"Where is the extra {min(given - right)} from?")
    return Diagnosis(problem=problem, hint=BY_HAND)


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
        f"The question says exactly which {noun} there must be.",
    )


def _diagnose_value(problem: str, expected: Any, returned: Any) -> Diagnosis:
    texts = [re.sub(r"\W", "", text).lower() for text in (expected, returned) if type(text) is str]
    if len(texts) == 2 and texts[0] == texts[1]:
        return Diagnosis("nearly the text", problem, "Compare capitals, spaces and punctuation.")
    if returned != returned:
        return Diagnosis("NaN", problem, "Look for 0/0, 0 × log 0, ∞ − ∞ or a missing value.")
    if returned in (float("inf"), float("-inf")):
        hint = "Look for a division by 0, the log of 0, or a product beyond the range of a float."
        return Diagnosis("infinite", problem, hint)
    return Diagnosis(problem=problem, hint=BY_HAND)


def _kind(value: Any) -> str:
    kind = type(value)
    if kind is bool:
        return "True or False"
    if kind in NUMBERS:
        return "a single number"
    if kind in SEQUENCES:
        return f"a sequence of {len(value):,} item{'s' * (len(value) != 1)}"
    if kind is Opaque:
        return str(value.description)
    names = {type(None): "None", str: "text", frozenset: "a set", bytes: "bytes"}
    return names.get(kind, f"a {getattr(value, 'type_name', kind.__name__)[:80]}")
