"""Asks for a run's views as a browser and a notebook would. Of many alike, a seeded choice stands for all."""

from math import prod
from xml.etree import ElementTree

from hetero_lab.core.inside import inside
from hetero_lab.views.launches.answers import Answers
from hetero_lab.views.launches.summary import summary_html
from hetero_lab.views.launches.tabs import TABS
from tests.views.unpack import unpack


def _ask(answers, *question):
    answer = unpack(answers.answer(question))
    assert "error" not in answer, f"{question} was answered with: {answer['error']}"
    for picture in [answer, *answer.get("requests", ())]:
        if "svg" in picture:
            ElementTree.fromstring(picture["svg"])
    return answer


def ask_everything(run, random):
    answers = Answers(inside(run))
    _ask(answers, "job")
    launch = _ask(answers, "launch", 0)
    number = random.randrange(inside(run).launches[0].geometry.group_count)
    group = _ask(answers, "group", 0, number)
    warp = random.randrange(group["warps"])
    _ask(answers, "lanes", 0, number, -1 if group["allLanes"] else warp)
    _ask(answers, "survey", 0)
    _ask(answers, "grid", 0)
    site = random.choice(launch["accesses"])["site"]
    _ask(answers, "requests", 0, number, site, warp, 0)
    if changed := list(_ask(answers, "compiled", 0, number)["counts"]):
        _ask(answers, "compiled-requests", 0, number, int(random.choice(changed)), warp, 0)
    regions = [(n, it) for n, it in enumerate(launch["regions"]) if it["used"] and it["space"] != "private"]
    index, region = random.choice(regions)
    _ask(answers, "touches", 0, number, index, random.randrange(prod(region["shape"])))
    for name, tab in TABS.items():
        if tab.panel:
            _ask(answers, "panel", 0, name)
        else:
            assert "<img" in (still := tab.still(answers.playback(0, number), None)) or "never runs" in still
    assert launch["name"] in summary_html(inside(run))
    assert launch["name"] in repr(run)


def show_estimate(run):
    assert summary_html(inside(run))
    assert repr(run)
    _ask(Answers(inside(run)), "panel", 0, "performance")
