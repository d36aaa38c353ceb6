// The messages of docs/protocol.md.

/** @import { Camera } from "./camera.js" */

/**
 * @typedef {"h264" | "jpeg"} Codec
 * @typedef {{width: number, height: number}} Size
 * @typedef {{min_side: number, max_side: number, max_pixels: number}} ViewLimits
 * @typedef {{upload_bytes: number, upload_chunk_bytes: number}} UploadLimits
 * @typedef {ViewLimits & UploadLimits} Limits
 * @typedef {{type: "welcome", session: string, spawn: Camera, walk_speed: number, limits: Limits}} Welcome
 * @typedef {{type: "upload_progress", received: number}} UploadProgress
 * @typedef {{type: "upload_result", error: string}} UploadResult
 * @typedef {{type: "error", message: string, reconnect: boolean}} Refusal
 * @typedef {Welcome | UploadProgress | UploadResult | Refusal} TextMessage
 */

/**
 * @typedef {object} Frame
 * @property {number} number
 * @property {number} poseNumber
 * @property {number} width
 * @property {number} height
 * @property {boolean} isKey
 * @property {Uint8Array<ArrayBuffer>} data
 * @property {number} arrivedMs On the clock of performance.now().
 */

export const VERSION = 1;

/** What `hello` keeps to, as it is sent before the server has named its limits. */
export const VIEW_LIMITS = { min_side: 16, max_side: 4096, max_pixels: 9437184 };

const POSE = 1;
const ACKNOWLEDGEMENT = 2;
const UPLOAD_CHUNK = 3;
const LITTLE_ENDIAN = true;

/**
 * @param {number} bytes
 * @param {number[]} words The 32-bit numbers that the message starts with.
 */
function startMessage(bytes, words) {
  const view = new DataView(new ArrayBuffer(bytes));
  words.forEach((word, i) => view.setUint32(4 * i, word, LITTLE_ENDIAN));
  return view;
}

/**
 * @param {number} number
 * @param {Camera} camera
 */
export function encodePose(number, { position, orientation, fov_y }) {
  const view = startMessage(72, [POSE, number]);
  [...position, ...orientation, fov_y].forEach((value, i) => view.setFloat64(8 + 8 * i, value, LITTLE_ENDIAN));
  return view.buffer;
}

/**
 * @param {number} frameNumber
 * @param {number} heldMs
 */
export function encodeAcknowledgement(frameNumber, heldMs) {
  const view = startMessage(12, [ACKNOWLEDGEMENT, frameNumber]);
  view.setFloat32(8, heldMs, LITTLE_ENDIAN);
  return view.buffer;
}

/**
 * @param {number} fileBytes
 * @param {number} offset
 * @param {Uint8Array} chunk
 */
export function encodeUploadChunk(fileBytes, offset, chunk) {
  const { buffer } = startMessage(12 + chunk.length, [UPLOAD_CHUNK, fileBytes, offset]);
  new Uint8Array(buffer).set(chunk, 12);
  return buffer;
}

/**
 * @param {ArrayBuffer} message
 * @param {number} arrivedMs
 * @returns {Frame}
 */
export function decodeFrame(message, arrivedMs) {
  const view = new DataView(message);
  return {
    number: view.getUint32(4, LITTLE_ENDIAN),
    poseNumber: view.getUint32(8, LITTLE_ENDIAN),
    width: view.getUint16(12, LITTLE_ENDIAN),
    height: view.getUint16(14, LITTLE_ENDIAN),
    isKey: (view.getUint32(16, LITTLE_ENDIAN) & 1) !== 0,
    data: new Uint8Array(message, 76, view.getUint32(72, LITTLE_ENDIAN)),
    arrivedMs,
  };
}

/**
 * The nearest size of the same shape that the limits allow.
 * @param {Size} wanted
 * @param {ViewLimits} limits
 * @returns {Size}
 */
export function fitSize({ width, height }, { min_side, max_side, max_pixels }) {
  const scale = Math.min(1, max_side / Math.max(width, height), Math.sqrt(max_pixels / (width * height)));
  /** @param {number} side */
  const fit = (side) => Math.max(min_side, Math.floor(side * scale));
  return { width: fit(width), height: fit(height) };
}
