// What a review adds to a replay: mistakes on the chart, and lists of moves to go to.

const LISTED_MISTAKES = 5;

const inPoints = (chance) => (100 * chance).toFixed(1);
const withSign = (amount) => `${amount < 0 ? "−" : "+"}${inPoints(Math.abs(amount))}`;

/** A line of a list, which goes to a frame. */
function finding(frame, words, amount) {
  const figure = element("b", { className: amount < 0 ? "bad" : "good" }, withSign(amount));
  return element("button", { onclick: () => visit(frame) }, element("span", {}, words), " ", figure);
}

/** A dot on the chart, whose area grows with the loss. */
function mark({ move, best_chance, loss }) {
  const title = `Mistake at move ${move}: ${inPoints(loss)} points`;
  const dot = element("button", { title, ariaLabel: title, onclick: () => visit(move - 1) });
  dot.style.left = `${(100 * chartX(move - 1)) / CHART.width}%`;
  dot.style.top = `${chartY(best_chance)}%`;
  dot.style.setProperty("--size", `${Math.min(6 + 30 * Math.sqrt(loss), 18)}px`);
  return dot;
}

function drawReview() {
  const { totals, viewpoint, mistakes, greatest_swings, shown, hindsight, last_chance } = game.review;
  const worst = mistakes.slice(0, LISTED_MISTAKES);
  byId("review").hidden = false;
  byId("totals").textContent = totals;
  byId("viewpoint").textContent = viewpoint;
  byId("marks").append(...mistakes.toReversed().map(mark)); // the worst lie on top
  byId("mistakes").append(
    ...worst.map(({ move, loss }) => finding(move - 1, `${move}. ${game.moves[move - 1]}`, -loss)),
  );
  if (!worst.length) byId("mistakes").append("No move gave away as much as a point.");
  byId("swings").parentNode.hidden = !greatest_swings.length;
  for (const { move, swing } of greatest_swings) {
    const cards = shown[move - 1] && `, which showed ${shown[move - 1]}`;
    byId("swings").append(finding(move - 1, `${move}. ${game.moves[move - 1]}${cards}`, swing));
  }
  byId("hindsight").hidden = !hindsight;
  byId("hindsight-summary").textContent = hindsight;
  byId("last-chance").hidden = last_chance === null;
  byId("last-chance").onclick = () => visit(last_chance);
}

/** What a frame's move gives away, and how the chance swings after it. */
function showVerdict(frame) {
  const { mistakes, swings, shown } = game.review;
  const mistake = mistakes.find(({ move }) => move === frame + 1);
  const words = [];
  for (const { node } of table.pieces.values()) delete node.dataset.tag;
  if (mistake) {
    const better = game.opinions[frame].find(({ action }) => action === mistake.best).words;
    words.push(
      element("b", { className: "played" }, "Played"),
      ` at ${inPoints(mistake.chance)}%, it gives away ${inPoints(mistake.loss)} points. `,
      element("b", { className: "better" }, "Better"),
      `: ${better}, at ${inPoints(mistake.best_chance)}%. `,
    );
    contrast(table.moveOf(mistake.played), table.moveOf(mistake.best));
  }
  if (shown[frame]) words.push(`It shows ${shown[frame]}. `);
  if (Number(inPoints(swings[frame] ?? 0))) words.push(`Swing: ${withSign(swings[frame])}.`);
  byId("verdict").replaceChildren(...words);
}

/** Light the better move as a hint would, and the played one in red. Tag them where they differ. */
function contrast(played, better) {
  table.point(better?.action);
  const end = played?.source === better?.source ? "target" : "source";
  const nodeOf = (key) => table.pieces.get(key)?.node;
  for (const key of [played?.source, played?.target]) nodeOf(key)?.classList.add("mistaken");
  nodeOf(played?.[end])?.setAttribute("data-tag", "played");
  nodeOf(better?.[end])?.setAttribute("data-tag", "better");
}
