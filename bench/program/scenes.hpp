#pragma once

/// Seeded synthetic images, of the kinds on which a transform's rounding would show.

#include <string>
#include <vector>

#include "faltung/array.hpp"

namespace faltung::bench {

inline const std::vector<std::string> scene_names{
    "noise", "photo", "microscopy", "mask", "stars", "crowded", "sparse", "blob", "scattered-nan", "blank"};

/// Whether the scene holds NaN.
[[nodiscard]] bool has_gaps(const std::string& name);

/// A dense host array of float32 or float64, with up to three axes.
[[nodiscard]] Array scene(const std::string& name, ElementType type, const Shape& shape);

}  // namespace faltung::bench
