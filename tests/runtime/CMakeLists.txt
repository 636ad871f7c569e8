file(GLOB sources CONFIGURE_DEPENDS *.cpp)
add_executable(runtime_tests ${sources})
target_include_directories(runtime_tests PRIVATE ${OPENCL_INCLUDE_DIR})
target_link_libraries(runtime_tests PRIVATE faltung_internal faltung_test_support GTest::gtest_main)

find_path(CUDA_HEADER_DIR cuda.h HINTS ENV CUDA_HOME /usr/local/cuda PATH_SUFFIXES include)
if(CUDA_HEADER_DIR)
  target_include_directories(runtime_tests SYSTEM PRIVATE ${CUDA_HEADER_DIR})
endif()

# scripts/test-oclgrind runs the canary.
add_test(NAME runtime COMMAND runtime_tests --gtest_filter=-OclgrindCanary.*)
