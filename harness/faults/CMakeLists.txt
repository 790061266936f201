target_sources(understudy_core PRIVATE fault.cpp injection.cpp)
