// Just enough to start newlib on QEMU's mps2-an386, where all memory is RAM.
#include <stdint.h>

extern void _start(void);

static void reset(void) {
#ifdef __ARM_FP
    *(volatile uint32_t *)0xE000ED88 |= UINT32_C(0xF) << 20; // turns the FPU on
    __asm__ volatile("dsb; isb");
#endif
    _start();
}

__attribute__((section(".vectors"))) const struct {
    uintptr_t stack;
    void (*reset)(void);
} vectors = {0x20400000, reset};
