// NVRTC needs no GPU, so the kernels' CUDA side is compiled wherever it is installed.

#include "runtime/cuda/nvrtc.hpp"

#include "convert/convert_kernel.hpp"
#include "convolve/accumulator.hpp"
#include "convolve/search.hpp"
#include "core/embedded_files.hpp"
#include "exact/range.hpp"
#include "exact/search.hpp"
#include "fft/cufft/fixups.hpp"
#include "fft/solver.hpp"
#include "masks/gpu/confusion.hpp"
#include "mersenne/search.hpp"
#include "recipes.hpp"
#include "support/assertions.hpp"
#include "support/environment.hpp"
#include "support/fake_accelerator.hpp"

namespace faltung::test {
namespace {

void add_mask_programs(const Accelerator& device, const Address& unused) {
  const masks::Operand labels{unused, ElementType::float16};
  const masks::Launcher launcher({labels, labels, {8}, false, {}, 255}, device, {});
  for (const char* entry : {"mask_count", "mask_pack", "mask_bounds", "mask_surface"})
    (void)launcher.kernel(entry, 24);
  launcher.clear({}, 4);
  (void)device.make_kernel(masks::confusion_program(launcher));
  (void)device.make_kernel({.entry = "mask_distance",
                            .threads = 256,
                            .types = {{"REAL", ElementType::float32}, {"STEPS", ElementType::uint16}}});
}

void add_exact_programs(const Accelerator& device, const Address& unused) {
  const ConstView terms(unused, ElementType::uint64, {1 << 20});
  (void)exact::Scanner(device).scan(terms, {});
  for (const exact::Reduction& reduction :
       {exact::reduce(terms, terms, {.modulus = 1'000'000'007}), exact::reduce_product(terms, terms)}) {
    for (const exact::Solver* solver : exact::solvers_of(device)) {
      const auto candidates = exact::enumerate(reduction.task.problem, device, solver->method);
      if (!candidates.empty()) (void)exact::build(candidates.front(), reduction.task.problem, device);
    }
  }
}

void add_mersenne_programs(const Accelerator& device) {
  for (const mersenne::Solver* solver : mersenne::solvers_of(device)) {
    const mersenne::Problem problem{solver->method == "direct" ? 9941 : 1'257'787,
                                    mersenne::Safety::statistical};
    const std::vector<Recipe> recipes = solver->recipes(problem, device);
    if (!recipes.empty()) (void)solver->build(problem, recipes.front().parameters, device);
  }
  const Parameters in_pieces{{"length", 4096}, {"row", 512}, {"piece", 64}, {"columns", 4}, {"relay", 1}};
  (void)mersenne::build({"m31-m61", in_pieces}, {130'003}, device);
}

/// One for each file of kernels/entry, as the planner would choose it for a large image.
std::map<std::string, ProgramSource> typical_programs() {
  const PrivateCache cache;
  const FakeAccelerator device(typical_gpu());
  const Problem problem{.input = {1, 1000, 1000},
                        .output = {1, 1000, 1000},
                        .kernel = {1, 5, 5},
                        .lead = {0, 2, 2},
                        .interpolate = true};
  const std::vector<double> taps(volume(problem.kernel), 1);
  for (const Solver* solver : solvers_of(device)) {
    if (objection_to(solver->method, problem, device)) continue;
    const Candidate best = rank_candidates(make_search(problem, taps, device, solver->method)).front();
    (void)build(best, problem, taps, device);
  }
  const fourier::Problem transform{.shape = {1024, 1000}, .axes = {0, 1}};
  (void)fourier::gpu_solver.build(transform,
                                  fourier::gpu_solver.recipes(transform, device).front().parameters, device);
  const Accumulator accumulator(ElementType::float32, device);
  const cufft::Scaler scaler(ElementType::float32, 2, device);
  const cufft::Symmetrizer symmetrizer(ElementType::float32, cufft::Layout({.shape = {8}, .axes = {0}}),
                                       device);
  float untouched = 0;
  const Address unused{device.memory, &untouched};
  launch_convert(device, ConstView(unused, ElementType::int16, {1000, 1000}, {2, 2000}),
                 View(unused, ElementType::float32, {1000, 1000}), {.scale = 2}, {});
  add_mask_programs(device, unused);
  add_exact_programs(device, unused);
  add_mersenne_programs(device);
  (void)device.make_kernel({.entry = "rate",
                            .threads = 256,
                            .integers = {{"OPERATION", 0}, {"CHAINS", 12}, {"REPEATS", 8}},
                            .types = {{"VALUE", ElementType::uint32}, {"REAL", ElementType::float32}}});
  std::map<std::string, ProgramSource> programs;
  for (const ProgramSource& source : device.compiled()) programs.emplace(source.entry, source);
  return programs;
}

class Nvrtc : public testing::Test {
 protected:
  void SetUp() override {
    try {
      compiler = std::make_unique<cuda::Nvrtc>(std::vector{13, 12});
    } catch (const Error& error) {
      GTEST_SKIP() << error.what();
    }
  }

  std::unique_ptr<cuda::Nvrtc> compiler;
};

TEST_F(Nvrtc, ACardTooOldIsRefusedAndOneTooNewGetsPtx) {
  const ProgramSource source = typical_programs().at("convert");
  EXPECT_TRUE(fails_with(ErrorKind::unsupported, "sm_35", [&] { (void)compiler->compile(source, 35); }));
  EXPECT_NE(compiler->compile(source, 990).binary.find(".entry faltung_convert"), std::string::npos);
}

struct NvrtcFor : Nvrtc, testing::WithParamInterface<int> {};

TEST_P(NvrtcFor, CompilesEveryEntryWithoutAWarning) {
  const auto programs = typical_programs();
  for (const auto& [name, text] : embedded_files()) {
    if (!name.starts_with("kernels/entry/")) continue;
    const auto program = programs.find(std::filesystem::path(name).stem());
    ASSERT_NE(program, programs.end()) << "typical_programs has none for " << name;
    const auto [binary, log] = compiler->compile(program->second, GetParam());
    EXPECT_NE(binary.find(kernel_name(program->second)), std::string::npos) << name;
    EXPECT_EQ(log.find("warning"), std::string::npos) << name << ": " << log;
  }
}

INSTANTIATE_TEST_SUITE_P(Sm, NvrtcFor, testing::Values(75, 90, 120), testing::PrintToStringParamName());

}  // namespace
}  // namespace faltung::test
