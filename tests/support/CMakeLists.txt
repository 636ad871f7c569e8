add_library(faltung_test_support STATIC assertions.cpp devices.cpp guarded_array.cpp random.cpp)
target_link_libraries(faltung_test_support PUBLIC faltung_reference GTest::gtest)
