#pragma once

#include <string>
#include <vector>

namespace faltung::io {

/// The header's cards of 80 characters, without those that describe how the data is stored.
struct FitsMetadata {
  std::vector<std::string> cards;
};

}  // namespace faltung::io
