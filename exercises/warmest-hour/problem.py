import numpy as np


def inputs(rng, stations, hours):
    station, hour = np.arange(stations)[:, None], np.arange(hours)
    # The first of the warmest hours is the last hour, then hour 0, and then with each work-item in turn.
    first = np.where(station == 0, hours - 1, (station - 1) * 129 % hours)
    # Later hours tie with it: the next, the same work-item's next, work-item 0's, and some others.
    ties = (hour == first + 1) | (hour == first + 128) | (hour % 128 == 0) | (rng.rand(stations, hours) < 0.3)
    warmest = (hour == first) | ((hour > first) & ties & (station % 5 != 4))
    # Some stations never reach 0, so that it is not a safe start.
    high = np.resize([-rng.randint(20, 60), rng.randint(20, 50), 0, -1, 1, -260, 9], (stations, 1))
    readings = high - np.where(warmest, 0, rng.randint(1, 10, (stations, hours)))
    return {"readings": readings.astype(np.float32)}


def reference(readings):
    return {"out": readings.argmax(axis=1)}
