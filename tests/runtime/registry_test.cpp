#include "runtime/registry.hpp"

#include <algorithm>

#include "faltung/convolve.hpp"
#include "support/assertions.hpp"
#include "support/devices.hpp"
#include "support/environment.hpp"
#include "support/random.hpp"

namespace faltung::test {
namespace {

testing::AssertionResult lookup_fails(const std::string& id, ErrorKind kind, const std::string& cause) {
  return fails_with(kind, cause, [&] { (void)find_device(id); });
}

TEST(Registry, FindsEveryListedDeviceByItsId) {
  EXPECT_EQ(devices().front().id, "cpu");
  for (const DeviceInfo& info : devices()) {
    EXPECT_EQ(find_device(info.id).info.name, info.name);
    EXPECT_GT(info.compute_units, 0) << info.id;
    EXPECT_GT(info.memory_bytes, 0) << info.id;
    if (info.id.ends_with(":0")) {
      EXPECT_EQ(&find_device(info.id.substr(0, info.id.find(':'))), &find_device(info.id));
    }
  }
}

TEST(Registry, AMisspeltDeviceIsRefusedWithTheRightSpellings) {
  for (const std::string id : {"", "gpu", "CPU", "cpu:0", "cuda0", "cuda:", "cuda:-1", "cuda:+0", "cuda:x",
                               "opencl:0:0", "opencl: 0", "opencl:99999999999999999999999"}) {
    EXPECT_TRUE(
        lookup_fails(id, ErrorKind::invalid_argument, "'" + id + "'; expected cpu, cuda[:N] or opencl[:N]"));
  }
}

TEST(Registry, AnAbsentDeviceIsRefusedWithTheReason) {
  const std::vector<MissingBackEnd> missing = missing_back_ends();
  for (const auto& [kind, name] : {std::pair{Memory::cuda, "cuda"}, {Memory::opencl, "opencl"}}) {
    const auto present = accelerators(kind);
    const auto absence = std::ranges::find(missing, name, &MissingBackEnd::name);
    ASSERT_EQ(absence != missing.end(), present.empty());
    const std::string reason = present.empty() ? absence->reason : "the last is " + present.back()->info.id;
    const std::string id = fmt::format("{}:{}", name, present.size());
    EXPECT_NE(reason, "");
    EXPECT_TRUE(lookup_fails(id, ErrorKind::unsupported, fmt::format("device {} is absent: {}", id, reason)));
  }
}

TEST(Registry, AWrongDeviceFromTheEnvironmentIsBlamedOnIt) {
  const Array image = random_array(ElementType::float32, {4});
  for (const auto& [id, kind] :
       {std::pair{"gpu", ErrorKind::invalid_argument}, {"opencl:999", ErrorKind::unsupported}}) {
    const ScopedVariable variable("FALTUNG_DEVICE", id);
    EXPECT_TRUE(fails_with(kind, "FALTUNG_DEVICE", [&] { (void)convolve(image, image); }));
    EXPECT_EQ(ConvolutionPlan(image, image, {.device = "cpu"}).device(), "cpu");
  }
}

TEST(Registry, AStreamOfAnotherApiIsRefused) {
  EXPECT_TRUE(fails_with(ErrorKind::invalid_argument, "a cuda stream was given for work on cpu", [] {
    synchronize("cpu", {Memory::cuda, nullptr});
  }));
}

class DeviceMemory : public testing::TestWithParam<std::string> {};

TEST_P(DeviceMemory, BelongsToItsDevice) {
  EXPECT_EQ(hold_device_of(Array(ElementType::uint8, {3}, GetParam()))->info.id, GetParam());
}

TEST_P(DeviceMemory, RunningOutIsAnErrorThatLeavesTheDeviceUsable) {
  EXPECT_TRUE(fails_with(ErrorKind::out_of_memory, "allocate 1125899906842624 bytes",
                         [] { (void)Array(ElementType::uint8, {std::int64_t{1} << 50}, GetParam()); }));
  const Array values = random_array(ElementType::int32, {100});
  const Array back = copy_to(copy_to(values, GetParam()));
  EXPECT_TRUE(std::equal(values.data(), values.data() + 400, back.data()));
}

TEST_P(DeviceMemory, SurvivesARoundTripThroughSeveralStagingBlocks) {
  const std::int64_t count = 5 * BlockPool::block_bytes / 8 + 3;
  const Array values = random_array(ElementType::int32, {count});
  const auto* const first = values.data<std::int32_t>();
  const Array back = copy_to(copy_to(ConstView(first + count - 1, {count}, {-4}), GetParam()));
  EXPECT_TRUE(std::equal(first, first + count, std::reverse_iterator(back.data<std::int32_t>() + count)));
}

INSTANTIATE_TEST_SUITE_P(Every, DeviceMemory, testing::ValuesIn(devices_under_test()),
                         [](const auto& each) { return as_test_name(each.param); });

}  // namespace
}  // namespace faltung::test
