// Holds the one selection, and redraws every view when it changes.

async function loadJob() {
  const data = Object.assign({}, ...(await Promise.all(byId("data").textContent.split(" ").map(unpack))));
  const hardware = new Hardware(data.hardware);
  const titles = data.placements.length > 1 ? ["Before", "After"] : ["As placed"];
  const namesakes = groupBy(data.phases, ({name}) => name);
  for (const [name, phases] of namesakes) {
    phases.forEach((phase, i) => {
      phase.label = phases.length > 1 ? `${name} ${i + 1}` : name;
    });
  }
  return {
    ...data,
    hardware,
    placements: titles.map((title, index) => new Placement(title, data, index, hardware)),
  };
}

function showHeader({hardware, placements: [{ranks, score}]}) {
  const shape = hardware.axes.map(({extent}) => extent).join("×");
  document.title = byId("title").textContent = `${counted(ranks, "rank")} on ${hardware.kind} ${shape}`;
  byId("subtitle").textContent =
    `They use ${count(hardware.hostCount)} of ${counted(hardware.nodes, "node")}. ` +
    "Made by topomgr; times are predictions.";
  document.body.classList.toggle("silent", score.seconds === 0);
  document.querySelector("main").hidden = false;
}

// The choice that the two fields name.
function typedChoice(inputs, ranks) {
  const typed = inputs.map(({value}) => value.trim()).filter((text) => text !== "");
  const isWrong = (text) => !/^\d*$/.test(text) || Number(text) >= ranks;
  inputs.forEach((input) => input.setAttribute("aria-invalid", isWrong(input.value.trim())));
  if (typed.some(isWrong))
    return {refusal: `There is no rank ${typed.find(isWrong)}: ranks run from 0 to ${ranks - 1}.`};
  return [{}, {rank: Number(typed[0])}, {pair: typed.map(Number)}][typed.length];
}

// After a redraw, the keyboard stays on the control that was used. A choice that is then out of sight is
// brought into view, unless it was made on a drawing, which stays under the pointer.
function keepPlace(control, isChoice, redraw) {
  const home = control.closest("section, form");
  const isDrawn = control.closest(".drawing, .part, .chip");
  const twinsOf = () =>
    [...home.querySelectorAll("[data-key]")].filter(({dataset}) => dataset.key === control.dataset.key);
  const [position, {top}] = [twinsOf().indexOf(control), control.getBoundingClientRect()];
  redraw();
  const twin = twinsOf()[position];
  if (twin && (isDrawn || home.id !== "details")) scrollBy(0, twin.getBoundingClientRect().top - top);
  const box = byId("chosen").getBoundingClientRect();
  const isHidden =
    isChoice &&
    !isDrawn &&
    home.id !== "overview" &&
    home.id !== "controls" &&
    (box.top < 0 || box.bottom + 120 > innerHeight);
  if (isHidden) revealDetails();
  else (twin ?? byId("chosen")).focus({preventScroll: true});
}

async function main() {
  const job = await loadJob();
  const inputs = [byId("from"), byId("to")];
  const resource = job.placements[0].bottleneck(null);
  let state = {placement: 0, phase: null, limit: "", choice: resource === undefined ? {rank: 0} : {resource}};

  // The switch that the map starts with. It stays while the reader works on the map.
  let anchor;

  function redraw(isFromMap = false) {
    const focus = new Focus(job, state, select);
    anchor = isFromMap ? anchor : focus.opens[0]?.at;
    Object.assign(focus, {anchor, isFromMap});
    [showOverview, showMap, showDetails, showHost, showBusiest, showHops, showMatrices].forEach((view) =>
      view(focus),
    );
  }

  function fillInputs() {
    inputs.forEach((input, i) => {
      input.value = (state.choice.pair ?? [state.choice.rank])[i] ?? "";
      input.removeAttribute("aria-invalid");
    });
  }

  function select(change, control) {
    state = {...state, ...change};
    if (change.choice) fillInputs();
    keepPlace(control, Boolean(change.choice), () => redraw(Boolean(control.closest(".drawing"))));
  }

  byId("controls").addEventListener("input", () => {
    state = {...state, choice: typedChoice(inputs, job.placements[0].ranks)};
    redraw();
  });
  showHeader(job);
  showFigures(job);
  showBasis(job);
  fillInputs();
  redraw();
  let width = byId("map").clientWidth;
  new ResizeObserver(() =>
    requestAnimationFrame(() => {
      if (width !== byId("map").clientWidth) redraw();
      width = byId("map").clientWidth;
    }),
  ).observe(byId("map"));
  document.body.dataset.ready = "true";
}

main();
