target_sources(understudy_core PRIVATE journal.cpp trace.cpp)
