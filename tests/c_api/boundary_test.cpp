// What crosses the shared library's boundary, and what must not.

#include <gtest/gtest.h>

#include <thread>

#include "faltung/faltung.h"
#include "faltung/faltung.hpp"

namespace {

TEST(SharedLibrary, ThrowsErrorsThatCallersCatch) {
  try {
    faltung::synchronize("cuda:99");
    FAIL() << "nothing was thrown";
  } catch (const faltung::Error& error) {
    EXPECT_EQ(error.kind(), faltung::ErrorKind::unsupported);
    EXPECT_EQ(faltung_synchronize("cuda:99", nullptr), FALTUNG_ERROR_UNSUPPORTED);
    EXPECT_STREQ(faltung_error_message(), error.what());
  }
}

TEST(SharedLibrary, HasOneVersion) { EXPECT_EQ(faltung_version(), faltung::version()); }

faltung_status convolve_with(int (*progress)(double, void*)) {
  const float one = 1;
  float result = 0;
  const std::int64_t length = 1;
  const faltung_view line = faltung_host_view(&one, FALTUNG_FLOAT32, 1, &length);
  faltung_convolution_options options{};
  options.size = sizeof options;
  options.device = "cpu";
  options.on_progress = progress;
  return faltung_convolve(line, line, faltung_host_view(&result, FALTUNG_FLOAT32, 1, &length), &options,
                          nullptr);
}

TEST(CInterface, TurnsEveryExceptionIntoAStatus) {
  EXPECT_EQ(convolve_with([](double, void*) -> int { throw std::logic_error("mine"); }),
            FALTUNG_ERROR_UNEXPECTED);
  EXPECT_STREQ(faltung_error_message(), "mine");
  EXPECT_EQ(convolve_with([](double, void*) -> int { throw std::bad_alloc(); }), FALTUNG_ERROR_OUT_OF_MEMORY);
  EXPECT_EQ(convolve_with([](double, void*) -> int { throw 1; }), FALTUNG_ERROR_UNEXPECTED);
}

TEST(CInterface, KeepsAThreadsMessageUntilItsNextFailure) {
  ASSERT_NE(faltung_set_num_threads(-1), FALTUNG_OK);
  const std::string message = faltung_error_message();
  std::thread([] {
    EXPECT_STREQ(faltung_error_message(), "");
    EXPECT_NE(faltung_set_num_threads(-2), FALTUNG_OK);
  }).join();
  ASSERT_EQ(faltung_set_num_threads(0), FALTUNG_OK);
  EXPECT_EQ(faltung_error_message(), message);
}

}  // namespace
