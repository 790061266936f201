# The suite links MPL before HIP, as the manual advises. This is the other order.
understudy_test(mpl_linked_last SOURCES linked_last_test.cpp
                LINK hip${UNDERSTUDY_HIP_ABI}_mock hip${UNDERSTUDY_HIP_ABI}_headers mpl_gpu_hip)
