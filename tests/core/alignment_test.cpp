#include <gtest/gtest.h>

#include <array>

#include "memory/device_copy.hpp"
#include "support/assertions.hpp"

namespace faltung::test {
namespace {

TEST(DeviceViews, NeedAnAlignedBaseAndAnAlignedOffset) {
  alignas(16) std::array<std::byte, 64> unread{};
  const auto floats_at = [&](std::size_t base, std::int64_t offset) {
    return ConstView(Address{Memory::cuda, unread.data() + base, offset}, ElementType::float32, {4});
  };
  EXPECT_NO_THROW(require_aligned(floats_at(4, 8)));
  for (const ConstView& view : {floats_at(2, 0), floats_at(0, 2), floats_at(2, 2)})
    EXPECT_TRUE(fails_with(ErrorKind::invalid_argument, "multiple of 4", [&] { require_aligned(view); }));
}

}  // namespace
}  // namespace faltung::test
