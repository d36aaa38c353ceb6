#include "model/shapes/figure/loft.h"

#include <algorithm>
#include <cmath>
#include <numbers>
#include <span>

#include "model/vertices.h"

namespace frusta::model::figure {
namespace {

constexpr float pi = std::numbers::pi_v<float>;
/// Triangles run down a tube in strips so narrow that a vertex cache of 16 still holds the row above.
constexpr std::uint32_t strip_width = 7;

Section operator+(const Section& a, const Section& b) { return {a.centre + b.centre, a.radius + b.radius}; }
Section operator-(const Section& a, const Section& b) { return {a.centre - b.centre, a.radius - b.radius}; }
Section operator*(const Section& a, float factor) { return {a.centre * factor, a.radius * factor}; }

bool is_pole(const Section& section) { return section.radius.x == 0; }

/// Along the surface.
float distance(const Section& a, const Section& b) {
  const Section step = b - a;
  return std::sqrt(glm::dot(step.centre, step.centre) + glm::dot(step.radius, step.radius) / 2);
}

/// The change per metre at section `at`, on the stretch that starts at section `stretch`.
Section slope(std::span<const Section> sections, std::size_t at, std::size_t stretch) {
  const auto length = [&](std::size_t i) { return distance(sections[i], sections[i + 1]); };
  const auto chord = [&](std::size_t i) { return (sections[i + 1] - sections[i]) * (1 / length(i)); };
  if (is_pole(sections[at])) return {.radius = chord(stretch).radius * 1.2F};
  if (sections[at].crease || at == 0 || at + 1 == sections.size()) return chord(stretch);
  return (chord(at - 1) + chord(at)) * 0.5F;
}

/// A cubic Hermite curve.
Section between(std::span<const Section> sections, std::size_t stretch, float t) {
  const Section& from = sections[stretch];
  const Section& to = sections[stretch + 1];
  const Section bow = slope(sections, stretch, stretch) * (1 - t) - slope(sections, stretch + 1, stretch) * t;
  return from + (to - from) * (t * t * (3 - 2 * t)) + bow * (t * (1 - t) * distance(from, to));
}

/// A row of vertices around a tube.
struct Ring {
  Section section;
  /// As many as it has vertices; none at a pole.
  std::uint32_t edges = 0;
  std::uint32_t first_vertex = 0;

