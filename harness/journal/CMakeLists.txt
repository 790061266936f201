target_sources(understudy_core PRIVATE crashes.cpp journal.cpp trace.cpp)
