// Adds the choice of a profile and the treemap to a page that is complete without them.
//
// The treemap has no padding and no title bars, so each area is exactly its share of the whole: borders and labels are
// drawn on top. The list below it holds the same areas as buttons, for the keyboard and for screen readers.

/**
 * As in areas.rs.
 * @typedef {{kind: string, name: string, arrives: number, lost?: number, note?: string, parts?: Area[]}} Area
 */
/** @typedef {Area[]} Trail The areas from the top down to one. */
/** @typedef {{x: number, y: number, width: number, height: number}} Box In pixels. */

// In pixels. The first two are as in page.css.
const LINE_HEIGHT = 16;
const TITLE_HEIGHT = 26;
/** A generous guess, since measuring each label would make the browser lay out the page each time. */
const LETTER_WIDTH = 7.5;
const LABEL_PADDING = 12;
/** Square pixels. A folder is drawn as one area if its parts would on average have less. */
const ROOM_FOR_A_LABEL = 6000;

/** @param {Area} area */
const size = (area) => area.arrives + (area.lost ?? 0);

/** @param {Area} area */
const isPath = (area) => area.kind === "file" || area.kind === "folder";

/** @param {number} number */
const grouped = (number) => number.toLocaleString("en-US");

/** @param {Trail} trail */
const last = (trail) => /** @type {Area} */ (trail.at(-1));

/**
 * Strings become text nodes, never markup.
 * @param {string} tag
 * @param {string} className
 * @param {(Node | string)[]} children
 */
function element(tag, className, ...children) {
  const made = document.createElement(tag);
  made.className = className;
  made.append(...children);
  return made;
}

/** @param {Area} area */
function figures(area) {
  const lost = area.lost ? [element("strong", "", `${grouped(area.lost)} lost`)] : [];
  const arrives = area.arrives > 0 ? [grouped(area.arrives), area.lost ? " + " : ""] : [];
  return element("span", "figures", ...arrives, ...lost);
}

/** @param {Area} area */
function inWords(area) {
  const lost = area.lost ? ` and ${grouped(area.lost)} are lost` : "";
  return `${grouped(area.arrives)} characters arrive${lost}${area.note ? ` (${area.note})` : ""}`;
}

/** @param {Trail} trail */
function fullName(trail) {
  const separator = (/** @type {Area} */ area) => (area.kind === "folder" ? "" : " › ");
  return trail.map((area, index) => area.name + (index + 1 < trail.length ? separator(area) : "")).join("");
}

/**
 * Divides a box among areas, in rows that keep each as near to a square as they can (a "squarified" treemap).
 * @param {Area[]} areas
 * @param {Box} box
 * @returns {[Area, Box][]}
 */
function divide(areas, box) {
  let { x, y, width, height } = box;
  const scale = (width * height) / areas.reduce((sum, area) => sum + size(area), 0);
  /** @type {[Area, Box][]} */
  const placed = [];
  while (placed.length < areas.length) {
    const side = Math.min(width, height);
    const start = placed.length;
    let [end, total, least, most, worst] = [start, 0, Infinity, 0, Infinity];
    for (; end < areas.length; end++) {
      const pixels = size(/** @type {Area} */ (areas[end])) * scale;
      [least, most] = [Math.min(least, pixels), Math.max(most, pixels)];
      const square = ((total + pixels) / side) ** 2;
      const ratio = Math.max(square / least, most / square);
      if (ratio > worst) break;
      [total, worst] = [total + pixels, ratio];
    }
    const thickness = total / side;
    const isColumn = width >= height;
    let along = 0;
    for (const area of areas.slice(start, end)) {
      const length = (size(area) * scale) / thickness;
      const inColumn = { x, y: y + along, width: thickness, height: length };
      placed.push([area, isColumn ? inColumn : { x: x + along, y, width: length, height: thickness }]);
      along += length;
    }
    if (isColumn) [x, width] = [x + thickness, width - thickness];
    else [y, height] = [y + thickness, height - thickness];
  }
  return placed;
}

/**
 * How many lines a text takes in a box.
 * @param {string} text
 * @param {Box} box
 */
