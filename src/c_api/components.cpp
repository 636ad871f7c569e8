#include "faltung/components.h"

#include "c_api/mask_arguments.hpp"
#include "faltung/components.hpp"

using namespace faltung;
using namespace faltung::c_api;

namespace {

/// The C struct with the array that it points to.
class OwnedComponents : public faltung_components {
 public:
  explicit OwnedComponents(Components found) : faltung_components{}, array_{std::move(found.numbers)} {
    numbers = faltung_array_view(&array_);
    count = found.count;
  }

 private:
  faltung_array array_;
};

}  // namespace

faltung_status faltung_label_components(faltung_mask_view labels, const faltung_component_options* options,
                                        const faltung_stream* stream, faltung_components** components) {
  return store(components, "components", [&] {
    const faltung_component_options given = read_options(options);
    ComponentOptions chosen{.threshold = to_optional(given.threshold)};
    if (given.device != nullptr) chosen.device = given.device;
    return new OwnedComponents(label_components(to_mask(labels, "labels"), chosen, to_stream(stream)));
  });
}

void faltung_components_destroy(faltung_components* components) {
  delete static_cast<OwnedComponents*>(components);
}
