// The player's hand: turns clicks, drags and keys into gestures. The server says what they mean.
"use strict";

const ARROWS = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, -1], ArrowDown: [0, 1] };
const DRAG = 8; // pixels, below which a press is a click
const SLIVER = { width: 32, height: 16 }; // pixels, below which a finger may hit the wrong card
const LEAST_OVERLAP = 1 / 8; // of a dropped card, with the place under it
const OWN_PILE = "Put back: a card does not move within its own pile.";

class Hand {
  /** `gesture(source, target)` gets pieces, and no target for a click. `say()` clears its words. */
  constructor(table, gesture, say) {
    Object.assign(this, { table, gesture, say, legal: new Map(), held: null, drag: null, pressed: null });
    const keyOf = (event) => event.target.closest(".piece")?.dataset.key;
    const on = (type, handle) => table.root.addEventListener(type, (e) => handle(keyOf(e), e));
    on("click", (key, event) => !event.detail && this.#choose(key)); // from a screen reader
    // A browser sends no click if the piece that was pressed has left the table since.
    on("mouseup", (key, event) => event.button === 0 && this.#click(event));
    on("keydown", (key, event) => this.#press(key, event));
    on("pointerover", (key, event) => event.pointerType === "mouse" && this.#preview(key));
    on("pointerleave", () => this.#preview());
    on("focusin", (key, event) => event.target.matches(":focus-visible") && this.#preview(key));
    on("pointerdown", (key, event) => this.#grab(event));
    addEventListener("pointermove", (event) => this.#carry(event));
    addEventListener("pointerup", (event) => this.#drop(event));
    addEventListener("pointercancel", () => {
      if (this.drag?.carried) this.putDown();
      this.drag = null;
    });
  }

  /** Take up the table as it now lies. `legal` maps each legal action to its words. */
  take(legal, turnedStock) {
    // A press that has begun was meant for the table before, unless it goes on turning the stock.
    if (!turnedStock || !this.pressed?.onStock) this.pressed = null;
    Object.assign(this, { legal, held: null, raised: false, drag: null, advised: null });
    this.#offer();
  }

  /** Keep an action lit, whenever no card is picked up. */
  advise(action) {
    this.advised = action;
    this.#preview();
  }

  putDown() {
    if (this.held !== null) this.say();
    this.#release(this.drag);
    this.drag = null;
    this.#hold(null);
  }

  /** Put the keyboard on the movable card that is nearest to a place. */
  focusNear({ x, y }) {
    const distance = (piece) => Math.hypot(piece.x - x, piece.y - y);
    const movable = [...this.table.pieces.values()].filter(({ node }) => node.tabIndex === 0);
    movable.sort((a, b) => distance(a) - distance(b))[0]?.node.focus({ preventScroll: true });
  }

  #from = (key) => this.table.moves.filter((move) => move.source === key);
  #onto = (key) => this.table.moves.filter((move) => move.target === key);
  #isLegal = (move) => this.legal.has(move.action);
  #legalFrom = (key) => this.#from(key).filter(this.#isLegal);

  #hold(key, raised = false) {
    this.held = key;
    for (const piece of this.table.pieces.values()) {
      piece.node.classList.toggle("raised", raised && piece.key === key);
    }
    this.raised = raised;
    this.#offer();
    this.#preview();
  }

  /** Make buttons of the pieces that a move names. Tab stops at those that can be used now. */
  #offer() {
    const options = this.#legalFrom(this.held);
    for (const [key, { node, label, kind }] of this.table.pieces) {
      const from = this.#from(key);
      const named = from.length > 0 || this.#onto(key).length > 0;
      const offered = this.#onto(key).filter((m) => this.table.pieces.get(m.source).mark === "offer");
      const clicks = from.length || kind !== "space" ? from : offered;
      const usable = options.length
        ? options.filter((move) => move.target === key)
        : clicks.filter(this.#isLegal);
      const words = [...new Set(usable.map((move) => this.legal.get(move.action)))];
      node.classList.toggle("movable", from.some(this.#isLegal));
      node.classList.toggle("inviting", kind === "space" && usable.length > 0);
      node.setAttribute("role", named ? "button" : "img");
      node.setAttribute("aria-label", words.length ? `${label}: ${words.join(", or ")}` : label);
      if (named) node.tabIndex = usable.length ? 0 : -1;
      else node.removeAttribute("tabindex");
    }
  }

  #preview(key) {
    const moves = this.#legalFrom(this.held ?? key);
    if (moves.length) this.table.light(moves, this.held !== null);
    else this.table.point(this.advised);
  }

  /** The piece that is under the pointer. A raised card lies in front of its neighbours. */
  #pieceAt(x, y) {
    const raised = document.elementFromPoint(x - scrollX, y - scrollY)?.closest(".raised");
    return this.table.pieces.get(raised?.dataset.key) ?? this.table.pieceAt(x, y);
  }

  #click(event) {
    const { pressed, skippedStock } = this;
    this.pressed = null;
    this.skippedStock = false;
    if (!pressed) return;
    const piece = this.#pieceAt(pressed.x, pressed.y);
    const isQuick = pressed.onStock || piece?.mark === "offer";
    const isDouble = isQuick ? isDoubleClickOnStock(event) : isDoubleClick(event);
    if (isDouble && !this.raised) {
      this.skippedStock = pressed.onStock;
      return;
    }
    lastClick = event.timeStamp;
    // A third click shows that the first two were no double click after all.
    if (skippedStock && pressed.onStock && pressesInRun === 3) this.#choose(piece?.key);
    this.#choose(piece?.key, pressed.byFinger);
  }

  #choose(key, byFinger = false) {
    const piece = this.table.pieces.get(key);
    const held = this.table.pieces.get(this.held);
    const hasChoice = new Set(this.#legalFrom(key).map((move) => move.action)).size > 1;
    const confirmed = piece === held && this.raised && !hasChoice;
    const isTarget = this.#from(this.held).some((move) => move.target === key);
    const putting = held && piece && (isTarget || !this.#picksAgain(held, piece));
    this.putDown();
    if (!piece || !this.legal.size) return;
    if (confirmed) return this.gesture(piece);
    if (piece === held) return;
    if (putting) return this.gesture(held, piece);
    const raised = byFinger && this.#legalFrom(key).length > 0 && this.#isSliver(piece);
    if (!hasChoice && !raised) return this.gesture(piece);
    this.#hold(key, raised);
    this.say(hasChoice ? "Choose one of the lit places." : "Tap the card again to play it.");
  }

  /** Whether a click on a piece, with a card in the hand, means that piece instead. */
  #picksAgain(held, piece) {
    if (this.table.isStock(piece)) return true;
    if (this.raised && piece.pile === held.pile) return true; // the finger had missed
    // Cards with no space under them, as in Klondike's open stock, are not built on.
    const liesLoose = (card) => this.table.pileOf(card)[0].kind === "card";
    return liesLoose(held) && liesLoose(piece);
  }

  #isSliver(piece) {
    const next = this.table.pileOf(piece).find((other) => other.depth > piece.depth);
    if (!next) return false;
    const own = this.table.boxOf(piece);
    const over = this.table.boxOf(next);
    if (next.x === piece.x) return Math.abs(over.top - own.top) < SLIVER.height;
    return Math.abs(over.left - own.left) < SLIVER.width;
  }

  #press(key, event) {
    if (event.key === "Enter" || event.key === " ") {
      if (!event.repeat) this.#choose(key);
      // A layout lists a card's plays before its discard, which a second Enter must not make.
      const first = this.#legalFrom(this.held).find((move) => move.target);
      this.table.pieces.get(first?.target)?.node.focus({ preventScroll: true });
    } else if (event.key in ARROWS) {
      this.#step(this.table.pieces.get(key), ARROWS[event.key]);
    } else {
      return;
    }
    event.preventDefault();
  }

  /** Move the keyboard to the next button in a direction, keeping to the row or the column. */
  #step(from, [right, down]) {
    const ahead = (piece) => (piece.x - from.x) * right + (piece.y - from.y) * down;
    const aside = (piece) => Math.abs((piece.x - from.x) * down + (piece.y - from.y) * right);
    const cost = (piece) => ahead(piece) + (down ? 3 : 0.7) * aside(piece);
    [...this.table.pieces.values()]
      .filter((piece) => piece.node.hasAttribute("tabindex") && ahead(piece) > 0)
      .sort((a, b) => cost(a) - cost(b))[0]
      ?.node.focus();
  }

  /** Any card can be picked up, so that the attempt is answered with its rule. */
  #grab(event) {
    if (!event.isPrimary) return;
    const { pageX: x, pageY: y } = event;
    const piece = this.#pieceAt(x, y);
    const onStock = Boolean(piece) && this.table.isStock(piece);
    this.pressed = { x, y, onStock, byFinger: event.pointerType === "touch" };
    if (event.button === 0 && this.legal.size && piece && piece.kind !== "space") {
      this.drag = { piece, x, y };
    }
  }

  #carry(event) {
    const drag = this.drag;
    if (!drag || !event.isPrimary) return;
    drag.across = event.pageX - drag.x;
    drag.down = event.pageY - drag.y;
    if (!drag.carried && Math.hypot(drag.across, drag.down) < DRAG) return;
    if (!drag.carried) {
      const { piece } = drag;
      const liesOn = (other) => other.x === piece.x && other.depth >= piece.depth;
      drag.carried = this.table.pileOf(piece).filter(liesOn);
      this.pressed = null; // a drag is no click
      this.#hold(piece.key);
    }
    for (const { node } of drag.carried) {
      node.classList.add("carried");
      node.style.translate = `${drag.across}px ${drag.down}px`;
    }
    const under = this.#placeUnder(drag);
    const top = under && under.pile !== drag.piece.pile && this.table.pileOf(under).at(-1);
    for (const piece of this.table.pieces.values()) piece.node.classList.toggle("under", piece === top);
  }

  /**
   * The piece that the carried card covers most of. Those carried stand for its own place.
   * An empty pile, and one that takes the card, count with the bare table below them.
   */
  #placeUnder({ piece, carried, across, down }) {
    const card = this.table.boxOf(piece);
    let most = LEAST_OVERLAP * card.width * card.height;
    let under = null;
    const targets = this.#legalFrom(piece.key).map((move) => move.target);
    for (const other of this.table.pieces.values()) {
      const isEmpty = other.kind === "space" && this.table.pileOf(other).length === 1;
      const takesLane = isEmpty || targets.includes(other.key);
      const box = takesLane ? this.table.laneOf(other) : this.table.boxOf(other);
      const width = card.width - Math.abs(card.left + across - box.left);
      const top = Math.max(card.top + down, box.top);
      const height = Math.min(card.top + down + card.height, box.top + box.height) - top;
      if (other.kind !== "caption" && width > 0 && width * height >= most) {
        most = width * height;
        under = other;
      }
    }
    return carried.includes(under) ? piece : under;
  }

  async #drop(event) {
    const drag = this.drag;
    if (!event.isPrimary) return;
    this.drag = null;
    if (!drag?.carried) return;
    const under = this.#placeUnder(drag);
    this.putDown();
    if (under) await this.gesture(drag.piece, under);
    else this.say("Put back: there is no place there.");
    this.#release(drag);
  }

  #release(drag) {
    this.table.root.querySelector(".under")?.classList.remove("under");
    for (const { node } of drag?.carried ?? []) {
      const from = node.style.translate;
      node.classList.remove("carried");
      node.style.translate = "";
      if (from && !calm.matches) node.animate({ translate: [from, "0 0"] }, GLIDE / 2);
    }
  }
}
