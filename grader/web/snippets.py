"""Finding the code that answers one question, and rewriting it as a misconception for the rubric.

The code is only ever read here. It is never run.
"""

import ast
import re
from collections.abc import Sequence

from grader.records.suite import Question
from grader.records.work import Work

_NAME = "name_this_mistake"
_LONGEST_PARSED = 10_000  # characters
# A statement runs from the left margin to the next line that starts there, other than with a
# comment or a closing bracket, or inside a long string.
_STATEMENT = re.compile(
    r"""^(?=[^\s#]) (?: \"\"\".*?(?:\"\"\"|\Z) | '''.*?(?:'''|\Z) | [^\n] | \n(?=[\s#)\]}]) )*""",
    re.MULTILINE | re.DOTALL | re.VERBOSE,
)
_DEFINES = re.compile(r"(?:def|class)\s+(\w+)|(\w+)\s*(?::[^=\n]*)?=(?!=)")
_IMPORT = re.compile(r"(import|from)\s")


def answer_code(work: Work, names: Sequence[str]) -> list[str]:
    """The last definition of each name, preceded by the imports and helpers that it mentions."""
    cells = next((p.cells for p in work.parts if names and names[0] in p.names), work.cells)
    statements = [text.rstrip() for cell in cells for text in _STATEMENT.findall(cell.source)]
    definitions = {m[1] or m[2]: text for text in statements if (m := _DEFINES.match(text))}
    needed, mentioned = [definitions.pop(n) for n in names if n in definitions], set[str]()
    for text in needed:  # which grows as helpers turn up
        words = dict.fromkeys(re.findall(r"(?<![.\w])\w+", text))
        mentioned.update(words)
        needed += [definitions.pop(word) for word in words if word in definitions]
    imports = [s for s in statements if _IMPORT.match(s) and mentioned & _imported(s)]
    return [*dict.fromkeys(imports), *reversed(needed)]


def _imported(statement: str) -> set[str]:
    return set(re.findall(r"\w+", statement.partition("import")[2])) - {"as"}


def misconception(question: Question, code: list[str], score: float, hint: str) -> str:
    """Text for a rubric, or "" unless the answer is a function or a class that Python can read."""
    source = "\n".join(code)
    try:
        *helpers, answer = ast.parse(source if len(source) <= _LONGEST_PARSED else "").body
        if not isinstance(answer, ast.FunctionDef | ast.ClassDef):
            return ""
        for node in ast.walk(answer):
            if isinstance(node, ast.Name) and node.id == answer.name:  # it refers to itself
                node.id = _NAME
            elif isinstance(node, ast.arg):
                node.annotation = None
            elif isinstance(node, ast.FunctionDef):
                node.returns = None
        # Inside a function, the helpers cannot clash with the rubric's own names.
        inside, above = (helpers, []) if isinstance(answer, ast.FunctionDef) else ([], helpers)
        docstring = ast.Expr(ast.Constant(hint or "Write the hint that these students should get."))
        answer.body = [docstring, *inside, *answer.body[ast.get_docstring(answer) is not None :]]
        credit = round(score / (question.points or 1), 3)
        decorator = ast.Name(f"{question.name}.misconception(credit={credit:g})")
        answer.name, answer.decorator_list = _NAME, [decorator]
        return ast.unparse(ast.Module([*above, answer], []))
    except (SyntaxError, ValueError, RecursionError, MemoryError):
        return ""
