"""Prints a rankfile for the README's halo exchange."""

import topomgr

job = topomgr.TopoManager()
print(job.map(topomgr.patterns.halo((16, 8, 8)), threads=1).placement("rankfile"), end="")