  std::uint32_t vertex(std::uint32_t i) const { return first_vertex + (i < edges ? i : 0); }
};

using Rings = std::vector<Ring>;

std::uint32_t edges_around(const Tube& tube, float edges_per_m) {
  float widest = 0;
  for (const Section& section : tube.sections) widest = std::max(widest, section.radius.x + section.radius.y);
  // A thin tube curves more, and so gets more than its share.
  const float girth = pi * std::sqrt(widest * 0.2F);
  return std::max(3U, static_cast<std::uint32_t>(girth * edges_per_m * tube.detail));
}

std::uint32_t rows_along(const Tube& tube, std::size_t stretch, float edges_per_m) {
  const float length = distance(tube.sections[stretch], tube.sections[stretch + 1]);
  return 1 + static_cast<std::uint32_t>(0.7F * length * edges_per_m * tube.detail);
}

/// Every edge of a ring has a triangle on each side, or on one at an open end.
std::uint64_t triangle_count(const std::vector<Tube>& tubes, float edges_per_m) {
  std::uint64_t count = 0;
  for (const Tube& tube : tubes) {
    std::uint64_t rows = 0;
    for (std::size_t i = 0; i + 1 < tube.sections.size(); ++i) rows += rows_along(tube, i, edges_per_m);
    const int poles = int{is_pole(tube.sections.front())} + int{is_pole(tube.sections.back())};
    count += (2 * rows - poles) * edges_around(tube, edges_per_m);
  }
  return count;
}

float finest_edges_per_m(const std::vector<Tube>& tubes, std::uint32_t triangles) {
  float fits = 0;
  float too_fine = 1e5F;
  for (int step = 0; step < 24; ++step) {
    const float middle = (fits + too_fine) / 2;
    (triangle_count(tubes, middle) <= triangles ? fits : too_fine) = middle;
  }
  return fits;
}

Rings rings_of(const Tube& tube, float edges_per_m) {
  Rings rings{{tube.sections.front()}};
  for (std::size_t i = 0; i + 1 < tube.sections.size(); ++i) {
    const std::uint32_t rows = rows_along(tube, i, edges_per_m);
    for (std::uint32_t row = 1; row < rows; ++row) {
      rings.push_back({between(tube.sections, i, static_cast<float>(row) / static_cast<float>(rows))});
    }
    rings.push_back({tube.sections[i + 1]});
  }
  const std::uint32_t edges = edges_around(tube, edges_per_m);
  for (Ring& ring : rings) ring.edges = is_pole(ring.section) ? 0 : edges;
  return rings;
}

/// Gives ring after ring one more edge. The open ends make an odd number possible.
void add_triangles(std::vector<Rings>& tubes, std::uint64_t missing) {
  while (missing > 0) {
    for (Rings& rings : tubes) {
      for (Ring& ring : rings) {
        const std::uint64_t added = &ring == &rings.front() || &ring == &rings.back() ? 1 : 2;
        if (ring.edges == 0 || added > missing) continue;
        ++ring.edges;
        missing -= added;
      }
    }
  }
}

/// A way out from a tube's axis.
struct Spoke {
  /// From the front, either way round.
  float angle;
  /// To the rim of a section of radius 1, as x and z.
  glm::vec2 rim;
};

std::vector<Spoke> spokes_of(const Tube& tube, std::uint32_t count) {
  std::vector<Spoke> spokes;
  for (std::uint32_t i = 0; i < count; ++i) {
    const double angle = 2 * std::numbers::pi * i / count;
    const glm::vec2 round(std::sin(angle), std::cos(angle));
    const float diagonal = 2 * round.x * round.y;
    spokes.push_back({static_cast<float>(std::min(angle, 2 * std::numbers::pi - angle)),
                      round * (1 + tube.squareness * diagonal * diagonal)});
  }
  return spokes;
}

glm::vec3 point_on(const Tube& tube, const Section& section, const Spoke& spoke) {
  const glm::vec2 out = section.radius * spoke.rim;
  const glm::vec3 point = section.centre + glm::vec3(out.x, 0, out.y);
  return tube.sculpt ? tube.sculpt(point, spoke.angle) : point;
}

/// The sections between which a ring's normals are taken. A crease is shaded like the steeper of its two sides.
std::pair<Section, Section> neighbours(const Rings& rings, std::size_t at) {
  const Section& here = rings[at].section;
  const Section& above = rings[at == 0 ? at : at - 1].section;
  const Section& below = rings[std::min(at + 1, rings.size() - 1)].section;
  if (!here.crease) return {above, below};
  const bool steeper_above = above.centre.y - here.centre.y > here.centre.y - below.centre.y;
  return steeper_above ? std::pair(above, here) : std::pair(here, below);
}

void add_vertices(Primitive& mesh, const Tube& tube, Rings& rings) {
  std::vector<Spoke> spokes;
  for (std::size_t at = 0; at < rings.size(); ++at) {
    Ring& ring = rings[at];
    ring.first_vertex = mesh.positions.size();
    const std::uint32_t count = std::max(ring.edges, 1U);
    if (spokes.size() != count) spokes = spokes_of(tube, count);
    for (const Spoke& spoke : spokes) {
      mesh.positions.push_back(point_on(tube, ring.section, spoke));
      mesh.uvs[0].push_back(tube.chart.uv_at({spoke.angle, ring.section.centre.y}));
      mesh.influences[0].push_back(tube.influence(mesh.positions.back()));
    }

    if (ring.edges == 0) mesh.normals.emplace_back(0, at == 0 ? 1 : -1, 0);
    const auto [above, below] = neighbours(rings, at);
    for (std::uint32_t i = 0; i < ring.edges; ++i) {
      const glm::vec3 around =
          mesh.positions[ring.vertex(i + 1)] - mesh.positions[ring.vertex((i > 0 ? i : count) - 1)];
      const glm::vec3 up = point_on(tube, above, spokes[i]) - point_on(tube, below, spokes[i]);
      mesh.normals.push_back(glm::normalize(glm::cross(around, up)));
    }
  }
}

/// Joins one strip's part of two rings, always moving on along the one that lags.
void stitch(std::vector<std::uint32_t>& indices, const Ring& upper, const Ring& lower, std::uint32_t strip,
            std::uint32_t strips) {
  std::uint32_t i = upper.edges * strip / strips;
  std::uint32_t j = lower.edges * strip / strips;
  const std::uint32_t i_end = upper.edges * (strip + 1) / strips;
  const std::uint32_t j_end = lower.edges * (strip + 1) / strips;
  while (i < i_end || j < j_end) {
    const bool upper_lags = j == j_end || (i < i_end && (2 * i + 1) * lower.edges < (2 * j + 1) * upper.edges);
    indices.push_back(upper.vertex(i));
    indices.push_back(lower.vertex(j));
    indices.push_back(upper_lags ? upper.vertex(++i) : lower.vertex(++j));
  }
}

}  // namespace

Primitive loft(const std::vector<Tube>& tubes, std::uint32_t triangles) {
  const float edges_per_m = finest_edges_per_m(tubes, triangles);
  std::vector<Rings> all_rings;
  all_rings.reserve(tubes.size());
  for (const Tube& tube : tubes) all_rings.push_back(rings_of(tube, edges_per_m));
  add_triangles(all_rings, triangles - triangle_count(tubes, edges_per_m));

  Primitive mesh;
  mesh.influences.resize(1);
  mesh.indices.reserve(std::size_t{3} * triangles);
  for (std::size_t t = 0; t < tubes.size(); ++t) {
    Rings& rings = all_rings[t];
    add_vertices(mesh, tubes[t], rings);
    const std::uint32_t strips = (rings[1].edges + strip_width - 1) / strip_width;
    for (std::uint32_t strip = 0; strip < strips; ++strip) {
      for (std::size_t i = 1; i < rings.size(); ++i) stitch(mesh.indices, rings[i - 1], rings[i], strip, strips);
    }
  }
  order_vertices_by_use(mesh);
  return mesh;
}

}  // namespace frusta::model::figure
