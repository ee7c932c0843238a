"""Ordinary uses of the libraries that courses declare. Each runs as a submission, confined.

The course's data is `notes.txt`, `small.db`, and `large.db` and `large.csv`, which are too large to
copy for each student.
"""

import os
import shutil
from pathlib import Path


def use_sqlite():
    import sqlite3

    for journal in ("delete", "wal"):
        with sqlite3.connect(f"{journal}.db") as writer:
            writer.execute(f"pragma journal_mode = {journal}")
            writer.execute("create table t as select 7 as x")
        assert sqlite3.connect(f"{journal}.db").execute("select x from t").fetchall() == [(7,)]


def use_the_courses_databases():
    import sqlite3

    count = "select count(*) from t"
    assert sqlite3.connect("file:large.db?mode=ro", uri=True).execute(count).fetchone() == (1,)
    for name in ("small.db", "large.db"):
        with sqlite3.connect(name) as database:
            database.execute("insert into t values (2)")
        assert database.execute(count).fetchone() == (2,)


def use_the_courses_files():
    for name in ("notes.txt", "large.csv"):
        before = Path(name).read_bytes()
        shutil.copy2(name, "backup")
        with Path(name).open("r+b") as file:
            file.write(b"X")
        assert Path(name).read_bytes() == b"X" + before[1:]
        Path("backup").replace(name)
        assert Path(name).read_bytes() == before
    shutil.copy("notes.txt", "large.db")
    assert Path("large.db").read_text() == Path("notes.txt").read_text()


def use_shelve():
    import shelve

    with shelve.open("shelf") as shelf:
        shelf["a"] = [1]
    with shelve.open("shelf") as shelf:
        assert shelf["a"] == [1]


def use_shutil():
    Path("a/b").mkdir(parents=True)
    Path("a/b/empty").touch()
    shutil.copy("notes.txt", "a")
    shutil.copytree("a", "c")
    shutil.move("c/notes.txt", "c/b")
    shutil.unpack_archive(shutil.make_archive("packed", "gztar", "c"), "d")
    shutil.unpack_archive(shutil.make_archive("packed", "zip", "d"), "e")
    assert sorted(path.name for path in Path("e/b").iterdir()) == ["empty", "notes.txt"]
    shutil.rmtree("e")


def use_tempfile():
    import tempfile

    with tempfile.TemporaryDirectory() as folder, tempfile.NamedTemporaryFile(dir=folder) as file:
        assert file.write(b"a") == 1
    with tempfile.TemporaryFile() as file:
        assert file.write(b"a") == 1


def use_facts_about_the_machine():
    import getpass
    import mimetypes
    import platform
    import uuid
    import zoneinfo
    from datetime import datetime

    assert mimetypes.guess_type("a.png")[0] == "image/png"
    assert datetime(2024, 7, 1, tzinfo=zoneinfo.ZoneInfo("Europe/Paris")).tzname() == "CEST"
    assert os.cpu_count() and platform.platform() and getpass.getuser() and uuid.uuid4()
    assert os.umask(0o022) >= 0


def use_threads_and_asyncio():
    import asyncio
    from concurrent.futures import ThreadPoolExecutor

    assert list(ThreadPoolExecutor(8).map(abs, [-1] * 99)) == [1] * 99
    assert asyncio.run(asyncio.wait_for(asyncio.to_thread(abs, -1), 9)) == 1


def use_numpy_and_scipy():
    import numpy as np
    import scipy.stats

    np.save("eye.npy", np.eye(300) @ np.eye(300))
    assert np.linalg.det(np.load("eye.npy", mmap_mode="r+")) == 1
    assert scipy.stats.norm.cdf(0) == 0.5


def use_pandas():
    import sqlite3

    import pandas as pd

    frame = pd.read_csv("large.csv", nrows=2)
    for name in ("large.csv", "a.csv.gz"):
        frame.to_csv(name, index=False)
        assert pd.read_csv(name).equals(frame)
    frame.to_sql("t", database := sqlite3.connect("a.db"), index=False)
    assert pd.read_sql("select * from t", database).equals(frame)
    assert pd.Timestamp("2024-07-01", tz="UTC").tz_convert("Asia/Tokyo").hour == 9


def use_matplotlib():
    import matplotlib.pyplot as plt
    from matplotlib.font_manager import fontManager
    from PIL import Image

    plt.title(r"$\alpha$")
    plt.savefig("a.png", dpi=20)
    plt.show()
    assert Image.open("a.png").size == (128, 96)
    Image.open("a.png").show()
    assert all(Path(font.fname).open("rb").read(1) for font in fontManager.ttflist)  # noqa: SIM115


def use_scikit_learn():
    from sklearn.cluster import KMeans
    from sklearn.datasets import load_iris
    from sklearn.ensemble import RandomForestClassifier
    from sklearn.mixture import GaussianMixture
    from sklearn.model_selection import cross_val_score

    x, y = load_iris(return_X_y=True)
    assert len({*KMeans(3).fit_predict(x)}) == len({*GaussianMixture(3).fit_predict(x)}) == 3
    forest = RandomForestClassifier(3, n_jobs=2, random_state=0)
    assert cross_val_score(forest, x, y, cv=2, n_jobs=-1).mean() > 0.8
    assert cross_val_score(forest, x, y, cv=2, n_jobs=2).mean() > 0.8


def use_polars():
    import polars as pl

    frame = pl.scan_csv("large.csv").group_by("x").len().collect()
    frame.write_parquet("a.parquet")
    assert pl.read_parquet("a.parquet").equals(frame)
