"""The part of a student's code that answers one question, and a misconception made of it.

The code is only ever read here. It is never run.
"""

import ast
import re
import textwrap

from grader.records.suite import Question
from grader.records.work import Work

_LONGEST_PARSED = 10_000  # characters
# A statement runs from the left margin to the next line that starts there, other than with a
# comment or a closing bracket, or inside a long string.
_STATEMENT = re.compile(
    r"""^(?=[^\s#]) (?: \"\"\".*?(?:\"\"\"|\Z) | '''.*?(?:'''|\Z) | [^\n] | \n(?=[\s#)\]}]) )*""",
    re.MULTILINE | re.DOTALL | re.VERBOSE,
)
_DEFINES = re.compile(r"(?:def|class)\s+(\w+)|(\w+)\s*(?::[^=\n]*)?=(?!=)")
_IMPORT = re.compile(r"(import|from)\s")


def answer_code(work: Work, name: str) -> list[str]:
    """The last definition of `name`, after the imports and definitions that it mentions."""
    cells = next((part.cells for part in work.parts if name in part.names), work.cells)
    statements = [text.rstrip() for cell in cells for text in _STATEMENT.findall(cell.source)]
    definitions = {m[1] or m[2]: text for text in statements if (m := _DEFINES.match(text))}
    if name not in definitions:
        return []
    needed, mentioned = [definitions.pop(name)], set[str]()
    for text in needed:  # which grows as helpers turn up
        words = dict.fromkeys(re.findall(r"(?<![.\w])\w+", text))
        mentioned |= words.keys()
        needed += [definitions.pop(word) for word in words if word in definitions]
    imports = [s for s in statements if _IMPORT.match(s) and mentioned & _imported(s)]
    return [*dict.fromkeys(imports), *reversed(needed)]


def _imported(statement: str) -> set[str]:
    return set(re.findall(r"\w+", statement.partition("import")[2])) - {"as"}


def misconception(question: Question, code: list[str], score: float, hint: str) -> str:
    """Text for a rubric, or "" if the answer is not a function that Python can read."""
    source = "\n".join(code)
    try:
        *helpers, function = ast.parse(source if len(source) <= _LONGEST_PARSED else "").body
        if not isinstance(function, ast.FunctionDef):
            return ""
        body = [*helpers, *function.body[ast.get_docstring(function) is not None :]]
        for node in ast.walk(function):
            if isinstance(node, ast.Name) and node.id == function.name:  # it calls itself
                node.id = "name_this_mistake"
            elif isinstance(node, ast.arg):
                node.annotation = None
        docstring = ast.Expr(ast.Constant(hint or "Write the hint that these students should get."))
        text = ast.unparse(ast.Module([docstring, *body], []))
    except (SyntaxError, ValueError, RecursionError, MemoryError):
        return ""
    credit = round(score / question.points, 2) if question.points else 0
    return (
        f"@{question.name}.misconception(credit={credit:g})\n"
        f"def name_this_mistake({ast.unparse(function.args)}):\n{textwrap.indent(text, '    ')}\n"
    )
