add_subdirectory(hardware)
add_subdirectory(mpl)
