// cards.js - the summary of a routine. Each card is given `go`, which chooses a row of a column.

const RESOURCES = {
  workgroup_size: { name: "workgroup size", unit: "work-items" },
  workgroup_bytes: { name: "workgroup memory", unit: "bytes" },
  vector_registers: { name: "vector registers", unit: "registers" },
  scalar_registers: { name: "scalar registers", unit: "registers" },
};
const MOST_NOTES = 100;

const figure = (text, mood = "") => make("b", mood, text);
const note = (...parts) => make("p", "", parts);
const prose = (...parts) => make("p", "prose", parts);
const body = (figures, notes) => [make("p", "figure", figures), make("div", "notes", notes)];
const card = (id, title, ...parts) => Object.assign(make("div", "card", make("h2", "", title), parts), { id });

function limitRows({ occupancy_limits: limits, occupancy_limited_by: tightest }) {
  return Object.keys(RESOURCES).filter((key) => limits[key]).map((key) => {
    const style = key === tightest ? "tightest" : "", { waves } = limits[key];
    const pips = Array.from({ length: limits.hardware.waves }, (_, index) => make("i", index < waves ? "on" : ""));
    return [make("span", style, RESOURCES[key].name), make("span", `pips ${style}`, pips), make("span", style, String(waves))];
  });
}

function tellOfLimit({ occupancy_limits: limits, occupancy_limited_by: tightest }) {
  const resource = RESOURCES[tightest], { used, for_more: forMore } = limits[tightest];
  if (!limits.vector_registers) return "Each thread has registers of its own. Workgroup memory may allow fewer, and is not modelled.";
  if (!resource) return "As many as the hardware holds.";
  const advice = forMore ? `, and ${count(forMore)} would allow more.` : ".";
  return `Limited by ${resource.name}: it takes ${count(used)} ${resource.unit}${advice}`;
}

function occupancyCard({ figures }) {
  const most = figures.occupancy_limits.hardware.waves, rows = limitRows(figures);
  const amount = [figure(String(figures.occupancy), figures.occupancy === most ? "good" : ""), ` of ${most} ${rows.length ? "waves" : "threads"}`];
  const text = body(amount, prose(tellOfLimit(figures)));
  if (!rows.length) return card("occupancy", "Occupancy", text);
  const element = card("occupancy", "Occupancy", make("div", "halves", make("div", "", text), make("div", "limits", rows)));
  element.classList.add("wide");
  return element;
}

function registersCard(routine, go) {
  const { vector_registers: vectors, scalar_registers: scalars, vector_pressure: pressure } = routine.figures;
  const place = placeOf(routine.originOf(routine.peak)) || `0x${addressOf(routine, routine.peak)}`;
  const amounts = routine.isKernel
    ? [figure(String(vectors)), " vector\u2002", figure(String(scalars)), " scalar"]
    : "Counted in its callers";
  return card("registers", "Registers", body(amounts, [
    note(`At most ${counted(pressure.peak, "vector")} live`),
    note("at ", link(place, () => go("code", routine.peak))),
    routine.figures.workgroup_bytes && note(`${count(routine.figures.workgroup_bytes)} B workgroup memory`),
  ]));
}

function codeCard({ code }) {
  const units = ["vector", "scalar", "memory", "control", "wait"]
    .map((name) => ({ name, amount: sum(code, (one) => one.unit === name) })).filter(({ amount }) => amount);
  const bars = units.map(({ name, amount }) => inColour(Object.assign(make("i", ""), { style: `flex: ${amount}` }), name));
  return card("size", "Code", body([figure(count(code.length)), " instructions"], [
    make("div", "mix", bars),
    units.map(({ name, amount }) => inColour(make("span", "key", `${brief(amount)} ${name}`), name)),
  ]));
}

function spillsCard(routine, go) {
  const { spills, reloads, private_bytes: bytes } = routine.figures;
  const first = routine.code.findIndex((one) => one.role === "spill");
  const inLoops = sum(routine.code, (one) => one.depth > 0 && (one.role === "spill" || one.role === "reload"));
  const amounts = spills.length ? [figure(count(spills.length), "bad"), ` and ${counted(reloads, "reload")}`] : figure("None", "good");
  return card("spills", "Spills", body(amounts, [
    inLoops && note(`${count(inLoops)} of these in loops`),
    routine.isKernel && note(bytes ? `${count(bytes)} B scratch per item` : "No scratch memory"),
    first >= 0 && note(link("Go to the first", () => go("code", first))),
  ]));
}

// The checks of one place and kind, as an unrolled loop has them, share a note.
function checksCard(routine, go) {
  const groups = new Map();
  for (const check of routine.checks) addTo(groups, `${placeOf(check)} ${check.memory} ${check.access}`, check);
  const notes = [...groups.values()].slice(0, MOST_NOTES).map((group) => {
    const [check] = group, column = ["source", "input", "ir"].find((name) => check[name] >= 0);
    const what = `${check.memory} ${check.access}${group.length > 1 ? ` × ${group.length}` : ""}`;
    return note(column && [link(placeOf(check) || "in the IR", () => go(column, check[column])), " "], what);
  });
  const left = routine.checks.length;
  return card("checks", "Bounds checks", left
    ? body([figure(count(left)), left === 1 ? " remains" : " remain"], notes)
    : body([figure("None", "good"), " remain"], prose("No access in memory needs one at run time.")));
}

function runCard(routine, go) {
  const total = statistics.executed.instructions, column = routine.costs.source.size ? "source" : "input";
  if (!routine.runs) return card("run", "Run", body("Not run", prose(`The launch was of ${statistics.kernel}, and never came here.`)));
  const hottest = [...routine.costs[column]].filter(([, cost]) => cost.runs).sort((a, b) => b[1].runs - a[1].runs);
  return card("run", "Run", body([figure(brief(routine.runs)), " executed"], [
    statistics.estimated && note(`About ${brief(statistics.estimated.cycles)} cycles`),
    hottest.slice(0, MOST_NOTES).map(([row, { runs }]) =>
      note(`${percent(runs / total)} `, link(placeOf({ [column]: row }), () => go(column, row)))),
  ]));
}

function showCards(routine, go) {
  const cards = [routine.isKernel && occupancyCard, registersCard, codeCard, spillsCard,
    facts.isRobust && checksCard, statistics.executed && runCard];
  fill(byId("cards"), cards.filter(Boolean).map((makeCard) => makeCard(routine, go)));
}
