// The devices at hand pass for untried, and their compilers leave out the bodies of kernels.

#include <fstream>

#include "faltung/convolve.hpp"
#include "plan/float64_rate.hpp"
#include "robustness/faults.hpp"
#include "robustness/jobs.hpp"
#include "runtime/registry.hpp"
#include "runtime/verdicts.hpp"
#include "support/assertions.hpp"
#include "support/devices.hpp"
#include "support/random.hpp"

namespace faltung::test {
namespace {

class LyingDriver : public testing::TestWithParam<std::string> {
 protected:
  LyingDriver() {
    device.has_untried_driver = true;
    forget_verdicts();
  }

  ~LyingDriver() override {
    source_editor() = nullptr;
    device = real;
    forget_verdicts();
  }

  /// In every kernel, or in all but that of conversion, whose fault would hide the others.
  static void lie(bool spares_conversion) {
    source_editor() = [=](std::string& source) {
      const std::size_t kernel = source.rfind("KERNEL faltung_");
      if (spares_conversion && source.find("faltung_memory_convert(", kernel) != std::string::npos) return;
      source.replace(source.find('{', kernel), std::string::npos, "{}\n");
    };
  }

  static testing::AssertionResult is_refused(const std::string& family, const std::function<void()>& call) {
    return fails_with(ErrorKind::unsupported, "has not passed the known-answer test of " + family, call);
  }

  const std::string id = GetParam();
  Device& device = const_cast<Device&>(find_device(id));
  const Device real = device;
  const ColdCache cache{id};
};

TEST_P(LyingDriver, IsRefusedForEveryJob) {
  lie(true);
  const Setting setting{.device = id};
  for (const Job& job : jobs()) {
    if (job.name == "convert" || !job.can_run(setting)) continue;
    EXPECT_TRUE(is_refused("", [&] { job.plan(setting)(); })) << job.name;
  }
}

TEST_P(LyingDriver, IsRefusedEvenACopyThatTakesAKernel) {
  lie(false);
  const Array values = copy_to(random_array(ElementType::float32, {8, 8}), id);
  EXPECT_TRUE(is_refused("convert: the test gives", [&] {
    (void)copy_to(transposed(values, std::vector{1, 0}));
  }));
  EXPECT_TRUE(is_refused("convert", [&] { (void)convolve(values, values); }));
}

TEST_P(LyingDriver, IsPassedOverByAuto) {
  device.info.is_gpu = true;
  device.rates = {1e13, 1e14, 1e14};
  if (distinct_gpus().size() != 1 || distinct_gpus().front() != &device)
    GTEST_SKIP() << "auto would weigh another GPU";
  const ScopedVariable unnamed("FALTUNG_DEVICE", nullptr);
  const Array image = random_array(ElementType::float32, {400, 400});
  const Array kernel = random_array(ElementType::float32, {31, 31});
  const ConvolutionOptions options{.method = "direct"};
  lie(true);
  device.has_untried_driver = false;
  ASSERT_EQ(ConvolutionPlan(image, kernel, options).device(), id);
  device.has_untried_driver = true;
  EXPECT_EQ(ConvolutionPlan(image, kernel, options).device(), "cpu");

  // A fault in conversion takes the whole device out.
  std::filesystem::remove_all(cache.folder);
  cache.forget_programs();
  forget_verdicts();
  lie(false);
  const ConvolutionPlan plan(image, kernel, options);
  EXPECT_EQ(plan.device(), "cpu");
  EXPECT_NE(plan.explain().find("refused"), std::string::npos);
}

using HonestDriver = LyingDriver;

TEST_P(HonestDriver, PassesOnFirstUseAndIsRemembered) {
  const Job& direct = jobs().front();
  EXPECT_TRUE(agree(direct.plan({.device = id})(), direct.expected()));
  forget_verdicts();
  const ScopedFault counted(Fault::launch, ScopedFault::never);
  (void)direct.plan({.device = id});
  EXPECT_EQ(ScopedFault::calls(), 0);
}

TEST_P(HonestDriver, HasItsRateOfFloat64MeasuredOnce) {
  if (!device.info.has_float64) GTEST_SKIP() << "the device has no float64";
  device.info.compute_units = 1;
  device.rates = {.float32_fmas = 1, .float64_fmas = 1e-6, .is_float64_guessed = true};
  const double rate = float64_rate(device);
  EXPECT_GE(rate, 1.0 / 256);
  EXPECT_LE(rate, 1);
  double stored = 0;
  std::ifstream(driver_folder(device).value() / "float64 share") >> stored;
  EXPECT_EQ(stored, rate);
  device.info.id = "another of the same model as " + GetParam();
  EXPECT_EQ(float64_rate(device), rate);
}

const auto name_of_device = [](const auto& each) { return as_test_name(each.param); };

GTEST_ALLOW_UNINSTANTIATED_PARAMETERIZED_TEST(LyingDriver);
GTEST_ALLOW_UNINSTANTIATED_PARAMETERIZED_TEST(HonestDriver);
INSTANTIATE_TEST_SUITE_P(, LyingDriver, testing::ValuesIn(accelerators_under_test()), name_of_device);
INSTANTIATE_TEST_SUITE_P(, HonestDriver, testing::ValuesIn(accelerators_under_test()), name_of_device);

}  // namespace
}  // namespace faltung::test
