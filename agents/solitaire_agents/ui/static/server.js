// Requests to the server. The tab keeps its own record of its game, and the server only a copy.
"use strict";

const NO_ANSWER =
  "the server does not answer: start it on this port again, or Save the game and Load it there";
const KEPT_GAMES = 20; // besides the one in play

/** A GET, or with a body a POST. A refusal is thrown with the server's words and its `status`. */
async function ask(path, body, signal) {
  const sent = body instanceof Blob ? body : JSON.stringify(body);
  const options = { method: body ? "POST" : "GET", body: sent, signal };
  const reply = await fetch(`api/${path}`, options).catch(() => null);
  if (!reply || reply.status === 503) throw new Error(NO_ANSWER);
  const answer = await reply.json().catch(() => ({ error: "the server failed: see its terminal" }));
  if (!reply.ok) throw Object.assign(new Error(answer.error), { status: reply.status });
  // A game with no deal number comes without its saved text, which lists the deck.
  if (answer.saved === null) answer.saved = (await ask(`games/${answer.key}/saved`)).text;
  return answer;
}

const serverAnswers = () => fetch("static/icon.svg").then(({ ok }) => ok, () => false);

/** This tab's game. Its record outlasts a reload and the server, and a duplicated tab copies it. */
class TabGame {
  #copy = null; // the key and the turn of the server's copy
  #pending = {}; // the latest slow question of each kind
  record = JSON.parse(sessionStorage.getItem("record"));

  remember(fields) {
    this.record = { ...this.record, ...fields };
    sessionStorage.setItem("record", JSON.stringify(this.record));
  }

  /** The games that were replaced, restarted or cut short. The last one comes back first. */
  get earlier() {
    return this.record?.earlier ?? [];
  }

  /** Make a view from the server the tab's game. */
  adopt(view) {
    this.#copy = { key: view.key, turn: view.turn };
    const name = `${view.game}-${view.deal ?? "deck"}`;
    const rank = view.saved === this.record?.saved ? this.record.rank : null;
    this.remember({ name, saved: view.saved, automatic: view.automatic, rank });
    return view;
  }

  /** Keep the game in play among the earlier ones, as another is about to take its place. */
  setAside() {
    if (!this.record?.saved) return;
    const earlier = [...this.earlier, this.#inPlay(this.#nextRank())];
    if (earlier.length > KEPT_GAMES) {
      const ranks = earlier.map(({ rank }) => rank ?? 0);
      earlier.splice(ranks.indexOf(Math.min(...ranks)), 1);
    }
    this.remember({ earlier, rank: null });
  }

  /** Bring the next earlier game back, and put the one in play last in line. Returns its view. */
  async cycle() {
    const others = this.earlier.slice(0, -1);
    const next = this.earlier.at(-1);
    const view = await ask("resume", { saved: next.saved, automatic: next.automatic }).catch((error) => {
      // A game that this server does not know must not bar the way to the others.
      if (error.status === 400) this.remember({ earlier: [next, ...others] });
      throw error;
    });
    const earlier = [this.#inPlay(this.record.rank ?? this.#nextRank()), ...others];
    this.adopt(view);
    this.remember({ earlier, winnable: next.winnable, rank: next.rank });
    return view;
  }

  /** The lowest rank is forgotten first. A game keeps its rank if it is only looked at. */
  #nextRank = () => 1 + Math.max(0, ...this.earlier.map(({ rank }) => rank ?? 0));

  #inPlay(rank) {
    const { saved, automatic, winnable } = this.record;
    return { saved, automatic, winnable, rank };
  }

  /** Have the server make a new copy from the record. Returns its view. */
  async resume() {
    const record = this.record;
    const view = await ask("resume", { saved: record.saved, automatic: record.automatic });
    if (this.record.saved === record.saved) this.#copy = { key: view.key, turn: view.turn };
    return view;
  }

  /** Ask about the recorded position. A copy that is gone or has moved on is made anew. */
  async ask(what, more) {
    const { saved } = this.record;
    const send = ({ key, turn }) => ask(`games/${key}/${what}`, { turn, ...more });
    try {
      return await send(this.#copy);
    } catch (error) {
      if (![404, 409].includes(error.status) || this.record.saved !== saved) throw error;
      return send(await this.resume());
    }
  }

  /**
   * Ask what may take long, one question of a kind at a time: a browser has only six connections,
   * and moves need one. Resolves to null if it is no longer `wanted()` when its turn comes.
   */
  askSlowly(what, wanted) {
    const send = () => (wanted() ? this.ask(what) : null);
    return (this.#pending[what] = Promise.resolve(this.#pending[what]).then(send, send));
  }
}