const linesFor = (text, box) => Math.ceil((text.length * LETTER_WIDTH) / Math.max(box.width - LABEL_PADDING, 1));

/**
 * As much as fits of an area's name, figures and folder. A figure is shown whole or not at all.
 * @param {Area} area
 * @param {string} path
 * @param {Box} box
 */
function label(area, path, box) {
  // Many files have one name, so the folder is shown too, but the name comes first.
  const split = isPath(area) ? path.slice(0, -1).lastIndexOf("/") + 1 : 0;
  const [folder, name] = [path.slice(0, split), path.slice(split)];
  const room = box.width > 56 ? Math.floor((box.height - 8) / LINE_HEIGHT) : 0;
  if (room < 1) return [];
  const lost = `${grouped(area.lost ?? 0)} lost`;
  // Below the figure of what arrives, a bare "lost" would seem to belong to it.
  const word = area.arrives > 0 ? "cut" : "lost";
  const loss = area.lost ? [element("strong", "", linesFor(lost, box) === 1 ? lost : word)] : [];
  const arrives = grouped(area.arrives);
  const count = area.arrives > 0 && linesFor(arrives, box) === 1 ? [element("span", "", arrives)] : [];
  const shown = room > count.length + loss.length ? [...count, ...loss] : loss.slice(0, room - 1);
  // One line more than it takes, since lines break only between words.
  const nameLines = Math.min(linesFor(name, box) > 1 ? linesFor(name, box) + 1 : 1, room - shown.length, 3);
  const title = element("b", "", name);
  title.style.webkitLineClamp = String(nameLines);
  if (area.kind === "folder" && area.note && linesFor(`${arrives} in ${area.note}`, box) === 1) {
    count[0]?.append(` in ${area.note}`);
  }
  if (folder && box.width > 110 && room > nameLines + shown.length) shown.push(element("span", "", folder));
  return [element("div", "label", title, ...shown)];
}

/**
 * An area with one part would only cost a click, so the trail goes on into that part.
 * @param {Trail} trail
 * @returns {Trail}
 */
function entered(trail) {
  const [only, second] = last(trail).parts ?? [];
  return only?.parts && !second ? entered([...trail, only]) : trail;
}

class Treemap {
  crumbs = element("nav", "crumbs");
  map = element("div", "map");
  detail = element("p", "detail");
  list = element("ul", "parts");
  marker = element("div", "marker");
  /** @type {Map<Area, Box>} */
  boxes = new Map();
  /** @type {Box} */
  frame = { x: 0, y: 0, width: 0, height: 0 };

  /**
   * @param {HTMLElement} host
   * @param {Area[]} groups
   */
  constructor(host, groups) {
    const arrives = groups.reduce((sum, group) => sum + group.arrives, 0);
    const lost = groups.reduce((sum, group) => sum + (group.lost ?? 0), 0);
    /** @type {Trail} The area that fills the map is last. */
    this.trail = entered([{ kind: "all", name: "Everything", arrives, lost, parts: groups }]);
    this.crumbs.ariaLabel = "Place in the treemap";
    this.map.role = "img";
    const legend = element("span", "legend", "Area is size. ", element("i", "key lost"), "Stripes are lost text.");
    host.append(element("div", "above", this.crumbs, legend), this.map, this.detail, this.list);
    host.addEventListener("keydown", (event) => this.onKey(event));
    this.map.addEventListener("pointerleave", () => this.point(undefined));
    this.list.addEventListener("pointerleave", () => this.point(undefined));
    this.list.addEventListener("focusout", () => this.point(undefined));
    this.open(this.trail);
    new ResizeObserver(() => this.draw()).observe(this.map);
    matchMedia("print").addEventListener("change", () => this.draw());
  }

