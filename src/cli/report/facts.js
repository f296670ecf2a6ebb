// facts.js - reads what page.c wrote, and finds each line's relatives. Rows count from 0 here, and -1 is none.

const facts = JSON.parse(byId("facts").textContent);
const statistics = facts.statistics;
const ROLES = ["work", "setup", "control", "copy", "spill", "reload", "wait", "check"];
const linesOf = (text) => text.replace(/^\ufeff/, "").replace(/\r?\n$/, "").split(/\r?\n/);
const fileNameOf = (path) => path.slice(path.lastIndexOf("/") + 1);

const inputRows = linesOf(facts.input).map((text) => ({ text }));
const inputKind = /^\s*OpCapability\b/m.test(facts.input) ? "SPIR-V"
  : facts.input.startsWith("seawall-ir") ? "IR as read" : "LLVM IR";

// All the files follow one another in one column, each under its name if there are several.
const sourceRows = [];
for (const source of facts.sources) {
  if (facts.sources.length > 1) sourceRows.push({ text: source.name, source, line: 0 });
  source.first = sourceRows.length;
  let isInComment = false;
  linesOf(source.text).forEach((text, index) => {
    sourceRows.push({ text, source, line: index + 1, isInComment });
    for (const [mark] of text.matchAll(/\/\*|\*\/|\/\/(?!.*\*\/).*/g))
      isInComment = mark === "/*" || (isInComment && mark !== "*/");
  });
  source.count = sourceRows.length - source.first;
}

function readOrigin([inputLine, file, line]) {
  const source = facts.sources[file - 1];
  return {
    input: inputLine <= inputRows.length ? inputLine - 1 : -1,
    source: source && line <= source.count ? source.first + line - 1 : -1,
  };
}

// `origin` may be missing.
function placeOf(origin) {
  const row = sourceRows[origin?.source];
  if (row) return facts.sources.length > 1 ? `${fileNameOf(row.source.name)}:${row.line}` : `line ${row.line}`;
  return origin?.input >= 0 ? `${sourceRows.length ? `${inputKind} ` : ""}line ${origin.input + 1}` : "";
}

const MNEMONIC = /^(?:\([^)]*\)\s*)*[\w.]+/;

function unitOf(text, role) {
  const name = MNEMONIC.exec(text)?.[0] ?? "";
  if (role === "wait" || /^s_barrier|wait$/.test(name)) return "wait";
  if (/^s_(c?branch|endpgm|s\w+pc_|trap)|(^|\s)(if|else|endif|while)$/.test(name)) return "control";
  if (/^(s_(buffer_)?load|ds_|global_|flat_|scratch_|buffer_)|\bsend/.test(name)) return "memory";
  return /^s_/.test(name) || text.includes("(1|M") ? "scalar" : "vector";
}

function addTo(map, key, item) {
  if (map.has(key)) map.get(key).push(item);
  else map.set(key, [item]);
}

// A kernel or function. One is made only when it is first shown.
class Routine {
  constructor(index) {
    const given = facts.functions[index];
    const rank = facts.functions.slice(0, index).filter((other) => other.isKernel === given.isKernel).length;
    Object.assign(this, { index, name: given.name, isKernel: given.isKernel, address: given.address });
    this.figures = (given.isKernel ? statistics.kernels : statistics.functions)[rank];
    this.readIr(given.ir);
    this.readCode(given.code);
    this.checks = given.checks.map(([access, memory, origin, line]) => ({ access, memory, ...readOrigin(origin), ir: line - 1 }));
    this.checks.sort((a, b) => a.source - b.source || a.input - b.input);
    this.findLoops();
    if (given.address || given.isChosen) this.readProfile(); // Intel's kernels all start at 0
    this.addUp();
  }

  readIr(lines) {
    this.ir = lines.map(([text, origin, isLabel, isCheck]) => ({ text, ...readOrigin(origin), isLabel, isCheck, code: [] }));
    this.irOf = { source: new Map(), input: new Map() };
    this.users = new Map();
    this.ir.forEach((line, index) => {
      const names = line.text.match(/%\d+/g) ?? [];
      line.value = line.text.startsWith("%") ? names.shift() : "";
      for (const name of names) addTo(this.users, name, index);
      for (const column of ["source", "input"]) if (line[column] >= 0) addTo(this.irOf[column], line[column], index);
    });
  }

