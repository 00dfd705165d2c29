"""Spike counts of head-direction cells: recover the ring, and ask which method and start to trust.

Writes ring.png and ring.html to the current folder.
"""

import numpy as np
from sklearn.neighbors import KNeighborsRegressor

import nembed

# Stand-in data: 40 neurons, each tuned to one heading, with under one spike a time bin on average.
rng = np.random.default_rng(0)
heading = rng.uniform(0, 2 * np.pi, 900)
preferred = np.linspace(0, 2 * np.pi, 40, endpoint=False)
spikes = rng.poisson(0.05 + 3 * np.exp(4 * (np.cos(heading[:, None] - preferred) - 1)))
train, test = slice(0, 700), slice(700, None)

# Time bins are rows. Labels that fill a circle get colors that close into a ring.
model = nembed.PSNE().fit(spikes[train])
nembed.plot(model, {"heading": heading[train]}, "ring.png")

# Decode the heading of held-out bins from where they land on the map.
direction = np.column_stack([np.cos(heading), np.sin(heading)])
decoder = KNeighborsRegressor(10).fit(model.embedding_, direction[train])
x, y = decoder.predict(model.transform(spikes[test])).T
error = np.abs(np.angle((x + 1j * y) * np.exp(-1j * heading[test])))
print(f"median decoding error in degrees: {np.degrees(np.median(error)):.1f}")

# `deviance_explained` ranks the maps without labels, and `distance_correlation` drops if a start tears the
# ring. A ring has no preferred rotation, so reproducibility says little here and is skipped.
comparison = nembed.compare(spikes[train], sizes=[])
print(comparison)
nembed.plot(comparison, {"heading": heading[train]}, "ring.html", X=spikes[train])
