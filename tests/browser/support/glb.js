/** A pyramid in unlit magenta, padded so that it takes more upload chunks than may be under way at once. */
export function magentaGlb() {
  const base = [
    [-0.5, 0, -0.5],
    [0.5, 0, -0.5],
    [0.5, 0, 0.5],
    [-0.5, 0, 0.5],
  ];
  const corners = base.flatMap((corner, i) => [corner, [0, 2, 0], base[(i + 1) % 4]]);
  const positions = Buffer.from(new Float32Array(corners.flat()).buffer);
  const binary = Buffer.concat([Buffer.alloc(400_000), positions]);
  const gltf = {
    asset: { version: "2.0" },
    extensionsUsed: ["KHR_materials_unlit"],
    scene: 0,
    scenes: [{ nodes: [0] }],
    nodes: [{ mesh: 0 }],
    meshes: [{ primitives: [{ attributes: { POSITION: 0 }, material: 0 }] }],
    materials: [{ pbrMetallicRoughness: { baseColorFactor: [1, 0, 1, 1] }, extensions: { KHR_materials_unlit: {} } }],
    accessors: [
      { bufferView: 0, componentType: 5126, type: "VEC3", count: 12, min: [-0.5, 0, -0.5], max: [0.5, 2, 0.5] },
    ],
    bufferViews: [{ buffer: 0, byteOffset: binary.length - positions.length, byteLength: positions.length }],
    buffers: [{ byteLength: binary.length }],
  };
  const text = JSON.stringify(gltf);
  const json = Buffer.from(text.padEnd(4 * Math.ceil(text.length / 4)));

  const word = (value) => Buffer.from(new Uint32Array([value]).buffer);
  const chunks = [word(json.length), Buffer.from("JSON"), json, word(binary.length), Buffer.from("BIN\0"), binary];
  const body = Buffer.concat(chunks);
  return Buffer.concat([Buffer.from("glTF"), word(2), word(12 + body.length), body]);
}
