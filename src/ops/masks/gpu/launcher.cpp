#include "ops/masks/gpu/launcher.hpp"

#include <algorithm>
#include <cstring>

#include "core/arithmetic.hpp"
#include "memory/transfer.hpp"

namespace faltung::masks::gpu {
namespace {

std::int64_t bits_of(const Operand& operand) { return operand.is_packed ? 1 : 8 * size_of(operand.type); }

ElementType compared_as(const Operand& operand) {
  return operand.type == ElementType::float64 ? ElementType::float64 : ElementType::float32;
}

RealBytes threshold_for(const Operand& operand) {
  return real_bytes(threshold_in(operand.type, operand.threshold.value_or(0)), compared_as(operand));
}

}  // namespace

Launcher::Launcher(const Pair& pair, const Accelerator& device, Stream stream)
    : pair(pair),
      device(device),
      stream(stream),
      voxels(element_count(pair.shape)),
      threads(std::min<std::int64_t>(device.limits.group_size, 256)),
      unit(128 / std::max(bits_of(pair.prediction), bits_of(pair.reference))),
      rules_{pair.prediction.address.offset, pair.reference.address.offset, least_integer(pair.prediction),
             least_integer(pair.reference), pair.ignore.value_or(0)},
      prediction_threshold_(threshold_for(pair.prediction)),
      reference_threshold_(threshold_for(pair.reference)) {}

ProgramSource Launcher::program(std::string entry, std::int64_t shared_bytes) const {
  return {.entry = std::move(entry),
          .threads = threads,
          .shared_bytes = shared_bytes,
          .resident_groups = resident_groups,
          .integers = {{"UNIT", unit},
                       {"IS_BINARY", pair.is_binary},
                       {"SPARES_BACKGROUND", pair.reference.spares_background},
                       {"IS_ZERO_OR_ONE", pair.reference.is_zero_or_one},
                       {"HAS_IGNORED", pair.ignore.has_value()},
                       {"PREDICTION_IS_THRESHOLDED", is_thresholded(pair.prediction)},
                       {"REFERENCE_IS_THRESHOLDED", is_thresholded(pair.reference)},
                       {"PREDICTION_IS_PACKED", pair.prediction.is_packed},
                       {"REFERENCE_IS_PACKED", pair.reference.is_packed}},
          .types = {{"PREDICTION", pair.prediction.type},
                    {"REFERENCE", pair.reference.type},
                    {"PREDICTION_REAL", compared_as(pair.prediction)},
                    {"REFERENCE_REAL", compared_as(pair.reference)}}};
}

Buffer Launcher::scratch(std::int64_t bytes) const {
  return bytes <= BlockPool::block_bytes ? device.borrow_scratch() : device.allocate(bytes);
}

void Launcher::clear(const Buffer& buffer, std::int64_t bytes) const {
  const std::int64_t words = ceil_div(bytes, 4);
  device.make_kernel({.entry = "masks/clear", .threads = threads})
      ->launch(ceil_div(words, threads), {buffer, words}, stream);
}

void Launcher::download_bytes(const Address& address, void* destination, std::int64_t bytes) const {
  if (bytes > BlockPool::block_bytes)
    return download(device, address, View(destination, ElementType::uint8, {bytes}), stream);
  // Drivers take microseconds longer to fill memory that is not pinned.
  const BlockPool::Lease pinned = device.borrow_staging();
  device.download(address, pinned.get(), bytes, stream);
  device.synchronize(stream);
  std::memcpy(destination, pinned.get(), bytes);
}

}  // namespace faltung::masks::gpu
