#pragma once

#include <algorithm>
#include <string>

#include "faltung/error.hpp"

namespace faltung::cli {

/// Runs library code whose refusals name an option, which they then do as the command line spells it.
template <class Work>
auto with_option_names(const Work& work) {
  try {
    return work();
  } catch (const Error& error) {
    std::string message = error.what();
    for (std::string name : {" ignore_geometry", " reference_threshold"}) {
      const std::size_t place = message.rfind(name);
      if (place == std::string::npos) continue;
      std::ranges::replace(name, '_', '-');
      message.replace(place, name.size(), " --" + name.substr(1));
    }
    throw Error(error.kind(), message);
  }
}

}  // namespace faltung::cli
