file(GLOB sources CONFIGURE_DEPENDS *.cpp)
add_executable(robustness_tests ${sources})
target_include_directories(robustness_tests PRIVATE ${OPENCL_INCLUDE_DIR})
target_link_libraries(robustness_tests PRIVATE faltung_test_support faltung_internal PkgConfig::gmp
                      GTest::gtest_main ${CMAKE_DL_LIBS})
# The library finds every function of a driver with dlsym, and takes its arrays from aligned_alloc.
target_link_options(robustness_tests PRIVATE LINKER:--wrap=dlsym,--wrap=aligned_alloc)
add_test(NAME robustness COMMAND robustness_tests)
set_tests_properties(robustness PROPERTIES COST 200)
