#include "roles/crowd.h"

#include <gmock/gmock.h>

#include "plan/loads.h"

namespace frusta::roles {
namespace {

using ::testing::ElementsAre;

Crowd empty_hall() { return {{.models = {scene::Placement{}}}, {.bounds = {{-5, 0, -5}, {5, 3, 5}}}}; }

std::vector<std::uint16_t> shown(Crowd& crowd) {
  std::vector<std::uint16_t> sources;
  for (const render::Puppet& puppet : crowd.moment_for({}, 0).puppets) sources.push_back(puppet.source);
  return sources;
}

TEST(Crowd, KeepsAnUploadThatOvertakesTheBuiltInFigure) {
  Crowd crowd = empty_hall();
  const std::uint16_t figure = crowd.join(7, 0).figure->source;
  const std::uint16_t upload = crowd.expect_upload(7, {glm::dvec3(-1), glm::dvec3(1)}).value();
  EXPECT_TRUE(shown(crowd).empty());
  EXPECT_EQ(crowd.settle(upload, true, 0)->replaced, std::nullopt);
  EXPECT_EQ(crowd.settle(figure, true, 0)->replaced, figure);
  EXPECT_THAT(shown(crowd), ElementsAre(upload));
}

TEST(Crowd, KeepsTheFigureIfAnUploadFails) {
  Crowd crowd = empty_hall();
  const std::uint16_t figure = crowd.join(7, 0).figure->source;
  crowd.settle(figure, true, 0);
  const std::uint16_t upload = crowd.expect_upload(7, {glm::dvec3(-1), glm::dvec3(1)}).value();
  EXPECT_EQ(crowd.settle(upload, false, 0)->replaced, upload);
  EXPECT_THAT(crowd.leave(7), ElementsAre(figure));
}

TEST(Crowd, ForgetsWhatIsLoadingForAClientThatLeft) {
  Crowd crowd = empty_hall();
  const Crowd::Arrival first = crowd.join(7, 0);
  EXPECT_THAT(crowd.leave(7), ElementsAre(first.figure->source));
  const Crowd::Arrival second = crowd.join(8, 0);
  EXPECT_FALSE(crowd.settle(first.figure->source, true, 0));
  EXPECT_FALSE(crowd.expect_upload(7, {glm::dvec3(-1), glm::dvec3(1)}));
  EXPECT_EQ(second.start.view.position, first.start.view.position);
}

TEST(Loads, GoToTheLightestRole) {
  plan::Loads loads;
  loads.set(3, 100);
  loads.set(4, 70);
  EXPECT_EQ(loads.place(20, 50), 4U);
  EXPECT_EQ(loads.place(21, 50), 3U);
  EXPECT_EQ(loads.remove(21), 3U);
  EXPECT_EQ(loads.place(22, 1), 3U);
}

}  // namespace
}  // namespace frusta::roles
