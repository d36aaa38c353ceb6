// A texel is a color, and a word with 4 bits over the low 28 of a depth (layer/sheet.h). With one sample a pixel, and
// after the gather pass, those bits are the sample mask. In a multisample target they tell the surface's slope.

const float min_depth = 1.0 / 2147483648.0;

float clamp_depth(float depth) { return clamp(depth, min_depth, 1.0); }
uint word_of(uint top_bits, float depth) { return top_bits << 28 | (floatBitsToUint(depth) & 0x0FFFFFFFu); }
float depth_of(uint word) { return uintBitsToFloat((word & 0x0FFFFFFFu) | floatBitsToUint(min_depth)); }

// From 1 to 15: the power of two of the depth's change across a pixel, as a share of the depth.
uint slope_bits(float depth, float change) {
  return uint(clamp(((floatBitsToInt(change) - floatBitsToInt(depth)) >> 23) + 17, 1, 15));
}
float slope_of(uint word) { return uintBitsToFloat(((word >> 28) + 111u) << 23); }
