file(GLOB sources CONFIGURE_DEPENDS *.cpp)
add_executable(convolve_tests ${sources})
target_link_libraries(convolve_tests PRIVATE faltung_test_support faltung_internal GTest::gtest_main)
add_test(NAME convolve COMMAND convolve_tests)
