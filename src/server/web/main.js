import { isForScene, MotionSum, watchKeys, watchPointers, watchStick } from "./controls.js";
import { findDecodings } from "./decoders.js";
import { element, setShown } from "./dom.js";
import { showNotice } from "./overlays.js";
import { Screen } from "./screen.js";
import { watchFiles } from "./upload.js";
import { Viewer } from "./viewer.js";

const DEFAULT_FPS = 60;
const PANEL_INTERVAL_MS = 250;

const options = new URLSearchParams(location.search);
const canvas = element("view", HTMLCanvasElement);
const help = element("help", HTMLDialogElement);
const decodings = await findDecodings(options.get("codec") === "jpeg");
const wishes = { name: options.get("name") ?? "", fps: Number(options.get("fps") ?? DEFAULT_FPS) };
const viewer = new Viewer(new Screen(canvas), decodings, wishes);

const motion = new MotionSum((sum) => {
  setShown("hint", false);
  viewer.move(sum);
});
watchKeys(motion);
watchPointers(canvas, motion);
watchStick(element("stick", HTMLElement), element("knob", HTMLElement), motion);
watchFiles((file) => viewer.uploader.upload(file));

element("restart", HTMLElement).addEventListener("click", () => viewer.returnToSpawn());
element("show-help", HTMLElement).addEventListener("click", () => help.showModal());
element("retry", HTMLElement).addEventListener("click", () => {
  showNotice("Connecting", "");
  viewer.connect();
});
addEventListener("keydown", (event) => {
  if (!isForScene(event)) return;
  if (event.code === "KeyR") viewer.returnToSpawn();
  if (event.key === "?") help.showModal();
});

setInterval(() => viewer.updatePanel(), PANEL_INTERVAL_MS);
viewer.connect();
