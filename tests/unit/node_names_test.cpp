#include "base/node_names.hpp"

#include <gtest/gtest.h>
#include <rapidcheck/gtest.h>

#include <algorithm>
#include <set>

namespace accelup {
namespace {

using Names = std::vector<std::string>;

TEST(NodeNames, FoldAtTheLastNumberBeforeTheDomain) {
  EXPECT_EQ(fold_names({"gpu08", "gpu09", "gpu10", "gpu12", "login"}), "gpu[08-10,12],login");
  EXPECT_EQ(fold_names({"r1n9.dc2", "r1n10.dc2", "r2n1.dc2"}), "r1n[9-10].dc2,r2n1.dc2");
  EXPECT_EQ(fold_names({"10.0.0.1", "10.0.0.2"}), "10.0.0.[1-2]");
}

TEST(NodeNames, AMalformedOrHugeRangeIsRefused) {
  for (const char* list :
       {"n[", "n[]", "n[2-1]", "n[a]", "n[1,]", "n[0-18446744073709551615]", "n[1-999]m[1-999]"}) {
    EXPECT_FALSE(expand_names(list)) << list;
  }
}

RC_GTEST_PROP(NodeNames, FoldingLosesNoName, ()) {
  const auto letter = rc::gen::element('a', 'b', '0', '1', '9', '.', '-');
  const auto name = rc::gen::resize(5, rc::gen::nonEmpty(rc::gen::container<std::string>(letter)));
  const auto distinct = *rc::gen::container<std::set<std::string>>(name);
  Names names(distinct.begin(), distinct.end());
  std::ranges::sort(names, is_named_before);
  RC_ASSERT(expand_names(fold_names(names)).value() == names);
}

}  // namespace
}  // namespace accelup
