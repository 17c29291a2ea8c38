"""Pieces of hwloc XML for nodes that tests write out."""


def os_device(name: str, number: int = 0, inside: str = "", kind: int = 5) -> str:
    return (
        f'<object type="OSDev" name="{name}" osdev_type="{kind}" gp_index="{1000 + number}">'
        f"{inside}</object>"
    )


def pci(address: str, inside: str = "", identity: str = "0302 [10de:1db1]") -> str:
    return (
        f'<object type="PCIDev" pci_busid="{address}" pci_type="{identity} [0000:0000] 00" '
        f'pci_link_speed="16">{inside}</object>'
    )


def nic(address: str, name: str) -> str:
    return pci(address, os_device(name, kind=3), "0207 [15b3:101b]")


def bridge(*inside: str) -> str:
    return f'<object type="Bridge">{"".join(inside)}</object>'


def switch(*ports: str) -> str:
    """A port of what is above, the switch's top, and a port of its own for each argument."""
    return bridge(bridge(*map(bridge, ports)))


def nvlinks(count: int, lanes: dict[tuple[int, int], int]) -> str:
    """Among the OS devices numbered 0 to count - 1."""
    numbers = range(count)
    values = [25000 * lanes.get((min(a, b), max(a, b)), 0) for a in numbers for b in numbers]
    return (
        '<distances2 type="OSDev" name="NVLinkBandwidth" indexing="gp">'
        f'<indexes>{" ".join(str(1000 + n) for n in numbers)}</indexes>'
        f'<u64values>{" ".join(map(str, values))}</u64values></distances2>'
    )
