// A circle on a canvas. The table of friends says the same to a keyboard or a screen reader.

const MOST_LABELLED = 45;

/** @param {number | undefined} group */
function groupColour(group) {
  const colours = themed("groups").split(/\s+/);
  return group === undefined || group < 0 ? themed("soft") : colours[group % colours.length];
}

class Drawing {
  scene = el("canvas", "");
  overlay = el("canvas", "");
  element = el("div", "drawing", this.scene, this.overlay);
  scale = 1;
  centre = { x: 0, y: 0 };
  /** @type {number | undefined} */
  pointedAt;

  /** @param {CircleAnswer} circle @param {AbortSignal} signal */
  constructor(circle, signal) {
    this.circle = circle;
    this.layout = layOut(circle);
    this.element.setAttribute("role", "img");
    this.element.ariaLabel = `${plural(circle.friends.length, "friend")} in their groups`;
    const resizes = new ResizeObserver(() => this.draw());
    resizes.observe(this.element);
    signal.addEventListener("abort", () => resizes.disconnect());
    addEventListener("themechange", () => this.draw(), { signal });
    this.overlay.onpointermove = (event) => this.point(this.friendAt(event));
    this.overlay.onpointerleave = () => this.point(undefined);
    this.overlay.onclick = (event) => {
      const place = this.friendAt(event);
      if (place !== undefined) location.hash = addressOf("profile", circle.friends[place].id);
    };
  }

  get dot() {
    return Math.max(1.6, Math.min(7, 0.26 * this.scale));
  }

  /** @param {Point} point */
  onScreen({ x, y }) {
    return { x: this.centre.x + this.scale * x, y: this.centre.y + this.scale * y };
  }

  /** @param {MouseEvent} event */
  friendAt(event) {
    const distances = this.layout.places.map((place) => {
      const { x, y } = this.onScreen(place);
      return Math.hypot(x - event.offsetX, y - event.offsetY);
    });
    const least = Math.min(...distances);
    return least <= this.dot + 6 ? distances.indexOf(least) : undefined;
  }

  /**
   * Clears it, at the screen's own resolution.
   * @param {HTMLCanvasElement} canvas
   */
  penFor(canvas) {
    canvas.width = this.element.clientWidth * devicePixelRatio;
    canvas.height = this.element.clientHeight * devicePixelRatio;
    const pen = /** @type {CanvasRenderingContext2D} */ (canvas.getContext("2d"));
    pen.scale(devicePixelRatio, devicePixelRatio);
    return pen;
  }

  fit() {
    const { clientWidth: width, clientHeight: height } = this.element;
    const discs = [...this.layout.discs, { x: 0, y: 0, radius: 2 }];
    /** @param {"x" | "y"} axis */
    const span = (axis) => [Math.min(...discs.map((disc) => disc[axis] - disc.radius)), Math.max(...discs.map((disc) => disc[axis] + disc.radius))];
    const [[left, right], [top, bottom]] = [span("x"), span("y")];
    this.scale = Math.min((width - 40) / (right - left), (height - 16) / (bottom - top), 70);
    this.centre = { x: (width - this.scale * (left + right)) / 2, y: (height - this.scale * (top + bottom)) / 2 };
  }

