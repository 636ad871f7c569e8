/// The input is the CPU's wisdom, in the cache folder that the caller has set aside.

#include "plan/wisdom.hpp"

#include <algorithm>

#include "core/fail.hpp"
#include "faltung/convolve.hpp"
#include "faltung/exact.hpp"
#include "faltung/fft.hpp"
#include "fuzz/target.hpp"
#include "runtime/cache_folder.hpp"
#include "runtime/registry.hpp"

namespace faltung::fuzz {
namespace {

void plan_problems(Effort effort) {
  const std::vector<float> ones(48 * 60, 1);
  const ConstView image(ones.data(), {48, 60});
  const ConvolutionPlan convolution(image, ConstView(ones.data(), {5, 7}),
                                    {.device = "cpu", .effort = effort});
  const FftPlan fourier(image, {.device = "cpu", .effort = effort});
  const std::vector<std::int32_t> terms(100, 1000);
  const ConstView line(terms.data(), {100});
  const ExactPlan exact(line, line, {.device = "cpu", .effort = effort});
  require(!convolution.explain().empty() && !fourier.explain().empty() && !exact.explain().empty());
}

bool is_alike(const Timings& first, const Timings& second) {
  return first.problem == second.problem &&
         std::ranges::equal(first.candidates, second.candidates, &Candidate::is_same_recipe);
}

Path file_of(const Device& device) {
  const Path file = wisdom_file(device).value();
  create_directories(file.parent_path());
  return file;
}

void read(std::string_view input, const Path& /*folder*/) {
  const Wisdom wisdom = parse_wisdom(input);
  if (wisdom.empty()) reject("the wisdom is damaged or empty");
  const Device& cpu = find_device("cpu");
  saved(file_of(cpu), input);
  without_error([] { plan_problems(Effort::estimate); });
  require(store_wisdom(cpu, {}) && std::ranges::equal(stored_wisdom(cpu), wisdom, is_alike));
}

Inputs seeds(const Path& /*folder*/) {
  const Path file = file_of(find_device("cpu"));
  remove(file);
  plan_problems(Effort::measure);
  return {
      read_file_or_nothing(file),
      R"({"format":1,"problems":[{"kind":"a","sizes":[1],"times":[{"method":"b","parameters":{},"seconds":1}]}]})"};
}

}  // namespace

const Target wisdom{"wisdom", read, seeds};

}  // namespace faltung::fuzz
