#include "core/slabs.hpp"

#include <gtest/gtest.h>

#include <numeric>

#include "reference/tensor.hpp"

namespace faltung {
namespace {

TEST(Slabs, CoverAnArrayInOrderWithinTheLimit) {
  for (const Shape& shape : {Shape{60}, Shape{6, 10}, Shape{3, 4, 5}, Shape{1, 60, 1}}) {
    reference::Tensor counting{shape, std::vector<double>(60)};
    std::iota(counting.values.begin(), counting.values.end(), 0);
    const Array array = reference::array_of(counting);
    for (std::int64_t limit = 1; limit <= 61; ++limit) {
      std::vector<double> seen;
      for (const Box& box : slabs(shape, limit)) {
        const auto values = reference::tensor_of(part_of(array, box)).values;
        ASSERT_LE(std::ssize(values), limit);
        seen.insert(seen.end(), values.begin(), values.end());
      }
      ASSERT_EQ(seen, counting.values) << "at a limit of " << limit;
    }
  }
}

}  // namespace
}  // namespace faltung
