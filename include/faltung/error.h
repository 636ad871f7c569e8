#ifndef FALTUNG_ERROR_H
#define FALTUNG_ERROR_H

#ifdef __cplusplus
extern "C" {
#endif

/// Later versions may add errors at the end.
typedef int faltung_status;
enum {
  FALTUNG_OK,
  FALTUNG_ERROR_INVALID_ARGUMENT,
  FALTUNG_ERROR_UNSUPPORTED,  ///< The named device or method is absent or cannot serve this problem.
  FALTUNG_ERROR_OUT_OF_MEMORY,
  FALTUNG_ERROR_IO,         ///< The system failed to write, or to finish reading, a file.
  FALTUNG_ERROR_DEVICE,     ///< A driver or a run-time compiler failed.
  FALTUNG_ERROR_CANCELLED,  ///< A progress callback asked to stop.
  FALTUNG_ERROR_OVERFLOW,   ///< An exact result does not fit its type.
  FALTUNG_ERROR_UNEXPECTED  ///< A callback threw an exception, or the library has a bug.
};

/// One line on this thread's last failure: what came, what was expected, and what to do. It is empty before
/// the first failure, and stays until the next. Functions that return no status fail with null or 0.
const char* faltung_error_message(void);

#ifdef __cplusplus
}
#endif

#endif
