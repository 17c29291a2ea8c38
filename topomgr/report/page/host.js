// One host: its dies side by side, each with its ranks and the devices next to it.

function drawInside(focus, host, ranks) {
  const {hardware, placement, choice} = focus;
  const inside = hardware.insideOf(host);
  const chosen = choice.pair ?? [choice.rank];
  const involved = new Set(choice.host === undefined && !choice.switches ? focus.ranks : []);
  const isOnHost = choice.resource !== undefined && hardware.hostOf(choice.resource) === host;
  const {from = "/nic", to} = isOnHost ? hardware.typeOf(choice.resource) : {from: ""};
  const part = (name, kind, about, users) => {
    const isMarked = users.some((rank) => chosen.includes(rank)) || [from, to].includes(`/${name}`);
    const chips = html("div", {class: "row"});
    const chip = (rank) =>
      focus.button(`${rank}`, `${name} ${rank}`, {choice: {rank}}, chosen.includes(rank), {
        class: involved.has(rank) && "involved",
        "aria-label": `rank ${rank}`,
      });
    const first = Math.max(64, ...chosen.map((rank) => users.indexOf(rank) + 1));
    const more = inPages(chips, users, users.length, chip, first);
    return html(
      "div",
      {class: `part ${kind}${isMarked ? " marked" : ""}`, "data-part": name},
      html("strong", {}, name),
      " ",
      small(about),
      chips,
      more,
    );
  };
  if (!inside)
    return [part("ranks", "", "", ranks), note("Give --node-layout to see its cores and devices.")];

  const usersOf = (isUser) => ranks.filter((rank) => isUser(placement.binding(rank)));
  const devices = inside.devices.map(({name, kind, model, die}, index) => ({
    die,
    kind,
    element: part(
      name,
      kind,
      model,
      usersOf(({gpus, nic}) => nic === index || gpus.includes(index)),
    ),
  }));
  if (!inside.devices.some(({kind}) => kind === "nic")) {
    devices.push({die: inside.nicDie, kind: "nic", element: part("nic", "nic", "for all ranks", [])});
  }
  const beside = (at) =>
    [
      ...groupBy(
        devices.filter(({die}) => die === at),
        ({kind}) => kind,
      ).values(),
    ].map((alike) =>
      html(
        "div",
        {class: "devices"},
        alike.map(({element}) => element),
      ),
    );
  return [
    html(
      "div",
      {class: "dies"},
      inside.dies.map(({name, package: socket}, die) =>
        html(
          "div",
          {class: "die"},
          part(
            name,
            "",
            `package ${socket}`,
            usersOf(({dies}) => dies.includes(die)),
          ),
          beside(die),
        ),
      ),
      beside(-1).length > 0 && html("div", {class: "die"}, small("Next to no known die"), beside(-1)),
    ),
    note(`The layout is ${inside.name}. The numbers are ranks.`),
  ];
}

function showHost(focus) {
  const {hardware, placement, host} = focus;
  if (host === undefined) {
    show("host");
    return;
  }
  const at = hardware.hosts.switch[host];
  const isWhole = hardware.hostCount <= 32;
  const hosts = isWhole ? range(hardware.hostCount) : [...hardware.hostsOn[at]].sort((a, b) => a - b);
  const chips = html("div", {class: "row"});
  const chip = (each) =>
    focus.button(hardware.hosts.name[each], `host ${each}`, {choice: {host: each}}, each === host, {
      class: `chip${focus.hosts.has(each) ? " involved" : ""}`,
      style: {"--heat": heatColour(focus.heatOfHost(each))},
    });
  const more = inPages(chips, hosts, hosts.length, chip, Math.max(40, hosts.indexOf(host) + 1));
  const {busy} = focus.loads;
  const resources = hardware
    .resourcesOn(host)
    .filter((resource) => busy[resource] > 0)
    .sort((a, b) => busy[b] - busy[a]);
  show(
    "host",
    html("h2", {}, isWhole ? "The job's hosts" : `The hosts on ${hardware.switches.name[at]}`, focus.scope),
    chips,
    more,
    subheading(`Inside host ${hardware.hosts.name[host]}, on `, focus.switchButton(at)),
    drawInside(
      focus,
      host,
      placement.ranksWhere((rank) => placement.hostOf[rank] === host),
    ),
    resources.length > 0 && resourceTable(focus, resources),
  );
}
