#include "faltung/faltung.hpp"

namespace faltung {

std::string_view version() { return FALTUNG_VERSION; }

}  // namespace faltung
