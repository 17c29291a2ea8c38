"""What does the extra HyperTransport hop cost, for each T on an 11x6x8 Cray XE6?

Only one of a node's four dies is wired to the Gemini. Ranks on the others reach it over one more
link. Which die that is, and the link's latency, are assumptions: see `topomgr model`.
"""

import pandas

import topomgr

job = topomgr.TopoManager("gemini:11x6x8", ppn=32, node_layout="xe6-interlagos")
ranks = pandas.DataFrame(job.ranks())
here = ranks.query("x == 0 and y == 0 and z == 0").sort_values("t")
partner = job.rank_at([1, 0, 0, 0])

table = here[["t", "port", "die", "nic_hops"]].copy()
for name, size in (("8 B", 8), ("1 MiB", 2**20)):
    seconds = job.message_time(here["rank"], partner, size)
    table[f"{name}, us"] = (1e6 * seconds).round(3)
    table[f"{name}, extra ns"] = (1e9 * (seconds - seconds.min())).round().astype(int)

print("One message from each T at (0,0,0) to T=0 at (1,0,0):")
print(table.to_string(index=False))
