"""What if the job had other nodes, or its ranks were placed differently?

what_if.py [PICTURE] times one halo exchange on three allocations under three placements, and
draws the result (default: what_if.png).
"""

import sys

import matplotlib.pyplot as plt
import numpy as np
import pandas

import topomgr

MACHINE, NODES, PPN = "gemini:11x6x8", 256, 16
halo = topomgr.patterns.halo((16, 16, 16), bytes=256 * 1024)
chance = np.random.default_rng(1)

whole = topomgr.TopoManager(MACHINE)
names, (x, y, z, _) = np.array(whole.hosts), whole.coordinates().T
allocations = {
    "a box": names[(x < 4) & (y < 4)],
    "consecutive nids": names[100 : 100 + NODES],
    "scattered": np.sort(chance.choice(names, NODES, replace=False)),
}

jobs = {}
for allocation, hosts in allocations.items():
    job = topomgr.TopoManager(MACHINE, hosts=hosts, ppn=PPN)
    jobs[allocation, "random"] = job.with_mapping(chance.permutation(len(job)))
    jobs[allocation, "launcher's order"] = job
    jobs[allocation, "mapped for time"] = job.map(halo, objective="time")

milliseconds = pandas.Series({key: 1e3 * job.predict(halo) for key, job in jobs.items()}).unstack()
milliseconds = milliseconds[["random", "launcher's order", "mapped for time"]]
print("Predicted milliseconds for one exchange:", milliseconds.round(2), sep="\n")
before, after = (jobs["scattered", name] for name in milliseconds.columns[1:])
print(before.evaluate(halo).bottleneck)

layout = [["before", "after"], ["times", "hops"]]
figure, axes = plt.subplot_mosaic(
    layout, figsize=(12, 6.4), height_ratios=[5, 3], layout="constrained"
)
top = before.links(halo)["seconds"].max()
for name, job, title in (("before", before, "Launcher's order"), ("after", after, "Mapped")):
    topomgr.plot.machine(job, halo, axes[name], top=top, colorbar=job is after)
    axes[name].set_title(f"{title}: {1e3 * job.predict(halo):.1f} ms")
topomgr.plot.bytes_by_hops({"launcher's order": before, "mapped": after}, halo, axes["hops"])
colours = ["#999999", "#e69f00", "#0072b2"]
milliseconds.plot.bar(ax=axes["times"], rot=0, color=colours, ylabel="predicted ms")
figure.suptitle(f"A 16x16x16 halo exchange on {NODES} scattered nodes of a Cray XE6 ({MACHINE})")
figure.savefig(sys.argv[1] if len(sys.argv) > 1 else "what_if.png", dpi=90)
