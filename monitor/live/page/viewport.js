// The window on the graph. It scrolls, zooms, and can be dragged.

const legible = 0.75; // the least scale that is chosen unasked
const padding = 16; // px, as in graph.css

export class Viewport {
  #scale = 1;
  #automatic = true; // the user has not zoomed

  constructor(frame, onMove) {
    Object.assign(this, { frame, onMove });
    frame.addEventListener("scroll", onMove);
    new ResizeObserver(() => (this.#automatic ? this.#start() : onMove())).observe(frame, { box: "border-box" });
    frame.addEventListener("pointermove", event => {
      if (event.buttons === 1 && event.pointerType === "mouse") frame.scrollBy(-event.movementX, -event.movementY);
    });
    frame.addEventListener("wheel", event => {
      if (!event.ctrlKey) return;
      event.preventDefault();
      this.zoomBy(event.deltaY < 0 ? 1.1 : 1 / 1.1);
    }, { passive: false });
  }

  // show takes a picture, or a note that stands in for one.
  show(element) {
    this.frame.replaceChildren(element ?? "");
    this.svg = element instanceof SVGElement ? element : undefined;
    this.#automatic = true;
    this.#start();
    this.reveal(this.svg?.querySelector(".step"));
  }

  zoomBy(factor) {
    this.#automatic = false;
    this.#zoom(Math.max(Math.min(this.#scale * factor, 3), this.#whole() / 2));
  }

  fit() {
    this.#automatic = false;
    this.#zoom(this.#whole());
  }

  reveal(element) {
    if (!element) return;
    const box = element.getBoundingClientRect(), view = this.frame.getBoundingClientRect();
    const toMiddle = (start, end) => (box[start] >= view[start] && box[end] <= view[end] ? 0 : (box[start] + box[end] - view[start] - view[end]) / 2);
    this.frame.scrollBy(toMiddle("left", "right"), toMiddle("top", "bottom"));
  }

  // readable gives a test of whether a point of the picture is in view or nearly, and big enough to read.
  readable() {
    const { scrollLeft, scrollTop, clientWidth, clientHeight } = this.frame, scale = this.#scale;
    const near = (at, start, size) => at * scale > start - 600 * scale && at * scale < start + size;
    return ({ x, y }) => scale > 0.2 && near(x, scrollLeft, clientWidth) && near(y, scrollTop, clientHeight);
  }

  #start() {
    // A graph that must be scrolled anyway may as well be easy to read.
    this.#zoom(this.#whole() >= legible ? this.#whole() : Math.max(this.#whole(Infinity), legible));
  }

  // whole gives the scale at which all of the graph is in view, given room for its height.
  #whole(room = this.frame.offsetHeight) {
    if (!this.svg) return 1;
    const { width, height } = this.svg.viewBox.baseVal;
    return Math.min(1, (this.frame.offsetWidth - 2 * padding) / width, (room - 2 * padding) / height);
  }

  // zoom keeps what is in the middle there.
  #zoom(scale) {
    if (!this.svg) return;
    const { frame } = this, { width, height } = this.svg.viewBox.baseVal;
    const x = (frame.scrollLeft + frame.clientWidth / 2) / frame.scrollWidth;
    const y = (frame.scrollTop + frame.clientHeight / 2) / frame.scrollHeight;
    this.#scale = scale;
    this.svg.setAttribute("width", Math.floor(width * scale));
    this.svg.setAttribute("height", Math.floor(height * scale));
    frame.scrollTo(x * frame.scrollWidth - frame.clientWidth / 2, y * frame.scrollHeight - frame.clientHeight / 2);
    this.onMove();
  }
}
