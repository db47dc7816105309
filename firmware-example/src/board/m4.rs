//! Arm's MPS2 board with the AN386 image: a Cortex-M4F at 25 MHz, with CMSDK peripherals.

use super::{Register, cortex_m};

const UART_DATA: Register = Register::at(0x4000_4000);
const UART_STATE: Register = Register::at(0x4000_4004);
const UART_CONTROL: Register = Register::at(0x4000_4008);
const UART_CLEAR_INTERRUPT: Register = Register::at(0x4000_400C);
const UART_DIVIDER: Register = Register::at(0x4000_4010);
const UART_INTERRUPT: u32 = 0;
const TRANSMIT: u32 = 1 << 0;
const RECEIVE: u32 = 1 << 1;
const RECEIVE_INTERRUPT: u32 = 1 << 3;

const TIMER_ENABLE: Register = Register::at(0x4000_0000);
const TIMER_VALUE: Register = Register::at(0x4000_0004);
const TIMER_RELOAD: Register = Register::at(0x4000_0008);

/// Starts the UART at 115,200 baud.
pub fn init() {
    UART_DIVIDER.set(25_000_000 / 115_200);
    UART_CONTROL.set(TRANSMIT | RECEIVE | RECEIVE_INTERRUPT);
    cortex_m::wake_on(UART_INTERRUPT);
}

/// Waits for a byte from the UART.
pub fn read() -> u8 {
    while UART_STATE.get() & RECEIVE == 0 {
        cortex_m::sleep(UART_INTERRUPT);
        UART_CLEAR_INTERRUPT.set(RECEIVE);
    }
    UART_DATA.get() as u8
}

/// Sends a byte over the UART.
pub fn write(byte: u8) {
    while UART_STATE.get() & TRANSMIT != 0 {}
    UART_DATA.set(byte.into());
}

/// Starts counting ticks of 25 MHz.
pub fn start_timer() {
    TIMER_RELOAD.set(u32::MAX);
    TIMER_VALUE.set(u32::MAX);
    TIMER_ENABLE.set(1);
}

/// The ticks since [`start_timer`].
pub fn stop_timer() -> u32 {
    let remaining = TIMER_VALUE.get();
    TIMER_ENABLE.set(0);
    u32::MAX - remaining
}
