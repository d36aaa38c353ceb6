#include "roles/results.h"

#include <gmock/gmock.h>

#include "support/errors.h"
#include "support/files.h"

namespace frusta::roles {
namespace {

TEST(ResultsFolder, KeepsResultsThatCameWhileTheJobLoaded) {
  const testing::ScratchFolder scratch;
  const std::filesystem::path result = scratch.write(std::string(run_name), "another job's");
  EXPECT_THAT([&] { const ResultsFolder held(result.parent_path(), false); }, testing::is_refused_with("--force"));
  EXPECT_TRUE(std::filesystem::exists(result));
}

}  // namespace
}  // namespace frusta::roles
