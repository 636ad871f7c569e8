file(GLOB sources CONFIGURE_DEPENDS *.cpp)
add_executable(fft_tests ${sources})
target_link_libraries(fft_tests PRIVATE faltung_test_support faltung_internal GTest::gtest_main)
add_test(NAME fft COMMAND fft_tests)
