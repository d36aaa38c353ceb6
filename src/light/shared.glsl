// Functions that shaders and C++ (through GLM) both compile.

// Folds the sphere onto the square from -1 to 1, with the zenith in the middle.
vec2 octahedral_from_direction(vec3 direction) {
  float below = direction.y < 0.0f ? direction.y : 0.0f;
  return vec2(direction.x < 0.0f ? direction.x + below : direction.x - below,
              direction.z < 0.0f ? direction.z + below : direction.z - below) /
         (abs(direction.x) + abs(direction.y) + abs(direction.z));
}

// The Khronos PBR Neutral curve: base colors come out as they went in, and highlights roll off towards white. Its terms
// are over one denominator, as each division shows on a software renderer.
vec3 tonemap_neutral(vec3 radiance) {
  const float knee = 0.76f;
  float darkest = min(min(radiance.x, radiance.y), min(radiance.z, 0.08f));
  float offset = darkest * (1.0f - 6.25f * darkest);
  float peak = max(max(max(radiance.x, radiance.y), radiance.z) - offset, knee);
  float span = peak + (1.0f - 2.0f * knee);
  float whitening = 0.15f * (peak - knee) * (peak - knee);
  float scale = (span - (1.0f - knee) * (1.0f - knee)) / (span * peak * (span + whitening));
  return ((radiance - offset) * span + peak * whitening) * scale;
}
