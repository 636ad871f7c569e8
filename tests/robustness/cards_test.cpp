// Every job runs on the devices at hand as if they were smaller cards, without shuffles.

#include "robustness/cards.hpp"

#include <atomic>

#include "robustness/faults.hpp"
#include "robustness/jobs.hpp"
#include "runtime/registry.hpp"
#include "support/devices.hpp"

namespace faltung::test {
namespace {

std::int64_t constant_in(const std::string& source, const std::string& name) {
  const std::string definition = "#define " + name + " ";
  return std::stoll(source.substr(source.find(definition) + definition.size(), 20));
}

/// A warp of one thread is the portable fallback, which OpenCL always takes.
void forbid_shuffles(std::string& source) {
  const std::string warp = "#define WARP 32";
  source.replace(source.find(warp), warp.size(), "#define WARP 1");
}

/// After the dialect, which names the type where a device has it.
void forbid_float64(std::string& source) {
  source.insert(source.find("typedef long Index;"), "#define double this_card_has_no_float64\n");
}

using Case = std::tuple<Card, std::string, std::size_t>;

class OtherCards : public testing::TestWithParam<Case> {
 protected:
  OtherCards() {
    device = card.imposed_on(real);
    source_editor() = [this](std::string& source) {
      ++programs;
      EXPECT_LE(constant_in(source, "SHARED_BYTES"), card.shared_bytes);
      EXPECT_LE(constant_in(source, "THREADS"), card.group_size);
      // Every CUDA card has float64, so CUDA's side of the dialect may name it anywhere.
      if (device.memory == Memory::cuda) {
        forbid_shuffles(source);
      } else if (!device.info.has_float64) {
        forbid_float64(source);
      }
    };
  }

  ~OtherCards() override {
    source_editor() = nullptr;
    device = real;
  }

  const Card card = std::get<0>(GetParam());
  Device& device = const_cast<Device&>(find_device(std::get<1>(GetParam())));
  const Device real = device;
  const Job& job = jobs().at(std::get<2>(GetParam()));
  const ColdCache cache{device.info.id};
  std::atomic<int> programs = 0;
};

TEST_P(OtherCards, GiveTheRightResult) {
  const Setting setting{.device = device.info.id, .is_large = true};
  if (!job.can_run(setting)) GTEST_SKIP() << "the card has no float64";
  EXPECT_TRUE(agree(job.plan(setting)(), job.expected(true)));
  EXPECT_GT(programs, 0);
}

/// An emulated GPU compiles slowly, and takes only the smallest card.
std::vector<Case> cases() {
  std::vector<Case> all;
  for (const std::string& device : accelerators_under_test()) {
    const bool takes_all = is_thorough() || find_device_info(device).value_or(DeviceInfo{}).is_gpu;
    for (const Card& card : takes_all ? cards() : std::vector{cards().front()}) {
      for (std::size_t job = 0; job < jobs().size(); ++job) all.emplace_back(card, device, job);
    }
  }
  return all;
}

GTEST_ALLOW_UNINSTANTIATED_PARAMETERIZED_TEST(OtherCards);
INSTANTIATE_TEST_SUITE_P(, OtherCards, testing::ValuesIn(cases()), [](const auto& each) {
  const std::string& job = jobs().at(std::get<2>(each.param)).name;
  return as_test_name(std::get<0>(each.param).name + "_" + job + "_" + std::get<1>(each.param));
});

}  // namespace
}  // namespace faltung::test
