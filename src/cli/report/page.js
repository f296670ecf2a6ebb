// page.js - what is chosen and pointed at, and the mouse and keys that change it.

const DWELL = 120; // milliseconds of pointing, after which the other columns scroll

const panes = [
  sourceRows.length && new Pane("source", "Source", 37),
  new Pane("input", inputKind, 37),
  new Pane("ir", "Seawall IR", 26),
  new Pane("code", "Machine code", 37),
].filter(Boolean);
const paneNamed = (name) => panes.find((pane) => pane.name === name);
const openPanes = () => panes.filter((pane) => !pane.element.hidden);
const chart = new Chart(document.querySelector("canvas"));

// `chosen` and `pointed` are each a column, a row and its relatives, or null.
const state = { routine: null, chosen: null, pointed: null, timer: 0 };
const spotAt = (column, row) => ({ column, row, relatives: state.routine.relatives(column, row) });

// What is shown

function otherHomeOf({ column, row, relatives }) {
  if (relatives.ir.length || (column !== "source" && column !== "input")) return -1;
  return facts.functions.findIndex(({ ir }) => ir.some(([, origin]) => readOrigin(origin)[column] === row));
}

function tell(spot) {
  if (!spot) return ["Point at a line to see its relatives, and click to keep them. Press ? for the keys."];
  if (spot.column === "code") return tellOfInstruction(state.routine, spot.row);
  const home = spot === state.chosen ? otherHomeOf(spot) : -1;
  const visit = () => (showRoutine(home), choose(spot.column, spot.row));
  return [tellOfLine(state.routine, spot.column, spot.row, spot.relatives), home >= 0 && link(`see it in ${facts.functions[home].name}`, visit)];
}

function refresh() {
  const { chosen, pointed } = state, main = chosen ?? pointed;
  for (const pane of panes)
    pane.light(main?.relatives[pane.name] ?? [], pointed?.relatives[pane.name] ?? [], chosen?.column === pane.name ? chosen.row : -1);
  chart.mark({ lit: (pointed ?? chosen)?.relatives.code ?? [], view: paneNamed("code").view() });
  fill(byId("status"), tell(pointed ?? chosen).flat(Infinity).filter(Boolean).map((part) => make("span", "", part)));
}

function remember() {
  const place = state.chosen ? `&${state.chosen.column}=${state.chosen.row + 1}` : "";
  try {
    history.replaceState(null, "", `#function=${state.routine.index + 1}${place}`);
  } catch {
    // A page that is shown inside another may not change its address.
  }
}

function choose(column, row) {
  const pane = paneNamed(column);
  clearTimeout(state.timer);
  if (pane.element.hidden) setOpen(pane, true);
  Object.assign(state, { chosen: spotAt(column, row), pointed: null });
  for (const other of panes) if (other !== pane) other.reveal(state.chosen.relatives[other.name]);
  pane.follow(row);
  if (document.activeElement !== byId("search")) pane.lines.focus({ preventScroll: true });
  refresh();
  remember();
}

// The columns stay put while a line is chosen, or while the pointer only passes over.
function point(column, row, from) {
  if (row < 0 ? !state.pointed : state.pointed?.column === column && state.pointed.row === row) return;
  const isChosen = state.chosen?.column === column && state.chosen.row === row;
  const spot = (state.pointed = row < 0 || isChosen ? null : spotAt(column, row));
  clearTimeout(state.timer);
  if (spot && !state.chosen)
    state.timer = setTimeout(() => panes.forEach((pane) => pane !== from && pane.reveal(pane.name === column ? [row] : spot.relatives[pane.name])), DWELL);
  refresh();
}

function letGo() {
  state.chosen = state.pointed = null;
  refresh();
  remember();
}

function showRoutine(index) {
  const routine = routineAt(index), lanes = lanesInWave(routine), isAmd = statistics.target.startsWith("gfx");
  Object.assign(state, { routine, chosen: null, pointed: null });
  document.title = visible(`${routine.name} · ${statistics.target} · Seawall`);
  fill(byId("name"), routine.name);
  byId("functions").selectedIndex = index;
  const chips = [facts.name, statistics.target, lanes && `${isAmd ? "wave" : "SIMD"}${lanes}`, facts.isRobust && "robust",
    routine.runs && `${counted(statistics.workgroups, "workgroup")} of ${statistics.workgroup_size.join(" × ")}`];
  fill(byId("chips"), chips.filter(Boolean).map((text) => make("span", "chip", text)));
  showCards(routine, choose);
  chart.show(routine);
  for (const pane of panes) {
    pane.show(COLUMNS[pane.name](routine));
    const rows = [...(routine.irOf[pane.name]?.keys() ?? [])];
    if (rows.length) pane.scrollToRow(rows[0]);
  }
  refresh();
}

