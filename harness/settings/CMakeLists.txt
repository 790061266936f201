target_sources(understudy_core PRIVATE rocm_version.cpp settings.cpp)
