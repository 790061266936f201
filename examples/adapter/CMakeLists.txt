cmake_minimum_required(VERSION 3.25)
project(Young LANGUAGES CXX)
enable_testing()

if(NOT TARGET Understudy::understudy)
  find_package(Understudy REQUIRED COMPONENTS ur_adapter)
endif()

add_library(young SHARED young.cpp)
target_compile_features(young PRIVATE cxx_std_20)
target_link_libraries(young PRIVATE Understudy::ur_adapter Understudy::hip)

understudy_add_conformance(young EXPECT expected.toml)
