#include "loadgen/verdict.h"

#include <gmock/gmock.h>

#include <map>

#include "core/serial.h"
#include "loadgen/journal.h"

namespace frusta::loadgen {
namespace {

using ::testing::ElementsAre;
using ::testing::FloatNear;
using ::testing::HasSubstr;

constexpr Window window{1.001, 3.001};
constexpr Targets targets{.fps = 50, .max_latency_ms = 100, .min_mbit_per_s = 2};

/// A client at 50 fps whose every frame spends 1 ms in each stage, or what `slow_ms` says. Stage N has rank 10 + N.
Journal steady(std::map<Stage, double> slow_ms = {}) {
  const auto ms = [&](Stage stage) { return slow_ms.try_emplace(stage, 1).first->second; };
  Journal journal{.schedule = {0, 50}};
  for (std::uint32_t pose = 1; pose <= 200; ++pose) {
    Journal::Frame frame{.pose_number = pose,
                         .arrived_s = pose / 50.0 + ms(Stage::link) / 1000,
                         .bytes = 2500,
                         .allowed_bits_per_s = 8e6,
                         .timing = {.content_bytes = 3, .rectangle_bytes = 40}};
    for (std::uint32_t leg = 0; leg < 5; ++leg) {
      frame.timing.legs[leg] = {static_cast<float>(ms(static_cast<Stage>(leg))), 10 + leg};
      frame.arrived_s += frame.timing.legs[leg].ms / 1000;
    }
    frame.decoded_s = frame.arrived_s + ms(Stage::generator) / 1000;
    journal.poses.push_back({pose, pose / 50.0, 0});
    journal.frames.push_back(frame);
  }
  return journal;
}

Samples share_of(const std::vector<Journal>& journals) {
  Samples samples{window.begin_s, window.end_s};
  for (const Journal& journal : journals) samples.clients.push_back(measure(journal, window, 5));
  return samples;
}

record::Step step_of(const std::vector<Journal>& journals) {
  return summarize(std::array{share_of(journals)}, targets);
}

Journal changed(Journal journal, const std::function<void(Journal::Frame&)>& change) {
  std::ranges::for_each(journal.frames, change);
  return journal;
}

TEST(Latency, RunsFromWhenAPoseWasDueToTheFirstDecodedFrameOfItOrALaterOne) {
  const Journal journal{.schedule = {0, 10},
                        .poses = {{1, 0.1, 0}, {3, 0.35, 0.15}, {4, 0.4, 0}, {5, 0.5, 0}},
                        .frames = {{.pose_number = 1, .decoded_s = 0.12},
                                   {.pose_number = 1, .decoded_s = 0.22},
                                   {.pose_number = 3, .decoded_s = 0.37},
                                   {.pose_number = 4, .decoded_s = 0.42, .is_decoded = false}}};
  const ClientSamples samples = measure(journal, {0.05, 0.55}, 2);
  EXPECT_THAT(samples.latencies_ms, ::testing::Pointwise(FloatNear(1e-3), {20, 170, 70, 1600, 1500}));
  EXPECT_EQ(samples.decode_errors, 1);
  ASSERT_EQ(samples.frames.size(), 3);
  EXPECT_NEAR(samples.frames[1].age_ms, 120, 1e-3);
  EXPECT_NEAR(samples.frames[1].decoded_s, 0.17, 1e-6);
}

TEST(Step, SumsUpClientsThatHold) {
  const record::Step step = step_of({steady(), steady({{Stage::merge, 21}})});
  EXPECT_EQ(step.clients, 2);
  EXPECT_EQ(step.shortfall, "");
  EXPECT_EQ(step.frames, 200);
  EXPECT_EQ(step.content_bytes, 600);
  EXPECT_EQ(step.rectangle_bytes, 8000);
  EXPECT_NEAR(step.fps_min, 50, 1e-9);
  EXPECT_NEAR(step.fps_mean, 50, 1e-9);
  EXPECT_NEAR(step.mbit_per_s_mean, 1, 1e-9);
  EXPECT_NEAR(step.allowed_mbit_per_s_min, 8, 1e-9);
  EXPECT_NEAR(step.latency_ms_p50, 7, 1e-3);
  EXPECT_NEAR(step.latency_ms_p99, 27, 1e-3);
  ASSERT_EQ(step.stage_ms.size(), 7);
  for (const auto& [stage, ms] : step.stage_ms) EXPECT_NEAR(ms, stage == "merge" ? 11 : 1, 1e-3) << stage;
}

TEST(Step, IsTheSameHoweverClientsAreSharedOutAndSent) {
  Journal lost = steady();
  lost.failure = "gone";
  core::Bytes bytes;
  core::serialize(bytes, std::vector{share_of({steady()}), Samples{}, share_of({steady({{Stage::draw, 9}}), lost})});
  std::vector<Samples> shares;
  core::ByteReader reader(bytes);
  core::deserialize(reader, shares);
  EXPECT_EQ(summarize(shares, targets), step_of({steady(), steady({{Stage::draw, 9}}), lost}));
}

TEST(Step, FallsShortIfOneClientDoes) {
  const auto shortfall_with = [](const Journal& odd) { return step_of({steady(), odd, steady()}).shortfall; };
  const auto without_every = [](std::uint32_t nth) {
    Journal journal = steady();
    std::erase_if(journal.frames, [nth](const Journal::Frame& frame) { return frame.pose_number % nth == 0; });
    return journal;
  };
  EXPECT_EQ(shortfall_with(without_every(25)), "");
  EXPECT_EQ(shortfall_with(without_every(10)), "1 of 3 clients fell short of 50 fps, down to 45.0");
  EXPECT_EQ(shortfall_with(steady({{Stage::link, 93}})), "");
  EXPECT_EQ(shortfall_with(steady({{Stage::link, 96}})), "1 of 3 clients waited longer than 100 ms, up to 102");
  EXPECT_THAT(shortfall_with(changed(steady(), [](auto& frame) { frame.is_decoded = frame.pose_number != 7; })),
              HasSubstr("did not decode"));
  EXPECT_THAT(shortfall_with({.schedule = {0, 50}}), HasSubstr("down to 0.0"));
  EXPECT_THAT(shortfall_with({.schedule = {0, 50}, .failure = "the server is full"}), HasSubstr("the server is full"));
}

TEST(Step, CannotBeHeldWithBlur) {
  const Journal base = steady({{Stage::draw, 9}});
  const record::Step small =
      step_of({changed(base, [](auto& frame) { frame.is_full_size = frame.pose_number < 130; })});
  const record::Step starved = step_of({changed(base, [](auto& frame) { frame.allowed_bits_per_s = 1.5e6; })});
  EXPECT_EQ(small.shortfall, "the client got pictures of a reduced size");
  EXPECT_EQ(starved.shortfall, "the client had less than 2 Mbit/s allowed, down to 1.50");
  EXPECT_EQ(small.bottleneck, "link");
  EXPECT_EQ(starved.bottleneck, "link");
}

TEST(Bottleneck, IsTheSlowStageAndNeverTheWait) {
  for (int stage = 1; stage < 7; ++stage) {
    const record::Step step = step_of({steady({{static_cast<Stage>(stage), 30}, {Stage::wait, 200}})});
    EXPECT_EQ(step.bottleneck, names(Stage{})[stage]);
    EXPECT_EQ(step.bottleneck_rank, stage < 5 ? 10 + stage : -1);
  }
}

TEST(Bottleneck, IsTheStageThatGrewMostSinceAStepThatHeld) {
  const auto after = [](const record::Step& earlier, double encode_ms, double wait_ms) {
    const Journal journal = steady({{Stage::link, 70}, {Stage::encode, encode_ms}, {Stage::wait, wait_ms}});
    return summarize(std::array{share_of({journal, journal})}, targets, std::array{earlier});
  };
  const record::Step held = step_of({steady({{Stage::link, 70}, {Stage::encode, 14}})});
  EXPECT_EQ(after(held, 40, 90).bottleneck, "encode");
  EXPECT_EQ(after(held, 40, 90).bottleneck_rank, 14);
  EXPECT_EQ(after(held, 14.5, 90).bottleneck, "link") << "only the wait grew";
  EXPECT_EQ(after(held, 20, 1).bottleneck, "link") << "it holds";
  EXPECT_EQ(after(step_of({steady({{Stage::link, 200}})}), 40, 1).bottleneck, "link") << "none held";
}

TEST(Step, TellsNothingIfEveryClientWasDisconnected) {
  const Journal lost{.failure = "gone", .ending = Ending::disconnected};
  EXPECT_EQ(loss_of_server(std::array{share_of({lost}), share_of({lost})}), "gone");
  EXPECT_EQ(loss_of_server(std::array{share_of({lost}), share_of({steady()})}), std::nullopt);
}

TEST(Bottleneck, IsThatOfTheClientsThatFellShort) {
  std::vector journals(9, steady({{Stage::draw, 50}}));
  journals.push_back(steady({{Stage::encode, 120}}));
  EXPECT_EQ(step_of(journals).bottleneck, "encode");
}

TEST(Bottleneck, AddsUpAStageOverItsRanksAndNamesTheSlowestMostOften) {
  const record::Step step = step_of({changed(steady({{Stage::draw, 20}, {Stage::encode, 19}}), [](auto& frame) {
    frame.timing[protocol::Leg::draw].rank = std::min(frame.pose_number % 5, 3U);
  })});
  EXPECT_EQ(step.bottleneck, "draw");
  EXPECT_EQ(step.bottleneck_rank, 3);
}

TEST(Bottleneck, IsNotTheLinkWhereTheGeneratorIsLateToItsSockets) {
  Journal journal = steady({{Stage::link, 18}});
  for (Journal::SentPose& pose : journal.poses) pose.late_s = 0.008;
  EXPECT_EQ(step_of({journal}).bottleneck, "generator");
}

TEST(Bottleneck, IsNotTheLinkWhereFramesRepeatAPose) {
  const Journal journal =
      changed(steady({{Stage::draw, 3}}), [](auto& frame) { frame.pose_number -= frame.pose_number % 2; });
  EXPECT_EQ(step_of({journal}).bottleneck, "draw");
}

TEST(Bottleneck, IsKnownFromLaterFramesIfTheWindowHadNone) {
  EXPECT_EQ(step_of({steady({{Stage::merge, 4000}})}).bottleneck, "merge");
}

record::Step tried(std::uint32_t clients, bool holds) {
  return {.clients = clients, .shortfall = holds ? "" : "slow", .bottleneck = std::to_string(clients)};
}

std::vector<record::Step> search(std::uint32_t capacity, std::uint32_t ceiling) {
  std::vector<record::Step> steps;
  while (const std::optional clients = next_client_count(steps, ceiling))
    steps.push_back(tried(*clients, *clients <= capacity));
  return steps;
}

TEST(Capacity, IsSoughtByDoublingAndThenBisection) {
  std::vector<std::uint32_t> counts;
  for (const record::Step& step : search(10, 1024)) counts.push_back(step.clients);
  EXPECT_THAT(counts, ElementsAre(1, 2, 4, 8, 16, 12, 10, 11));
}

TEST(Capacity, IsFoundExactlyInFewSteps) {
  for (std::uint32_t capacity = 0; capacity < 70; ++capacity) {
    for (const std::uint32_t ceiling : {1, 2, 37, 64}) {
      const record::LoadTest test = conclude(search(capacity, ceiling), targets);
      EXPECT_EQ(test.capacity, std::min(capacity, ceiling));
      EXPECT_EQ(test.bottleneck, std::to_string(std::min(capacity + 1, ceiling)));
      EXPECT_LE(test.steps.size(), 12);
      EXPECT_TRUE(std::ranges::is_sorted(test.steps, {}, &record::Step::clients));
    }
  }
}

TEST(Capacity, EndsAtTheFirstStepThatFallsShort) {
  const record::LoadTest test = conclude({tried(8, true), tried(4, false), tried(1, true), tried(16, false)}, targets);
  EXPECT_EQ(test.capacity, 1);
  EXPECT_EQ(test.bottleneck, "4");
  EXPECT_EQ(conclude({}, targets), (record::LoadTest{50, 100, 2}));
}

}  // namespace
}  // namespace frusta::loadgen
