add_subdirectory(hardware)
add_subdirectory(mpl)
add_subdirectory(ur-hip)
