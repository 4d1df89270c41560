// The entry point in a notebook: a stage, and a player if there is a film, joined to the kernel.
/** @import { Gesture } from "./types.js" */
import { Channel } from "./channel.js";
import { decode } from "./packet.js";
import { Playback } from "./playback.js";
import { Stage } from "./stage.js";
import { Transport } from "./transport.js";

const KERNEL_GONE = "The kernel is gone. Run the cell again to bring this back to life.";
/** Milliseconds until the kernel hears of a new step, so that frames never queue behind the news. */
const [REPORT_EVERY, REPORT_AFTER] = [500, 120];

/** Keep a playback and the model's `picture` and `step` in agreement.
 * @param {any} model @param {Channel} channel */
function joinPlayback(model, channel) {
  const playback = new Playback(async (indices) => {
    const answer = await channel.request({ type: "frames", indices });
    return answer && decode(answer);
  });
  let timer = 0;
  const report = () => {
    if (!playback.playing) timer = clearTimeout(timer) ?? 0; // wait for a scrub to come to rest
    timer ||= setTimeout(() => {
      timer = 0;
      model.set("step", playback.index);
      model.save_changes();
    }, playback.playing ? REPORT_EVERY : REPORT_AFTER);
  };
  const follow = () => model.get("step") === playback.index || playback.goTo(model.get("step"));
  playback.load(decode(model.get("picture")));
  follow(); // after a reload, the step has moved on from the frame that came with the film
  playback.addEventListener("change", report);
  model.on("change:picture", () => playback.load(decode(model.get("picture"))));
  model.on("change:step", () => queueMicrotask(follow));
  return playback;
}

/** @param {Stage} stage @param {Playback} playback @param {Channel} channel @param {Gesture} gesture */
function playerGesture(stage, playback, channel, { type, id = null, x = 0 }) {
  if (type === "seek") playback.goToStep(x);
  if (type !== "click") return;
  const first = stage.picked;
  playback.goTo(playback.index);
  stage.picked = first === null ? id : null;
  stage.redraw();
  if (first !== null && id !== null && id !== first) {
    channel.request({ type: "pair", pair: [first, id], step: playback.index });
  }
}

/** Keys pressed in a widget must not also act on the notebook's cells. @param {Element} node */
function keepKeys(node) {
  node.addEventListener("keydown", (event) => {
    const { key, ctrlKey, metaKey, shiftKey } = /** @type {KeyboardEvent} */ (event);
    const forNotebook = ctrlKey || metaKey || key === "Escape" || (key === "Enter" && shiftKey);
    if (!forNotebook) event.stopPropagation();
  });
}

export default () => {
  /** @type {Channel} */
  let channel;
  /** One playback serves every view of a widget. @type {Playback | null} */
  let playback = null;

  return {
    /** @param {{model: any}} context */
    initialize({ model }) {
      channel = new Channel(model);
      if (model.get("plays")) playback = joinPlayback(model, channel);
      return () => playback?.goTo(playback.index);
    },

    /** @param {{model: any, el: HTMLElement}} context */
    render({ model, el }) {
      /** @type {Stage} */
      const stage = new Stage((gesture) =>
        playback ? playerGesture(stage, playback, channel, gesture) : channel.request(gesture),
      );
      const transport = playback && new Transport(playback, stage);
      const say = () => stage.say(model.get("status"), model.get("error"));
      const show = () => stage.show(decode(model.get("picture")).scenes[0]);
      el.append(stage.node);
      say();
      model.on("change:status change:error", say);
      if (!playback) {
        show();
        model.on("change:picture", show);
      }
      model.on("comm_live_update", () => {
        stage.say("", KERNEL_GONE);
        channel.abandon();
      });
      el.classList.add("svmviz-host");
      keepKeys(el);
      // The controls beside the canvas are in the page only after it is.
      const findApp = () => keepKeys(el.closest(".svmviz-app") ?? el);
      el.addEventListener("svmviz-painted", function once() {
        if (!el.isConnected) return;
        el.removeEventListener("svmviz-painted", once);
        findApp();
      });
      return () => {
        transport?.close();
        stage.close();
      };
    },
  };
};
