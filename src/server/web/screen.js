/** @import { Size } from "./protocol.js" */

/** The canvas has the pixels of the last frame, and the style sheet stretches it over the window. */
export class Screen {
  #context;

  /** @param {HTMLCanvasElement} canvas */
  constructor(canvas) {
    const context = canvas.getContext("2d", { alpha: false });
    if (context === null) throw new Error("the browser cannot draw on a canvas");
    this.#context = context;
  }

  /** @returns {Size} */
  get devicePixels() {
    const { width, height } = this.#context.canvas.getBoundingClientRect();
    return { width: Math.round(width * devicePixelRatio), height: Math.round(height * devicePixelRatio) };
  }

  /** @returns {Size} */
  get frameSize() {
    const { width, height } = this.#context.canvas;
    return { width, height };
  }

  /** @param {() => void} onChange Called when `devicePixels` may have changed. */
  watchSize(onChange) {
    new ResizeObserver(onChange).observe(this.#context.canvas);
    const watchRatio = () => {
      const ratio = matchMedia(`(resolution: ${devicePixelRatio}dppx)`);
      ratio.addEventListener("change", onChange, { once: true });
      ratio.addEventListener("change", watchRatio, { once: true });
    };
    watchRatio();
  }

  /**
   * @param {Size} size
   * @param {CanvasImageSource} picture What it has beyond `size` is padding.
   */
  show({ width, height }, picture) {
    const { canvas } = this.#context;
    if (canvas.width !== width || canvas.height !== height) Object.assign(canvas, { width, height });
    this.#context.drawImage(picture, 0, 0);
  }
}
