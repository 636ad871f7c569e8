#include "ops/masks/known_answer.hpp"

#include "faltung/compare.hpp"
#include "faltung/components.hpp"
#include "memory/known_answer.hpp"

namespace faltung::masks {
namespace {

/// So many labels leave small components, and surfaces that lie apart.
Array test_labels(unsigned seed) { return test_pattern(ElementType::uint8, {6, 20, 70}, 0, 11, seed); }

/// `numbers_on` takes a device, and returns a vector.
template <class Work>
void require_same_numbers(const std::string& device, const Work& numbers_on,
                          const Tolerance& tolerance = {}) {
  const auto own = numbers_on(device);
  const auto right = numbers_on("cpu");
  require_answer({own.data(), {std::ssize(own)}}, {right.data(), {std::ssize(right)}}, tolerance);
}

void test_counts(const std::string& device, const std::string& /*method*/) {
  const Array prediction = test_labels(1);
  const Array reference = test_labels(2);
  require_answer(copy_to(pack_mask(copy_to(prediction, device))), pack_mask(prediction));
  require_same_numbers(device, [&](const std::string& id) {
    const Counts counts = count_masks(prediction, reference, {.device = id, .labels = {{2, 5}}}).front();
    std::vector numbers{counts.tp, counts.fp, counts.fn, counts.tn};
    for (const LabelPair& pair : confusion_matrix(prediction, reference, {.device = id}).pairs)
      numbers.insert(numbers.end(), {pair.prediction, pair.reference, pair.count});
    return numbers;
  });
}

void test_components(const std::string& device, const std::string& /*method*/) {
  const Array labels = test_labels(1);
  require_answer(label_components(labels, {.device = device}).numbers,
                 label_components(labels, {.device = "cpu"}).numbers);
}

void test_distances(const std::string& device, const std::string& method) {
  test_counts(device, method);
  test_components(device, method);
  const Array prediction = test_labels(1);
  const Array reference = test_labels(2);
  const auto scores_on = [&](const std::string& id) {
    const CompareOptions options{
        .labels = {{3}}, .spacing = {2, 1, 1.5}, .distances = true, .tolerance = 2.1, .device = id};
    const SurfaceDistances found = compare(prediction, reference, options).at(0).distances.value();
    return std::vector{found.hd, found.hd95, found.assd, found.nsd};
  };
  require_same_numbers(device, scores_on, {.of_itself = 1e-5});
}

}  // namespace

const KernelFamily count_family{"mask counts", test_counts};
const KernelFamily component_family{"components", test_components};
const KernelFamily distance_family{"surface distances", test_distances};

}  // namespace faltung::masks
