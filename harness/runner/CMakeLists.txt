# What a suite links.
add_library(understudy_runner STATIC case.cpp)
target_link_libraries(understudy_runner PUBLIC understudy_core GTest::gtest PRIVATE fmt::fmt)

include(Suites.cmake)
