#include <gtest/gtest.h>
#include <rapidcheck/gtest.h>

#include <array>
#include <iterator>

#include "core/bytes.h"
#include "core/files.h"
#include "core/names.h"
#include "support/errors.h"
#include "support/files.h"

namespace frusta::core {
namespace {

using testing::is_refused_with;
using testing::ScratchFolder;

enum class Fruit { apple, pear };
constexpr auto names(Fruit) { return std::to_array<std::string_view>({"apple", "pear"}); }

std::ptrdiff_t entries_in(const ScratchFolder& folder) {
  return std::distance(std::filesystem::directory_iterator(folder.path()), {});
}

RC_GTEST_PROP(Bytes, ReadBackAsWritten, (std::uint8_t tag, const std::string& text, const std::vector<int>& numbers)) {
  Bytes bytes;
  append(bytes, tag);
  append_list(bytes, text);
  append_list(bytes, numbers);
  ByteReader reader(bytes);
  RC_ASSERT(reader.read<std::uint8_t>() == tag);
  RC_ASSERT(reader.read_list<std::string>() == text);
  RC_ASSERT(reader.read_list<std::vector<int>>() == numbers);
  RC_ASSERT(reader.rest().empty());
}

TEST(Bytes, AreLittleEndianAndUnpadded) {
  Bytes bytes;
  append(bytes, std::uint8_t{9});
  append(bytes, std::uint32_t{0x04030201});
  EXPECT_EQ(bytes, (Bytes{9, 1, 2, 3, 4}));
}

TEST(Bytes, EveryTruncationOfAListIsAnError) {
  Bytes bytes;
  append_list(bytes, std::vector{1, 2, 3});
  for (std::size_t size = 0; size < bytes.size(); ++size) {
    EXPECT_THROW(ByteReader(ByteSpan(bytes).first(size)).read_list<std::vector<int>>(), Error) << size;
  }
}

TEST(Bytes, ACountWhoseSizeOverflowsIsAnError) {
  Bytes bytes;
  append(bytes, (std::uint64_t{1} << 62) + 1);
  append(bytes, 7);
  EXPECT_THROW(ByteReader(bytes).read_list<std::vector<int>>(), Error);
}

TEST(Files, ReadBackAsWrittenAndLeaveNothingElse) {
  const ScratchFolder folder;
  for (const std::string& contents : {std::string("a\0b\r\n", 5), std::string()}) {
    write_file(folder.path() / "größe 1", as_bytes(contents));
    EXPECT_EQ(as_text(read_file(folder.path() / "größe 1", contents.size())), contents);
    EXPECT_EQ(entries_in(folder), 1);
  }
}

TEST(Files, ReadingNamesTheFileAndTheCause) {
  const ScratchFolder folder;
  const std::filesystem::path file = folder.write("sub/four", "1234");
  EXPECT_THAT([&] { read_file(file, 3); }, is_refused_with("four", "the limit is 3"));
  EXPECT_THAT([&] { read_file(folder.path() / "absent", 3); }, is_refused_with("absent", "No such file"));
  EXPECT_THAT([&] { read_file(file.parent_path(), 3); }, is_refused_with("sub", "directory"));
}

TEST(Files, WritingIntoAMissingFolderIsAnError) {
  const ScratchFolder folder;
  EXPECT_THAT([&] { write_file(folder.path() / "absent/a.png", as_bytes("x")); },
              ::testing::ThrowsMessage<Error>(::testing::HasSubstr("absent/a.png: cannot write")));
}

TEST(Files, AnAbandonedFileLeavesTheOldOne) {
  const ScratchFolder folder;
  const std::filesystem::path file = folder.write("result", "old");
  {
    const PendingFile pending(file);
    write_file(pending.path(), as_bytes("new"));
  }
  EXPECT_EQ(as_text(read_file(file, 3)), "old");
  EXPECT_EQ(entries_in(folder), 1);
}

TEST(Files, ExtensionsIgnoreLetterCase) {
  EXPECT_EQ(lowercase_extension("A.B/Chair.v2.OBJ"), ".obj");
  EXPECT_EQ(lowercase_extension("A.B/Chair"), "");
}

TEST(Names, MapBothWays) {
  EXPECT_EQ(name_of(Fruit::pear), "pear");
  EXPECT_EQ(from_name<Fruit>("pear"), Fruit::pear);
  EXPECT_EQ(from_name<Fruit>("pea"), std::nullopt);
}

TEST(Names, TheNearestSurvivesCommonSlips) {
  constexpr auto known = std::to_array<std::string_view>({"position", "rotation", "far", "fov_y", "height"});
  EXPECT_EQ(nearest_name("postion", known), "position");
  EXPECT_EQ(nearest_name("rotattion", known), "rotation");
  EXPECT_EQ(nearest_name("hieght", known), "height");
  EXPECT_EQ(nearest_name("FOVY", known), "fov_y");
}

}  // namespace
}  // namespace frusta::core
