# The writer needs nothing at run time, so a suite that travels to a GPU machine can link it.
add_library(code_object STATIC metadata.cpp writer.cpp)
target_include_directories(code_object PUBLIC ${PROJECT_SOURCE_DIR}/harness/include ${PROJECT_SOURCE_DIR})
target_link_libraries(code_object PRIVATE lib::json)
set_source_files_properties(metadata.cpp PROPERTIES COMPILE_OPTIONS ${UNDERSTUDY_LIGHT_OPTIMISATION})

add_library(code_object_reader STATIC bundle_reader.cpp elf_reader.cpp image.cpp target.cpp)
target_link_libraries(code_object_reader PUBLIC code_object
                      PRIVATE lib::elf lib::zlib lib::zstd)
