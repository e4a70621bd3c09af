import numpy as np

EXTREMES = [-3e38, -1e-30, -0.0, 0.0, 1e-30, 3e38, np.inf]


def inputs(rng, n, stations, data="weather"):
    station = rng.permutation(n) % stations
    # The first station's readings are all negative, and the last one's all positive.
    climate = np.linspace(-50, 25, stations)
    reading = climate[station] + rng.uniform(-10, 10, n)
    highs = np.full(stations, -273.0)
    if data == "ties":  # a third of the readings only equal their station's record
        reading = np.minimum(reading, climate[station] + 3)
    elif data == "duels":  # the lanes of a warp never meet, so no warp can make good what it has lost
        station = np.arange(n) % stations
    elif data == "rising":  # the highest can lose a swap to every other reading before its own succeeds
        reading = np.sort(reading)
    elif data == "extremes":
        highs[:] = -np.inf
        highs[-1] = 100  # no reading beats it
        for which, high in enumerate(EXTREMES):
            own = np.flatnonzero(station == which)
            reading[own] = min(-3.3e38 if high < -1 else -1, high)
            reading[rng.choice(own)] = high
    else:  # the first and the last reading each win by the least step that a float has
        for place in (0, -1):
            rivals = reading[station == station[place]].astype(np.float32)
            reading[place] = np.nextafter(rivals.max(), np.float32(np.inf))
    return {
        "station": station.astype(np.int32),
        "reading": reading.astype(np.float32),
        "highs": highs.astype(np.float32),
    }


def reference(station, reading, highs):
    np.maximum.at(highs, station, reading)
    return {"highs": highs}
