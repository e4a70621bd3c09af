"""A group's work-items as a still picture, at the step where they differ most."""

from collections.abc import Iterator

import numpy as np
from markupsafe import Markup

from hetero_lab.core.trace import EventKind
from hetero_lab.views import text
from hetero_lab.views.launches.playback import Playback
from hetero_lab.views.markup import PICTURE_WIDTH, hatching, label, legend, picture, rect

_STATES = {"active": None, "masked off": "hl-masked", "waiting": "hl-waiting", "finished": None}
_CLASSES = {"active": "used", "masked off": "masked", "waiting": "stalled", "finished": "compute"}


def states_at(playback: Playback, step: int) -> list[str]:
    """Each work-item's state. states.js follows the same rule."""
    states = ["masked off"] * playback.inspection.geometry.group_size
    for event in np.flatnonzero((playback.kind != EventKind.ASSIGN) & (playback.step <= step)):
        now, state = playback.step[event] == step, None
        match playback.kind[event]:
            case EventKind.LINE if now:
                state = "active"
            case EventKind.WAIT if (
                not now or playback.profile.sites[playback.subject[event]].kind == "barrier"
            ):
                state = "waiting"
            case EventKind.RESUME if not now:
                state = "masked off"
            case EventKind.FINISH if not now:
                state = "finished"
        if state:
            for item in playback.items_of(int(event)):
                states[item] = state
    return states


def draw_work_items(playback: Playback) -> tuple[str, Markup]:
    """A caption and the picture."""
    inspection, said = playback.inspection, text.terms(playback.inspection)
    lines = playback.where(EventKind.LINE)
    lines = lines[playback.step[lines] <= 40]
    lines = lines[np.append(playback.kind, EventKind.LINE)[lines + 1] != EventKind.WAIT]
    # A step may hold two events of one warp.
    lines = lines[
        np.unique(playback.step[lines] * playback.warps + playback.warp[lines], return_index=True)[1]
    ]
    step, code = 1, ""
    caption = text.sentence(text.group_name(inspection, playback.trace.group))
    if len(lines):
        running = np.bincount(playback.step[lines], playback.lane_counts(lines))[playback.step[lines]]
        # Half are running, and of such steps the first.
        chosen = lines[
            np.lexsort((playback.step[lines], np.abs(running - inspection.geometry.group_size / 2)))[0]
        ]
        step, place = int(playback.step[chosen]), playback.trace.locations[playback.subject[chosen]]
        code = text.shorten(inspection.listing.text_at(place).strip(), 88)
        caption += f" at {place}, in step {step} of {playback.steps:,}."
    states = states_at(playback, step)
    parts = [hatching("hl-waiting", "amber"), hatching("hl-masked", "grey"), label(code, 4, 12, "code large")]
    parts.append(label(text.launch_size(inspection.geometry, said), 4, 38))
    boxes = list(_group(playback, states))
    bottom = max(y for y, _ in boxes)
    meanings = [
        (_CLASSES[state], fill, f"{states.count(state):,} {state}") for state, fill in _STATES.items()
    ]
    parts += [*_range(playback), *(box for _, box in boxes), *legend(meanings, 190, bottom + 20)]
    return caption, picture(max(bottom + 34, 212), caption, parts)


def _range(playback: Playback) -> Iterator[Markup]:
    geometry = playback.inspection.geometry
    across = geometry.groups[0] if geometry.dimensions > 1 else int(np.ceil(geometry.group_count**0.5))
    down = -(-geometry.group_count // across)
    size = min(152 / max(across, down), 32)
    if size >= 8:
        for group in range(geometry.group_count):
            yield rect(
                "masked plain", 4 + group % across * size, 54 + group // across * size, size - 2, size - 2
            )
    else:
        yield rect("masked plain", 4, 54, max(across * size, 3), max(down * size, 3))
    row, column = divmod(playback.trace.group, across)
    yield rect("used", 4 + column * size, 54 + row * size, max(size - 2, 4), max(size - 2, 4))


def _group(playback: Playback, states: list[str]) -> Iterator[tuple[float, Markup]]:
    """Each work-item's box, and how far down it reaches."""
    x, y, z = playback.inspection.geometry.local_size
    across = x if y * z > 1 else min(x, playback.width)
    size = min((PICTURE_WIDTH - 194) / across, 24, max(380 / (len(states) / across), 3))
    for item, state in enumerate(states):
        top = 54 + item // across * size + item // (x * y) * size / 2
        fill = f"url(#{_STATES[state]})" if _STATES[state] else None
        side = size - min(2, size / 6)
        yield top + size, rect(_CLASSES[state], 190 + item % across * size, top, side, side, rx=2, fill=fill)
