"""Synthetic programs, each of which computes 42 in `n` by some habit of students.

`---` separates cells. `FILE name: text` is a file that is handed in too.
"""

IN_ANY_PYTHON = [
    "n = None\n---\nif __name__ == '__main__':\n    n = 42",
    "if '__main__' == __name__:\n    max = 42\n    n = max",
    "def main():\n    global n\n    n = 42\n---\nif __name__ == '__main__':\n    main()",
    "def g(): return g.k\n---\ng.__dict__.update(k=42)\n---\nn = g()",
    "import os\nos.environ.setdefault('K', '42')\n---\nn = int(os.getenv('K'))",
    "match {'a': 1, 'b': 42}:\n    case {'a': 1, **rest}:\n        pass\nn = rest['b']",
    "from pathlib import Path\nPath('t').write_text('42')\n---\nn = int(Path('t').read_text())",
    "import os\nos.makedirs('o/p')\n---\nprint(42, file=open('o/p/q', 'w'), flush=True)\n"
    "n = int(open('o/p/q').read())",
    "with open('data.csv', 'r+') as f:\n    n = sum(map(int, f.read().split()[1].split(',')))",
    "with open('data.csv', 'a') as file:\n    file.write('x' * 33)\n---\n"
    "n = len(open('data.csv').read())",
    "import random\nrandom.seed(7)\n---\nrandom.random()\n---\nn = 39 + random.randint(1, 9)",
    "k = 42\n---\nn = vars()['k']",
    "k = 42\n---\nn = eval('k')",
    "def debug(*a): a[5]\n---\ndef debug(*a):\n    pass\n---\ndebug()\nn = 42",
    "import sys\nsys.stdout.reconfigure(encoding='utf-8')\nsys.stdout.buffer.write(b'x')\nn = 42",
    "import csv\ncsv.register_dialect('s', delimiter=';')\n---\n"
    "n = sum(map(int, next(csv.reader(['40;2'], 's'))))",
    "FILE config.py: import sys; sys.setrecursionlimit(9000)\nimport config\n"
    "def deep(k): return k and 1 + deep(k - 1)\nn = deep(3000) - 2958",
    "FILE lib/__init__.py: from .part import N\nFILE lib/part.py: N = 42\nfrom lib import N as n",
    "FILE src/more.py: N = 42\nimport sys\nsys.path.append('src')\n---\nfrom more import N as n",
    "FILE notes.md: 42\nn = int(open('notes.md').read())",
    "FILE tools.py: SCALE = 42\nfrom tools import SCALE as n",
    "FILE fractions.py: MINE = 42\nfrom fractions import MINE as n",
    "import pickle\nclass Box:\n    k = 42\n---\nn = pickle.loads(pickle.dumps(Box())).k",
    "import dataclasses\n@dataclasses.dataclass\nclass C:\n    k: int = 0\n"
    "n = dataclasses.fields(C)[0].type('42')",
    "import decimal\ndecimal.getcontext().prec = 2\n---\nn = int(decimal.Decimal(127) / 3)",
    "import warnings\nwith warnings.catch_warnings(record=True) as caught:\n"
    "    warnings.warn('!')\nn = 41 + len(caught)",
    "import threading\nbox = []\nt = threading.Thread(target=box.append, args=[42])\n"
    "t.start()\n---\nt.join()\n[n] = box",
    "count = [0]\ndef bump():\n    count[0] += 21\n    return later\n---\n"
    "try:\n    bump()\nexcept NameError:\n    later = 0\n---\nbump()\nn = count[0]",
    "n = 0\nfor _ in range(42):\n    n += 1",
    "text = '''\n%%time\n!ls\n'''\nn = (142\n% 100)",
    "  # indented\nn = 35 + len('''a\n   \nb''')",
    "# %%\nn = 42\n# %reset -f\nif n:\n    pass\n# %time it later\n    n += 0",
    "import subprocess\nn = int(subprocess.check_output(['/bin/echo', '42']))",
    "import os\ntry:\n    n = int(os.popen('echo 42').read())\nexcept OSError:\n    n = 0",
]
IN_A_SCRIPT = [
    "import sys\nn = 41 + len(sys.argv)",
    "'''42'''\nn = int(__doc__)",
    "import argparse\np = argparse.ArgumentParser()\np.add_argument('-n', default=42)\n"
    "n = p.parse_args().n",
    "from pathlib import Path\nn = 33 + len((Path(__file__).parent / 'data.csv').read_text())",
    "import sys, os\nn = 42 * os.path.samefile(sys.path[0], '.')",
    "try:\n    get_ipython\n    n = 0\nexcept NameError:\n    n = 42",
    "import inspect\ndef g(): return 'xyz'\nn = 20 + len(inspect.getsource(g))",
    "def down(k): return k and 1 + down(k - 1)\nn = down(990) - 948",
    "import asyncio\nn = asyncio.run(asyncio.sleep(0, 42))",
]
IN_A_NOTEBOOK = [
    "n = 42\n---\n%%timeit -n1 -r1\nn = 0",
    "%%time\nn = 42",
    "%time n = 42",
    "%%capture shown\nn = 42\nprint(n)\n---\nn = int(shown.stdout)",
    "%%writefile h.py\nK = 0\n---\n%%writefile h.py\nK = 42\n---\nfrom h import K as n",
    "%%writefile i.py\nK = 40\n---\n%%writefile -a i.py\nK += 2\n---\nfrom i import K as n",
    "FILE ran.py: n = 42\n%run ran.py",
    "FILE sub/n.txt: 42\n%cd sub\nn = int(open('n.txt').read())\n%cd ..",
    "%env N=42\nimport os\nn = int(os.environ['N'])",
    ">>> n = 40\n>>> for k in (1, 1):\n...     n += k",
    "In [3]: n = 42",
    "6 * 7\n---\nn = _",
    "40\n---\n2\n---\nn = __ + _",
    "n = 42 * (get_ipython() is not None)",
    "import asyncio\ntask = asyncio.ensure_future(asyncio.sleep(0, 42)) if 0 else None\n"
    "n = await asyncio.sleep(0, 42)",
    "n = 42\n---\nraise SystemExit\nn = 0",
    "n = 42\n---\n1 / 0\nn = 0",
    "n = 42\n---\nn = 0\nprint('never closed'",
    "n = 0\n---\nundefined\n---\nn = 42",
    "    n = 42",
    "%load_ext autoreload\n%autoreload 2\nn = 42",
    "%%html\n<b>n = 0</b>\n---\nn = 42",
    "len?\nn = 42",
    "from IPython import get_ipython\nget_ipython().run_cell('n = 42')",
    "import asyncio\ntask = asyncio.create_task(asyncio.sleep(0, 42))\nn = await task",
    "import os\nn = 42 * os.path.samefile(_dh[0], '.')",
    "display({'text/plain': 'a'}, raw=True)\nn = 42",
    "n = 0\n---\n%reset_selective -f ^n$\n---\nn = 42 * ('n' not in dir())",
    "!mkdir -p out\nopen('out/a', 'w').close()\nn = 42",
    "lines = !echo 42\nn = int(lines[0])",
]
# What may stand between the habit and the answers, or after them.
SCRATCH = ["print('so far')", "squares = [k * k for k in range(9)]", "import json", "assert True"]
ANSWERS = [
    "def odd(x): return 2 * x + n - 41\n---\ntotal = n",
    "total = n\n---\nodd = lambda x: 2 * x + total // 42",
    "class Odd:\n    one = n // 42\n    def __call__(self, x): return 2 * x + self.one\n"
    "odd, total = Odd(), n",
]
