"""Comparing every pair of submissions, as leads for a person."""

from pathlib import Path

from grader.gradebook.store import open_gradebook
from grader.records.listing import code_files
from grader.reports import folder
from grader.reports.similarity import Pair, similar_pairs, similarity_page
from grader.runtime.cells import module_cell


def find_similar(results: Path) -> tuple[list[Pair], dict[str, str]]:
    """Write the similarity page. Returns its pairs, and the names of those compared, by id."""
    with open_gradebook(results) as book:
        suite, basis = book.finished_suite(), folder.class_digest(book)
        names, sources = {}, {}
        for id_, (student, work_hash, _) in book.records().items():
            if files := code_files(book.work(work_hash, ".py"), whole=True):
                names[id_] = student.name or id_
                sources[id_] = "\n\n".join(c.source for cells in files.values() for c in cells)
        modules = (module_cell(module).source for module in suite.data.values())
        pairs = similar_pairs("\n\n".join((suite.stub, *suite.added_cells, *modules)), sources)
        folder.write_similarity(book, similarity_page(suite.title, sources, pairs, names, basis))
    return pairs, names
