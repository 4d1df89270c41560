// Requests to the kernel, one in flight at a time.
//
// Nothing slows custom messages down, so a drag that sent one for every pointer event would leave
// seconds of backlog. Here a waiting drag is replaced by the next; clicks all get through.

/** @typedef {{message: any, resolve: (answer: ArrayBufferView | null) => void}} Waiting */

export class Channel {
  /** @param {any} model The widget's model. */
  constructor(model) {
    this.model = model;
    /** @type {Waiting[]} */
    this.queue = [];
    /** Answers go to every open page, so each signs its requests. */
    this.sender = Math.random().toString(36);
    model.on("msg:custom", (/** @type {any} */ message, /** @type {DataView[]} */ buffers) => {
      if (message.answers !== this.sender) return;
      this.queue.shift()?.resolve(buffers?.[0] ?? null);
      this.send();
    });
  }

  /** @param {any} message @returns {Promise<ArrayBufferView | null>} */
  request(message) {
    return new Promise((resolve) => {
      const { queue } = this;
      const outdated = queue.length > 1 && queue.at(-1)?.message.type === "drag";
      if (outdated && ["drag", "drop"].includes(message.type)) queue.pop()?.resolve(null);
      if (queue.push({ message, resolve }) === 1) this.send();
    });
  }

  send() {
    if (this.queue.length) this.model.send({ ...this.queue[0].message, sender: this.sender });
  }

  /** Give up on every answer. */
  abandon() {
    for (const { resolve } of this.queue.splice(0)) resolve(null);
  }
}
