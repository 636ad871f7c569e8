#pragma once

#include <functional>
#include <string_view>

#include "memory/stage.hpp"
#include "ops/masks/engine.hpp"

namespace faltung::masks {

/// What a public call asks for.
struct Request {
  const MaskView& prediction;
  const MaskView& reference;
  bool is_binary = false;
  std::optional<double> threshold = {};  ///< Of the prediction.
  std::optional<std::int64_t> ignore = {};
  std::string_view device = "auto";
  bool may_transpose = false;  ///< Whether the work does not mind the order of the axes.
  bool measures_distances = false;
  std::span<const int> leading_axes = {};  ///< These come first and in this order, whatever the strides.
};

/// The engine's axis i is the caller's axis `order[i]`.
using EngineWork = std::function<void(Engine& engine, std::span<const int> order)>;

/// Checks the operands, chooses the device, copies them if they are not dense or not there, and calls `work`
/// unless they are empty.
void with_engine(const Request& request, Stream stream, const EngineWork& work);

}  // namespace faltung::masks
