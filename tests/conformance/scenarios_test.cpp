/// Random data against the reference. Each scenario runs under every boundary, and the placements rotate from
/// one run to the next, so that the table covers shape, option, boundary and placement pairwise.

#include <tuple>

#include "conformance/target.hpp"

namespace faltung::test {
namespace {

struct Scenario {
  std::string name;
  Shape image;
  Shape kernel;
  ConvolutionOptions options = {};
  ElementType type = float32;
};

std::ostream& operator<<(std::ostream& stream, const Scenario& scenario) { return stream << scenario.name; }

std::vector<Scenario> scenarios() {
  return {
      {"odd", {37, 53}, {3, 3}},
      {"odd_correlation", {32, 64}, {3, 3}, {.correlate = true}},
      {"odd_many_tiles", {301, 1100}, {3, 3}},
      {"odd_aligned_many_tiles", {256, 1024}, {3, 3}},
      {"one_pixel", {1, 1}, {3, 3}},
      {"one_row", {1, 700}, {3, 3}},
      {"one_column", {700, 1}, {3, 3}},
      {"one_tap", {21, 34}, {1, 1}},
      {"even", {45, 38}, {4, 6}},
      {"even_many_tiles", {290, 527}, {4, 6}},
      {"even_correlation", {45, 38}, {4, 6}, {.correlate = true}},
      {"full", {45, 38}, {4, 6}, {.mode = Mode::full}},
      {"full_correlation", {140, 300}, {4, 6}, {.mode = Mode::full, .correlate = true}},
      {"full_of_a_smaller_image", {2, 3}, {4, 6}, {.mode = Mode::full}},
      {"valid", {140, 300}, {4, 6}, {.mode = Mode::valid}},
      {"valid_correlation", {45, 38}, {4, 6}, {.mode = Mode::valid, .correlate = true}},
      {"valid_single_output", {4, 6}, {4, 6}, {.mode = Mode::valid}},
      {"lowest_origin", {45, 38}, {4, 6}, {.origin = {-2, -3}}},
      {"highest_origin", {45, 38}, {4, 6}, {.origin = {1, 2}}},
      {"lowest_origin_correlation", {45, 38}, {4, 6}, {.origin = {-2, -3}, .correlate = true}},
      {"one_origin_for_both_axes", {45, 38}, {4, 6}, {.origin = {-1}}},
      {"opposite_origins", {45, 38}, {4, 6}, {.origin = {1, -2}}},
      {"normalized", {45, 38}, {4, 6}, {.normalize = true}},
      {"medium_many_tiles", {280, 410}, {13, 13}},
      {"medium_batch", {3, 70, 45}, {11, 11}, {.correlate = true, .normalize = true}},
      {"large", {150, 270}, {31, 31}},
      {"larger_than_the_image", {9, 14}, {31, 31}},
      {"wide", {70, 300}, {7, 63}},
      {"tall", {200, 50}, {40, 3}},
      {"very_large", {40, 70}, {125, 125}},
      {"very_long_row", {5, 2500}, {1, 1025}},
      {"row_kernel", {33, 70}, {1, 9}},
      {"column_kernel", {70, 33}, {9, 1}},
      {"signal", {5000}, {9}},
      {"signal_shorter_than_the_kernel", {2}, {9}},
      {"rows_of_an_image", {33, 70}, {9}},
      {"columns_of_an_image", {70, 33}, {9}, {.axes = {0}}},
      {"middle_axis", {3, 40, 17}, {9}, {.axes = {-2}, .correlate = true}},
      {"swapped_axes", {37, 53}, {6, 4}, {.axes = {1, 0}}},
      {"swapped_axes_with_origin", {37, 53}, {6, 4}, {.origin = {2, 1}, .axes = {-1, -2}}},
      {"batch", {5, 30, 41}, {4, 6}},
      {"two_batch_axes", {2, 3, 19, 23}, {3, 3}},
      {"batch_between_the_axes", {19, 3, 23}, {3, 3}, {.axes = {0, 2}}},
      {"batch_on_both_sides", {2, 19, 23, 3}, {3, 3}, {.axes = {1, 2}}},
      {"colour", {67, 140, 3}, {4, 6}, {.mode = Mode::full, .axes = {0, 1}}},
      {"colour_uint8", {67, 140, 3}, {3, 3}, {.axes = {0, 1}, .dtype = uint8}, uint8},
      {"volume", {11, 37, 70}, {3, 4, 5}},
      {"volume_full_batch", {2, 5, 9, 12}, {3, 4, 5}, {.mode = Mode::full}},
      {"volume_smaller_than_the_kernel", {2, 3, 2}, {3, 4, 5}},
      {"volume_permuted_axes", {9, 14, 21}, {5, 3, 4}, {.axes = {2, 0, 1}}},
      {"uint8_to_uint8", {130, 528}, {3, 3}, {.dtype = uint8}, uint8},
      {"int8_to_int16", {70, 271}, {3, 3}, {.dtype = int16}, int8},
      {"uint16", {130, 528}, {4, 6}, {}, uint16},
      {"int16", {70, 271}, {3, 3}, {}, int16},
      {"uint16_to_float64", {37, 53}, {3, 3}, {.dtype = float64}, uint16},
      {"float64", {130, 271}, {4, 6}, {}, float64},
  };
}

class Scenarios : public TargetTest, public testing::WithParamInterface<std::tuple<Scenario, Target>> {
 protected:
  [[nodiscard]] const Target& target() const override { return std::get<Target>(GetParam()); }
};

TEST_P(Scenarios, MatchTheReference) {
  const auto& scenario = std::get<Scenario>(GetParam());
  const Array image = random_array(scenario.type, scenario.image, 1);
  const Array kernel = random_array(float64, scenario.kernel, 2);
  const auto places = placements();
  std::size_t turn = scenario.name.size();
  for (const Extension& extension : extensions()) {
    SCOPED_TRACE(extension.name);
    ConvolutionOptions options = scenario.options;
    options.boundary = extension.boundary;
    options.fill = extension.fill;
    expect_reference(image, kernel, options, places[turn++ % places.size()], Data::random);
    if (IsSkipped()) return;
  }
}

INSTANTIATE_TEST_SUITE_P(Every, Scenarios,
                         testing::Combine(testing::ValuesIn(scenarios()), testing::ValuesIn(targets())),
                         [](const auto& test) {
                           return std::get<Scenario>(test.param).name + "_" +
                                  testing::PrintToString(std::get<Target>(test.param));
                         });

}  // namespace
}  // namespace faltung::test
