//! Builds a graph in code, and classifies it with an embedded model.
//!
//! `cargo run --release` in this folder runs it on an emulated Cortex-M4.
#![no_std]
#![no_main]

#[rustfmt::skip]
mod model; // from `gknn export --format rust`

use core::fmt::Display;

use cortex_m as _; // the critical sections that printing needs
use cortex_m_semihosting::{debug, hprintln};
use gknn_core::{Graph, GraphError, Label, Model};
use model::*;
use panic_halt as _;

type Network = Graph<MODEL_MAX_NODES, MODEL_MAX_EDGES>;

/// A gateway and two routers in a loop, and a sensor.
fn observe() -> Result<Network, GraphError> {
    let mut graph = Network::new();
    let gateway = graph.add_node(Label(MODEL_LABEL_gateway))?;
    let near = graph.add_node(Label(MODEL_LABEL_router))?;
    let far = graph.add_node(Label(MODEL_LABEL_router))?;
    let sensor = graph.add_node(Label(MODEL_LABEL_sensor))?;
    for (a, b) in [(gateway, near), (near, far), (far, gateway), (far, sensor)] {
        graph.add_edge(a, b)?;
    }
    Ok(graph)
}

#[cortex_m_rt::entry]
fn main() -> ! {
    let model = or_stop(Model::from_bytes(&MODEL_BYTES));
    let graph = or_stop(observe());
    let mut scratch = [0; MODEL_SCRATCH_BYTES];
    let prediction = or_stop(model.classify(graph.view(), &mut scratch));

    let percent = (prediction.confidence() * 100.0) as u32;
    hprintln!(
        "{}, {}% sure",
        MODEL_CLASS_NAMES[prediction.class()],
        percent
    );
    stop(debug::EXIT_SUCCESS)
}

fn or_stop<T>(result: Result<T, impl Display>) -> T {
    result.unwrap_or_else(|error| {
        hprintln!("error: {}", error);
        stop(debug::EXIT_FAILURE)
    })
}

/// Semihosting, here and in `hprintln!`, needs QEMU or a debugger. Without either, use a UART.
fn stop(status: debug::ExitStatus) -> ! {
    loop {
        debug::exit(status);
    }
}
