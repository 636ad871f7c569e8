#include "faltung/error.h"

#include <array>
#include <cstdio>
#include <new>

#include "c_api/guard.hpp"

namespace faltung::c_api {
namespace {

/// Of a fixed size, so that running out of memory can be reported too.
thread_local std::array<char, 4096> last_message{};

faltung_status record(faltung_status status, const char* message) {
  std::snprintf(last_message.data(), last_message.size(), "%s", message);
  return status;
}

faltung_status status_of(ErrorKind kind) {
  switch (kind) {
    case ErrorKind::invalid_argument:
      return FALTUNG_ERROR_INVALID_ARGUMENT;
    case ErrorKind::unsupported:
      return FALTUNG_ERROR_UNSUPPORTED;
    case ErrorKind::out_of_memory:
      return FALTUNG_ERROR_OUT_OF_MEMORY;
    case ErrorKind::io:
      return FALTUNG_ERROR_IO;
    case ErrorKind::device:
      return FALTUNG_ERROR_DEVICE;
    case ErrorKind::cancelled:
      return FALTUNG_ERROR_CANCELLED;
    case ErrorKind::overflow:
      return FALTUNG_ERROR_OVERFLOW;
  }
  return FALTUNG_ERROR_UNEXPECTED;
}

}  // namespace

faltung_status record_current_exception() noexcept {
  try {
    throw;
  } catch (const Error& error) {
    return record(status_of(error.kind()), error.what());
  } catch (const std::bad_alloc&) {
    return record(FALTUNG_ERROR_OUT_OF_MEMORY, "the host is out of memory; use a smaller problem");
  } catch (const std::exception& error) {
    return record(FALTUNG_ERROR_UNEXPECTED, error.what());
  } catch (...) {
    return record(FALTUNG_ERROR_UNEXPECTED, "a callback threw an exception of unknown type");
  }
}

}  // namespace faltung::c_api

const char* faltung_error_message() { return faltung::c_api::last_message.data(); }
