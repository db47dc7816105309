//! Logs graphs over the UART as JSON Lines, among other messages, to gather training data.
//!
//! `gknn train LOG --skip-invalid` reads such a log as it is. The graphs here are made-up sensor
//! networks, half of which have a routing loop; real firmware would log what it observes.
#![no_std]
#![no_main]

use core::fmt::{self, Write};

use gknn_core::{Graph, GraphError, GraphView, Label, NodeId};
use gknn_firmware::{board, entry, print};

const NETWORKS: u32 = 200;

/// The name of each label. None needs an escape in JSON.
const ROLES: [&str; 3] = ["gateway", "router", "sensor"];
const GATEWAY: Label = Label(0);
const ROUTER: Label = Label(1);
const SENSOR: Label = Label(2);

struct Uart;

impl Write for Uart {
    fn write_str(&mut self, text: &str) -> fmt::Result {
        print(text);
        Ok(())
    }
}

#[entry]
fn main() -> ! {
    board::init();
    print("logger: started\r\n");
    let (mut graph, mut seed) = (Graph::new(), 1);
    for number in 0..NETWORKS {
        let has_loop = number % 2 == 1;
        if number % 50 == 0 {
            print("logger: battery is fine\r\n");
        }
        if observe(&mut graph, has_loop, &mut seed).is_ok() {
            // The UART cannot fail.
            let _ = log(
                &mut Uart,
                graph.view(),
                if has_loop { "loop" } else { "tree" },
            );
        }
    }
    print("logger: done\r\n");
    loop {
        board::read();
    }
}

/// Writes a graph and its class as one line of node-link JSON.
fn log(out: &mut impl Write, graph: GraphView<'_>, class: &str) -> fmt::Result {
    let comma = |position| if position == 0 { "" } else { "," };
    write!(out, r#"{{"graph":{{"class":"{class}"}},"nodes":["#)?;
    for (node, label) in graph.labels().iter().enumerate() {
        let role = ROLES[usize::from(label.0)];
        write!(out, r#"{}{{"id":{node},"label":"{role}"}}"#, comma(node))?;
    }
    out.write_str(r#"],"edges":["#)?;
    for (edge, [a, b]) in graph.edges().iter().enumerate() {
        write!(out, r#"{}{{"source":{a},"target":{b}}}"#, comma(edge))?;
    }
    out.write_str("]}\r\n")
}

/// Makes up a network: a gateway, a tree of routers, and sensors that hang from those.
fn observe(graph: &mut Graph<16, 16>, has_loop: bool, seed: &mut u32) -> Result<(), GraphError> {
    let mut below = |limit: u16| {
        *seed = seed.wrapping_mul(1_664_525).wrapping_add(1_013_904_223);
        (*seed >> 16) as u16 % limit
    };
    graph.clear();
    graph.add_node(GATEWAY)?;
    let routers = 2 + below(4);
    for number in 1..=routers {
        let (router, parent) = (graph.add_node(ROUTER)?, NodeId(below(number)));
        graph.add_edge(router, parent)?;
        if has_loop && number == routers {
            let third = graph.add_node(ROUTER)?;
            graph.add_edge(third, router)?;
            graph.add_edge(third, parent)?;
        }
    }
    for _ in 0..1 + below(6) {
        let sensor = graph.add_node(SENSOR)?;
        graph.add_edge(sensor, NodeId(1 + below(routers)))?;
    }
    Ok(())
}
