#include "typical_programs.hpp"

#include "memory/convert_kernel.hpp"
#include "ops/convolve/accumulator.hpp"
#include "ops/convolve/assembly.hpp"
#include "ops/convolve/gradient/kernel_gradient.hpp"
#include "ops/deconvolve/steps.hpp"
#include "ops/exact/range.hpp"
#include "ops/exact/reduction.hpp"
#include "ops/exact/solver.hpp"
#include "ops/fft/cufft/fixups.hpp"
#include "ops/fft/solver.hpp"
#include "ops/masks/gpu/components.hpp"
#include "ops/masks/gpu/confusion.hpp"
#include "ops/masks/gpu/distances.hpp"
#include "ops/mersenne/square/methods.hpp"
#include "support/devices.hpp"
#include "support/environment.hpp"
#include "support/fake_accelerator.hpp"

namespace faltung::test {
namespace {

using namespace convolution;

void add_mask_programs(const Accelerator& device, const Address& unused) {
  const masks::Operand labels{unused, ElementType::float16};
  const masks::gpu::Launcher launcher({labels, labels, {8}, false, 255}, device, {});
  for (const char* entry : {"masks/count", "masks/pack", "masks/union"}) (void)launcher.kernel(entry, 24);
  launcher.clear({}, 4);
  (void)device.make_kernel(masks::gpu::confusion_program(launcher));
  const masks::SurfaceGrid grid({8}, {1, 1, 1}, true);
  for (const auto program :
       {masks::gpu::surface_program, masks::gpu::heads_program, masks::gpu::distance_program})
    (void)device.make_kernel(program(launcher, grid));
  for (const ProgramSource& program : masks::gpu::component_programs(launcher))
    (void)device.make_kernel(program);
}

void add_exact_programs(const Accelerator& device, const Address& unused) {
  const ConstView terms(unused, ElementType::uint64, {1 << 20});
  (void)exact::Scanner(device).scan(terms, {});
  for (const exact::Reduction& reduction :
       {exact::reduce(terms, terms, {.modulus = 1'000'000'007}), exact::reduce_product(terms, terms)}) {
    for (const std::string& method : methods_of(exact::planner, device.info.id)) {
      const auto candidates = exact::product_planner.enumerate(reduction.problem, device, method);
      if (!candidates.empty())
        (void)exact::product_planner.build(candidates.front(), reduction.problem, device);
    }
  }
}

void add_deconvolution_programs(const Accelerator& device, const Address& unused) {
  const View samples(unused, ElementType::uint16, {8, 8, 8});
  const View reals(unused, ElementType::float32, {8, 8, 8});
  const deconvolution::Arrays arrays{samples, reals, reals, reals, reals};
  const auto steps = deconvolution::make_steps(ElementType::float32, device);
  (void)steps->survey(samples, 0, {});
  steps->weigh(arrays, {});
  steps->begin(arrays, 1, {});
  steps->exchange(samples, {}, 0, unused, {});
  steps->smooth(reals, reals, {}, {});
}

void add_mersenne_programs(const Accelerator& device) {
  for (const std::string& method : methods_of(mersenne::planner, device.info.id)) {
    const mersenne::Problem problem{method == "direct" ? 9941 : 1'257'787, mersenne::Safety::statistical};
    const auto recipes = mersenne::planner.enumerate(problem, device, method);
    if (!recipes.empty()) (void)mersenne::planner.build(recipes.front(), problem, device);
  }
  const Parameters in_pieces{{"length", 4096}, {"row", 512}, {"piece", 64}, {"columns", 4}, {"relay", 1}};
  for (const char* method : {"m31-m61", "float64-m31"})
    (void)mersenne::planner.build({method, in_pieces}, {130'003}, device);
}

}  // namespace

Programs typical_programs(const Device& card) {
  const PrivateCache cache;
  const FakeAccelerator device(card);
  const Problem problem{.input = {1, 1000, 1000},
                        .output = {1, 1000, 1000},
                        .kernel = {1, 5, 5},
                        .lead = {0, 2, 2},
                        .interpolate = true,
                        .is_separable = true};
  const std::vector<double> taps(volume(problem.kernel), 1);
  for (const std::string& method : methods_of(planner, device.info.id)) {
    if (planner.objection_to(method, problem, device)) continue;
    const Candidate best = rank_candidates(planner.search(problem, device, method)).front();
    (void)build_with(taps, best, problem, device);
  }
  Problem deep = problem;
  deep.kernel = {5, 5, 1};
  deep.input = deep.output = {20, 100, 100};
  deep.lead = {2, 2, 0};
  deep.interpolate = false;
  deep.combination = {Rule::keep_gaps, {ElementType::float16}};
  (void)planner.build(rank_candidates(planner.search(deep, device, "tile-fft")).front(), deep, device);
  Problem complex = deep;
  complex.combination = {};
  complex.parts = Parts::as_pair;
  (void)planner.build(rank_candidates(planner.search(complex, device, "fft")).front(), complex, device);
  Problem dense = problem;
  dense.interpolate = dense.is_separable = false;
  (void)planner.build({"tensor", {{"width", 128}, {"blocks", 2}, {"waves", 1}}}, dense, device);
  Problem box = problem;
  box.kernel = {1, 100, 1};
  box.lead = {0, 50, 0};
  box.interpolate = box.is_separable = false;
  box.is_box = true;
  (void)planner.build(rank_candidates(planner.search(box, device, "direct")).front(), box, device);
  Problem bank = problem;
  bank.batch = bank.kernels = bank.bank = 8;
  (void)planner.build(rank_candidates(planner.search(bank, device, "tile-fft")).front(), bank, device);
  Reduction learned;
  learned.problem = deep;
  learned.problem.combination = {};
  learned.output_shape = {20, 100, 100};
  const KernelGradient gradient(learned, "direct", device);
  (void)device.make_kernel(normalize_program(ElementType::float32));
  const fourier::Problem transform{.shape = {1024, 1000}, .axes = {0, 1}};
  (void)fourier::gpu::solver<"native">().build(
      transform, fourier::gpu::solver<"native">().recipes(transform, device).front().parameters, device);
  (void)fourier::gpu::solver<"native">().build(
      {.shape = {60, 64, 48}, .axes = {1, 2}},
      {{"row_values", 16}, {"column_values", 16}, {"column_lines", 8}, {"fused_lines", 8}}, device);
  const Accumulator accumulator(ElementType::float32, device);
  const fourier::cufft::Scaler scaler(ElementType::float32, 2, device);
  const fourier::cufft::Symmetrizer symmetrizer(ElementType::float32,
                                                fourier::cufft::Layout({.shape = {8}, .axes = {0}}), device);
  float untouched = 0;
  const Address unused{device.memory, &untouched};
  launch_convert(device, ConstView(unused, ElementType::int16, {1000, 1000}, {2, 2000}),
                 View(unused, ElementType::float32, {1000, 1000}), {.scale = 2}, {});
  add_mask_programs(device, unused);
  add_exact_programs(device, unused);
  add_deconvolution_programs(device, unused);
  add_mersenne_programs(device);
  (void)device.make_kernel({.entry = "bench/rate",
                            .threads = 256,
                            .integers = {{"OPERATION", 0}, {"CHAINS", 12}, {"REPEATS", 8}},
                            .types = {{"VALUE", ElementType::uint32}, {"REAL", ElementType::float32}}});
  Programs programs;
  for (const ProgramSource& source : device.compiled())
    programs.emplace(std::pair(source.entry, source.prelude), source);
  return programs;
}

}  // namespace faltung::test
