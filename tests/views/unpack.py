"""Reads what the views produce, as the browser would."""

import json
import struct
import zlib
from xml.etree import ElementTree

import numpy as np

from hetero_lab.core.inside import inside
from hetero_lab.views.launches.answers import Answers


def playback(run, group=0):
    return Answers(inside(run)).playback(0, group)


def ask(run, *question):
    return unpack(Answers(inside(run)).answer(question))


def unpack(answer):
    raw = zlib.decompress(answer)
    end = 8 + struct.unpack_from("<Q", raw)[0]
    header = json.loads(raw[8:end])
    values = header["values"]
    for name, dtype, size, rising in header["columns"]:
        start = end + -end % 8
        column = np.frombuffer(raw, dtype, size, start)
        values[name], end = column.cumsum() if rising else column, start + column.nbytes
    return values


def shapes(svg, kind):
    """The elements of exactly this class."""
    return [element for element in ElementTree.fromstring(svg).iter() if element.get("class") == kind]
