#include "faltung/faltung.h"
#include "faltung/faltung.hpp"

// The version is a string literal, so it is terminated.
const char* faltung_version() { return faltung::version().data(); }
