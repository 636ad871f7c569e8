file(GLOB sources CONFIGURE_DEPENDS *.cpp)
add_executable(conformance_tests ${sources})
target_link_libraries(conformance_tests PRIVATE faltung_test_support faltung_internal GTest::gtest_main)

# Split by method, so that no two entries compile the same programs.
add_test(NAME conformance_direct COMMAND conformance_tests --gtest_filter=-*_fft:*/Fft*)
add_test(NAME conformance_fft COMMAND conformance_tests --gtest_filter=*_fft)
add_test(NAME conformance_fourier COMMAND conformance_tests --gtest_filter=*/Fft*)
set_tests_properties(conformance_direct conformance_fft conformance_fourier PROPERTIES COST 300)
