target_sources(understudy_base PRIVATE child_process.cpp files.cpp text.cpp toml_file.cpp)
target_sources(understudy_core PRIVATE fork_safety.cpp)
