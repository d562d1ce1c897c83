// Steps through a recorded game. A frame is a position, with the move that comes next.

const game = JSON.parse(byId("game").textContent);
const last = game.tables.length - 1;
const table = new Table(byId("table"));
const CHART = { width: 280, left: 32, across: 244, bottom: 92, up: 84 };
let shown = 0;
let timer = null;

const chartX = (frame) => CHART.left + (CHART.across * frame) / Math.max(last, 1);
// In a game that is seldom won, the curve would lie flat along the bottom of a full scale.
const chartTop = [0.1, 0.2, 0.5].find((top) => game.curve?.every((value) => value <= top)) ?? 1;
const chartY = (chance) => CHART.bottom - (CHART.up * chance) / chartTop;

function show(number) {
  shown = Math.max(0, Math.min(last, number));
  const opinion = game.opinions?.[shown] ?? [];
  const action = game.actions[shown];
  table.show(game.tables[shown], game);
  table.point(action);
  byId("scrub").value = shown;
  byId("status").textContent =
    shown < last ? `Move ${shown + 1} of ${last}: ${game.moves[shown]}` : game.outcome || "To play";
  byId("advice").hidden = !opinion.length;
  byId("advice-title").textContent = game.opinion_heading;
  byId("opinion").replaceChildren(...opinionRows(opinion, action, "li"));
  byId("now").setAttribute("d", `M${chartX(shown)} 4V96`);
  for (const [i, row] of [...byId("moves").children].entries()) {
    row.firstChild.setAttribute("aria-current", i === shown);
    if (i === Math.min(shown, last - 1)) byId("moves").scrollTop = row.offsetTop - 70;
  }
  if (game.review) showVerdict(shown);
  if (shown === last) setPlaying(false);
}

function setPlaying(playing) {
  clearInterval(timer);
  timer = playing ? setInterval(() => show(shown + 1), 1000 / game.fps) : null;
  byId("play").setAttribute("aria-pressed", playing);
}

function goTo(number) {
  setPlaying(false);
  show(number);
}

/** Go to a frame that was picked from a list or the chart, which may lie far from the table. */
function visit(number) {
  goTo(number);
  byId("stage").scrollIntoView({ block: "nearest" });
}

function drawChart() {
  const points = game.curve.flatMap((value, i) => (value === null ? [] : [`${chartX(i)},${chartY(value)}`]));
  byId("curve").setAttribute("points", points.join(" "));
  byId("top").textContent = `${100 * chartTop}%`;
  byId("middle").textContent = `${50 * chartTop}%`;
  byId("chart-title").textContent = game.chart_title;
  byId("chances").hidden = false;
  byId("chart").onclick = ({ clientX, currentTarget }) => {
    const { left, width } = currentTarget.getBoundingClientRect();
    const x = (CHART.width * (clientX - left)) / width;
    visit(Math.round((last * (x - CHART.left)) / CHART.across));
  };
}

byId("outcome").textContent = [game.byline, game.outcome].filter(Boolean).join(" · ");
byId("moves").replaceChildren(
  ...game.moves.map((words, i) => element("li", {}, element("button", { onclick: () => visit(i) }, words))),
);
byId("scrub").max = last;
byId("scrub").oninput = ({ target }) => goTo(Number(target.value));
byId("back").onclick = () => goTo(shown - 1);
byId("next").onclick = () => goTo(shown + 1);
byId("play").onclick = () => {
  if (shown === last) show(0);
  setPlaying(timer === null);
};
addEventListener("keydown", (event) => {
  const to = { ArrowLeft: shown - 1, ArrowRight: shown + 1, Home: 0, End: last }[event.key];
  if (to === undefined || event.altKey) return;
  event.preventDefault();
  goTo(to);
});

if (game.curve) drawChart();
if (game.review) drawReview();
show(0);
