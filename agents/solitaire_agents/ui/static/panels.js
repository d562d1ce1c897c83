// What stands around the table: the status line, the moves, the advice and the result.
"use strict";

const sentence = (words) => `${words[0].toUpperCase()}${words.slice(1)}.`;

function say(text, refused = false) {
  byId("status").textContent = text;
  byId("status").classList.toggle("refused", refused);
}

const MOMENT = 600; // milliseconds
const waits = new Set();

/** Awaits some work, and says so if that takes more than a moment. */
async function whileBusy(work) {
  const timer = setTimeout(() => {
    waits.add(timer);
    byId("busy").hidden = false;
  }, MOMENT);
  try {
    return await work;
  } finally {
    clearTimeout(timer);
    waits.delete(timer);
    byId("busy").hidden = !waits.size;
  }
}

/** How the game stands, in a line. */
function statusOf(view) {
  const onTable = view.table.moves.length > 0;
  const played = view.moves.length ? `${view.moves.length}. ${view.moves.at(-1)}` : "";
  const parts = [played, view.note, forcedText(view.forced_moves.at(-1))];
  if (view.outcome) {
    parts.push(!view.won && !view.forfeited && "no move is left", view.outcome);
  } else if (onTable && view.unplaced.length === view.legal.length) {
    parts.push("no card can move, so only the button below is left");
  } else if (!played) {
    parts.push("your move", `${onTable ? "click or drag a card" : "choose one"}, or read the rules`);
  }
  const said = parts.filter(Boolean);
  return said.length === 1 && played ? played : said.map(sentence).join(" ");
}

const forcedText = (moves) => (moves.length ? `Forced: ${moves.join(", ")}` : "");

const listedMoves = []; // the `words`, `forced` and `node` of the deal and of each move

/** Only the lines that differ are made anew. Forced moves have no number, as they are no choice. */
function showMoves({ moves, forced_moves }) {
  const lines = ["", ...moves].map((words, i) => ({ words, forced: forcedText(forced_moves[i]) }));
  const differs = ({ words, forced }, i) => words !== lines[i]?.words || forced !== lines[i].forced;
  const firstChanged = listedMoves.findIndex(differs);
  if (firstChanged >= 0) for (const { node } of listedMoves.splice(firstChanged)) node.remove();
  for (const { words, forced } of lines.slice(listedMoves.length)) {
    const value = listedMoves.length;
    const node = element("li", { value, className: value ? "" : "dealt" }, words);
    if (forced) node.append(" ", element("small", {}, forced));
    if (node.textContent) byId("moves").append(node);
    listedMoves.push({ words, forced, node });
  }
  byId("moves").scrollTop = byId("moves").scrollHeight;
}

function showPanels(view, hasEarlierGame) {
  document.title = view.heading;
  byId("title").textContent = view.title;
  byId("deal").textContent = view.heading.slice(view.title.length + 2);
  const standing = [`Score ${view.score}`, view.status, `Moves ${view.moves.length}`];
  byId("standing").textContent = standing.filter(Boolean).join(" · ");
  showMoves(view);
  byId("undo").disabled = !view.can_undo;
  byId("earlier").disabled = !hasEarlierGame;
  byId("restart").disabled = !view.moves.length;
  byId("hint").disabled = byId("agent").disabled = !view.legal.length;
  byId("forced").parentNode.hidden = view.makes_forced_moves;
  byId("finishing").parentNode.hidden = !view.foundations;
  byId("result").hidden = byId("banner").hidden = !view.outcome;
}

/** The advice panel with no advice in it. It keeps its height, so that the page does not jump. */
function showThinking() {
  byId("advice").style.minHeight = `${byId("advice").offsetHeight}px`;
  byId("advice-title").textContent = "Thinking… The first hint of a game can take a while.";
  byId("opinion").replaceChildren();
  byId("advice").hidden = false;
}

/** `point(action)` lights a move on the table, and `play(action)` makes it. */
function showAdvice({ action, heading, opinion }, point, play) {
  const rows = opinionRows(opinion, action, "button");
  for (const [i, row] of rows.entries()) {
    row.onclick = () => play(opinion[i].action);
    row.onpointerenter = row.onfocus = () => point(opinion[i].action);
    row.onpointerleave = () => point(action);
  }
  byId("advice-title").textContent = heading;
  byId("opinion").replaceChildren(...rows);
  byId("advice").hidden = false;
}

function showResult(end) {
  byId("verdict").textContent = byId("banner").textContent = end.won ? "You won!" : "Game over";
  byId("yours").textContent = end.outcome;
  byId("adviser").textContent = `Agent (${end.agent})`;
  byId("last-chance").hidden = true;
  byId("review").hidden = !end.can_review;
  byId("result").scrollIntoView({ block: "nearest" });
}
