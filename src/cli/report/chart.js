// chart.js - register pressure along the code, with loops, heat, spills and checks beneath it.

class Chart {
  static LEFT = 30; // room for the axis
  static TOP = 6;
  static BAND = 7; // the height of each strip below the plot

  constructor(canvas) {
    Object.assign(this, { canvas, pen: canvas.getContext("2d"), backdrop: document.createElement("canvas") });
    Object.assign(this, { lit: [], view: { first: 0, end: 0 } });
    new ResizeObserver(() => this.routine && this.show(this.routine)).observe(canvas);
  }

  colour(name) {
    return this.styles.getPropertyValue(`--${name}`);
  }

  x(row) {
    return Chart.LEFT + (row / this.routine.code.length) * (this.width - Chart.LEFT);
  }

  y(pressure) {
    return this.floor - (pressure / this.ceiling) * (this.floor - Chart.TOP);
  }

  rowAt(event) {
    const part = (event.offsetX - Chart.LEFT) / (this.width - Chart.LEFT), length = this.routine.code.length;
    return Math.max(0, Math.min(length - 1, Math.floor(part * length)));
  }

  // Neighbours that share a pixel become one column, which shows the greatest of them.
  columns(measure) {
    const code = this.routine.code, step = Math.ceil(code.length / Math.max(1, this.width - Chart.LEFT)), columns = [];
    for (let row = 0; row < code.length; row += step) {
      const end = Math.min(code.length, row + step);
      columns.push({ left: this.x(row), right: this.x(end), value: largest(code.slice(row, end), measure) });
    }
    return columns;
  }

  drawPressure(pen, bank, colour, isFilled) {
    const path = new Path2D();
    for (const { left, right, value } of this.columns((one) => one[bank])) {
      path.lineTo(left, this.y(value));
      path.lineTo(right, this.y(value));
    }
    Object.assign(pen, { strokeStyle: this.colour(colour), fillStyle: this.colour(colour), lineWidth: isFilled ? 1.5 : 1 });
    pen.stroke(path);
    path.lineTo(this.width, this.floor);
    path.lineTo(Chart.LEFT, this.floor);
    pen.globalAlpha = 0.2;
    if (isFilled) pen.fill(path);
    pen.globalAlpha = 1;
  }

  drawLevel(pen, pressure, colour, dashes) {
    pen.strokeStyle = this.colour(colour);
    pen.lineWidth = 1;
    pen.setLineDash(dashes);
    pen.stroke(new Path2D(`M${Chart.LEFT} ${Math.round(this.y(pressure)) + 0.5}H${this.width}`));
    pen.setLineDash([]);
  }

  drawAxis(pen) {
    const step = 2 ** Math.max(0, Math.ceil(Math.log2(this.ceiling / 4)));
    Object.assign(pen, { font: "10px system-ui, sans-serif", textAlign: "right", textBaseline: "middle", fillStyle: this.colour("faint") });
    for (let pressure = 0; pressure <= this.ceiling; pressure += step) {
      this.drawLevel(pen, pressure, "rule", []);
      pen.fillText(pressure, Chart.LEFT - 6, this.y(pressure));
    }
  }

  drawBand(pen, top, colour, strength) {
    pen.fillStyle = this.colour(colour);
    for (const { left, right, value } of this.columns(strength)) {
      pen.globalAlpha = value && 0.08 + 0.92 * value;
      pen.fillRect(Math.floor(left), top, Math.max(1, Math.floor(right) - Math.floor(left)), Chart.BAND - 2);
    }
    pen.globalAlpha = 1;
  }

  // Each layer of loops darkens the strip.
  bands() {
    const { code, mostRuns, loops } = this.routine, deepest = largest(loops, (loop) => loop.depth);
    return [
      { name: "loops", colour: "wait", strength: (one) => one.depth / deepest },
      { name: "spills and reloads", colour: "spill", strength: (one) => (one.role === "spill" ? 1 : one.role === "reload" ? 0.5 : 0) },
      { name: "bounds checks", colour: "check", strength: (one) => Number(one.role === "check") },
      { name: "runs", colour: "heat", strength: (one) => one.runs / mostRuns },
    ].filter((band) => code.some(band.strength));
  }

  // Those that are far above the peak would only flatten the plot.
  levels() {
    const figures = this.routine.figures, { peak, budget } = figures.vector_pressure;
    const vectors = figures.occupancy_limited_by === "vector_registers" && figures.occupancy_limits.vector_registers.for_more;
    return [
      budget <= 1.5 * peak && { name: `spilling above ${budget}`, colour: "spill", pressure: budget },
      vectors && { name: `more waves within ${vectors}`, colour: "good", pressure: vectors },
    ].filter(Boolean);
  }

  show(routine) {
    const { clientWidth: width, clientHeight: height } = this.canvas, figures = routine.figures;
    Object.assign(this, { routine, width, height, styles: getComputedStyle(this.canvas) });
    const bands = this.bands(), levels = this.levels();
    this.floor = height - 6 - Chart.BAND * bands.length;
    this.ceiling = Math.max(4, figures.vector_pressure.peak, figures.scalar_pressure.peak, ...levels.map((level) => level.pressure));
    for (const canvas of [this.canvas, this.backdrop]) {
      Object.assign(canvas, { width: Math.max(1, width * devicePixelRatio), height: Math.max(1, height * devicePixelRatio) });
      canvas.getContext("2d").scale(devicePixelRatio, devicePixelRatio);
    }
    const pen = this.backdrop.getContext("2d");
    this.drawAxis(pen);
    this.drawPressure(pen, "scalars", "scalar", false);
    this.drawPressure(pen, "vectors", "vector", true);
    for (const level of levels) this.drawLevel(pen, level.pressure, level.colour, [5, 4]);
    bands.forEach((band, index) => this.drawBand(pen, this.floor + 5 + index * Chart.BAND, band.colour, band.strength));
    const keys = [{ name: "vector", colour: "vector" }, { name: "scalar", colour: "scalar" }, ...levels, ...bands];
    fill(byId("legend"), make("h2", "", "Register pressure"),
      keys.map((key) => inColour(make("span", key.pressure ? "key level" : "key", key.name), key.colour)));
    this.mark({});
  }

  // What is lit, and the part of the code that its column shows.
  mark(changes) {
    const { pen, width, height, lit, view } = Object.assign(this, changes);
    const end = Math.min(view.end, this.routine.code.length);
    const shade = (from, to, alpha) => {
      pen.globalAlpha = alpha;
      pen.fillRect(from, 0, Math.max(1.5, to - from), height);
    };
    pen.clearRect(0, 0, width, height);
    pen.fillStyle = this.colour("ink");
    if (end - view.first < this.routine.code.length && end > view.first) shade(this.x(view.first), this.x(end), 0.06);
    pen.fillStyle = this.colour("accent");
    let reached = 0;
    for (const row of lit) {
      if (this.x(row) < reached) continue;
      shade(this.x(row), this.x(row + 1), 0.17);
      reached = Math.max(this.x(row + 1), this.x(row) + 1.5);
    }
    pen.globalAlpha = 1;
    pen.drawImage(this.backdrop, 0, 0, width, height);
  }
}
