#include <gtest/gtest.h>

#include <algorithm>
#include <random>

#include "base/text.hpp"
#include "explain/explanation.hpp"
#include "explain/log_reader.hpp"
#include "host/system.hpp"

namespace accelup::explain {
namespace {

Explanation explain_log(std::string_view log, const Snapshot* machine, GbkDecoder from_gbk) {
  LogReader reader(from_gbk);
  reader.read(log);
  return judge(reader.finish(), machine);
}

TEST(Signatures, EachCompilesAndHasACueWorthLookingFor) {
  ASSERT_GT(knowledge().signatures.size(), 100U);
  for (const Signature& signature : knowledge().signatures) {
    EXPECT_FALSE(signature.unless && signature.unless->find(""));
    for (const Pattern& pattern : signature.patterns) {
      for (const auto& cue : pattern.cues()) EXPECT_GE(cue.size(), 3U) << pattern.expression();
      EXPECT_FALSE(pattern.find("")) << pattern.expression();
    }
  }
  for (const auto* families : {&knowledge().libraries, &knowledge().symbols}) {
    for (const Family& family : *families) EXPECT_FALSE(family.name.matches_all_of(""));
  }
}

TEST(Patterns, EveryMatchHoldsACue) {
  using Cues = std::vector<std::string>;
  EXPECT_EQ(Pattern(R"(ab\w+ d\.e[)|x]f)").cues(), Cues{" d.e"});
  EXPECT_EQ(Pattern(R"(no (?:GPU|NPU)s? \d)").cues(),
            (Cues{"no GPUs ", "no GPU ", "no NPUs ", "no NPU "}));
  EXPECT_EQ(Pattern("a (x|y) text that is long enough").cues(), Cues{" text that is long enough"});
  EXPECT_EQ(Pattern(R"(a(first\d|\wsecond)b)").cues(), (Cues{"first", "second"}));
  EXPECT_EQ(Pattern(R"(ab(much longer\d)?c)").cues(), Cues{"ab"});
  EXPECT_EQ(Pattern("colou{0,1}r").cues(), Cues{"colo"});
  EXPECT_EQ(Pattern("load {library}").cues(), Cues{"load "});
  EXPECT_THROW((void)Pattern("open (").find("open"), std::logic_error);
}

TEST(CueFinder, FindsWhatAPlainSearchFinds) {
  std::mt19937 random(1);  // NOLINT(bugprone-random-generator-seed): the same cases on each run
  const auto text_of = [&](size_t length) {
    std::string text(length, 'a');
    for (char& letter : text) letter = "abAB_"[random() % 5];
    return text;
  };
  for (int round = 0; round < 200; ++round) {
    std::vector<std::string> cues(6);
    for (std::string& cue : cues) cue = text_of(1 + (random() % 5));
    const std::string text = text_of(random() % 700);
    const size_t from = random() % (text.size() + 1);
    std::vector<std::pair<size_t, size_t>> expected;
    for (size_t end = from + 1; end <= text.size(); ++end) {
      for (size_t cue = 0; cue < cues.size(); ++cue) {
        if (to_lower(text.substr(0, end)).ends_with(to_lower(cues[cue]))) {
          expected.emplace_back(end, cue);
        }
      }
    }
    const auto hits = CueFinder(cues).find(text, from);
    EXPECT_TRUE(std::ranges::is_sorted(hits, {}, &CueFinder::Hit::end));
    std::vector<std::pair<size_t, size_t>> found;
    found.reserve(hits.size());
    for (const auto& hit : hits) found.emplace_back(hit.end, hit.cue);
    std::ranges::sort(found);
    ASSERT_EQ(found, expected);
  }
}

TEST(LogReader, AMessageIsFoundWhereverThePiecesOfTheLogMeet) {
  const std::string message =
      "/opt/lib/libcudnn_ops.so.9: \033[31mcannot open\033[0m shared object";
  constexpr size_t piece = 65536;
  for (size_t start = piece - 720; start < piece + 20; start += start < piece - 560 ? 11 : 37) {
    const std::string log = std::string(start, '\n') + message + std::string(piece, '\n');
    LogReader reader(utf8_from_gbk);
    const size_t size = start % 2 == 0 ? 1 + (start % 61) : log.size();
    for (size_t at = 0; at < log.size(); at += size) {
      reader.read(std::string_view(log).substr(at, size));
    }
    const auto clues = reader.finish().clues;
    ASSERT_EQ(clues.size(), 1U) << start;
    EXPECT_EQ(clues[0].line, start + 1);
    EXPECT_EQ(clues[0].quote, "/opt/lib/libcudnn_ops.so.9: cannot open shared object");
  }
}

TEST(Explanation, ABuildsLogIsExplainedInOneCall) {
  const auto found = explain_log(
      "[1/9] k.cu\nnvcc fatal : Unsupported gpu architecture 'compute_35'", nullptr, utf8_from_gbk);
  ASSERT_EQ(found.causes.size(), 1U);
  EXPECT_EQ(found.causes[0].id, "nvcc-arch-removed");
  EXPECT_EQ(found.clues.at(found.causes[0].clues.at(0)).line, 2U);
}

}  // namespace
}  // namespace accelup::explain
