// pane.js - a column of lines. Only those in view exist as elements, so any length stays quick.

const ROW = 18; // as in the style sheet
const WIDEST = 500; // characters
const TAGS = {
  check: { mark: "◆", colour: "check" },
  spill: { mark: "▼", colour: "spill" },
  reload: { mark: "▲", colour: "spill" },
};

class Pane {
  constructor(name, title, share) {
    Object.assign(this, { name, title, rows: [], shown: new Map(), lit: new Set(), pointed: new Set(), chosen: -1 });
    this.subtitle = make("span", "");
    this.related = make("span", "related");
    this.heads = make("div", "heads");
    this.sheet = make("div", "sheet");
    this.lines = make("div", "lines", this.sheet);
    this.ticks = make("div", "ticks");
    const heading = make("div", "title", make("h2", "", title), this.subtitle, this.related);
    this.element = withProperties(make("section", "pane", heading, this.heads, this.lines, this.ticks), { share });
    this.element.id = name;
    Object.assign(this.lines, { tabIndex: 0, role: "listbox", ariaLabel: title });
    this.lines.addEventListener("scroll", () => this.draw());
    new ResizeObserver(() => this.draw()).observe(this.lines);
  }

  // `cells` are the gutter's. `describe` gives a row's text, classes, tag and the line that colours its stripe.
  show({ rows, subtitle, cells, describe }) {
    Object.assign(this, { rows, cells: cells.filter(Boolean), describe, chosen: -1 });
    fill(this.subtitle, subtitle);
    fill(this.heads, make("span", "gutter", this.cells.map((cell) => this.makeCell(cell, { text: cell.head }))));
    const characters = Math.min(WIDEST, largest(rows, (row) => row.text.length)) + sum(this.cells, (cell) => cell.width + 2);
    Object.assign(this.sheet.style, { height: `${(rows.length + 1) * ROW}px`, width: `${characters + 12}ch` });
    this.shown.clear();
    this.sheet.replaceChildren();
    this.lines.scrollTo(0, 0);
    this.light([], [], -1);
  }

  makeCell(cell, { text = "", style = "", ...properties } = {}) {
    return withProperties(make("span", `cell ${style}`, text), { width: cell.width, ...properties });
  }

  makeRow(index) {
    const row = this.rows[index];
    const text = row.text.length > WIDEST ? `${row.text.slice(0, WIDEST)}…` : row.text;
    const { nodes, classes = "", tag, hue = -1 } = this.describe(row, text, index);
    const stripe = withProperties(make("span", hue < 0 ? "stripe none" : "stripe"), { hue: (hue * 137.5) % 360 });
    const mark = inColour(make("span", "cell mark", TAGS[tag]?.mark), TAGS[tag]?.colour);
    const element = make(
      "div", `row ${classes}`,
      make("span", "gutter", this.cells.map((cell) => this.makeCell(cell, cell.of(row, index))), mark, stripe),
      make("span", "text", nodes),
      tag && inColour(make("span", "tag", tag), TAGS[tag].colour));
    Object.assign(element, { id: `${this.name}-${index}`, role: "option", ariaPosInSet: index + 1, ariaSetSize: this.rows.length });
    element.style.top = `${index * ROW}px`;
    return element;
  }

  // The rows that are wholly in view.
  view() {
    const { scrollTop, clientHeight } = this.lines;
    return { first: Math.ceil(scrollTop / ROW), end: Math.floor((scrollTop + clientHeight) / ROW) };
  }

  draw() {
    const view = this.view(), first = Math.max(0, view.first - 10), end = Math.min(this.rows.length, view.end + 10);
    for (const [index, element] of this.shown) {
      if (index >= first && index < end) continue;
      element.remove();
      this.shown.delete(index);
    }
    for (let index = end - 1; index >= first; index--) {
      if (!this.shown.has(index))
        this.shown.set(index, this.sheet.insertBefore(this.makeRow(index), this.shown.get(index + 1) ?? null));
      const element = this.shown.get(index);
      element.classList.toggle("lit", this.lit.has(index));
      element.classList.toggle("pointed", this.pointed.has(index));
      element.classList.toggle("chosen", index === this.chosen);
      element.ariaSelected = index === this.chosen;
    }
  }

  light(lit, pointed, chosen) {
    Object.assign(this, { lit: new Set(lit), pointed: new Set(pointed), chosen });
    this.lines.setAttribute("aria-activedescendant", chosen < 0 ? "" : `${this.name}-${chosen}`);
    fill(this.related, lit.length > 1 && counted(lit.length, "line"));
    const heights = new Set(lit.map((row) => Math.round((200 * row) / this.rows.length) / 2));
    const scrolls = this.view().end - this.view().first < this.rows.length;
    fill(this.ticks, scrolls && [...heights].map((height) => Object.assign(make("i", ""), { style: `top: ${height}%` })));
    this.draw();
  }

  rowAt(event) {
    const element = event.target.closest(".row");
    return element ? Number(element.id.slice(this.name.length + 1)) : -1;
  }

  scrollToRow(row) {
    this.lines.scrollTop = Math.round(row - this.lines.clientHeight / ROW / 3) * ROW;
    this.draw();
  }

  // It stays where it is if one of them can be seen.
  reveal(rows) {
    const { first, end } = this.view();
    if (rows.length && !rows.some((row) => row >= first && row < end)) this.scrollToRow(rows[0]);
  }

  revealNext() {
    const rows = [...this.lit], { end } = this.view();
    if (rows.length) this.scrollToRow(rows.find((row) => row >= end) ?? rows[0]);
  }

  // A step to a neighbour scrolls by as little as will do.
  follow(row) {
    const { first, end } = this.view();
    if (row === first - 1) this.lines.scrollTop = row * ROW;
    else if (row === end) this.lines.scrollTop = (row + 1) * ROW - this.lines.clientHeight;
    else this.reveal([row]);
  }
}
