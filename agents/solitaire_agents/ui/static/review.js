// What a review adds to a replay: mistakes on the chart, and lists of moves to go to.

const LISTED_MISTAKES = 5;

const inPoints = (chance) => (100 * chance).toFixed(1);
const withSign = (amount) => `${amount < 0 ? "−" : "+"}${inPoints(Math.abs(amount))}`;

/** A line of a list, which goes to a frame. */
function finding(frame, words, amount) {
  const figure = element("b", { className: amount < 0 ? "bad" : "good" }, withSign(amount));
  return element("button", { onclick: () => visit(frame) }, element("span", {}, words), " ", figure);
}

/** A dot for each mistake, whose area grows with the loss. The worst ones lie on the curve. */
function drawDots(mistakes) {
  const dots = [];
  for (const { move, best_chance, loss } of mistakes) {
    const size = Math.min(8 + 20 * Math.sqrt(loss), 16); // in the chart's units
    const x = chartX(move - 1);
    const onCurve = chartY(best_chance);
    const y = freeHeight(x, onCurve, size, dots);
    dots.push({ x, y, size, stem: `M${x} ${onCurve}V${y}` });

    const title = `Mistake at move ${move}: ${inPoints(loss)} points`;
    const dot = element("button", { title, ariaLabel: title, onclick: () => visit(move - 1) });
    dot.style.left = `${(100 * x) / CHART.width}%`;
    dot.style.top = `${y}%`;
    dot.style.width = `${(100 * size) / CHART.width}%`;
    byId("marks").prepend(dot);
  }
  byId("stems").setAttribute("d", dots.map(({ stem }) => stem).join(""));
}

/** The height nearest to `wanted` at which a dot touches no other, so that each gets its own taps. */
function freeHeight(x, wanted, size, dots) {
  const isClear = (y) => dots.every((dot) => Math.hypot(dot.x - x, dot.y - y) > (dot.size + size) / 2 + 2);
  const heights = Array.from({ length: 101 }, (_, y) => y);
  heights.sort((a, b) => Math.abs(a - wanted) - Math.abs(b - wanted));
  return heights.find(isClear) ?? wanted;
}

function drawReview() {
  const { totals, viewpoint, mistakes, greatest_swings, shown, hindsight, last_chance } = game.review;
  const worst = mistakes.slice(0, LISTED_MISTAKES);
  byId("review").hidden = false;
  byId("totals").textContent = totals;
  byId("viewpoint").textContent = viewpoint;
  drawDots(mistakes);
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

/** What a frame's move gives away, what it shows, and last the better move, if there is one. */
function showVerdict(frame) {
  const { mistakes, swings, shown } = game.review;
  const mistake = mistakes.find(({ move }) => move === frame + 1);
  const words = [];
  if (mistake) {
    words.push(
      element("b", { className: "played" }, "Played"),
      ` at ${inPoints(mistake.chance)}%, it gives away ${inPoints(mistake.loss)} points. `,
    );
  }
  if (shown[frame]) words.push(`It shows ${shown[frame]}. `);
  if (Number(inPoints(swings[frame] ?? 0))) words.push(`Swing: ${withSign(swings[frame])}. `);
  if (mistake) {
    const row = game.opinions[frame].findIndex(({ action }) => action === mistake.best);
    const better = game.opinions[frame][row].words;
    words.push(element("b", { className: "better" }, "Better"), `: ${better}, at ${inPoints(mistake.best_chance)}%.`);
    byId("opinion").children[row].classList.add("better");
    const move = table.moveOf(mistake.best);
    for (const key of [move?.source, move?.target]) table.pieces.get(key)?.node.classList.add("better");
  }
  byId("verdict").replaceChildren(...words);
}
