// The drawing area: strokes or a cropped picture, with undo.

const ERASER_REACH = 12;
const TAP = 4;

function svg(name, attributes) {
  const element = document.createElementNS("http://www.w3.org/2000/svg", name);
  for (const [key, value] of Object.entries(attributes)) element.setAttribute(key, value);
  return element;
}

function distanceToSegment([x, y], [ax, ay], [bx, by]) {
  const [dx, dy] = [bx - ax, by - ay];
  const along = Math.max(0, Math.min(1, ((x - ax) * dx + (y - ay) * dy) / (dx * dx + dy * dy || 1)));
  return Math.hypot(x - ax - along * dx, y - ay - along * dy);
}

export class Stage {
  // A state is { strokes }, or { picture: { blob, url, width, height }, crop }. None is ever mutated.
  state = { strokes: [] };
  history = [];
  erasing = false;
  #marked = [];
  #drag = null;

  constructor(element, { onChange, onMark }) {
    Object.assign(this, { element, onChange, onMark });
    element.onpointerdown = (event) => this.#start(event);
    element.onpointermove = (event) => this.#move(event);
    element.onpointerup = element.onpointercancel = (event) => this.#end(event);
  }

  set(state, previous = this.state) {
    this.history.push(previous);
    this.#show(state);
    this.onChange();
  }

  undo() {
    if (!this.history.length || this.#drag) return;
    this.#show(this.history.pop());
    this.onChange();
  }

  mark(symbols, pins) {
    const margin = 5 / this.element.getScreenCTM().a;
    this.#marked = symbols;
    this.element.querySelector("#marks").replaceChildren(...symbols.map(({ box, position }) =>
      svg("rect", {
        x: box[0] - margin, y: box[1] - margin, rx: margin,
        width: box[2] - box[0] + 2 * margin, height: box[3] - box[1] + 2 * margin,
        class: position in pins ? "pinned" : "",
      })));
  }

  #show(state) {
    const { strokes = [], picture, crop } = (this.state = state);
    const [image, ink, shade] = this.element.children;
    ink.replaceChildren(...strokes.map((points) => svg("path", { d: `M${points[0]}L${points.join(" ")}` })));
    image.style.display = picture ? "" : "none";
    shade.setAttribute("d", "");
    if (!picture) return this.element.removeAttribute("viewBox");
    const { url, width, height } = picture;
    this.element.setAttribute("viewBox", `0 0 ${width} ${height}`);
    for (const [key, value] of Object.entries({ href: url, width, height })) {
      if (image.getAttribute(key) != value) image.setAttribute(key, value);
    }
    if (crop) shade.setAttribute("d", `M0 0H${width}V${height}H0Z M${crop[0]} ${crop[1]}H${crop[2]}V${crop[3]}H${crop[0]}Z`);
  }

  #point({ clientX, clientY }) {
    const { x, y } = new DOMPoint(clientX, clientY).matrixTransform(this.element.getScreenCTM().inverse());
    return [Math.round(x * 10) / 10, Math.round(y * 10) / 10];
  }

  #start(event) {
    const eraserEnd = event.button === 5;
    if (this.#drag || (event.button !== 0 && !eraserEnd)) return;
    this.element.setPointerCapture(event.pointerId);
    this.#drag = { first: event, before: this.state, points: [], erasing: this.erasing || eraserEnd };
    this.#move(event);
  }

  #move(event) {
    if (event.pointerId !== this.#drag?.first.pointerId) return;
    const { before, points, erasing } = this.#drag;
    const events = event.getCoalescedEvents?.() ?? [];
    const fresh = (events.length ? events : [event]).map((each) => this.#point(each));
    points.push(...fresh);
    if (before.picture) {
      const { width, height } = before.picture;
      const span = (axis, most) => [points[0][axis], points.at(-1)[axis]]
        .map((value) => Math.max(0, Math.min(most, value))).sort((a, b) => a - b);
      const [[left, right], [top, bottom]] = [span(0, width), span(1, height)];
      if (points.length > 1) this.#show({ ...before, crop: [left, top, right, bottom] });
    } else if (erasing) {
      const touched = (stroke) => stroke.some((end, n) =>
        fresh.some((point) => distanceToSegment(point, stroke[n - 1] ?? end, end) < ERASER_REACH));
      this.#show({ strokes: this.state.strokes.filter((stroke) => !touched(stroke)) });
    } else {
      this.#show({ strokes: [...before.strokes, points] });
    }
  }

  #end(event) {
    if (event.pointerId !== this.#drag?.first.pointerId) return;
    const { first, before, points, erasing } = this.#drag;
    this.#drag = null;
    // With the pen a tap is a dot, so there a mark is chosen by its button instead.
    if (before.picture && Math.hypot(event.clientX - first.clientX, event.clientY - first.clientY) < TAP) {
      this.#show(before);
      const [x, y] = points[0];
      const hit = this.#marked.find(({ box }) => box[0] <= x && x <= box[2] && box[1] <= y && y <= box[3]);
      if (hit) this.onMark(hit);
    } else if (before.picture || !erasing || this.state.strokes.length < before.strokes.length) {
      this.set(this.state, before);
    }
  }
}
