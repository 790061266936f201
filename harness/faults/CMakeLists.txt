target_sources(understudy_core PRIVATE fallible_calls.cpp fault.cpp injection.cpp sites.cpp)
