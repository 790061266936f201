add_library(understudy_results STATIC accept.cpp expectation_text.cpp expectations.cpp json.cpp junit.cpp
            results.cpp withdrawal.cpp wording.cpp)
target_link_libraries(understudy_results PUBLIC understudy_core
                      PRIVATE fmt::fmt nlohmann_json::nlohmann_json pugixml::pugixml PkgConfig::tomlplusplus)
# Optimising the JSON library would take longer than every run of it.
set_source_files_properties(json.cpp PROPERTIES COMPILE_OPTIONS ${UNDERSTUDY_LIGHT_OPTIMISATION})
