#include "recipes.hpp"

#include <algorithm>

#include "ops/convolve/solver.hpp"
#include "ops/convolve/taps.hpp"
#include "runtime/registry.hpp"
#include "support/allocation_limit.hpp"
#include "support/assertions.hpp"
#include "support/guarded_array.hpp"
#include "support/random.hpp"

namespace faltung::test {
namespace {

using namespace convolution;

Candidate direct(std::int64_t threads, std::int64_t rows, std::int64_t width, std::int64_t patch) {
  return {"direct", {{"threads", threads}, {"rows", rows}, {"width", width}, {"patch", patch}}};
}

Candidate tile(std::int64_t height, std::int64_t width, std::int64_t values) {
  return {"tile-fft", {{"height", height}, {"width", width}, {"values", values}}};
}

Candidate in_halves(Candidate candidate) {
  candidate.parameters["halves"] = 1;
  return candidate;
}

Candidate blocks(const Triple& block, std::int64_t values, std::int64_t planes = 0) {
  return {"fft",
          {{"depth", block[0]},
           {"height", block[1]},
           {"width", block[2]},
           {"values", values},
           {"planes", planes}}};
}

Candidate in_form(const char* form, const Triple& block) {
  Candidate candidate = blocks(block, 16);
  candidate.parameters[form] = 1;
  return candidate;
}

}  // namespace

Device typical_gpu() {
  return {.memory = Memory::cuda,
          .info = {"cuda:0", "A typical GPU", "", true, true, true, 132, std::int64_t{80} << 30},
          .architecture = "typical",
          .limits = {48 << 10, 1024, 4096, std::int64_t{20} << 30, 1 << 28},
          .rates = {2.9e12, 33e12, 16e12}};
}

std::vector<Variant> variants() {
  return {{"DirectQuads", {70, 392}, {3, 4}, direct(256, 4, 128, 0)},
          {"DirectOddWidth", {70, 391}, {3, 4}, direct(256, 4, 128, 0)},
          {"DirectCutPatches", {100, 330}, {11, 39}, direct(128, 8, 128, 32)},
          {"DirectColumn", {150, 70}, {67, 1}, direct(64, 4, 32, 64)},
          {"DirectLine", {1, 1700}, {1, 301}, direct(128, 1, 512, 32)},
          {"Tensor", {40, 300}, {9, 6}, {"tensor", {{"width", 128}, {"blocks", 2}, {"waves", 1}}}},
          {"TileOneExchange", {90, 100}, {9, 12}, tile(32, 32, 32)},
          {"TileThreeStages", {290, 190}, {20, 12}, tile(128, 64, 32)},
          {"TileAlongX", {9, 700}, {1, 40}, tile(4, 256, 16)},
          {"TileAlongY", {330, 50}, {40, 1}, tile(128, 16, 16)},
          {"TileHalves", {150, 100}, {37, 12}, in_halves(tile(32, 64, 32))},
          {"TileHalvesAlongY", {330, 50}, {40, 1}, in_halves(tile(64, 16, 16))},
          {"TilePartitioned", {4, 60, 70}, {2, 30, 27}, tile(32, 32, 16)},
          {"TileFloat64", {90, 150}, {6, 9}, tile(32, 64, 32), ElementType::float64},
          {"FftWaves", {46, 1500}, {60, 3}, blocks({1, 64, 512}, 32)},
          {"FftLongColumns", {1100, 70}, {30, 5}, blocks({1, 1024, 64}, 16)},
          {"FftFivePasses", {20, 30, 140}, {5, 4, 3}, blocks({16, 16, 64}, 16)},
          {"FftPlanes", {20, 70, 140}, {5, 4, 3}, blocks({16, 32, 64}, 16, 1)},
          {"FftThreeAndFive", {150, 420}, {9, 30}, blocks({1, 96, 320}, 16)},
          {"FftSevenAndNine", {40, 60, 140}, {20, 9, 3}, blocks({36, 56, 64}, 16)},
          {"FftOddPlanes", {20, 70, 140}, {5, 4, 3}, blocks({16, 48, 64}, 16, 1)},
          {"FftFolded", {2, 20'000}, {1, 2100}, in_form("folded", {1, 16, 1024})},
          {"FftFoldedWhole", {1, 9000}, {1, 12'000}, in_form("folded", {1, 16, 1024})},
          {"FftHalves", {70, 350}, {9, 290}, in_form("halves", {1, 64, 320})}};
}

std::vector<Variant> small_variants() {
  std::vector<Variant> all = variants();
  const auto shrink = [&](std::string_view name, const Shape& image, const Shape& kernel) -> Variant& {
    Variant& variant = all.at(std::ranges::find(all, name, &Variant::name) - all.begin());
    variant.image = image;
    variant.kernel = kernel;
    return variant;
  };
  shrink("DirectCutPatches", {40, 150}, {11, 39});
  shrink("Tensor", {9, 20}, {3, 2});
  // Two taps need no margin before the image, so the first tile along that axis is an interior one.
  shrink("TileThreeStages", {230, 64}, {20, 2});
  shrink("TileHalves", {100, 64}, {20, 2});
  shrink("FftLongColumns", {990, 64}, {30, 2});
  shrink("FftFivePasses", {9, 16, 64}, {5, 2, 2});
  shrink("FftPlanes", {9, 32, 64}, {5, 2, 2});
  shrink("FftThreeAndFive", {20, 300}, {3, 3});
  shrink("FftSevenAndNine", {5, 9, 64}, {3, 2, 2});
  shrink("FftOddPlanes", {9, 32, 64}, {5, 2, 2});
  shrink("FftFolded", {1, 7000}, {1, 600});
  // The first block borrows a row from the second.
  shrink("FftHalves", {34, 400}, {2, 3}).candidate.parameters["height"] = 32;
  std::erase_if(all, [](const Variant& each) { return each.name == "FftFoldedWhole"; });
  // Room for three blocks makes a wave of two and a wave of one.
  shrink("FftWaves", {10, 2100}, {3, 3}).largest_allocation = 3 * 64 * 512 * 8;
  return all;
}

void expect_right(const Variant& variant, const std::string& device, Boundary boundary) {
  const Array image = random_array(variant.type, variant.image);
  const Array kernel = random_array(ElementType::float64, variant.kernel, 2);
  const ConvolutionOptions options{.boundary = boundary};
  const Array input = copy_to(image, device);
  const GuardedArray out(variant.type, variant.image, {}, device);
  const Reduction reduction = reduce(input, kernel, options);
  const AllocationLimit limit(find_device(device), variant.largest_allocation);
  const auto executor = build_with(read_taps(reduction, kernel).on_host.front(), variant.candidate,
                                   reduction.problem, find_device(device));
  for_each_batch(reduction, input, out.view(),
                 [&](const Operands& operands) { executor->run(operands, {}); });
  EXPECT_TRUE(within_bound(out.view(), reference::convolve(image, kernel, options), reference::Data::random))
      << variant.candidate.method << " " << to_string(variant.candidate.parameters);
}

}  // namespace faltung::test
