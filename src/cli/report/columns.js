// columns.js - what the four columns show of a routine, and what the status line says of a row.

const addressOf = (routine, row) => (routine.address + routine.code[row].offset).toString(16);
const lineNumbers = (most, of) => ({ head: "", width: Math.max(2, String(most).length), of });

// Lines that come from one line of the source share a colour.
const hueOf = (origin) => (origin ? (sourceRows.length ? origin.source : origin.input) : -1);

function costCells(routine, column) {
  const costs = routine.costs[column], hottest = largest([...costs.values()], (cost) => cost.runs);
  const share = ({ runs }) => (runs ? { text: percent(runs / statistics.executed.instructions), style: "heat", part: runs / hottest } : {});
  return [
    { head: "code", width: 4, of: (_, index) => ({ text: costs.has(index) && brief(costs.get(index).instructions) }) },
    routine.runs && { head: "runs", width: 4, of: (_, index) => share(costs.get(index) ?? {}) },
  ];
}

function colourSource({ isInComment }, text) {
  const end = !isInComment ? 0 : text.includes("*/") ? text.indexOf("*/") + 2 : text.length;
  return [end && make("span", "comment", text.slice(0, end)), colour(text.slice(end), "source")];
}

function describeOrigin(routine, column, index, nodes) {
  const lines = routine.irOf[column].get(index);
  return {
    nodes,
    classes: lines ? "" : "idle",
    hue: lines ? hueOf(routine.ir[lines[0]]) : -1,
    tag: routine.checks.some((check) => check[column] === index) && "check",
  };
}

const COLUMNS = {
  source: (routine) => ({
    rows: sourceRows,
    subtitle: facts.sources.map((source) => fileNameOf(source.name)).join(", "),
    cells: [lineNumbers(sourceRows.length, ({ line }) => ({ text: line && String(line) })), ...costCells(routine, "source")],
    describe: (row, text, index) =>
      row.line ? describeOrigin(routine, "source", index, colourSource(row, text)) : { nodes: text, classes: "file" },
  }),

  input: (routine) => ({
    rows: inputRows,
    subtitle: facts.isTranslated ? "as it was translated" : fileNameOf(facts.name),
    cells: [lineNumbers(inputRows.length, (_, index) => ({ text: String(index + 1) })), ...costCells(routine, "input")],
    describe: (_, text, index) => describeOrigin(routine, "input", index, colour(text, "input")),
  }),

  ir: (routine) => ({
    rows: routine.ir,
    subtitle: "after the last pass",
    cells: costCells(routine, "ir").slice(0, 1),
    describe: (line, text, index) => ({
      nodes: [!line.isLabel && " ", colour(text, "ir")],
      classes: line.isLabel && index > 0 ? "starts" : "",
      hue: hueOf(line),
      tag: line.isCheck && "check",
    }),
  }),

  code: (routine) => ({
    rows: routine.code,
    subtitle: statistics.target,
    cells: codeCells(routine),
    describe: (instruction, text, index) => {
      const mnemonic = MNEMONIC.exec(text)?.[0] ?? "";
      return {
        nodes: [make("span", instruction.unit, mnemonic), colour(text.slice(mnemonic.length), "code")],
        classes: [instruction.isTarget && "starts", routine.runs && !instruction.runs && "idle"].filter(Boolean).join(" "),
        hue: hueOf(routine.originOf(index)),
        tag: instruction.role in TAGS && instruction.role,
      };
    },
  }),
};

const activeShare = (routine, { runs, lanes }) => lanes / runs / lanesInWave(routine);

function codeCells(routine) {
  const { peak, budget } = routine.figures.vector_pressure, depth = Math.min(4, largest(routine.loops, (loop) => loop.depth));
  const place = ({ isTarget, offset }, index) => (isTarget ? { text: `L${offset}`, style: "label" } : { text: addressOf(routine, index) });
  const heat = ({ runs }) => (runs ? { text: brief(runs), style: "heat", part: runs / routine.mostRuns } : {});
  const lanes = (one) => (one.runs ? { text: percent(activeShare(routine, one)), style: activeShare(routine, one) < 0.5 ? "few" : "" } : {});
  const live = ({ vectors }) => ({ text: String(vectors), style: vectors > budget ? "live over" : "live", part: vectors / (peak || 1) });
  const diverges = routine.code.some((one) => one.lanes < one.runs * lanesInWave(routine));
  return [
    { head: "at", width: Math.max(4, String(routine.code.at(-1).offset).length + 1), of: place },
    routine.runs && { head: "runs", width: 5, of: heat },
    diverges && { head: "lanes", width: 5, of: lanes },
    { head: "live", width: 5, of: live },
    depth && { head: "", width: (depth - 1) / 2, of: (one) => ({ style: "loops", depth: one.depth }) },
  ];
}

const PURPOSES = {
  setup: "sets the kernel up",
  control: "steers the wave",
  copy: "copies a value between registers",
  spill: "spills the lit value",
  reload: "reloads the lit value",
  wait: "waits",
  check: "part of a bounds check",
};

function tellOfInstruction(routine, row) {
  const one = routine.code[row];
  return [
    `0x${addressOf(routine, row)}`,
    placeOf(routine.originOf(row)),
    PURPOSES[one.role],
    `${one.vectors} vector and ${one.scalars} scalar values live`,
    one.depth && (one.depth > 1 ? `in ${one.depth} loops` : "in a loop"),
    routine.runs && (one.runs ? `ran ${counted(one.runs, "time")}, with ${percent(activeShare(routine, one))} of the lanes` : "never ran"),
  ];
}

function tellOfLine(routine, column, row, relatives) {
  const place = placeOf(column === "ir" ? routine.ir[row] : { [column]: row });
  const runs = sum(relatives.code, (index) => routine.code[index].runs);
  const checks = routine.checks.filter((check) => check[column] === row);
  if (!relatives.code.length) return [place, `no machine code in ${routine.name}`];
  return [
    place,
    `${relatives.isMerged ? "no code of its own: used by" : "became"} ${counted(relatives.code.length, "instruction")}`,
    `up to ${largest(relatives.code, (index) => routine.code[index].vectors)} vector values live`,
    runs && `${percent(runs / statistics.executed.instructions)} of all that ran`,
    checks.length && counted(checks.length, "bounds check"),
  ];
}
