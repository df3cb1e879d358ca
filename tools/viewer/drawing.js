// Draws a plan, and moves the view over it. Text only ever enters the page as text nodes.

const byId = (id) => document.getElementById(id);

function element(tag, className, ...children) {
  const made = document.createElement(tag);
  if (className) made.className = className;
  made.append(...children);
  return made;
}

const svgElement = (tag) => document.createElementNS("http://www.w3.org/2000/svg", tag);
const count = (rows) => Math.round(rows).toLocaleString("en");
const milliseconds = (nanoseconds) => (nanoseconds / 1e6).toFixed(3);
const compact = new Intl.NumberFormat("en", { notation: "compact" }).format;

class Drawing {
  static WIDTH = 236;
  static READABLE = 0.8;

  constructor(nodes, onPick) {
    Object.assign(this, { nodes, onPick, boxes: [], x: 0, y: 0, scale: 1 });
    this.view = byId("view");
    this.view.onpointermove = (event) => {
      if (event.buttons === 1) this.move(this.x + event.movementX, this.y + event.movementY, this.scale);
    };
    this.view.addEventListener("wheel", (event) => {
      event.preventDefault();
      if (!event.ctrlKey) return this.move(this.x - event.deltaX, this.y - event.deltaY, this.scale);
      const { left, top } = this.view.getBoundingClientRect();
      this.zoom(Math.exp(-event.deltaY / 300), event.clientX - left, event.clientY - top);
    }, { passive: false });
  }

  // `mark` is the class of the nodes in `changed`. `operators` are measurements, in outline order.
  show(root, { changed = [], mark, operators } = {}) {
    this.boxes = root === null ? [] : unfold(this.nodes, root);
    assignColumns(this.boxes);
    this.height = operators ? 76 : 58;
    const marked = new Set(changed);
    const slowest = operators?.reduce((most, one) => Math.max(most, one.nanoseconds), 1);
    const edges = svgElement("svg");
    const cards = this.boxes.map((box, index) => {
      box.x = box.column * (Drawing.WIDTH + 18);
      box.y = box.depth * (this.height + 24);
      box.mark = marked.has(box.id) ? mark : "";
      box.measured = operators?.[index];
      if (box.parent) edges.append(this.edge(box));
      return this.card(box, slowest);
    });
    byId("canvas").replaceChildren(edges, ...cards);
    this.focus();
  }

  // Brings the marked nodes into view, or else the top of the plan.
  focus() {
    const changes = this.boxes.filter((box) => box.mark);
    this.frame(changes.length > 0 ? changes : this.boxes, Drawing.READABLE);
  }

  edge(box) {
    const [x1, x2] = [box.parent.x + Drawing.WIDTH / 2, box.x + Drawing.WIDTH / 2];
    const [y1, y2] = [box.parent.y + this.height, box.y];
    const path = svgElement("path");
    path.setAttribute("d", `M${x1} ${y1} C${x1} ${y2} ${x2} ${y1} ${x2} ${y2}`);
    if (box.nested) path.classList.add("nested");
    if (box.measured) path.style.strokeWidth = 1 + Math.log10(1 + (box.measured.rows ?? 0));
    return path;
  }

  card(box, slowest) {
    const { kind, text } = this.nodes[box.id];
    const family = kind.match(/Scan|Filter|Join(?!Filter)|Aggregate/)?.[0].toLowerCase() ?? "";
    const badge = element("i", "", { added: "+ new", removed: "\u2212 old" }[box.mark] ?? "");
    const fields = text.startsWith(kind) ? text.slice(kind.length).trim() : text;
    const card = element("div", `node ${family} ${box.mark}`, element("b", "", kind, badge),
                         element("p", "", fields.slice(0, 200)));
    if (box.measured) {
      const { rows, estimated_rows: guess, nanoseconds } = box.measured;
      const heat = element("div", "heat");
      heat.style.width = `${100 * nanoseconds / slowest}%`;
      card.append(heat, element("small", "", [
        rows === null ? "not run" : `${compact(rows)} ${rows === 1 ? "row" : "rows"}`,
        ...(guess === null ? [] : [`est. ${compact(guess)}`]),
        `${milliseconds(nanoseconds)} ms`].join(" \u00b7 ")));
    }
    card.style.cssText =
      `left: ${box.x}px; top: ${box.y}px; width: ${Drawing.WIDTH}px; height: ${this.height}px`;
    card.onclick = () => this.onPick(this.nodes[box.id], box.measured);
    return card;
  }

  // Centres some boxes. If they do not fit at `leastScale`, it starts from the first of them.
  frame(boxes, leastScale) {
    if (boxes.length === 0) return;
    const span = (axis, size) => {
      const starts = boxes.map((box) => box[axis]);
      return [Math.min(...starts) - 24, Math.max(...starts) + size + 24];
    };
    const [left, right] = span("x", Drawing.WIDTH);
    const [top, bottom] = span("y", this.height);
    const { clientWidth: width, clientHeight: height } = this.view;
    const scale = Math.max(leastScale, Math.min(1, width / (right - left), height / (bottom - top)));
    const middle = (right - left) * scale > width + 1 ? boxes[0].x + Drawing.WIDTH / 2 : (left + right) / 2;
    const y = Math.max(-top * scale, (height - (top + bottom) * scale) / 2);
    this.move(width / 2 - middle * scale, Math.min(y, boxes === this.boxes ? y : 24), scale);
  }

  fit() { this.frame(this.boxes, 0); }

  zoom(factor, x = this.view.clientWidth / 2, y = this.view.clientHeight / 2) {
    const scale = Math.min(2.5, Math.max(0.02, this.scale * factor));
    const ratio = scale / this.scale;
    this.move(x - (x - this.x) * ratio, y - (y - this.y) * ratio, scale);
  }

  move(x, y, scale) {
    Object.assign(this, { x, y, scale });
    byId("canvas").style.transform = `translate(${x}px, ${y}px) scale(${scale})`;
  }
}
