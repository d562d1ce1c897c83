// The game on the page. The server knows its rules, and `view` is the position on the screen.
// All that changes the game goes through `queue`.
"use strict";

const PAUSE = { forced: 450, finishing: 110, agent: 550, retry: 2000 }; // milliseconds
const KEYS = { n: "new", e: "earlier", "?": "rules", u: "undo", r: "restart", h: "hint", a: "agent" };

const game = new TabGame();
const queue = new Queue(stopWith, goOn);
const table = new Table(byId("table"));
const hand = new Hand(table, gesture, (text) => say(text ?? statusOf(view)));
let view = null;
let agentPlays = false;
let dealing = null; // aborts the request for a new game
let changes = 0; // of the table, but for the player's own turning of the stock
let awaitingServer = false;

const pause = (kind) => new Promise((done) => setTimeout(done, PAUSE[kind]));

function complain(error) {
  say(sentence(error.message), true);
  if (error.message === NO_ANSWER || (!view && error.status !== 400)) awaitServer();
}

/** Once the server is back, take back the complaint and fetch what is missing. */
async function awaitServer() {
  if (awaitingServer) return;
  awaitingServer = true;
  do await pause("retry");
  while (!(await serverAnswers()));
  awaitingServer = false;
  const complains = (id) => byId(id).textContent === sentence(NO_ANSWER);
  if (complains("deal-error")) byId("deal-error").textContent = "";
  if (!view) return openGame();
  if (complains("status")) say(statusOf(view));
  if (view.outcome) compareEnd(view);
}

/** After a failure nothing plays by itself, or it would fail again. */
function stopWith(error) {
  letAgentPlay(false);
  if (game.record) game.remember({ paused: true });
  complain(error);
}

function letAgentPlay(plays) {
  if (agentPlays && !plays) byId("advice").hidden ||= !byId("opinion").firstChild;
  agentPlays = plays;
  byId("agent").setAttribute("aria-pressed", plays);
}

// What the person asks for.

/**
 * A move is made only in the position in which it was chosen. Clicks on the stock may run ahead
 * of the table, though, as each means the same.
 */
function playAsSeen(what, more, source) {
  const seen = view;
  const changesSeen = changes;
  const stock = source && !more.target && table.isStock(source) ? source : null;
  return queue.request(async () => {
    if (stock ? changes !== changesSeen || !view.legal.length : view !== seen) return;
    try {
      const next = await game.ask(what, more);
      if (next.moves.length === view.moves.length) return say(OWN_PILE);
      show(game.adopt(next), { stock });
      game.remember({ paused: false });
    } catch (error) {
      if (error.status !== 400) throw error;
      table.shake(source?.key);
      complain(error);
    }
  });
}

const play = (action) => playAsSeen("move", { action });

function gesture(source, target) {
  const places = { source: [source.x, source.y], target: target && [target.x, target.y] };
  return playAsSeen("gesture", places, source);
}

/** After `step()` nothing plays by itself until the person moves, even after a reload. */
function goBack(step) {
  letAgentPlay(false);
  return queue.request(async () => {
    game.remember({ paused: true });
    await step();
  });
}

async function undo() {
  if (!view.can_undo) return;
  show(game.adopt(await game.ask("undo")));
  say(view.moves.length ? "Taken back." : "Back at the deal.");
}

/** Keep only the first moves. The whole game stays among the earlier ones. */
async function cutShort(moves) {
  if (moves >= view.moves.length) return;
  const next = await game.ask("back", { moves });
  game.setAside();
  show(game.adopt(next));
  say(`${moves ? `Back before move ${moves + 1}` : "Back at the deal"}. Earlier game brings your moves back.`);
}

async function bringBack() {
  show(await game.cycle());
  say(`Back to ${view.heading}. ${statusOf(view)}`);
}

/** Stop the agent, and cancel any automatic move that the table does not show yet. */
function interrupt() {
  letAgentPlay(false);
  queue.request(() => {});
}

/** Start the game that a request gives, unless it is cancelled first. Says whether it started. */
async function start(path, body) {
  interrupt();
  dealing?.abort();
  const { signal } = (dealing = new AbortController());
  const next = await whileBusy(ask(path, body, signal)).catch((error) => {
    if (!signal.aborted) throw error;
  });
  await queue.request(() => {
    if (signal.aborted) return;
    game.setAside();
    show(game.adopt(next), { dealt: true });
    game.remember({ paused: false, winnable: body.deal === "winnable" });
  });
  return !signal.aborted;
}

/** The dialog shows its own errors, and so must also be told when the server is back. */
const deal = (choice) =>
  start("games", choice).catch((error) => {
    if (error.message === NO_ANSWER) complain(error);
    throw error;
  });

/** Think again about what plays by itself. */
const replan = () => queue.request(() => game.remember({ paused: false }));

// What the page does by itself.

function goOn() {
  if (!view?.legal.length) return letAgentPlay(false);
  if (game.record.paused || openDialog()) return;
  queue.automatic(async (wanted) => {
    const kind = ["finishing", "forced"].find((id) => byId(id).checked && view[id] !== null);
    if (!kind && !agentPlays) return null;
    const action = kind ? view[kind] : (await advise())?.action;
    await pause(kind ?? "agent");
    return async () => {
      if (openDialog()) return;
      const next = await game.ask("move", { action, automatic: Boolean(kind) });
      // If it was cancelled on its way, the record goes on without it, and so will the server.
      if (wanted()) show(game.adopt(next));
    };
  });
}

