// Image-based light on a Torrance-Sparrow surface with GGX facets. The environment's figures are constants:
// DIFFUSE_0 to DIFFUSE_8 (light/environment.h), and MIRROR_FIT and GRAZING_FIT (light/ggx.h). So are the ROUGHNESS of a
// material that has one alone, and the MAP_SCALE of its own glossy map: llvmpipe gathers each uniform lane by lane.

layout(binding = 5) uniform sampler2D glossy_map;

vec3 diffuse_light(vec3 n) {
#ifdef UNIFORM_LIGHT
  return DIFFUSE_0;
#else
  return max(DIFFUSE_0 + n.x * (DIFFUSE_1 + DIFFUSE_4 * n.y + DIFFUSE_8 * n.x) +
                 n.y * (DIFFUSE_2 + DIFFUSE_5 * n.z + DIFFUSE_7 * n.y) +
                 n.z * (DIFFUSE_3 + DIFFUSE_6 * n.x - DIFFUSE_8 * n.z),
             0.0);
#endif
}

// The maps for roughness 0, 0.2 ... 1 stand side by side, each half as wide as the last down to 16 texels.
vec3 glossy_level(vec2 place, int level) {
  float side = float(max(256 >> level, 16));
  vec2 texel = vec2(512 - (512 >> level), 0) + 0.5 + (place * 0.5 + 0.5) * (side - 1.0);
  return textureLod(glossy_map, texel / vec2(512, 256), 0.0).rgb;
}

vec3 glossy_light(vec3 direction, float roughness) {
#if defined(UNIFORM_LIGHT)
  return DIFFUSE_0;
#elif !defined(ROUGHNESS)
  vec2 place = octahedral_from_direction(direction);
  int level = min(int(roughness * 5.0), 4);
  return mix(glossy_level(place, level), glossy_level(place, level + 1), roughness * 5.0 - float(level));
#else
  return textureLod(glossy_map, octahedral_from_direction(direction) * MAP_SCALE + 0.5, 0.0).rgb;
#endif
}

vec4 powers_of(float value) { return vec4(1, value, value * value, value * value * value); }
float cubic(vec4 factors, float x) { return (factors.x + factors.y * x) + (factors.z + factors.w * x) * (x * x); }

vec3 shade(vec3 base, float metallic, float roughness, vec3 normal, vec3 to_eye, float openness) {
  float facing = dot(normal, to_eye);
  float cosine = max(facing, 0.1);  // Normals are extrapolated past silhouettes, where they would sparkle.
  float mirror = min(cubic(MIRROR_FIT * powers_of(roughness), 1.0 - cosine), 1.0);
  float grazing = max(cubic(GRAZING_FIT * powers_of(roughness), 1.0 - cosine), 0.0);

  // A rough surface's lobe leans towards its normal.
  float alpha = roughness * roughness;
  float lean = alpha * alpha;
  vec3 lobe = normal * (facing * (2.0 - 2.0 * lean) + lean) - to_eye * (1.0 - lean);

  float coat = 0.04 * mirror + 0.96 * grazing;
  vec3 glossy = vec3(coat);
  vec3 matte = base * (1.0 - coat);
#ifdef METAL
  // What facets pass to each other comes out diffusely (Fdez-Aguera, 2019).
  vec3 once = base * (mirror - grazing) + grazing;
  vec3 bounced = (base * (20.0 / 21.0) + 1.0 / 21.0) * (1.0 - mirror);
  glossy = mix(glossy, once, metallic);
  matte = mix(matte, once * bounced / (1.0 - bounced), metallic);
#endif
#ifdef OCCLUSION_UV
  // A narrow lobe escapes more easily than diffuse light (Lagarde and de Rousiers, 2014).
  glossy *= clamp(pow(cosine + openness, exp2(-16.0 * roughness - 1.0)) - 1.0 + openness, 0.0, 1.0);
  matte *= openness;
#endif
  return glossy * glossy_light(lobe, roughness) + matte * diffuse_light(normal);
}
