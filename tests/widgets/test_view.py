import base64
import errno
import os
import pickle
import re
from xml.etree import ElementTree

import pytest

import hetero_lab as hl
from hetero_lab.core.errors import HeteroLabError, SnapshotGone
from hetero_lab.core.inside import inside
from hetero_lab.widgets import View
from tests.support.cells import complaints, execute
from tests.views import launches
from tests.views.unpack import ask


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (
            lambda run: run.work_items(4),
            r"no work-group 4: this launch has numbers 0 to 3, or ids up to \(1, 1\)",
        ),
        (lambda run: run.timeline((2, 0)), r"no work-group \(2, 0\)"),
        (lambda run: run.timeline("first"), "no work-group 'first'"),
        (lambda run: run.memory(line=3), "line 3 does not touch memory: try line 12 or 14"),
        (lambda run: run.profile(launch=1), "no launch 1: this run has only number 0"),
        (lambda run: run.save("notes.ipynb"), "must end in .html: try 'notes.html'"),
        (lambda run: run.save("no/such/folder/run.html"), "cannot write .*run.html"),
    ],
)
def test_a_wrong_choice_names_one_that_works(call, message, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    with pytest.raises(HeteroLabError, match=message):
        call(launches.transpose("tiled"))
    assert not list(tmp_path.iterdir())


def test_a_view_opens_at_the_chosen_access_of_a_line(tmp_path):
    run = launches.gather(2)
    sites = {access["label"]: access["site"] for access in ask(run, "launch", 0)["accesses"]}
    for site, verdict in ((sites["store out"], "4 sectors written"), (999, "8 sectors fetched")):
        page = View(inside(run), "memory", line=3, site=site).save(tmp_path / "run.html").read_text("utf-8")
        assert verdict in re.search(r'<img [^>]*alt="(.*?)"', page)[1]


def test_a_full_disk_leaves_an_older_page_whole(tmp_path, monkeypatch):
    def full(_):
        raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))

    page = tmp_path / "run.html"
    page.write_text("older")
    run = launches.gather(1)
    monkeypatch.setattr(os, "fsync", full)
    with pytest.raises(HeteroLabError, match=r"cannot write .*run\.html: No space"):
        hl.compare(run, run).save(page)
    assert [(path, path.read_text()) for path in tmp_path.iterdir()] == [(page, "older")]


def test_without_its_snapshot_a_run_keeps_its_profile_and_says_what_to_do(tmp_path):
    run = pickle.loads(pickle.dumps(launches.transpose("naive")))
    assert "again" in ask(run, "group", 0, 0)["error"]
    assert "Coalesce" in ask(run, "panel", 0, "profile")["html"]
    with pytest.raises(SnapshotGone):
        run.save(tmp_path / "run.html")


@pytest.fixture(scope="module")
def cells(tmp_path_factory, pytestconfig):
    code = [
        f"import sys; sys.path.insert(0, {str(pytestconfig.rootpath)!r})\nfrom tests.views.launches import *",
        "reduce().work_items(2)",
        "transpose('naive').memory()",
        "faulty('split').timeline()",
        """
import gc, ipywidgets
from hetero_lab.runtime.record import Record
for count in (60, 140):
    for _ in range(count):
        display(gather(1))
    gc.collect()
    kinds = [type(thing) for thing in gc.get_objects()]
    print(kinds.count(Record), sum(issubclass(kind, ipywidgets.Widget) for kind in kinds))
""",
    ]
    return execute(code, tmp_path_factory.mktemp("cells"))


@pytest.mark.parametrize(
    ("index", "words"),
    [
        (1, ["128 active", "128 waiting", "4 blocks of 256 threads"]),
        (2, ["128 bytes used", "896 bytes wasted"]),
        (3, ["16 never arrive"]),
    ],
)
def test_a_notebook_keeps_a_still_picture_of_each_view(cells, index, words):
    assert not complaints(cells)
    html = cells[index].outputs[0].data["text/html"]
    picture = ElementTree.fromstring(base64.b64decode(re.search(r'base64,(.*?)"', html)[1]))
    assert set(words) <= set(picture.itertext())


def test_old_displays_let_go_of_their_runs(cells):
    after_60, after_200 = "".join(output.get("text", "") for output in cells[4].outputs).splitlines()
    assert after_200 == after_60
