add_library(understudy_gpu STATIC
  accesses.cpp decoder.cpp dispatch.cpp hostcalls.cpp launch.cpp program.cpp shadow.cpp spreading.cpp
  workgroup.cpp
  instructions/compare.cpp instructions/control.cpp instructions/cross_lane.cpp
  instructions/floating.cpp instructions/integer.cpp instructions/matrix.cpp instructions/memory.cpp
  instructions/operands.cpp instructions/scalar.cpp instructions/table.cpp)
set_target_properties(understudy_gpu PROPERTIES CXX_VISIBILITY_PRESET hidden)
# The compiler must fuse no multiplication and addition that the GPU rounds apart.
target_compile_options(understudy_gpu PRIVATE -ffp-contract=off -fno-math-errno -fno-trapping-math)
if(NOT UNDERSTUDY_SANITIZE)
  target_compile_options(understudy_gpu PRIVATE
                         "$<$<CXX_COMPILER_ID:GNU>:-ftree-vectorize;-fvect-cost-model=dynamic>")
endif()
target_link_libraries(understudy_gpu PUBLIC code_object_reader PRIVATE lib::fmt Threads::Threads)
