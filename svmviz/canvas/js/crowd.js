// A slider moves the boundary but not the data, so a large set of markers is kept as a picture.
/** @import { Mark, Points } from "./types.js" */
import { Brush } from "./brush.js";
import { element } from "./dom.js";

/** Below this many markers, stamping them is quicker than laying a picture over the panel. */
const SMALLEST_CROWD = 600;

/** @param {Mark} mark @returns {mark is Points} */
export function isCrowd(mark) {
  return mark.kind === "Points" && mark.xy.length >= 2 * SMALLEST_CROWD;
}

export class Crowd {
  constructor() {
    this.canvas = element("canvas");
    /** @type {Points | null} */
    this.mark = null;
    this.look = "";
    this.isPainted = false;
  }

  /** @param {Points} mark @param {Brush} brush */
  paint(mark, brush) {
    const { context, area, style, theme, held } = brush;
    const { shape, fill, stroke, width, opacity } = mark;
    const look = JSON.stringify([shape, fill, stroke, width, opacity, area, theme, held?.id]);
    const isSame = look + devicePixelRatio === this.look && this.standsAs(mark, held?.id);
    Object.assign(this, { mark, look: look + devicePixelRatio, isPainted: this.isPainted && isSame });
    if (!isSame) return brush.paint(mark); // it may well change again with the next scene
    if (!this.isPainted) {
      Object.assign(this.canvas, { width: context.canvas.width, height: context.canvas.height });
      const own = /** @type {CanvasRenderingContext2D} */ (this.canvas.getContext("2d"));
      new Brush(own, area, style, theme, held).paint(mark);
      this.isPainted = true;
    }
    context.save();
    context.resetTransform();
    context.drawImage(this.canvas, 0, 0);
    context.restore();
  }

  /** Whether all but a held point are as they were. @param {Points} mark @param {number} [heldId] */
  standsAs({ xy, size, ids }, heldId) {
    const old = this.mark;
    if (old?.xy.length !== xy.length || old.size.length !== size.length) return false;
    const stays = xy.every((at, k) => at === old.xy[k] || (ids && ids[k >> 1] === heldId));
    return stays && size.every((diameter, k) => diameter === old.size[k]);
  }
}
