target_sources(understudy_core PRIVATE fatal.cpp files.cpp input_error.cpp text.cpp toml_file.cpp)
