#include "ops/masks/cpu/reader.hpp"

#include <algorithm>
#include <cstring>

#include "core/arithmetic.hpp"
#include "memory/cpu/element.hpp"
#include "ops/masks/cpu/word_loops.hpp"

namespace faltung::masks::cpu {
namespace {

struct Voxel {
  std::int64_t label = 0;
  bool is_ignored = false;
  bool is_faulty = false;
};

bool truth_of(bool reaches_threshold, bool is_zero, const Rules& rules) {
  return rules.is_thresholded ? reaches_threshold && !(rules.spares_background && is_zero) : !is_zero;
}

bool is_stray(std::int64_t label, const Rules& rules) {
  return rules.is_zero_or_one && label != 0 && label != 1 && label != rules.ignore;
}

template <class T>
Voxel voxel_of(T stored, const Rules& rules) {
  if constexpr (std::is_same_v<T, Half>) {
    return voxel_of(from_half(stored), rules);
  } else if constexpr (std::is_same_v<T, Flag>) {
    return voxel_of(std::uint8_t{stored.byte != 0}, rules);
  } else if constexpr (std::is_integral_v<T>) {
    const auto label = static_cast<std::int64_t>(stored);  // NOLINT(bugprone-signed-char-misuse,cert-str34-c)
    const bool is_true = truth_of(std::cmp_greater_equal(stored, rules.least), label == 0, rules);
    return {rules.is_binary ? std::int64_t{is_true} : label, label == rules.ignore, is_stray(label, rules)};
  } else if constexpr (std::is_floating_point_v<T>) {
    const T whole = std::rint(stored);
    const bool is_whole = std::abs(stored - whole) <= label_tolerance && std::abs(whole) < 0x1p63F;
    const std::int64_t label = is_whole ? static_cast<std::int64_t>(whole) : 0;
    const bool is_true = truth_of(stored >= rules.threshold, is_whole && label == 0, rules);
    return {rules.is_binary ? std::int64_t{is_true} : label, is_whole && label == rules.ignore,
            rules.is_thresholded ? std::isnan(stored) : !is_whole || is_stray(label, rules)};
  } else {
    return {.is_faulty = true};
  }
}

bool bit_at(const std::byte* bits, std::int64_t index) {
  return (std::to_integer<int>(bits[index / 8]) >> index % 8 & 1) != 0;
}

/// Calls `work` with a function that gives the voxel at an index.
template <class Work>
bool with_voxels(const std::byte* data, const Operand& operand, const Rules& rules, Work work) {
  if (operand.is_packed)
    return work([data](std::int64_t index) { return Voxel{bit_at(data, index) ? 1 : 0}; });
  return with_element(operand.type, [&]<class T>(T) {
    return work([data, rules](std::int64_t index) {
      return voxel_of(reinterpret_cast<const T*>(data)[index], rules);
    });
  });
}

}  // namespace

Reader::Reader(const Pair& pair, bool is_reference)
    : operand_(is_reference ? pair.reference : pair.prediction),
      size_(operand_.is_packed ? 0 : size_of(operand_.type)) {
  data_ = static_cast<const std::byte*>(operand_.address.base) + operand_.address.offset;
  rules_ = {.is_binary = pair.is_binary,
            .is_thresholded = is_thresholded(operand_),
            .spares_background = operand_.spares_background,
            .is_zero_or_one = operand_.is_zero_or_one,
            .threshold = threshold_in(operand_.type, operand_.threshold.value_or(0)),
            .least = least_integer(operand_),
            .ignore = is_reference ? pair.ignore : std::nullopt};
}

bool Reader::read_bits(std::int64_t begin, std::int64_t count, BitBlock& block) const {
  block.ignored = {};
  bool is_faulty = false;
  std::int64_t words = count / 64;
  if (operand_.is_packed) {
    static_assert(std::endian::native == std::endian::little);
    const std::byte* const bits = data_ + begin / 8;
    // A block is too short for the processor's own prefetcher, so ask for the one that lies a page ahead.
    for (std::int64_t line = 0; line < 8 * words; line += 64) __builtin_prefetch(bits + 4096 + line, 0, 2);
    std::memcpy(block.set.data(), bits, 8 * words);
  } else if (operand_.type == ElementType::float16 ||
             (operand_.type == ElementType::boolean && rules_.ignore)) {
    words = 0;
  } else {
    is_faulty = truth_of_words(data_ + begin * size_, operand_.type, rules_, words, block);
  }
  if (64 * words == count) return is_faulty;
  std::fill(block.set.begin() + words, block.set.begin() + ceil_div(count, 64), 0);
  return with_voxels(data_, operand_, rules_, [&](const auto& voxel_at) {
    for (std::int64_t index = 64 * words; index < count; ++index) {
      const Voxel voxel = voxel_at(begin + index);
      block.set.at(index / 64) |= static_cast<std::uint64_t>(voxel.label) << index % 64;
      block.ignored.at(index / 64) |= std::uint64_t{voxel.is_ignored} << index % 64;
      is_faulty |= voxel.is_faulty;
    }
    return is_faulty;
  });
}

bool Reader::read_labels(std::int64_t begin, std::span<const std::int32_t> offsets, std::int64_t* labels,
                         bool* ignored) const {
  const auto copies = [&]<class T>(T) {
    if constexpr (std::is_integral_v<T>) {
      const T* const values = reinterpret_cast<const T*>(data_) + begin;
      std::ranges::transform(offsets, labels, [values](std::int32_t offset) { return values[offset]; });
    }
    return std::is_integral_v<T>;
  };
  if (!operand_.is_packed && !rules_.is_binary && !rules_.ignore && with_element(operand_.type, copies)) {
    if (ignored != nullptr) std::fill_n(ignored, offsets.size(), false);
    return false;
  }
  return with_voxels(data_, operand_, rules_, [=](const auto& voxel_at) {
    bool is_faulty = false;
    for (std::size_t index = 0; index < offsets.size(); ++index) {
      const Voxel voxel = voxel_at(begin + offsets[index]);
      labels[index] = voxel.label;
      if (ignored != nullptr) ignored[index] = voxel.is_ignored;
      is_faulty |= voxel.is_faulty;
    }
    return is_faulty;
  });
}

void Reader::mark_changes(const Reader& other, std::int64_t begin, std::int64_t count,
                          std::uint64_t* words) const {
  if (size_ != other.size_) {
    for (const Reader* each : {this, &other}) each->mark_changes(*each, begin, count, words);
    return;
  }
  const std::int64_t whole_words = size_ == 0 ? 0 : count / 64;
  if (whole_words > 0)
    changes_of_words(data_ + begin * size_, other.data_ + begin * size_, size_, whole_words, words);
  for (std::int64_t index = 64 * whole_words; index < count; ++index) {
    const bool changes = changes_at(begin + index) || (&other != this && other.changes_at(begin + index));
    words[index / 64] |= std::uint64_t{changes} << index % 64;
  }
}

bool Reader::changes_at(std::int64_t voxel) const {
  if (operand_.is_packed) return bit_at(data_, voxel) != bit_at(data_, voxel - 1);
  return std::memcmp(data_ + voxel * size_, data_ + (voxel - 1) * size_, size_) != 0;
}

}  // namespace faltung::masks::cpu
