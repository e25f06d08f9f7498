#include <gtest/gtest.h>
#include <rapidcheck.h>

#include "base/encoding.hpp"
#include "base/path.hpp"
#include "base/text.hpp"
#include "base/version.hpp"

namespace accelup {
namespace {

using namespace std::string_literals;

Version version(std::string_view text) { return Version::parse(text).value(); }

TEST(Version, ComparesNumbersAndNotText) {
  EXPECT_GT(version("570.124.06"), version("570.26"));
  EXPECT_GT(version("9.10"), version("9.9.9"));
  EXPECT_EQ(version("12.4"), version("12.4.0"));
  EXPECT_EQ(version("570.124.06").text(), "570.124.06");
}

TEST(Version, KeepsItsTail) {
  const Version torch = version("2.6.0.dev20241112+cu121");
  EXPECT_EQ(torch.size(), 3U);
  EXPECT_EQ(torch.local(), "cu121");
  EXPECT_EQ(Version::parse_leading("13.0, V13.0.88").value().text(), "13.0");
  EXPECT_FALSE(Version::parse("cu121"));
  EXPECT_FALSE(Version::parse("99999999999"));
}

TEST(Version, MeetsPythonSpecifiers) {
  for (const char* met :
       {"==2.6.0", "==2.6", "==2.6.*", "==2.6.0+cu124", ">=2.5,<3", "~=2.4", "!=2.5.*", ""}) {
    EXPECT_TRUE(satisfies(version("2.6.0+cu124"), met)) << met;
  }
  for (const char* unmet : {"==2.6.1", "==2.5.*", "==2.6.0+cpu", ">2.6", "<2.6", "~=2.5.1",
                            "!=2.6.0", "==2.6.0.dev1"}) {
    EXPECT_FALSE(satisfies(version("2.6.0+cu124"), unmet)) << unmet;
  }
  EXPECT_EQ(lower_bound_of("<10.0,>=9.8").value().text(), "9.8");
  EXPECT_FALSE(lower_bound_of("<10"));
}

TEST(Version, OrdersAsItsPaddedNumbersDo) {
  EXPECT_TRUE(rc::check([](uint16_t a, uint16_t b, uint16_t c, uint16_t d) {
    RC_ASSERT((Version{a, b} < Version{c, d, 0}) == (std::pair(a, b) < std::pair(c, d)));
    RC_ASSERT((version(Version{a, b, c}.text()) == Version{a, b, c}));
  }));
}

TEST(Encoding, AnyBytesSurviveAsUtf8) {
  EXPECT_TRUE(rc::check([](const std::vector<uint8_t>& values, bool holds_an_escape) {
    const std::string bytes =
        std::string(values.begin(), values.end()) + (holds_an_escape ? "\uEFC4" : "");
    RC_ASSERT(is_utf8(escape_stray_bytes(bytes)));
    RC_ASSERT(restore_stray_bytes(escape_stray_bytes(bytes)) == bytes);
  }));
  EXPECT_EQ(escape_stray_bytes("/家/𝒙"), "/家/𝒙");
}

TEST(Encoding, RefusesWhatOnlyLooksLikeUtf8) {
  for (const char* bytes : {"\xC0\xAF", "\xED\xA0\x80", "\xF4\x90\x80\x80", "\xE4\xB8"}) {
    EXPECT_FALSE(is_utf8(bytes));
  }
}

TEST(Encoding, ReadsTextAsWindowsSavesIt) {
  EXPECT_EQ(decode_text("\xEF\xBB\xBFx"), "x");
  EXPECT_EQ(decode_text("\xFF\xFEx\0\xB6\x5B\x35\xD8\x99\xDC"s), "x家𝒙");
  EXPECT_EQ(decode_text("\xFE\xFF\0x\x5B\xB6"s), "x家");
  EXPECT_EQ(decode_text("{\0}\0"s), "{}");
}

TEST(Encoding, KeepsControlCharactersFromTheTerminal) {
  EXPECT_EQ(printable("家\x1B[2J\n\xFF\xC2\x9B"), R"(家\x1b[2J\x0a\xff\xc2\x9b)");
}

TEST(Path, KeepsWhatOnlyTheFileSystemCanResolve) {
  EXPECT_EQ(path::tidy("//a/./b/../c/"), "/a/b/../c");
  EXPECT_EQ(path::parent("/a"), "/");
  EXPECT_EQ(path::join("/a", "/b"), "/b");
  EXPECT_TRUE(path::is_inside("/opt/cuda/lib", "/opt/cuda"));
  EXPECT_FALSE(path::is_inside("/opt/cuda-12/lib", "/opt/cuda"));
}

TEST(Text, QuotesForTheShellOnlyWhereNeeded) {
  EXPECT_EQ(shell_quoted("/opt/cuda-12.4/lib"), "/opt/cuda-12.4/lib");
  EXPECT_EQ(shell_quoted("it's $(id)"), R"('it'\''s $(id)')");
  EXPECT_EQ(shell_quoted(""), "''");
}

}  // namespace
}  // namespace accelup
