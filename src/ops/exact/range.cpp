#include "ops/exact/range.hpp"

#include <algorithm>
#include <vector>

#include "core/element_traits.hpp"
#include "ops/exact/integer_types.hpp"
#include "runtime/cpu/schedule.hpp"

namespace faltung::exact {
namespace {

constexpr double host_seconds_per_value = 0.4e-9;

Range joined(const Range& first, const Range& second) {
  return {std::max(first.largest, second.largest), first.may_be_negative || second.may_be_negative};
}

template <class T>
Range range_in(const T* values, std::int64_t count) {
  constexpr std::int64_t step = 64;  // A loop of a known length is vectorised.
  T least = 0;
  T most = 0;
  const auto include = [&](T value) {
    least = value < least ? value : least;
    most = value > most ? value : most;
  };
  for (; count >= step; count -= step, values += step) {
    for (std::int64_t index = 0; index < step; ++index) include(values[index]);
  }
  std::for_each_n(values, count, include);
  return {std::max(magnitude_of(least), magnitude_of(most)), is_below_zero(least)};
}

Range scan_on_host(const ConstView& view) {
  constexpr std::int64_t piece = 16384;
  const std::int64_t count = view.size();
  const Schedule schedule(ceil_div(count, piece), static_cast<double>(count) * host_seconds_per_value);
  std::vector<Range> found(schedule.workers());
  schedule.run([&](std::int64_t job, int worker) {
    found[worker] = joined(found[worker], with_integers(view.type(), view.data(), [&](const auto* values) {
                             return range_in(values + job * piece, std::min(piece, count - job * piece));
                           }));
  });
  Range all;
  for (const Range& each : found) all = joined(all, each);
  return all;
}

}  // namespace

Range range_of(ElementType type) {
  if (type == ElementType::boolean) return {1, false};
  const std::uint64_t top_bit = std::uint64_t{1} << (8 * size_of(type) - 1);
  return is_signed_integer(type) ? Range{top_bit, true} : Range{top_bit - 1 + top_bit, false};
}

Range Scanner::scan(const ConstView& values, Stream stream) {
  if (values.size() == 0) return {};
  return device_.memory == Memory::host ? scan_on_host(values) : scan_with_kernel(values, stream);
}

double Scanner::estimated_seconds(const Operand& operand) const {
  constexpr double wait_seconds = 15e-6;
  const auto count = static_cast<double>(volume(operand.extents));
  if (device_.memory == Memory::host) return count * host_seconds_per_value / num_threads();
  return wait_seconds + count * static_cast<double>(size_of(operand.type)) / device_.rates.memory_bytes;
}

Range Scanner::scan_with_kernel(const ConstView& values, Stream stream) {
  constexpr std::int64_t threads = 256;
  constexpr std::int64_t most_groups = 1024;
  constexpr std::int64_t least_per_thread = 8;
  struct Found {
    std::uint64_t above_zero;
    std::uint64_t below_zero;
  };
  constexpr std::int64_t found_bytes = sizeof(Found);

  const Accelerator& device = as_accelerator(device_);
  if (!kernel_) {
    found_ = device.allocate(most_groups * found_bytes);
    kernel_ = device.make_kernel(
        {.entry = "exact/range", .threads = threads, .shared_bytes = threads * found_bytes});
  }
  const std::int64_t count = values.size();
  std::vector<Found> found(std::min(most_groups, ceil_div(count, threads * least_per_thread)));
  const auto bytes = static_cast<std::int32_t>(size_of(values.type()));
  const std::int32_t is_signed = is_signed_integer(values.type()) ? 1 : 0;
  kernel_->launch(std::ssize(found),
                  {values.address(), values.address().offset, bytes, is_signed, count, found_}, stream);
  device.download(found_.address, found.data(), std::ssize(found) * found_bytes, stream);
  device.synchronize(stream);
  Range all;
  for (const Found& each : found)
    all = joined(all, {std::max(each.above_zero, each.below_zero), each.below_zero != 0});
  return all;
}

}  // namespace faltung::exact
