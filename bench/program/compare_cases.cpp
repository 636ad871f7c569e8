#include "program/compare_cases.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <span>

#include "faltung/compare.hpp"
#include "faltung/convert.hpp"
#include "program/timing.hpp"
#include "runtime/cpu/cpu.hpp"

namespace faltung::bench {
namespace {

Volumes on_device(const Volumes& host, const std::string& device) {
  return device == "cpu" ? host : Volumes{copy_to(host.prediction, device), copy_to(host.reference, device)};
}

std::int64_t bytes_of(const MaskView& mask) { return mask.data().size() * size_of(mask.data().type()); }

struct Stopwatch {
  std::string device;
  double budget_ms = 0;

  /// `is_right` judges the result of the last timed `call`.
  template <class Call, class Judge>
  CompareTime time(const char* name, const MaskView& prediction, const MaskView& reference, const Call& call,
                   const Judge& is_right) const {
    decltype(call(prediction, reference)) result;
    const double ms = time_work([&] { result = call(prediction, reference); }, device, budget_ms).run_ms;
    return {name, prediction.shape(), bytes_of(prediction) + bytes_of(reference), ms, is_right(result)};
  }
};

std::vector<Counts> counts_of_slices(const Volumes& masks) {
  std::vector<Counts> slices(masks.prediction.shape()[0]);
  const std::int64_t area = masks.prediction.strides()[0];
  parallel_for(std::ssize(slices), num_threads(), [&](std::int64_t z, int) {
    const bool* const predicted = masks.prediction.data<bool>() + z * area;
    const bool* const actual = masks.reference.data<bool>() + z * area;
    Counts counts;
    for (std::int64_t i = 0; i < area; ++i) {
      counts.tp += predicted[i] & actual[i];
      counts.fp += predicted[i] & !actual[i];
      counts.fn += actual[i] & !predicted[i];
    }
    counts.tn = area - counts.tp - counts.fp - counts.fn;
    slices[z] = counts;
  });
  return slices;
}

std::vector<Counts> total_of(std::span<const Counts> parts) {
  return {std::accumulate(parts.begin(), parts.end(), Counts{}, [](const Counts& sum, const Counts& part) {
    return Counts{sum.tp + part.tp, sum.fp + part.fp, sum.fn + part.fn, sum.tn + part.tn};
  })};
}

std::vector<LabelPair> pairs_of(const Volumes& labels) {
  constexpr int width = label_count + 1;
  using Matrix = std::array<std::array<std::int64_t, width>, width>;
  std::vector<Matrix> matrices(num_threads());
  const std::int64_t area = labels.prediction.strides()[0];
  parallel_for(labels.prediction.shape()[0], num_threads(), [&](std::int64_t z, int worker) {
    const auto* const predicted = labels.prediction.data<std::uint8_t>() + z * area;
    const auto* const actual = labels.reference.data<std::uint8_t>() + z * area;
    for (std::int64_t i = 0; i < area; ++i) ++matrices[worker].at(predicted[i]).at(actual[i]);
  });
  std::vector<LabelPair> pairs;
  for (int row = 0; row < width; ++row) {
    for (int column = 0; column < width; ++column) {
      std::int64_t count = 0;
      for (const Matrix& matrix : matrices) count += matrix.at(row).at(column);
      if (count > 0) pairs.push_back({row, column, count});
    }
  }
  return pairs;
}

bool have_counts_of(const std::vector<Score>& scores, std::span<const LabelPair> pairs) {
  const auto is_right = [&](const Score& score) {
    Counts counts;
    for (const auto& [prediction, reference, count] : pairs) {
      const bool is_actual = reference == score.labels.front();
      if (prediction == score.labels.front()) {
        (is_actual ? counts.tp : counts.fp) += count;
      } else {
        (is_actual ? counts.fn : counts.tn) += count;
      }
    }
    return counts == score.counts;
  };
  return scores.size() == label_count && std::ranges::all_of(scores, is_right);
}

}  // namespace

std::vector<CompareTime> time_counts(const Volumes& labels, const std::string& device, double budget_ms) {
  const Volumes host{mask_of(labels.prediction), mask_of(labels.reference)};
  const std::vector<Counts> slices = counts_of_slices(host);
  const auto [prediction, reference] = on_device(host, device);
  const Shape& shape = prediction.shape();
  const Stopwatch stopwatch{device, budget_ms};
  const auto time = [&](const char* name, const MaskView& predicted, const MaskView& actual,
                        CountOptions options, const std::vector<Counts>& expected) {
    options.device = device;
    return stopwatch.time(
        name, predicted, actual,
        [&](auto& first, auto& second) { return count_masks(first, second, options); },
        [&](const std::vector<Counts>& found) { return found == expected; });
  };

  const Volumes bits{pack_mask(prediction), pack_mask(reference)};
  const Shape eighth{shape[0] / 8, shape[1], shape[2]};
  const Array probabilities =
      convert(ConstView(prediction.address(), ElementType::boolean, eighth),
              {.dtype = ElementType::float32, .scale = 0.6, .offset = 0.2, .device = device});
  return {time("bytes", prediction, reference, {}, total_of(slices)),
          time("slices", prediction, reference, {.batch_axes = 1}, slices),
          time("packed", {bits.prediction, shape}, {bits.reference, shape}, {}, total_of(slices)),
          time("probabilities", probabilities, ConstView(reference.address(), ElementType::boolean, eighth),
               {.threshold = 0.5}, total_of(std::span(slices).first(eighth[0])))};
}

std::vector<CompareTime> time_confusion(const Volumes& labels, const std::string& device, double budget_ms) {
  const std::vector<LabelPair> pairs = pairs_of(labels);
  const auto [prediction, reference] = on_device(labels, device);
  const Stopwatch stopwatch{device, budget_ms};
  const auto call = [&](const MaskView& predicted, const MaskView& actual) {
    return confusion_matrix(predicted.data(), actual.data(), {.device = device});
  };
  const auto is_right = [&](const ConfusionMatrix& matrix) { return matrix.pairs == pairs; };
  const ConvertOptions widen{.dtype = ElementType::int64, .device = device};
  return {stopwatch.time("confusion", prediction, reference, call, is_right),
          stopwatch.time("confusion-int64", convert(prediction, widen), convert(reference, widen), call,
                         is_right)};
}

std::vector<CompareTime> time_scores(const Volumes& labels, const std::string& device, double budget_ms) {
  const std::vector<LabelPair> pairs = pairs_of(labels);
  const auto [prediction, reference] = on_device(labels, device);
  const Stopwatch stopwatch{device, budget_ms};
  CompareOptions options{.spacing = {2.5, 0.8, 0.7}, .device = device};
  const auto call = [&](const MaskView& predicted, const MaskView& actual) {
    return compare(predicted, actual, options);
  };
  const CompareTime plain = stopwatch.time("scores", prediction, reference, call,
                                           [&](const auto& scores) { return have_counts_of(scores, pairs); });

  // No voxel of a displaced surface is further than the displacement, and its foremost one is just as far.
  const double moved = std::hypot(displacement[0] * options.spacing[0], displacement[1] * options.spacing[1],
                                  displacement[2] * options.spacing[2]);
  const auto has_moved = [&](const Score& score) {
    return score.distances && std::abs(score.distances->hd - moved) < 1e-5;
  };
  options.distances = true;
  return {plain, stopwatch.time("distances", prediction, reference, call, [&](const auto& scores) {
            return have_counts_of(scores, pairs) && std::ranges::all_of(scores, has_moved);
          })};
}

}  // namespace faltung::bench
