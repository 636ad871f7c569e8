file(GLOB sources CONFIGURE_DEPENDS *.cpp)
add_executable(deconvolve_tests ${sources})
target_link_libraries(deconvolve_tests PRIVATE faltung_test_support faltung_internal GTest::gtest_main)
add_test(NAME deconvolve COMMAND deconvolve_tests)
