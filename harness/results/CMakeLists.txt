add_library(understudy_results STATIC
  baseline.cpp json.cpp junit.cpp merge.cpp output_files.cpp redaction.cpp result_text.cpp results.cpp
  summary.cpp
  causes/check_text.cpp causes/identity.cpp causes/matching.cpp causes/places.cpp causes/titles.cpp
  expectations/accept.cpp expectations/expectations.cpp expectations/file_text.cpp
  expectations/notices.cpp)
target_link_libraries(understudy_results PUBLIC understudy_base
                      PRIVATE lib::fmt lib::json lib::pugixml lib::toml)
# Optimising its libraries would take longer than every run of them.
target_compile_options(understudy_results PRIVATE ${UNDERSTUDY_LIGHT_OPTIMISATION})

add_library(understudy_comparison STATIC comparison/comparison.cpp comparison/sequences.cpp comparison/text.cpp)
target_link_libraries(understudy_comparison PUBLIC understudy_differences understudy_results
                      PRIVATE lib::fmt)

add_subdirectory(report)