  /** @param {Trail} trail */
  open(trail) {
    this.trail = entered(trail);
    const area = last(this.trail);
    const crumbs = this.trail.map((step, index) => {
      const above = this.trail.slice(0, index + 1);
      const leadsHere = last(entered(above)) === area;
      const crumb = element(leadsHere ? "span" : "button", "", element("bdi", "", step.name));
      if (step === area) crumb.ariaCurrent = "location";
      if (!leadsHere) crumb.addEventListener("click", () => this.go(above));
      return crumb;
    });
    this.crumbs.replaceChildren(...crumbs);
    this.map.ariaLabel = `Treemap of ${fullName(this.trail)}. The list that follows has the same parts.`;
    this.list.ariaLabel = `Parts of ${area.name}`;
    this.list.replaceChildren();
    for (const part of area.parts ?? []) this.list.append(element("li", "", this.row([...this.trail, part])));
    this.draw();
  }

  /**
   * Opens an area for the user. The focus goes to the part that they came from, or else to the first.
   * @param {Trail} trail
   */
  go(trail) {
    const before = this.trail;
    this.open(trail);
    const index = last(this.trail).parts?.findIndex((part) => before.includes(part)) ?? 0;
    const row = this.list.querySelectorAll("button")[Math.max(index, 0)];
    row?.focus({ preventScroll: true });
    // After a click, the page must not move under the pointer.
    if (row?.matches(":focus-visible")) row.scrollIntoView({ block: "nearest" });
  }

  /** @param {Trail} trail */
  row(trail) {
    const area = last(trail);
    const key = element("i", `key ${area.arrives > 0 ? trail[1]?.kind : "lost"}`);
    const row = element("button", "", key, element("bdi", "", area.name), figures(area));
    row.ariaLabel = `${area.name}: ${inWords(area)}`;
    // The list is one stop for Tab, and the arrows move inside it.
    row.tabIndex = this.list.childElementCount === 0 ? 0 : -1;
    row.addEventListener("focus", () => {
      for (const other of this.list.querySelectorAll("button")) other.tabIndex = other === row ? 0 : -1;
      if (row.matches(":focus-visible")) this.point(trail);
    });
    row.addEventListener("pointermove", () => this.point(trail));
    if (area.parts) row.addEventListener("click", () => this.go(trail));
    else row.ariaDisabled = "true";
    return row;
  }

  /** @param {KeyboardEvent} event */
  onKey(event) {
    if (event.altKey || event.ctrlKey || event.metaKey) return;
    const rows = [...this.list.querySelectorAll("button")];
    const at = event.target instanceof HTMLButtonElement ? rows.indexOf(event.target) : -1;
    /** @type {Record<string, number>} */
    const moves = { ArrowRight: at + 1, ArrowDown: at + 1, ArrowLeft: at - 1, ArrowUp: at - 1, Home: 0 };
    const next = event.key === "End" ? rows.length - 1 : moves[event.key];
    if (event.key === "Escape" || event.key === "Backspace") this.goUp();
    else if (next !== undefined && at >= 0) rows[next]?.focus();
    else return;
    event.preventDefault();
  }

  goUp() {
    let above = this.trail.slice(0, -1);
    while (above.length > 0 && last(entered(above)) === last(this.trail)) above = above.slice(0, -1);
    if (above.length > 0) this.go(above);
  }

  /**
   * Outlines an area, and describes it below the map.
   * @param {Trail | undefined} trail
   */
  point(trail) {
    const box = trail && this.boxes.get(last(trail));
    this.marker.hidden = !box;
    if (box) this.place(this.marker, box);
    if (trail)
      this.detail.replaceChildren(
        element("bdi", "", fullName(trail.slice(1))),
        element("span", "", inWords(last(trail))),
      );
    else this.detail.replaceChildren("Click an area to open it. In the list, use the arrow keys, Enter and Escape.");
  }

  /**
   * In percent, so that the picture stays right on paper.
   * @param {HTMLElement} shape
   * @param {Box} box
   */
  place(shape, box) {
    const { width, height } = this.frame;
    shape.style.left = `${(100 * box.x) / width}%`;
    shape.style.top = `${(100 * box.y) / height}%`;
    shape.style.width = `${(100 * box.width) / width}%`;
    shape.style.height = `${(100 * box.height) / height}%`;
    return shape;
  }

