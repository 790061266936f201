target_sources(understudy_core PRIVATE simulator.cpp)
