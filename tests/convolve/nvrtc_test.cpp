// NVRTC needs no GPU, so the kernels' CUDA side is compiled wherever it is installed.

#include "runtime/cuda/nvrtc.hpp"

#include <algorithm>
#include <cstdlib>
#include <cstring>

#include "core/embedded_files.hpp"
#include "declared_constants.hpp"
#include "ops/convolve/solver.hpp"
#include "recipes.hpp"
#include "support/assertions.hpp"
#include "support/environment.hpp"
#include "support/fake_accelerator.hpp"
#include "typical_programs.hpp"

namespace faltung::test {
namespace {

TEST(TypicalPrograms, CoverEveryEntryWithEveryPrelude) {
  const Programs programs = typical_programs();
  for (const auto& [name, text] : embedded_files()) {
    if (text.find("KERNEL faltung_") == std::string_view::npos) continue;
    const std::string entry = std::filesystem::path(name).lexically_relative("kernels").replace_extension();
    if (programs.contains({entry, ""})) continue;
    for (const char* prelude : {"mersenne/parts/wide_m61.cl", "mersenne/parts/wide_float64.cl"})
      EXPECT_TRUE(programs.contains({entry, prelude})) << "typical_programs has none for " << name;
  }
}

TEST(TypicalPrograms, HaveTheConstantsThatTheirFilesDeclare) {
  for (const auto& [key, program] : typical_programs()) {
    for (const std::string& fault : faults_in_constants(program)) ADD_FAILURE() << fault;
  }
}

TEST(DeclaredConstants, AMissingOrNeedlessOneIsNamed) {
  const ProgramSource misspelt{
      .entry = "fft/scale", .integers = {{"ITEM", 4}}, .types = {{"REAL", ElementType::float32}}};
  EXPECT_EQ(faults_in_constants(misspelt),
            (std::set<std::string>{"fft/scale lacks ITEMS, which fft/scale.cl takes",
                                   "fft/scale is given ITEM, which none of its files takes"}));
}

class Nvrtc : public testing::Test {
 protected:
  void SetUp() override {
    try {
      compiler = std::make_unique<cuda::Nvrtc>(std::vector{13, 12});
    } catch (const Error& error) {
      const char* required = std::getenv("FALTUNG_TEST_REQUIRE");
      if (required != nullptr && std::strstr(required, "nvrtc") != nullptr) FAIL() << error.what();
      GTEST_SKIP() << error.what();
    }
  }

  std::unique_ptr<cuda::Nvrtc> compiler;
};

TEST_F(Nvrtc, ACardTooOldIsRefusedAndOneTooNewGetsPtx) {
  const ProgramSource source = typical_programs().at({"memory/convert", ""});
  EXPECT_TRUE(fails_with(ErrorKind::unsupported, "sm_35", [&] { (void)compiler->compile(source, 35); }));
  EXPECT_NE(compiler->compile(source, 990).binary.find(".entry faltung_memory_convert"), std::string::npos);
}

TEST_F(Nvrtc, DirectSumsAreStoredAsWholeQuads) {
  constexpr int gives_ptx_for_sm_90 = 91;
  const Programs programs = typical_programs();
  for (const char* entry : {"convolve/direct", "convolve/texture"}) {
    const std::string ptx = compiler->compile(programs.at({entry, ""}), gives_ptx_for_sm_90).binary;
    EXPECT_NE(ptx.find("st.global.v4"), std::string::npos) << entry;
  }
}

// Such loads take their data for constant, and so need not wait for the kernel that writes it.
TEST_F(Nvrtc, AKernelThatStartsEarlyLoadsNoOperandAsReadOnly) {
  constexpr int gives_ptx_for_sm_90 = 91;
  ProgramSource program = typical_programs().at({"memory/convert", ""});
  for (const bool starts_early : {false, true}) {
    program.may_start_early = starts_early;
    const std::string ptx = compiler->compile(program, gives_ptx_for_sm_90).binary;
    EXPECT_EQ(ptx.find("ld.global.nc") == std::string::npos, starts_early);
  }
}

TEST_F(Nvrtc, TheLastPassPrefetchesWhatADeconvolutionUpdates) {
  constexpr int gives_ptx_for_sm_90 = 91;
  const PrivateCache cache;
  const FakeAccelerator device(typical_gpu());
  const std::pair<Triple, Triple> shapes[]{
      {{1, 1, 100'000}, {1, 1, 9001}}, {{1, 900, 900}, {1, 99, 99}}, {{40, 90, 90}, {9, 9, 9}}};
  for (const auto& [image, kernel] : shapes) {
    const convolution::Problem problem{
        .input = image,
        .output = image,
        .kernel = kernel,
        .is_judged = false,
        .combination = {convolution::Rule::update, {ElementType::float32, ElementType::float32}}};
    (void)convolution::planner.build(
        convolution::planner.rank(problem, device, "fft", Effort::estimate).front(), problem, device);
  }
  std::size_t last_passes = 0;
  for (const ProgramSource& program : device.compiled()) {
    if (program.entry != "convolve/fft_last") continue;
    ++last_passes;
    const auto [ptx, log] = compiler->compile(program, gives_ptx_for_sm_90);
    EXPECT_NE(ptx.find("prefetch.global.L2"), std::string::npos);
    EXPECT_EQ(log.find("warning"), std::string::npos) << log;
  }
  EXPECT_EQ(last_passes, std::size(shapes));
}

// One tap needs no exchange, which is where the early teams come to the gate.
TEST_F(Nvrtc, NoTeamWaitsAtAGateWithoutAnExchange) {
  constexpr int gives_ptx_for_sm_90 = 91;
  const PrivateCache cache;
  Device roomy = typical_gpu();
  roomy.limits.shared_bytes = 227 << 10;
  const FakeAccelerator device(roomy);
  const convolution::Problem problem{.input = {1, 1, 1 << 20}, .output = {1, 1, 1 << 20}};
  (void)convolution::planner.build({"tile-fft", {{"height", 1}, {"width", 16384}, {"values", 16}}}, problem,
                                   device);
  const std::vector<ProgramSource> programs = device.compiled();
  const auto program = std::ranges::find(programs, "convolve/tile_fft", &ProgramSource::entry);
  ASSERT_NE(program, programs.end());
  const std::string ptx = compiler->compile(*program, gives_ptx_for_sm_90).binary;
  EXPECT_EQ(ptx.find("bar.sync %"), std::string::npos);
}

struct NvrtcFor : Nvrtc, testing::WithParamInterface<int> {};

TEST_P(NvrtcFor, CompilesEveryEntryWithoutAWarning) {
  for (const auto& [key, program] : typical_programs()) {
    SCOPED_TRACE(program.entry + " " + program.prelude);
    const auto [binary, log] = compiler->compile(program, GetParam());
    EXPECT_NE(binary.find(kernel_name(program)), std::string::npos);
    EXPECT_EQ(log.find("warning"), std::string::npos) << log;
  }
}

std::vector<int> architectures() {
  if (is_thorough()) return {75, 80, 86, 87, 88, 89, 90, 100, 103, 110, 120};
  return {75, 90, 120};
}

INSTANTIATE_TEST_SUITE_P(Sm, NvrtcFor, testing::ValuesIn(architectures()), testing::PrintToStringParamName());

}  // namespace
}  // namespace faltung::test
