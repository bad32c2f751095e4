//! Chains of rules.

mod graph;

pub use graph::{Graph, GraphEdge, graph};