  draw() {
    if (this.element.clientWidth === 0) return;
    this.fit();
    const { circle, layout } = this;
    const pen = this.penFor(this.scene);
    const colours = new Map(layout.discs.map(({ group }) => [group, groupColour(group)]));
    for (const disc of layout.discs) this.disc(pen, disc, disc.radius * this.scale, colours.get(disc.group) ?? "", 0.1);
    const ties = this.pairs(circle.ties.ends);
    this.lines(pen, ties.filter((tie) => !tie.includes(circle.partner ?? -1)), themed("soft"), 0.45, 1);
    pen.setLineDash([2, 4]);
    this.lines(pen, this.pairs(circle.bridges.ends), themed("warning"), 0.6, 1);
    pen.setLineDash([]);
    this.lines(pen, ties.filter((tie) => tie.includes(circle.partner ?? -1)), themed("partner"), 0.75, 1.4);

    const labelled = circle.friends.length <= MOST_LABELLED && this.scale > 30;
    circle.friends.forEach((friend, place) => {
      if (place !== circle.partner) this.disc(pen, layout.places[place], this.dot, colours.get(friend.group ?? -1) ?? "", 1);
    });
    circle.friends.forEach((friend, place) => {
      if (labelled && place !== circle.partner) this.label(pen, layout.places[place], friend.id, this.dot, 10);
    });
    if (circle.partner !== undefined) {
      this.lines(pen, [[-1, circle.partner]], themed("partner"), 1, 3);
      this.disc(pen, layout.places[circle.partner], 11, themed("partner"), 1);
      this.label(pen, layout.places[circle.partner], circle.friends[circle.partner].id, 11, 13);
    }
    this.disc(pen, layout.ego, 11, themed("ink"), 1);
    this.label(pen, layout.ego, circle.id, 11, 13);
    this.penFor(this.overlay);
  }

  /**
   * Singles out one friend, and its ties.
   * @param {number | undefined} place
   */
  point(place) {
    if (place === this.pointedAt) return;
    this.pointedAt = place;
    this.overlay.style.cursor = place === undefined ? "" : "pointer";
    const pen = this.penFor(this.overlay);
    if (place === undefined) return;
    const own = this.pairs(this.circle.ties.ends).filter((tie) => tie.includes(place));
    this.lines(pen, [...own, [-1, place]], themed("link"), 1, 1.6);
    this.disc(pen, this.layout.places[place], this.dot + 3, themed("link"), 1);
    this.label(pen, this.layout.places[place], this.circle.friends[place].id, this.dot + 3, 13);
  }

  /** @param {number[]} ends */
  pairs(ends) {
    return Array.from({ length: ends.length / 2 }, (_, i) => [ends[2 * i], ends[2 * i + 1]]);
  }

  /**
   * The more there are, the fainter. Place -1 is the ego's.
   * @param {CanvasRenderingContext2D} pen @param {number[][]} pairs
   * @param {string} colour @param {number} alpha @param {number} width
   */
  lines(pen, pairs, colour, alpha, width) {
    const globalAlpha = alpha * Math.min(1, 9 / Math.sqrt(pairs.length));
    Object.assign(pen, { strokeStyle: colour, globalAlpha, lineWidth: width });
    for (const pair of pairs) {
      const [from, to] = pair.map((place) => this.onScreen(this.layout.places[place] ?? this.layout.ego));
      pen.beginPath();
      pen.moveTo(from.x, from.y);
      pen.lineTo(to.x, to.y);
      pen.stroke();
    }
  }

  /**
   * @param {CanvasRenderingContext2D} pen @param {Point} point @param {number} radius
   * @param {string} colour @param {number} alpha
   */
  disc(pen, point, radius, colour, alpha) {
    const { x, y } = this.onScreen(point);
    Object.assign(pen, { fillStyle: colour, globalAlpha: alpha });
    pen.beginPath();
    pen.arc(x, y, radius, 0, 2 * Math.PI);
    pen.fill();
  }

  /**
   * @param {CanvasRenderingContext2D} pen @param {Point} point @param {string} id
   * @param {number} below @param {number} size
   */
  label(pen, point, id, below, size) {
    const { x, y } = this.onScreen(point);
    const most = size > 10 ? 20 : 10;
    const text = [...id].length > most ? `${[...id].slice(0, most - 1).join("")}…` : id;
    const font = `${size > 10 ? 600 : 400} ${size}px system-ui, sans-serif`;
    Object.assign(pen, { font, textAlign: "center", lineJoin: "round", lineWidth: 3, globalAlpha: 1 });
    Object.assign(pen, { strokeStyle: themed("card"), fillStyle: themed("ink") });
    pen.strokeText(text, x, y + below + size);
    pen.fillText(text, x, y + below + size);
  }
}
