// The dialogs.
"use strict";

const openDialog = () => document.querySelector("dialog[open]");

function showRules(view) {
  byId("rules-heading").textContent = view.title;
  // A user's rules may be broken for a terminal: join the lines that end in mid-sentence.
  const lines = view.rules.replace(/(?<![.:])\n(?!\s*-)/g, " ").split("\n");
  byId("rules-text").replaceChildren(...lines.map((line) => element("p", {}, line)));
  for (const help of document.querySelectorAll("[data-mark]")) {
    help.hidden = !view.pieces.some((piece) => piece.mark === help.dataset.mark);
  }
  byId("rules-dialog").showModal();
  byId("rules-dialog").scrollTop = 0;
}

/** Let the player choose a game. `deal(choice)` starts it, or throws, and `cancel()` stops that. */
async function chooseGame(view, winnable, deal, cancel) {
  const games = await whileBusy(ask("choices"));
  const [dialog, form, list] = ["deal-dialog", "deal-form", "game"].map(byId);
  list.replaceChildren(...games.map((game) => new Option(game.title, game.name)));
  if (view) list.value = view.game;
  if (winnable) byId("winnable").checked = true;
  list.onchange = () => {
    const game = games[list.selectedIndex];
    const choices = Object.entries(game.keywords).map(([name, values]) => {
      const select = element("select", { name }, ...values.map((value) => new Option(value)));
      if (game.name === view?.game) select.value = view.keywords[name];
      return element("label", { className: "choice" }, name, select);
    });
    byId("keywords").replaceChildren(...choices);
    byId("winnable").disabled = !game.solver;
    if (!game.solver && byId("winnable").checked) form.elements.deal.value = "random";
  };
  list.onchange();
  byId("deal-error").textContent = "";
  byId("deal-number").oninput = () => (byId("numbered").checked = true);
  byId("deal-go").disabled = false;
  dialog.oncancel = byId("deal-cancel").onclick = () => {
    cancel();
    dialog.close();
  };
  form.onsubmit = async (event) => {
    event.preventDefault();
    const selects = [...byId("keywords").querySelectorAll("select")];
    const kind = form.elements.deal.value;
    byId("deal-go").disabled = true;
    byId("deal-error").textContent = "Dealing… The first deal of a kind can take a while.";
    try {
      const dealt = await deal({
        game: list.value,
        keywords: Object.fromEntries(selects.map(({ name, value }) => [name, value])),
        deal: kind === "number" ? byId("deal-number").value.trim() : kind,
      });
      if (dealt) dialog.close();
    } catch (error) {
      byId("deal-error").textContent = sentence(error.message);
    }
    byId("deal-go").disabled = false;
  };
  dialog.showModal();
}

/** The tab opens within the click, or a popup blocker would stop it. */
function openReview(saved) {
  const tab = open();
  if (!tab) throw new Error("the browser has blocked the review's tab: allow pop-ups on this page");
  tab.document.title = "Reviewing…";
  tab.document.body.textContent = "Reviewing… The judge goes through every move, which takes a while.";
  tab.location = new URL(`review?${new URLSearchParams({ game: saved })}`, location.href);
  return tab;
}

function download(name, text) {
  const href = URL.createObjectURL(new Blob([text], { type: "text/plain" }));
  element("a", { href, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}