/** The agent is asked once for each view. Advice that comes too late is not shown. */
async function advise() {
  const seen = view;
  if (!seen.advice) showThinking();
  try {
    const advice = await (seen.advice ??= game.askSlowly("hint", () => view === seen));
    if (view === seen) {
      showAdvice(advice, (action) => table.point(action), play);
      hand.advise(advice.action);
    }
    return advice;
  } catch (error) {
    seen.advice = null;
    if (view === seen) byId("advice").hidden = true;
    throw error;
  }
}

async function hint() {
  const seen = view;
  try {
    say("Thinking…");
    const advice = await advise();
    if (view !== seen) return;
    say(`Hint: ${hand.legal.get(advice.action)}`);
    byId("advice").scrollIntoView({ block: "nearest" });
  } catch (error) {
    if (view === seen) throw error;
  }
}

/** `stock` is the piece that the player has turned, if that was the move. */
function show(next, { dealt = false, stock = null } = {}) {
  const focused = table.pieces.get(document.activeElement.dataset.key);
  const onButton = document.activeElement.closest("#buttons, #opinion, #result");
  view = next;
  if (!stock) changes++;
  table.show(view.table, view, dealt);
  hand.take(new Map(view.legal.map(({ action, words }) => [action, words])), stock);
  const button = (action) => element("button", { onclick: () => play(action) }, hand.legal.get(action));
  byId("buttons").replaceChildren(...view.unplaced.map(button));
  showPanels(view, game.earlier.length > 0);
  if (agentPlays && view.legal.length) showThinking();
  else byId("advice").hidden = true;
  if (view.outcome) {
    showEnd(view);
    // Not on Next deal, where one Enter too many would lose the result.
    if (focused || onButton) byId("verdict").focus({ preventScroll: true });
  } else if (focused || onButton) {
    hand.focusNear(focused ?? { x: 0, y: 0 });
    if (!table.root.contains(document.activeElement)) byId("buttons").firstChild?.focus();
  }
  say(statusOf(view));
  document.body.dataset.turn = `${view.key} ${view.turn}`;
}

function showEnd(end) {
  showResult(end);
  if (end.won) table.celebrate();
  compareEnd(end);
}

/** Fill in the agent's result and the solver's hindsight. */
function compareEnd(end) {
  const isShown = () => view === end;
  async function fill(id, waiting, what, wordsOf) {
    byId(id).textContent = waiting;
    try {
      const answer = await game.askSlowly(what, isShown);
      if (isShown()) byId(id).textContent = wordsOf(answer);
    } catch (error) {
      if (!isShown()) return;
      byId(id).textContent = "No answer";
      complain(error);
    }
  }
  fill("theirs", "Playing…", "rival", ({ adviser, outcome }) => {
    byId("adviser").textContent = `Agent (${adviser})`; // the server may have been restarted
    return outcome;
  });
  fill("hindsight", "Solving…", "hindsight", ({ summary, last_chance: moves }) => {
    byId("last-chance").hidden = moves === null;
    byId("last-chance").onclick = () => goBack(() => isShown() && cutShort(moves));
    return summary;
  });
}

const COMMANDS = {
  new() {
    interrupt();
    return chooseGame(view, game.record?.winnable, deal, () => dealing?.abort());
  },
  earlier: () => goBack(bringBack),
  again() {
    const kind = game.record.winnable ? "winnable" : "random";
    return deal({ game: view.game, keywords: view.keywords, deal: kind });
  },
  rules() {
    interrupt();
    showRules(view);
  },
  undo: () => goBack(undo),
  restart: () => goBack(() => cutShort(0)),
  hint,
  agent() {
    letAgentPlay(!agentPlays);
    replan();
  },
  async review() {
    if (view.reviewTab?.closed === false) view.reviewTab.focus();
    else view.reviewTab = openReview(game.record.saved);
  },
  save: () => game.record && download(`${game.record.name}.txt`, game.record.saved),
  load() {
    interrupt();
    byId("file").click();
  },
};

for (const [id, command] of Object.entries(COMMANDS)) {
  const isReady = () => view || ["new", "save", "load"].includes(id);
  byId(id).onclick = () => isReady() && Promise.resolve(command()).catch(complain);
}

byId("file").onchange = async ({ target }) => {
  if (target.files.length) await start("load", target.files[0]).catch(complain);
  target.value = "";
};

for (const dialog of document.querySelectorAll("dialog")) {
  dialog.onclose = () => queue.request(() => {}); // forced moves wait behind a dialog
}

for (const box of [byId("forced"), byId("finishing")]) {
  box.checked = JSON.parse(sessionStorage.getItem(box.id)) ?? box.checked;
  box.onchange = () => {
    sessionStorage.setItem(box.id, box.checked);
    if (view) replan();
  };
}

addEventListener("keydown", (event) => {
  if (event.repeat && event.key === "Enter") event.preventDefault();
  if (openDialog() || event.altKey) return;
  const key = event.key.toLowerCase();
  const id = event.ctrlKey || event.metaKey ? key === "z" && "undo" : KEYS[key];
  if (key === "escape") {
    hand.putDown();
    dealing?.abort();
  }
  if (!id) return;
  event.preventDefault();
  // Only Undo repeats, and never faster than the server, so that it stops when the key is let go.
  if (event.repeat && (id !== "undo" || queue.busy)) return;
  byId(id).click();
});

/** Go on with this tab's game, or else start the command's. A failure leaves the record alone. */
function openGame() {
  queue.request(async () => {
    if (view) return;
    const opened = await (game.record ? game.resume() : ask("games", {})).catch(complain);
    if (opened) show(game.adopt(opened), { dealt: true });
  });
}

openGame();
