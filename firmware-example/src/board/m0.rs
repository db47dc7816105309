//! The BBC micro:bit v1: an nRF51822, which is a Cortex-M0 at 16 MHz with no SysTick.

use super::{Register, cortex_m};

const START_CRYSTAL: Register = Register::at(0x4000_0000);
const CRYSTAL_STARTED: Register = Register::at(0x4000_0100);

/// The pins that lead to the board's USB interface.
const TRANSMIT_PIN: u32 = 24;
const RECEIVE_PIN: u32 = 25;
const SET_PINS: Register = Register::at(0x5000_0508);
const MAKE_PINS_OUTPUTS: Register = Register::at(0x5000_0518);
const CONFIGURE_RECEIVE_PIN: Register = Register::at(0x5000_0700 + 4 * RECEIVE_PIN as usize);

const UART_START_RECEIVING: Register = Register::at(0x4000_2000);
const UART_START_SENDING: Register = Register::at(0x4000_2008);
const UART_RECEIVED: Register = Register::at(0x4000_2108);
const UART_SENT: Register = Register::at(0x4000_211C);
const UART_ENABLE_INTERRUPTS: Register = Register::at(0x4000_2304);
const UART_ENABLE: Register = Register::at(0x4000_2500);
const UART_TRANSMIT_PIN: Register = Register::at(0x4000_250C);
const UART_RECEIVE_PIN: Register = Register::at(0x4000_2514);
const UART_INPUT: Register = Register::at(0x4000_2518);
const UART_OUTPUT: Register = Register::at(0x4000_251C);
const UART_BAUD_RATE: Register = Register::at(0x4000_2524);
const UART_INTERRUPT: u32 = 2;

const TIMER_START: Register = Register::at(0x4000_8000);
const TIMER_STOP: Register = Register::at(0x4000_8004);
const TIMER_CLEAR: Register = Register::at(0x4000_800C);
const TIMER_CAPTURE: Register = Register::at(0x4000_8040);
const TIMER_WIDTH: Register = Register::at(0x4000_8508);
const TIMER_PRESCALER: Register = Register::at(0x4000_8510);
const TIMER_CAPTURED: Register = Register::at(0x4000_8540);

/// Starts the UART at 115,200 baud.
pub fn init() {
    // The internal oscillator is too inexact for a UART.
    START_CRYSTAL.set(1);
    while CRYSTAL_STARTED.get() == 0 {}
    SET_PINS.set(1 << TRANSMIT_PIN);
    MAKE_PINS_OUTPUTS.set(1 << TRANSMIT_PIN);
    CONFIGURE_RECEIVE_PIN.set(0); // an input, with its buffer connected
    UART_TRANSMIT_PIN.set(TRANSMIT_PIN);
    UART_RECEIVE_PIN.set(RECEIVE_PIN);
    UART_BAUD_RATE.set(0x01D7_E000);
    UART_ENABLE.set(4);
    UART_ENABLE_INTERRUPTS.set(1 << 2); // on `UART_RECEIVED`
    UART_START_RECEIVING.set(1);
    UART_START_SENDING.set(1);
    cortex_m::wake_on(UART_INTERRUPT);
    TIMER_WIDTH.set(3); // 32 bits
    TIMER_PRESCALER.set(0);
}

/// Waits for a byte from the UART.
pub fn read() -> u8 {
    while UART_RECEIVED.get() == 0 {
        cortex_m::sleep(UART_INTERRUPT);
    }
    // In this order, since reading raises the event again if another byte is waiting.
    UART_RECEIVED.set(0);
    UART_INPUT.get() as u8
}

/// Sends a byte over the UART.
pub fn write(byte: u8) {
    UART_OUTPUT.set(byte.into());
    while UART_SENT.get() == 0 {}
    UART_SENT.set(0);
}

/// Starts counting ticks of 16 MHz.
pub fn start_timer() {
    TIMER_CLEAR.set(1);
    TIMER_START.set(1);
}

/// The ticks since [`start_timer`].
pub fn stop_timer() -> u32 {
    TIMER_CAPTURE.set(1);
    TIMER_STOP.set(1);
    TIMER_CAPTURED.get()
}
