#include "report/report.h"

#include <gmock/gmock.h>
#include <rapidcheck.h>

#include "record/recorder.h"
#include "report/plot.h"
#include "report/summary.h"
#include "report/thumbnail.h"
#include "report/units.h"
#include "support/errors.h"
#include "support/files.h"
#include "support/pictures.h"

namespace frusta::report {
namespace {

using image::rgba;
using record::Stage;
using ::testing::AllOf;
using ::testing::ContainsRegex;
using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::Not;

TEST(Units, KeepThreeDigitsInTheBestUnit) {
  EXPECT_EQ(seconds_text(0.00085), "850 µs");
  EXPECT_EQ(seconds_text(0.99996), "1 s");
  EXPECT_EQ(seconds_text(12345.6), "12,346 s");
  EXPECT_EQ(bytes_text(0), "0 B");
  EXPECT_EQ(bytes_text(1'536'000), "1.54 MB");
  EXPECT_EQ(percent_text(0.125), "12.5%");
  EXPECT_EQ(count_text(1, "rank"), "1 rank");
  EXPECT_EQ(count_text(1'234'567, "rank"), "1,234,567 ranks");
}

TEST(Html, EscapesTextButNotMarkup) {
  EXPECT_EQ(html("<p>{}{}{:.1f}</p>", "<&\"'>", Html{"<br>"}, 0.5).source, "<p>&#60;&#38;&#34;&#39;&#62;<br>0.5</p>");
  EXPECT_EQ(fill("{{a}}-{{b}}.", {{"a", {"{{b}}"}}, {"b", {"x"}}}).source, "{{b}}-x.");
}

TEST(Plot, MarksAreRoundAndCoverTheLargestValue) {
  EXPECT_THAT(marks({.low = 95, .high = 155}), ElementsAre(100, 110, 120, 130, 140, 150));
  EXPECT_THAT(marks({.low = -0.5, .high = 1.5, .min_step = 1}), ElementsAre(0, 1));
  EXPECT_TRUE(rc::check([] {
    const double largest = *rc::gen::inRange(1, 10'000) * std::pow(10, *rc::gen::inRange(-9, 12));
    const std::vector<double> values = marks(axis_from_zero(largest, number_text));
    RC_ASSERT(values.size() >= 3U && values.front() == 0 && values.back() >= largest * (1 - 1e-9));
  }));
}

TEST(Plot, SetsOverlappingIntervalsBelowOneAnother) {
  const Lane lane{"rank", {{0, 2, "a"}, {1, 3, "b"}, {2, 4, "c"}}};
  EXPECT_THAT(
      timeline_plot({lane}, {.high = 4, .label = number_text}, "").source,
      AllOf(HasSubstr(R"("a" x="0.00%" width="50.00%" y="8")"), HasSubstr(R"("b" x="25.00%" width="50.00%" y="26")"),
            HasSubstr(R"("c" x="50.00%" width="50.00%" y="8")")));
}

TEST(Thumbnail, AveragesLightAndIgnoresWhatIsTransparent) {
  image::Picture<image::Rgba> picture(5, 1);
  picture.pixels = {rgba(0, 0, 0), rgba(255, 255, 255), rgba(9, 0, 0, 200), rgba(0, 255, 0, 0), rgba(1, 2, 3)};
  EXPECT_THAT(shrink(picture, 3).pixels, ElementsAre(rgba(188, 188, 188), rgba(9, 0, 0, 100), rgba(1, 2, 3)));
  EXPECT_TRUE(shrink(picture, 5) == picture);
}

TEST(Thumbnail, IsPngOnlyWithAlpha) {
  EXPECT_THAT(data_url(testing::flat_picture(2, 2, rgba(1, 2, 3))),
              ::testing::StartsWith("data:image/jpeg;base64,/9j/"));
  for (int width = 1; width < 9; ++width) {
    // A PNG's signature, and its last bytes in the three ways that they can fall.
    EXPECT_THAT(data_url(testing::noise_picture(width, 1)),
                ::testing::MatchesRegex("data:image/png;base64,iVBORw0KGgo[A-Za-z0-9+/]*(QmCC|ggg==|YII=)"));
  }
}

TEST(ChooseRanks, TakesTheBusiestOfEveryRole) {
  std::vector<record::RankInfo> ranks(7, {.roles = "content"});
  ranks[0].roles = "gateway";
  const std::vector<double> wall_s{0, 1, 6, 2, 5, 3, 4};
  EXPECT_THAT(choose_ranks(ranks, wall_s, 3), ElementsAre(0, 2, 4));
  EXPECT_THAT(choose_ranks(ranks, wall_s, 9), ElementsAre(0, 1, 2, 3, 4, 5, 6));
}

class Report : public ::testing::Test {
 protected:
  /// 50 ticks a second, in which rank r draws 1000 bytes for r + 1 ms and sends 100 of them.
  static record::RunInfo run_of(std::size_t ranks, std::uint64_t frames, const std::string& text = "llvmpipe") {
    return {text,   text, {{text, text}}, std::vector(ranks, record::RankInfo{text, text, text, text == "llvmpipe"}),
            frames, 1,    frames / 50.0};
  }

  void write_run(const record::RunInfo& info, std::uint32_t first_tick = 0) const {
    record::Recorder recorder(run_file);
    for (std::uint32_t tick = 0; tick < info.frames; ++tick) {
      std::vector<record::Span> spans;
      for (std::uint32_t rank = 0; rank < info.ranks.size(); ++rank) {
        spans.push_back({rank, Stage::draw, tick / 50.0, (rank + 1) / 1000.0, 1000});
        spans.push_back({rank, Stage::pack, tick / 50.0 + 0.01, 0.0005, 100});
      }
      recorder.add_tick(first_tick + tick, spans);
    }
    recorder.finish(info);
  }

  std::string page_of(const record::RunInfo& info, const image::Picture<image::Rgba>& frame = {}) const {
    write_run(info);
    write_report(run_file, frame, page);
    return std::string(core::as_text(core::read_file(page, 1 << 30)));
  }

  testing::ScratchFolder folder;
  std::filesystem::path run_file = folder.path() / "run.h5";
  std::filesystem::path page = folder.path() / "report.html";
};

TEST_F(Report, SummarizesALongRunInFewStretches) {
  write_run(run_of(3, 2001), 77);
  const Summary summary = summarize(record::Reader(run_file));
  EXPECT_EQ(summary.ticks(), 2001);
  EXPECT_THAT(summary.stretches.size(), AllOf(::testing::Gt(max_stretches / 2), ::testing::Le(max_stretches)));
  for (const Stretch& stretch : summary.stretches) {
    EXPECT_EQ(stretch.bytes[static_cast<std::size_t>(Stage::pack)], 300 * stretch.ticks());
  }
  EXPECT_EQ(summary.busiest().stage, Stage::draw);
  EXPECT_EQ(summary.busiest().busiest_rank, 2U);
  EXPECT_NEAR(summary[Stage::draw].wall_s, 2001 * 0.006, 1e-9);
  EXPECT_NEAR(summary.rank_wall_s[1], 2001 * 0.0025, 1e-9);
  EXPECT_EQ(summary[Stage::merge].ranks, 0U);
  ASSERT_EQ(summary.sample.size(), 3 * sample_ticks);
  EXPECT_EQ(summary.sample[0].tick, 77U + 998);
}

TEST_F(Report, AnswersBeforeItsFirstPlot) {
  const std::string text = page_of(run_of(5, 10));
  EXPECT_THAT(
      text.substr(0, text.find("<svg")),
      AllOf(HasSubstr("5 ranks"), HasSubstr("10 frames"), HasSubstr("50 frames a second"), HasSubstr("draw on rank 4"),
            HasSubstr("5 ms a tick"), HasSubstr("10% of the 50 kB"), HasSubstr("Software</span> llvmpipe")));
  EXPECT_THAT(page_of(run_of(1, 1, "NVIDIA H100")), AllOf(HasSubstr("NVIDIA H100"), Not(HasSubstr("Software"))));
}

TEST_F(Report, KeepsEveryStringAsText) {
  const std::string text = page_of(run_of(2, 2, "<em a='1' b=\"2\">{{style}}{}&amp;"));
  EXPECT_THAT(text, HasSubstr("<h1>&#60;em a=&#39;1&#39; b=&#34;2&#34;&#62;{{style}}{}&#38;amp;</h1>"));
  EXPECT_THAT(text, AllOf(Not(HasSubstr("<em")), Not(HasSubstr("&amp;"))));
}

TEST_F(Report, NeedsNothingFromOutside) {
  EXPECT_THAT(page_of(run_of(2, 2), testing::flat_picture(4, 4, 0)),
              AllOf(HasSubstr("src=\"data:image/png"), Not(ContainsRegex("<script|<link|href=|url\\(|https?:"))));
}

TEST_F(Report, HasOnlyFiniteNumbersWhenThereIsLittleToShow) {
  for (const record::RunInfo& info : {run_of(0, 0), run_of(1, 0), run_of(1, 1)}) {
    EXPECT_THAT(page_of(info), Not(ContainsRegex("[ >\",-](nan|inf)")));
  }
}

TEST_F(Report, StaysSmallForManyRanksTicksAndPixels) {
  EXPECT_THAT(page_of(run_of(1000, 10)),
              AllOf(HasSubstr("96 of the 1,000 ranks"), ::testing::SizeIs(::testing::Lt(200'000))));
  EXPECT_LT(page_of(run_of(2, 10'000)).size(), 50'000U);
  EXPECT_LT(page_of(run_of(1, 1), testing::noise_picture(16'000, 32)).size(), 50'000U);
}

TEST_F(Report, IsNotWrittenFromABadRecord) {
  folder.write("run.h5", "text");
  EXPECT_THAT([&] { write_report(run_file, {}, page); }, testing::is_refused_with("run.h5: "));
  EXPECT_FALSE(std::filesystem::exists(page));
}

}  // namespace
}  // namespace frusta::report
