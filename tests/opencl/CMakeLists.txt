find_package(OpenCL REQUIRED)

file(GLOB sources CONFIGURE_DEPENDS *.cpp)
add_executable(opencl_tests ${sources})
target_compile_definitions(opencl_tests PRIVATE CL_TARGET_OPENCL_VERSION=120)
target_link_libraries(opencl_tests PRIVATE faltung_test_support OpenCL::OpenCL GTest::gtest_main)

# A call that waits for a user event would hang, hence the limit.
add_test(NAME opencl COMMAND opencl_tests --gtest_filter=-*SeveralDevices*)
add_test(NAME opencl_several_devices COMMAND opencl_tests --gtest_filter=*SeveralDevices*)
set_tests_properties(opencl opencl_several_devices PROPERTIES TIMEOUT 600)
set_tests_properties(opencl_several_devices PROPERTIES ENVIRONMENT "POCL_DEVICES=pthread pthread")
