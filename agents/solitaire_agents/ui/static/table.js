// The table, which the page to play on and the replay share. It knows no rules.
"use strict";

const GLIDE = 240; // milliseconds
const calm = matchMedia("(prefers-reduced-motion: reduce)");

const byId = (id) => document.getElementById(id);

/** A new element. Strings among its children stay text. */
function element(tag, properties = {}, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children);
  return made;
}

/** Rows that show what an agent thinks of each legal move. */
function opinionRows(opinion, chosen, tag) {
  return opinion.map(({ action, words, value }) => {
    const share = `${(100 * value).toFixed(1)}%`;
    const className = action === chosen ? "chosen" : "";
    const row = element(tag, { className }, element("span", {}, words), " ", element("b", {}, share));
    row.style.setProperty("--share", share);
    return row;
  });
}

class Table {
  constructor(root) {
    this.root = root;
    this.pieces = new Map(); // by key, from back to front; each has its `node`
    this.moves = [];
  }

  /** Lay out a position. Cards glide from where they were, or are dealt afresh. */
  show({ pieces, moves, text }, all, dealing = false) {
    if (dealing || text !== null) {
      this.root.replaceChildren(...(text === null ? [] : [element("pre", {}, text)]));
      this.pieces = new Map();
    }
    this.root.classList.toggle("typed", text !== null);
    const before = this.pieces;
    const lay = new Map([...before].map(([key, { node }]) => [key, node.getBoundingClientRect()]));
    const stock = this.moves.find((move) => before.get(move.source)?.kind === "back")?.source;

    this.moves = moves;
    this.pieces = new Map(pieces.map((n) => [all.pieces[n].key, { ...all.pieces[n] }]));
    for (const [key, { node }] of before) if (!this.pieces.has(key)) node.remove();
    this.#draw(before, all.drawings);
    if (calm.matches) return;

    let dealt = 0;
    for (const piece of this.pieces.values()) {
      if (piece.kind === "space" || piece.kind === "caption") continue;
      const turned = `back ${piece.x} ${piece.y}`;
      if (dealing) this.#glide(piece, this.root.getBoundingClientRect(), 9 * dealt++);
      else if (before.has(piece.key)) this.#glide(piece, lay.get(piece.key));
      else if (piece.kind === "card" && before.has(turned)) this.#turn(piece);
      else if (piece.kind === "card" && stock) this.#glide(piece, lay.get(stock));
    }
  }

  #draw(before, drawings) {
    const front = new Map();
    for (const [depth, piece] of [...this.pieces.values()].entries()) {
      const node = before.get(piece.key)?.node ?? this.root.appendChild(element("div"));
      const drawing = drawings[piece.drawing];
      // Drawings come from item_svg, which escapes all text in them.
      if (node.drawing !== drawing) node.innerHTML = `<svg viewBox="0 0 76 104">${drawing}</svg>`;
      Object.assign(node, { drawing, className: `piece ${piece.kind}` });
      node.getAnimations().forEach((animation) => animation.cancel());
      node.style.cssText = `--x: ${piece.x}; --y: ${piece.y}; --depth: ${depth}`;
      node.dataset.key = piece.key;
      node.setAttribute("role", "img");
      node.setAttribute("aria-label", piece.label);
      node.removeAttribute("aria-hidden");
      const under = front.get(`${piece.x} ${piece.y}`);
      under?.classList.add("covered");
      under?.setAttribute("aria-hidden", "true");
      front.set(`${piece.x} ${piece.y}`, node);
      Object.assign(piece, { node, depth });
    }
  }

  #glide({ node, depth }, from, delay = 0) {
    const to = node.getBoundingClientRect();
    const [across, down] = [from.left - to.left, from.top - to.top];
    const distance = Math.hypot(across, down);
    if (distance < 1) return;
    // Cards that only close up stay in their pile; the others fly above the table.
    const zIndex = distance > 1.1 * to.width ? 1000 + depth : depth;
    node.animate(
      [{ translate: `${across}px ${down}px`, zIndex }, { translate: "0 0", zIndex }],
      { duration: GLIDE, delay, easing: "ease-out", fill: "backwards" },
    );
  }

  #turn({ node }) {
    node.animate({ scale: ["0 1", "1 1"] }, { duration: GLIDE, easing: "ease-out" });
  }

  /** The pieces of a piece's pile, from its foot to its top. */
  pileOf({ pile }) {
    return [...this.pieces.values()].filter((piece) => piece.pile === pile);
  }

  /** Whether a click on a piece turns the stock: it shows no card, and yet a move starts there. */
  isStock({ kind, key }) {
    return kind !== "card" && this.moves.some((move) => move.source === key);
  }

  /** Where a piece rests on the table, in pixels, even while it glides or is carried. */
  boxOf({ node }) {
    const { offsetLeft: left, offsetTop: top, offsetWidth: width, offsetHeight: height } = node;
    return { left, top, width, height };
  }

  /** The front piece that rests at a point of the page. A gliding card counts as having landed. */
  pieceAt(pageX, pageY) {
    const corner = this.root.getBoundingClientRect();
    const x = pageX - scrollX - corner.left;
    const y = pageY - scrollY - corner.top;
    return [...this.pieces.values()].findLast((piece) => {
      const { left, top, width, height } = this.boxOf(piece);
      return piece.kind !== "caption" && x >= left && x < left + width && y >= top && y < top + height;
    });
  }

  /** A piece's box with the bare table below it, down to the next piece. */
  laneOf(piece) {
    const box = this.boxOf(piece);
    const tops = [...this.pieces.values()]
      .filter((other) => other.kind !== "caption" && other.y > piece.y)
      .map((other) => this.boxOf(other))
      .filter((other) => Math.abs(other.left - box.left) < box.width)
      .map((other) => other.top);
    const bottom = Math.min(this.root.offsetHeight, ...tops);
    return { ...box, height: Math.max(box.height, bottom - box.top) };
  }

  /** Light the places that these moves go to, and mark the cards that they pick up. */
  light(moves, picking = true) {
    for (const [key, { node }] of this.pieces) {
      node.classList.toggle("lit", moves.some((move) => move.target === key));
      node.classList.toggle("picked", picking && moves.some((move) => move.source === key));
    }
  }

  /** A layout may list an action twice, and then the first stands for it. */
  moveOf(action) {
    return this.moves.find((move) => move.action === action);
  }

  /** Light one action. */
  point(action) {
    this.light([this.moveOf(action)].filter(Boolean));
  }

  shake(key) {
    if (calm.matches) return;
    this.pieces.get(key)?.node.animate({ translate: ["0", "-8%", "8%", "-5%", "0"] }, GLIDE);
  }

  celebrate() {
    if (calm.matches) return;
    const cards = [...this.pieces.values()].filter((piece) => piece.kind === "card");
    const { width, height } = this.root.getBoundingClientRect();
    for (const [i, { node, x, y, depth }] of cards.entries()) {
      const turn = i / cards.length;
      const across = (0.45 + 0.37 * Math.sin(2 * Math.PI * turn) - x / 800) * width;
      const down = (0.42 - 0.36 * Math.cos(2 * Math.PI * turn) - y / 720) * height;
      const ring = { translate: `${across}px ${down}px`, rotate: `${turn}turn` };
      const aloft = { zIndex: 1000 + depth };
      node.animate(
        [aloft, { ...ring, offset: 0.2 }, { ...ring, offset: 0.8 }, aloft],
        { duration: 3000, delay: GLIDE + 10 * i, easing: "ease-in-out" },
      );
    }
  }
}
