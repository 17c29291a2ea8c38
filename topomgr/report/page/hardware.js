// The hosts, switches and resources that the job meets. A resource's number is a link's or, after those, that
// of a part on a host. A link's end is a switch's number, or the complement of a host's.

const KIND_NAMES = {
  nvlink: "NVLink",
  xgmi: "xGMI link",
  xelink: "Xe Link",
  pcie: "PCIe link",
  card: "link on a card",
  die: "link between dies",
  "host-bridge": "host bridge",
  nic: "link to the adapter",
  injection: "adapter",
  link: "link",
};

class Hardware {
  constructor(data) {
    Object.assign(this, data);
    this.linkCount = this.links.from.length;
    this.hostCount = this.hosts.name.length;
    this.resourceCount = this.linkCount + this.hostCount * this.parts.length;
    this.hostsOn = this.switches.name.map(() => new Set());
    this.hosts.switch.forEach((at, host) => this.hostsOn[at].add(host));
    this.linksOfHost = this.hosts.name.map(() => []);
    for (let link = 0; link < this.linkCount; ++link) {
      const [low, high] = [Math.min, Math.max].map((pick) =>
        pick(this.links.from[link], this.links.to[link]),
      );
      if (low >= 0) continue;
      this.linksOfHost[~low].push(link);
      this.hostsOn[high]?.add(~low);
    }
  }

  resource(host, index) {
    return host < 0 ? index : this.linkCount + host * this.parts.length + index;
  }
  isLink(resource) {
    return resource < this.linkCount;
  }
  insideOf(host) {
    return this.hosts.insides[this.hosts.inside[host]];
  }
  endName(end) {
    return end < 0 ? this.hosts.name[~end] : this.switches.name[end];
  }

  // Its kind, limit, rates and so on.
  typeOf(resource) {
    return this.isLink(resource)
      ? this.links.kinds[this.links.kind[resource]]
      : this.parts[(resource - this.linkCount) % this.parts.length];
  }

  // -1 for a link between switches.
  hostOf(resource) {
    if (!this.isLink(resource)) return Math.floor((resource - this.linkCount) / this.parts.length);
    return ~Math.min(0, this.links.from[resource], this.links.to[resource]);
  }

  switchesOf(resource) {
    return this.isLink(resource)
      ? [this.links.from[resource], this.links.to[resource]].filter((end) => end >= 0)
      : [this.hosts.switch[this.hostOf(resource)]];
  }

  resourcesOn(host) {
    return [...this.linksOfHost[host], ...this.parts.map((_, part) => this.resource(host, part))];
  }

  // From a name such as "/gpu0", or from none for the host's switch.
  partName(host, name) {
    return name === "" ? this.switches.name[this.hosts.switch[host]] : this.hosts.name[host] + name;
  }

  ends(resource) {
    if (this.isLink(resource))
      return [this.links.from, this.links.to].map((ends) => this.endName(ends[resource]));
    const {from, to} = this.typeOf(resource);
    return [from, to].map((name) => this.partName(this.hostOf(resource), name));
  }

  name(resource) {
    return this.ends(resource).join(" → ");
  }

  kindName(resource) {
    const {kind, limit, lane, from, to} = this.typeOf(resource);
    if (kind === "link" && limit === "adapter") return "adapter's link";
    return (KIND_NAMES[kind] ?? kind) + (lane > 0 && from + to === "/nic" ? ` ${lane}` : "");
  }
}
