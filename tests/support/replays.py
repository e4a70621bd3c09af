"""A way into a Run for tests of the layers below it."""

from hetero_lab.core.inside import inside


def inspection(run):
    (record,) = inside(run).launches
    return record.inspect()