  draw() {
    this.frame = { x: 0, y: 0, width: this.map.clientWidth, height: this.map.clientHeight };
    this.boxes.clear();
    this.map.replaceChildren();
    if (this.frame.width === 0) return;
    for (const [part, box] of divide(last(this.trail).parts ?? [], this.frame)) {
      this.drawArea([...this.trail, part], box, 0);
    }
    this.map.append(this.marker);
    this.point(undefined);
  }

  /**
   * Draws an area as its parts where there is room for them, and otherwise as one tile.
   * @param {Trail} trail
   * @param {Box} box
   * @param {number} titleBottom Where the titles of the areas around it end.
   */
  drawArea(trail, box, titleBottom) {
    const area = last(trail);
    this.boxes.set(area, box);
    const covered = Math.max(titleBottom - box.y, 0);
    const pixels = box.width * box.height;
    const isOutermost = trail.length === this.trail.length + 1;
    const isLarge = pixels > (this.frame.width * this.frame.height) / 6;
    // A section's label does not name its file, as a file's label names its folder.
    const needsTitle = isOutermost || area.kind === "file";
    const hasRoom = needsTitle
      ? (isOutermost || isLarge) && box.width > 90 && box.height - covered > 2 * TITLE_HEIGHT
      : isLarge || pixels > ROOM_FOR_A_LABEL * (area.parts?.length ?? 0);
    if (!area.parts || !hasRoom) {
      this.map.append(this.place(this.tile(trail, box, covered), box));
      return;
    }
    const labelTop = needsTitle ? box.y + covered + TITLE_HEIGHT : titleBottom;
    for (const [part, inner] of divide(area.parts, box)) this.drawArea([...trail, part], inner, labelTop);
    const outline = element("div", needsTitle ? "outline titled" : "outline");
    if (needsTitle) outline.append(element("span", "title", element("bdi", "", this.nameHere(trail)), figures(area)));
    outline.style.setProperty("--covered", `${covered}px`);
    this.map.append(this.place(outline, box));
  }

  /**
   * The path of a file or a folder counts from the open folder.
   * @param {Trail} trail
   */
  nameHere(trail) {
    const area = last(trail);
    // The first two areas of a trail are the whole and a group.
    return isPath(area) ? fullName(trail.slice(Math.max(this.trail.length, 2))) : area.name;
  }

  /**
   * @param {Trail} trail
   * @param {Box} box
   * @param {number} covered How much of its top a title may cover.
   */
  tile(trail, box, covered) {
    const area = last(trail);
    const tile = element("div", `tile ${trail[1]?.kind}`);
    if (area.lost) {
      const stripes = element("div", "lost");
      stripes.style[box.width > box.height ? "width" : "height"] = `${(100 * area.lost) / size(area)}%`;
      tile.append(stripes);
    }
    tile.append(...label(area, this.nameHere(trail), { ...box, height: box.height - covered }));
    tile.style.setProperty("--covered", `${covered}px`);
    tile.addEventListener("pointermove", () => this.point(trail));
    if (area.parts || trail.length > this.trail.length + 1) {
      tile.classList.add("opens");
      // A click opens the next level, and so the user keeps their bearings.
      tile.addEventListener("click", () => this.go(trail.slice(0, this.trail.length + 1)));
    }
    return tile;
  }
}

function start() {
  const [data, chooser] = [document.getElementById("maps"), document.getElementById("chooser")];
  if (!data || !chooser) return;
  /** @type {{groups: Area[], panels: number[][]}} */
  const maps = JSON.parse(data.textContent ?? "");
  const panels = [.../** @type {NodeListOf<HTMLElement>} */ (document.querySelectorAll(".panel"))];
  const choices = [...chooser.querySelectorAll("input")];
  const showChosen = () => {
    for (const [index, panel] of panels.entries()) {
      panel.hidden = !choices[index]?.checked;
      const host = panel.querySelector(".treemap:empty");
      const groups = (maps.panels[index] ?? []).flatMap((group) => maps.groups[group] ?? []);
      if (!panel.hidden && host instanceof HTMLElement && groups.length > 0) new Treemap(host, groups);
    }
  };
  chooser.hidden = false;
  chooser.addEventListener("change", showChosen);
  showChosen();
}

start();
