#pragma once

#include <gtest/gtest.h>

#include <cstdlib>
#include <filesystem>
#include <string>
#include <string_view>

#include "core/files.h"

namespace frusta::testing {

/// A folder that lasts as long as this object.
class ScratchFolder {
 public:
  ScratchFolder() {
    std::string name = std::filesystem::temp_directory_path() / "frusta-test-XXXXXX";
    path_ = mkdtemp(name.data());
  }
  ScratchFolder(const ScratchFolder&) = delete;
  ~ScratchFolder() {
    std::error_code ignored;
    std::filesystem::remove_all(path_, ignored);
  }

  const std::filesystem::path& path() const { return path_; }

  /// Writes a file, and the folders that lead to it.
  std::filesystem::path write(const std::filesystem::path& name, std::string_view contents) const {
    std::filesystem::create_directories((path_ / name).parent_path());
    core::write_file(path_ / name, core::as_bytes(contents));
    return path_ / name;
  }

 private:
  std::filesystem::path path_;
};

/// A fixture for tests on public files. They skip where FRUSTA_TEST_DATA does not name the folder.
class WithPublicData : public ::testing::Test {
 protected:
  void SetUp() override {
    const char* folder = std::getenv("FRUSTA_TEST_DATA");
    if (folder == nullptr) GTEST_SKIP() << "FRUSTA_TEST_DATA is unset";
    data = folder;
  }

  std::filesystem::path data;
};

}  // namespace frusta::testing
