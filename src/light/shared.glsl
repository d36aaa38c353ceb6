// Functions that shaders and C++ (through GLM) both compile.

// Folds the sphere onto the square from -1 to 1, with the zenith in the middle.
vec2 octahedral_from_direction(vec3 direction) {
  vec2 upper = vec2(direction.x, direction.z) / (abs(direction.x) + abs(direction.y) + abs(direction.z));
  vec2 lower = vec2(upper.x < 0.0f ? abs(upper.y) - 1.0f : 1.0f - abs(upper.y),
                    upper.y < 0.0f ? abs(upper.x) - 1.0f : 1.0f - abs(upper.x));
  return direction.y < 0.0f ? lower : upper;
}

// The Khronos PBR Neutral curve: base colors come out as they went in, and highlights roll off towards white.
vec3 tonemap_neutral(vec3 radiance) {
  const float knee = 0.76f;
  float darkest = min(min(radiance.x, radiance.y), min(radiance.z, 0.08f));
  vec3 color = radiance - darkest * (1.0f - 6.25f * darkest);
  float peak = max(max(color.x, color.y), max(color.z, knee));
  float rolled = 1.0f - (1.0f - knee) * (1.0f - knee) / (peak + 1.0f - 2.0f * knee);
  float loss = 0.15f * (peak - rolled);
  return (color + peak * loss) * (rolled / (peak * (1.0f + loss)));
}