// The columns' arrangement

function setOpen(pane, isOpen) {
  if (!isOpen && openPanes().length === 1) return;
  pane.element.hidden = !isOpen;
  pane.toggle.ariaPressed = isOpen;
  for (const other of panes) other.grip.hidden = other.element.hidden || other === openPanes().at(-1);
  if (isOpen && state.chosen) pane.reveal(state.chosen.relatives[pane.name]);
}

function dragGrip(pane, event) {
  const pair = [pane, openPanes()[openPanes().indexOf(pane) + 1]].map(({ element }) => element);
  const shares = sum(pair, (element) => Number(element.style.getPropertyValue("--share")));
  const left = pair[0].getBoundingClientRect().left, right = pair[1].getBoundingClientRect().right;
  const part = Math.max(0.1, Math.min(0.9, (event.clientX - left) / (right - left)));
  withProperties(pair[0], { share: shares * part });
  withProperties(pair[1], { share: shares * (1 - part) });
}

function onDrag(element, action) {
  element.addEventListener("pointerdown", (event) => element.setPointerCapture(event.pointerId));
  element.addEventListener("pointermove", (event) => element.hasPointerCapture(event.pointerId) && action(event));
}

function setUpPane(pane) {
  pane.toggle = make("button", "", pane.title);
  pane.toggle.addEventListener("click", () => setOpen(pane, pane.element.hidden));
  pane.grip = make("div", "grip");
  onDrag(pane.grip, (event) => dragGrip(pane, event));
  pane.lines.addEventListener("mousemove", (event) => point(pane.name, pane.rowAt(event), pane));
  pane.lines.addEventListener("mouseleave", () => point(pane.name, -1));
  pane.lines.addEventListener("click", (event) => {
    const row = pane.rowAt(event);
    if (row < 0 || !getSelection().isCollapsed) return;
    const label = event.target.matches(".text .label") ? pane.rows.findIndex(({ offset }) => `L${offset}` === event.target.textContent) : -1;
    if (label >= 0) choose("code", label);
    else if (row === pane.chosen) letGo();
    else choose(pane.name, row);
  });
  pane.lines.addEventListener("focus", () => (state.pane = pane));
  byId("toggles").append(pane.toggle);
  byId("panes").append(pane.element, pane.grip);
}

// Keys

const currentPane = () => (openPanes().includes(state.pane) ? state.pane : openPanes().at(-1));

// The chosen row, or else the first related one in view.
function currentRow(pane) {
  const { first } = pane.view(), lit = [...pane.lit];
  return pane.chosen >= 0 ? pane.chosen : lit.find((row) => row >= first) ?? lit[0] ?? first;
}

function moveBy(distance) {
  const pane = currentPane(), step = pane.chosen < 0 && Math.abs(distance) === 1 ? 0 : distance;
  choose(pane.name, Math.max(0, Math.min(pane.rows.length - 1, currentRow(pane) + step)));
}

function moveAcross(step) {
  const pane = openPanes()[openPanes().indexOf(currentPane()) + step];
  if (pane) choose(pane.name, Math.min(pane.rows.length - 1, currentRow(pane)));
}

// It goes round. False if no row passes the test.
function seek(pane, step, test) {
  const length = pane.rows.length, start = currentRow(pane) - (pane.chosen < 0 ? step : 0);
  for (let distance = 1; distance <= length; distance++) {
    const row = (start + step * distance + 2 * length) % length;
    if (!test(pane.rows[row], row)) continue;
    choose(pane.name, row);
    return true;
  }
  return false;
}

const seekSpill = (step) => seek(paneNamed("code"), step, ({ role }) => role === "spill" || role === "reload");
const seekCheck = (step) => seek(paneNamed("code"), step, ({ role }, row) => role === "check" && state.routine.code[row - 1]?.role !== "check");
const pageLength = () => Math.max(2, currentPane().view().end - currentPane().view().first - 1);

function seekHeat() {
  const starts = state.routine.hotStretches();
  if (starts.length) choose("code", starts[(starts.indexOf(paneNamed("code").chosen) + 1) % starts.length]);
}

function followBranch() {
  const target = state.routine.code[paneNamed("code").chosen]?.target;
  if (target >= 0) choose("code", target);
}

function turnTo(index) {
  showRoutine((index + facts.functions.length) % facts.functions.length);
  remember();
}

