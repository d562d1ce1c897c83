// The one line in which all changes to the game wait, so that no two cross.
"use strict";

class Queue {
  #last = Promise.resolve();
  #latest = {};
  #waiting = 0;

  /** `fail(error)` is told of a task that throws, and `idle()` when the newest has ended. */
  constructor(fail, idle) {
    Object.assign(this, { fail, idle });
  }

  get busy() {
    return this.#waiting > 0;
  }

  /** What the person asks for. It is always done, in order, and cancels all automatic work. */
  request(task) {
    return this.#add(task, this.#supersede());
  }

  /**
   * What the page does by itself. `plan(wanted)` waits outside the line, and gives the task or
   * nothing. Both can call `wanted()`, which is false once anything newer has been asked for.
   */
  async automatic(plan) {
    const wanted = this.#supersede();
    const task = await plan(wanted).catch((error) => void (wanted() && this.fail(error)));
    if (task && wanted()) this.#add(() => wanted() && task(wanted), wanted);
  }

  #supersede() {
    const own = (this.#latest = {});
    return () => this.#latest === own;
  }

  #add(task, isNewest) {
    this.#waiting++;
    this.#last = this.#last
      .then(() => whileBusy(task()))
      .finally(() => this.#waiting--)
      .catch(this.fail)
      .then(() => void (isNewest() && this.idle()));
    return this.#last;
  }
}
