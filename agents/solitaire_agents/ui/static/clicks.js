// Tells the second half of a double click, which would land on whatever the first half left there.
"use strict";

const DOUBLE_CLICK = 500; // milliseconds from a click to the next press
// People click quickly through a stock, and mean it. These are milliseconds from press to press.
const STOCK_DOUBLE_CLICK = 235;
const RUN_OF_CLICKS = 400;

let lastClick = -Infinity;
let lastPress = -Infinity;
let sincePressBefore = Infinity;
let pressesInRun = 0;

addEventListener(
  "pointerdown",
  ({ timeStamp }) => {
    sincePressBefore = timeStamp - lastPress;
    pressesInRun = sincePressBefore < RUN_OF_CLICKS ? pressesInRun + 1 : 1;
    lastPress = timeStamp;
  },
  { capture: true },
);

/** Whether a click is the second half of a double click. */
const isDoubleClick = (event) => event.detail > 1 && lastPress - lastClick < DOUBLE_CLICK;

/** The same on the stock, where only a quick pair is one, and never part of a longer run. */
const isDoubleClickOnStock = (event) =>
  isDoubleClick(event) && pressesInRun === 2 && sincePressBefore < STOCK_DOUBLE_CLICK;

addEventListener(
  "click",
  (event) => {
    if (event.target.closest("#table")) return; // the hand sees to those
    const plays = event.target.closest("#buttons, #opinion, #result");
    if (plays && isDoubleClick(event)) event.stopPropagation();
    else lastClick = event.timeStamp;
  },
  { capture: true },
);