function setTheme(isDark) {
  document.documentElement.dataset.theme = isDark ? "dark" : "light";
  if (state.routine) chart.show(state.routine);
}

const KEYS = {
  ArrowUp: () => moveBy(-1),
  ArrowDown: () => moveBy(1),
  PageUp: () => moveBy(-pageLength()),
  PageDown: () => moveBy(pageLength()),
  Home: () => moveBy(-Infinity),
  End: () => moveBy(Infinity),
  ArrowLeft: () => moveAcross(-1),
  ArrowRight: () => moveAcross(1),
  Enter: followBranch,
  Escape: letGo,
  n: () => panes.forEach((pane) => pane.chosen < 0 && pane.revealNext()),
  p: () => choose("code", state.routine.peak),
  s: () => seekSpill(1),
  S: () => seekSpill(-1),
  b: () => seekCheck(1),
  B: () => seekCheck(-1),
  h: seekHeat,
  "[": () => turnTo(state.routine.index - 1),
  "]": () => turnTo(state.routine.index + 1),
  "/": () => byId("search").select(),
  t: () => setTheme(document.documentElement.dataset.theme !== "dark"),
  "?": () => byId("help").showModal(),
};

function onKey(event) {
  const isTaken = event.target.matches("input, select, dialog, dialog *") || (event.key === "Enter" && event.target.matches("button"));
  const isShortcut = event.metaKey || event.ctrlKey !== event.altKey || (event.altKey && event.key.length > 1); // AltGr is both
  if (isTaken || isShortcut || !Object.hasOwn(KEYS, event.key)) return;
  event.preventDefault();
  KEYS[event.key]();
}

function onSearchKey(event) {
  const wanted = event.target.value.toLowerCase();
  if (event.key === "Escape") currentPane().lines.focus();
  if (event.key !== "Enter" || !wanted) return;
  const others = openPanes().filter((pane) => pane !== currentPane());
  const found = [currentPane(), ...others].find((pane) => seek(pane, event.shiftKey ? -1 : 1, ({ text }) => text.toLowerCase().includes(wanted)));
  state.pane = found ?? state.pane;
  event.target.ariaInvalid = !found;
}

// Starting

function setUpChart() {
  const { canvas } = chart, code = paneNamed("code"), pick = (event) => choose("code", chart.rowAt(event));
  canvas.addEventListener("mousemove", (event) => event.buttons || point("code", chart.rowAt(event)));
  canvas.addEventListener("mouseleave", () => point("code", -1));
  canvas.addEventListener("click", pick);
  onDrag(canvas, pick);
  code.lines.addEventListener("scroll", () => chart.mark({ view: code.view() }));
}

function setUpHeader() {
  const list = byId("functions"), quoted = (word) => (/^[-\w=.,:/@+]+$/.test(word) ? word : `'${word.replaceAll("'", "'\\''")}'`);
  fill(list, facts.functions.map(({ name, isKernel }) => make("option", "", name, !isKernel && " (function)")));
  (facts.functions.length > 1 ? byId("name") : list).hidden = true;
  list.addEventListener("change", () => turnTo(list.selectedIndex));
  byId("search").addEventListener("keydown", onSearchKey);
  byId("search").addEventListener("input", (event) => (event.target.ariaInvalid = false));
  byId("theme").addEventListener("click", KEYS.t);
  byId("open-help").addEventListener("click", KEYS["?"]);
  fill(byId("release"), facts.release);
  fill(byId("command"), ["seawall", "report", ...facts.words].map(quoted).join(" "));
}

// An address may end in #function=2&source=14, where both count from 1.
function goToAddress() {
  const wanted = new URLSearchParams(location.hash.slice(1)), numbered = (name) => Number(wanted.get(name)) - 1;
  const usual = [facts.functions.findIndex((one) => one.isChosen), facts.functions.findIndex((one) => one.isKernel), 0];
  showRoutine([numbered("function"), ...usual].find((index) => facts.functions[index]));
  const pane = panes.find(({ name, rows }) => rows[numbered(name)]);
  if (pane) choose(pane.name, numbered(pane.name));
}

function start() {
  const prefersDark = matchMedia("(prefers-color-scheme: dark)");
  setTheme(prefersDark.matches);
  prefersDark.addEventListener("change", () => setTheme(prefersDark.matches));
  panes.forEach(setUpPane);
  for (const pane of panes) setOpen(pane, pane.name !== "input" || !sourceRows.length);
  setUpHeader();
  goToAddress();
  setUpChart();
  addEventListener("keydown", onKey);
  addEventListener("hashchange", goToAddress);
}

start();
