target_sources(understudy_core PRIVATE fatal.cpp files.cpp text.cpp toml_file.cpp)