  readCode(instructions) {
    this.code = instructions.map(([text, offset, number, first, second, target, vectors, scalars]) => {
      const role = ROLES[number], ir = [...new Set([first, second])].filter(Boolean).map((line) => line - 1);
      text = text.replace(/\s+/g, " ").trim();
      return { text, offset, role, unit: unitOf(text, role), ir, target: target - 1, vectors, scalars, runs: 0, lanes: 0 };
    });
    this.code.forEach((instruction, index) => {
      for (const line of instruction.ir) this.ir[line].code.push(index);
      if (instruction.target >= 0) this.code[instruction.target].isTarget = true;
    });
  }

  // A loop reaches from a label to the last branch back to it.
  findLoops() {
    const ends = new Map();
    this.code.forEach(({ target }, index) => target >= 0 && target <= index && ends.set(target, index));
    const closing = new Set(ends.values());
    let depth = 0;
    this.code.forEach((instruction, index) => {
      depth += ends.has(index);
      instruction.depth = depth;
      depth -= closing.has(index);
    });
    this.loops = [...ends].map(([start, end]) => ({ start, end, depth: this.code[start].depth }));
  }

  readProfile() {
    const byAddress = new Map(this.code.map((instruction) => [this.address + instruction.offset, instruction]));
    for (const [address, runs, lanes] of facts.profile)
      if (byAddress.has(address)) Object.assign(byAddress.get(address), { runs, lanes });
  }

  // What each line of the other columns costs. An instruction with two operations counts for its first.
  addUp() {
    this.costs = { source: new Map(), input: new Map(), ir: new Map() };
    for (const { ir: [line], runs } of this.code) {
      if (line === undefined) continue;
      for (const [column, row] of [["source", this.ir[line].source], ["input", this.ir[line].input], ["ir", line]]) {
        const cost = this.costs[column].get(row) ?? { instructions: 0, runs: 0 };
        if (row >= 0) this.costs[column].set(row, { instructions: cost.instructions + 1, runs: cost.runs + runs });
      }
    }
    this.runs = sum(this.code, (instruction) => instruction.runs);
    this.mostRuns = largest(this.code, (instruction) => instruction.runs);
    this.peak = this.code.findIndex(({ offset }) => this.address + offset === this.figures.vector_pressure.address);
  }

  // Selection often makes one instruction of several lines, and then the code is their user's.
  codeOfUsers(line) {
    let lines = [line];
    for (let depth = 0; depth < 4; depth++) {
      lines = [...new Set(lines.flatMap((index) => this.users.get(this.ir[index].value) ?? []))];
      const code = lines.flatMap((index) => this.ir[index].code);
      if (code.length) return code;
    }
    return [];
  }

  // By column, its related rows in order.
  relatives(column, row) {
    const ir = column === "ir" ? [row] : column === "code" ? this.code[row].ir : this.irOf[column].get(row) ?? [];
    const own = ir.flatMap((line) => this.ir[line].code);
    const code = own.length ? own : ir.flatMap((line) => this.codeOfUsers(line));
    const found = { source: ir.map((line) => this.ir[line].source), input: ir.map((line) => this.ir[line].input), ir, code };
    for (const name of Object.keys(found))
      found[name] = [...new Set(found[name].concat(name === column ? row : []))].filter((at) => at >= 0).sort((a, b) => a - b);
    return { ...found, isMerged: !own.length && code.length > 0 };
  }

  originOf(row) {
    return this.ir[this.code[row].ir[0]];
  }

  // The starts of runs of instructions that ran equally often, the costliest first.
  hotStretches() {
    const stretches = [];
    this.code.forEach(({ runs }, index) => {
      if (runs !== this.code[index - 1]?.runs) stretches.push({ start: index, runs: 0 });
      stretches.at(-1).runs += runs;
    });
    return stretches.filter(({ runs }) => runs).sort((a, b) => b.runs - a.runs).map(({ start }) => start);
  }
}

const routines = [];
const routineAt = (index) => (routines[index] ??= new Routine(index));
const lanesInWave = (routine) => (routine.isKernel ? routine.figures : statistics.kernels[0])?.subgroup_size;
