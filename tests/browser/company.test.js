import assert from "node:assert/strict";
import { describe, it } from "node:test";

import { useBrowser } from "./support/browser.js";
import { magentaGlb } from "./support/glb.js";
import { serve } from "./support/program.js";
import { startProxy } from "./support/proxy.js";
import { MEETING } from "./support/scenes.js";
import { until } from "./support/until.js";

const isLit = (red, green, blue) => Math.max(red, green, blue) > 40;
const isMagenta = (red, green, blue) => red > 180 && green < 100 && blue > 180;

const sees = (tab, isWanted) => until(async () => (await tab.share(isWanted)) > 0.005, `pixels of ${isWanted.name}`);
const seesNobody = (tab) => until(async () => (await tab.share(isLit)) === 0, "an empty view");

async function pick(tab, name, buffer) {
  const chooser = tab.page.waitForEvent("filechooser");
  await tab.page.getByRole("button", { name: "Choose your avatar" }).press("Enter");
  await (await chooser).setFiles({ name, mimeType: "model/gltf-binary", buffer });
}

async function drop(tab, name, buffer) {
  const carry = ([fileName, base64]) => {
    const transfer = new DataTransfer();
    transfer.items.add(new File([Uint8Array.from(atob(base64), (letter) => letter.charCodeAt(0))], fileName));
    return transfer;
  };
  const dataTransfer = await tab.page.evaluateHandle(carry, [name, buffer.toString("base64")]);
  await tab.page.dispatchEvent("#view", "dragover", { dataTransfer });
  await tab.page.getByText("Drop it to wear it").dispatchEvent("drop", { dataTransfer });
}

function setHidden(tab, isHidden) {
  return tab.page.evaluate((value) => {
    Object.defineProperty(document, "hidden", { value, configurable: true });
    document.dispatchEvent(new Event("visibilitychange"));
  }, isHidden);
}

describe("company", () => {
  const open = useBrowser();

  it("two pages see each other, and neither sees itself", async (t) => {
    const { url } = await serve(t, MEETING);
    const first = await open(t, `${url}&fps=10`);
    await first.isLive();
    assert.equal(await first.share(isLit), 0);

    const second = await open(t, `${url}&fps=10&codec=jpeg`);
    await sees(first, isLit);
    await sees(second, isLit);
    await second.page.close();
    await seesNobody(first);
  });

  it("a hidden page gets no frames, and its figure stays", async (t) => {
    const { url } = await serve(t, MEETING);
    const [hidden, seen] = [await open(t, `${url}&fps=10`), await open(t, `${url}&fps=10`)];
    await sees(hidden, isLit);
    await setHidden(hidden, true);

    // Each one's figure breathes, so both would get frames alike.
    const [hiddenCount, seenCount] = [hidden.frames.length, seen.frames.length];
    await until(() => seen.frames.length > seenCount + 12, "frames for the page that is seen");
    assert.ok(hidden.frames.length <= hiddenCount + 2);
    await sees(seen, isLit);

    await setHidden(hidden, false);
    await until(() => hidden.frames.length > hiddenCount + 4, "frames for the page that came back");
  });

  it("an uploaded avatar appears, and again after its connection broke", async (t) => {
    const server = await serve(t, MEETING);
    const proxy = await startProxy(t, server);
    const [wearer, watcher] = [await open(t, `${proxy.url}&fps=10`), await open(t, `${server.url}&fps=10`)];
    await sees(watcher, isLit);
    await wearer.isLive();
    assert.equal(await watcher.share(isMagenta), 0);

    await drop(wearer, "pyramid.glb", magentaGlb());
    await wearer.says("toast-text", /^The others see you as pyramid\.glb\.$/);
    await sees(watcher, isMagenta);
    assert.equal(await wearer.share(isMagenta), 0);

    proxy.passesSockets = false;
    proxy.cut();
    await seesNobody(watcher);
    proxy.passesSockets = true;
    await sees(watcher, isMagenta);
  });

  it("a bad upload is refused in plain text, and the next one is taken", async (t) => {
    const tab = await open(t, (await serve(t, MEETING)).url);
    await tab.isLive();
    await pick(tab, "<b>notes.glb", Buffer.from("These are notes, and no model.\n".repeat(20_000)));
    await tab.says("toast-text", /^<b>notes\.glb: is not a GLB/m);
    await pick(tab, "nothing.glb", Buffer.alloc(0));
    await tab.says("toast-text", /^nothing\.glb: is empty$/m);
    await pick(tab, "pyramid.glb", magentaGlb());
    await tab.says("toast-text", /^The others see you as pyramid\.glb\.$/);
  });
});
