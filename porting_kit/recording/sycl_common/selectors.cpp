// There is one device, which stands in for whichever kind a port asks for.
int select_gpu(const void *device) __asm__("_ZN4sycl3_V114gpu_selector_vERKNS0_6deviceE");
int select_cpu(const void *device) __asm__("_ZN4sycl3_V114cpu_selector_vERKNS0_6deviceE");

int select_gpu(const void *) { return 1; }
int select_cpu(const void *) { return 1; }
